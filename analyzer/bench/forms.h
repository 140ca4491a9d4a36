// Times instruction forms, and asks a model for the same figures.
#ifndef MCA_BENCH_FORMS_H
#define MCA_BENCH_FORMS_H

#include "bench/experiment.h"
#include "bench/journal.h"
#include "model/core.h"

// One figure, in cycles; NAN where there is none. The model's is its bound for the very code that
// was timed, so that eliminated moves, bypass delays and helpers count on both sides.
typedef struct McaFigure {
  double measured, model;
} McaFigure;

typedef struct McaPathLatency {
  McaPath path;
  McaFigure cycles;
  double helper_cycles; // already taken off
  bool approximate;     // a move between register files was taken as half of a round trip
  bool at_most;         // the chain ran no slower than a stream, so the latency may be less
} McaPathLatency;

enum { MCA_MAX_BLOCKERS = 16 };
typedef struct McaPortUsage {
  bool known;
  // Uops that can go to any of these ports and to no other.
  struct {
    McaPorts ports;
    unsigned count;
  } uses[MCA_MAX_BLOCKERS];
  unsigned use_count;
  McaPorts searched; // uops on other ports were not looked for
  bool differs;      // the model would have met the blockers otherwise
} McaPortUsage;

typedef struct McaFormResult {
  const McaInstruction *form;
  const char *skipped; // why there are no figures
  bool absent, noisy;  // the reason is that the host lacks it, or was too noisy
  McaFigure cpi;
  bool resets;  // the stream was timed with them
  bool helpers; // and so its time includes other instructions
  McaPathLatency latencies[MCA_MAX_PATHS];
  size_t latency_count;
  McaPortUsage ports;
} McaFormResult;

typedef struct McaBlocker {
  const McaInstruction *form;
  McaPorts ports;
} McaBlocker;

typedef struct McaExtensionTally {
  const char *name;
  unsigned absent; // forms that the host lacks
  bool present;
} McaExtensionTally;

typedef struct McaBench {
  McaLab lab;
  McaClock *clock;
  McaJournal *journal;
  const McaCore *core; // NULL without a model
  bool hurries; // takes one visit for a figure that agrees with the model, and chains at any moment
  bool strict;  // a figure that does not agree must be taken on an idle core
  double idle_wait;  // seconds that may still go into waiting for an idle core where gaps would do
  bool may_throttle; // so that a fast stream may have been held back
  McaBlocker blockers[MCA_MAX_BLOCKERS]; // fewest ports first
  size_t blocker_count;
  MCA_LIST(McaExtensionTally) extensions;
  bool failed; // the journal could not be written, or the host would run no code; `error` says why
  McaError error;
} McaBench;

// `bench->lab.arena` is for scratch, and `arena` for what the result keeps.
void mca_measure_form(McaBench *bench, const McaInstruction *form, McaArena *arena,
                      McaFormResult *result);
// Sets the model's figures anew, from `bench->core`.
void mca_model_form(const McaBench *bench, McaFormResult *result);

// Cycles per instance, from the journal or else measured. `name` tells it from the form's other
// experiments. On failure it is NAN, and `result` has the reason if it had none.
double mca_run_experiment(McaBench *bench, const McaExperiment *experiment, const char *name,
                          double expected, McaFormResult *result);
// NAN where the model has no figure.
double mca_model_experiment(const McaBench *bench, const McaExperiment *experiment);

// `name` is a mnemonic or a whole form, in any letter case.
bool mca_form_is_named(const char *form, const char *name);

bool mca_cpi_differs(McaFigure cpi);
// From an address to a vector, which says more of the load and of the way back than of the form.
bool mca_is_doubtful(const McaPathLatency *latency);
bool mca_latency_differs(const McaPathLatency *latency);
// The longest from a register that is not an address.
McaFigure mca_longest_latency(const McaFormResult *result);

#endif
