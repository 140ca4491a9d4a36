// Profiles a program: a timed run, which is the one that the user sees, and then a counted one.
//
// Counting makes a program many times slower, so one run cannot give both. Neither needs hardware
// counters, which virtual machines and CI seldom have: the times are samples (timer.h, or else
// tracer.h), and the counts come from a Valgrind tool (counter/). launch.h gives both runs the same
// input. What goes wrong with the second does not cost the first: the profile then has a remark in
// place of its counts.
#ifndef MCA_PROFILE_COLLECT_H
#define MCA_PROFILE_COLLECT_H

#include "profile/profile.h"

typedef struct McaCollectOptions {
  const char *const *argv; // ends in NULL
  const char *core;        // for McaProfile.core
  bool times, only_traces; // the second: by tracer.h, even where timer.h is allowed
  const char *counter;     // the path of mca-counter; NULL for no counts
  // Optional. Called now and then during a second run, whose own output is hidden.
  void (*progress)(void *context, double seconds);
  void *progress_context;
} McaCollectOptions;

// Sets `exit_status` to the first run's, as a shell gives it. A crash or an interruption is no
// failure: the profile has what there is, and a remark.
McaProfile *mca_collect(const McaCollectOptions *options, McaArena *arena, int *exit_status,
                        McaError *error);

#endif
