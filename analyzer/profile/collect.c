#include "profile/collect.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/scratch_folder.h"
#include "base/seconds.h"
#include "base/text.h"
#include "elf/functions.h"
#include "profile/dumps.h"
#include "profile/stopped_thread.h"
#include "profile/timer.h"
#include "profile/tracer.h"

typedef struct Collector {
  const McaCollectOptions *options;
  McaArena *arena;
  McaProfile *profile;
  McaBinaries *binaries;
  McaLauncher launcher;
  McaTimer *timer; // NULL where the timed run is traced
  const char *folder;
} Collector;

static void remark(Collector *collector, const char *text) {
  *MCA_PUSH(collector->arena, &collector->profile->remarks) = text;
}

static const char *ending_of(int status, McaArena *arena) {
  return WIFSIGNALED(status)
             ? mca_format(arena, "was ended by a signal (%s)", strsignal(WTERMSIG(status)))
             : mca_format(arena, "exited with status %d", WEXITSTATUS(status));
}

static const char *const *counter_arguments(const Collector *collector) {
  McaArena *arena = collector->arena;
  const char *const own[] = {
      collector->options->counter,
      "--tool=mca-counter",
      "--command-line-only=yes", // no .valgrindrc
      "--quiet",
      "--vgdb=no",
      "--trace-children=yes",
      "--fair-sched=yes", // or a thread that spins could keep the others from ever running
      "--max-threads=2000",
      mca_format(arena, "--log-file=%s/log.%%p", collector->folder),
      mca_format(arena, "--folder=%s", collector->folder),
      "--",
  };
  size_t count = 0;
  while (collector->options->argv[count])
    count++;
  const char **argv = MCA_NEW(arena, const char *, MCA_COUNT(own) + count + 1);
  memcpy(argv, own, sizeof own);
  memcpy(argv + MCA_COUNT(own), collector->options->argv, count * sizeof *argv);
  return argv;
}

// The first words of what Valgrind had to say about that process, after a colon; or "".
static const char *complaint_of(const Collector *collector, pid_t process) {
  McaArena *arena = collector->arena;
  McaLineReader reader = {
      .file = fopen(mca_format(arena, "%s/log.%d", collector->folder, process), "re"),
      .name = "",
      .arena = arena};
  if (!reader.file)
    return "";
  mca_close_with(arena, reader.file);
  McaError ignored;
  for (const char *line; (line = mca_read_line(&reader, &ignored));) {
    line += strspn(line, "=-0123456789 ");
    if (*line)
      return mca_format(arena, ": %.200s", line);
  }
  return "";
}

// Counts that stop short of the work would rank the program's start as its hottest part.
static void drop_counts(Collector *collector, const char *reason) {
  McaProfile *profile = collector->profile;
  profile->tallies.count = profile->pieces.count = profile->excerpts.count = 0;
  remark(collector, mca_format(collector->arena, "there are no counts, since %s", reason));
}

// `first_status` is NULL if this is the only run.
static void judge_counts(Collector *collector, pid_t child, int status, const int *first_status) {
  McaArena *arena = collector->arena;
  McaProfile *profile = collector->profile;
  McaDumpSummary summary = mca_merge_dumps(collector->folder, collector->binaries, profile, arena);
  bool differs = first_status && (status & ~WCOREFLAG) != (*first_status & ~WCOREFLAG);
  if (summary.met_unknown_instruction) {
    McaPlace place = summary.unknown_instruction;
    drop_counts(collector,
                mca_format(arena,
                           "Valgrind cannot run the instruction at %#" PRIx64
                           " in %s (it lacks AVX-512 and later extensions; a build with "
                           "-march=x86-64-v3 can be counted)",
                           mca_place_address(place),
                           basename(profile->binaries.items[mca_place_binary(place)].path)));
    return;
  }
  if (!summary.whole) {
    drop_counts(collector, mca_format(arena, "under Valgrind the program %s%s",
                                      ending_of(status, arena), complaint_of(collector, child)));
    return;
  }
  profile->has_counts = true;
  profile->runs_differ = differs || summary.missing || collector->launcher.interruption;
  if (collector->launcher.interruption)
    remark(collector, "the counted run was interrupted, so the counts are of its start only");
  else if (differs)
    remark(collector,
           mca_format(arena,
                      "the counted run %s, unlike the timed one, so it may have done other work",
                      ending_of(status, arena)));
  if (summary.missing)
    remark(collector,
           mca_format(arena,
                      "the counts lack %zu of %zu processes, which were killed or had not ended",
                      summary.missing, summary.missing + summary.whole));
}

static bool count_run(Collector *collector, const int *first_status, int *status, McaError *error) {
  const McaCollectOptions *options = collector->options;
  // Under Valgrind one thread runs at a time, so one that spins for another would spin long.
  static const char *const defaults[] = {"OMP_WAIT_POLICY=passive", NULL};
  McaLaunch launch = {
      .argv = counter_arguments(collector), .defaults = defaults, .is_silent = first_status};
  pid_t child = mca_launch(&collector->launcher, &launch, error);
  if (child < 0)
    return false;
  for (double start = mca_seconds_now(); waitpid(child, status, WNOHANG) == 0;) {
    if (first_status && options->progress)
      options->progress(options->progress_context, mca_seconds_now() - start);
    mca_launcher_wait(&collector->launcher, child, 0.2);
  }
  mca_launcher_wait(&collector->launcher, 0, 0);
  judge_counts(collector, child, *status, first_status);
  return true;
}

static bool attach(void *context, pid_t child, McaError *error) {
  Collector *collector = context;
  if (!collector->options->only_traces)
    collector->timer = mca_attach_timer(child, collector->arena);
  return collector->timer || mca_attach_tracer(child, error);
}

static bool time_run(Collector *collector, McaSamples *samples, int *status, McaError *error) {
  static const double MANY_FAULTS = 0.1;
  McaLaunch launch = {.argv = collector->options->argv, .prepare = attach, .context = collector};
  pid_t child = mca_launch(&collector->launcher, &launch, error);
  if (child >= 0)
    *status = collector->timer
                  ? mca_run_timed(collector->timer, &collector->launcher, child, samples)
                  : mca_run_traced(&collector->launcher, child, samples, collector->arena);
  mca_close_timer(collector->timer);
  if (child < 0)
    return false;
  // Samples take the program a few percent of its time, so the clock is measured under them too.
  McaTimer *own = collector->timer ? mca_attach_timer(0, collector->arena) : NULL;
  collector->profile->kilohertz = mca_host_kilohertz();
  mca_close_timer(own);
  if (!collector->timer && mca_share_in_faults(samples) > MANY_FAULTS)
    remark(collector, "code that often has page faults is measured too low, and the kernel too "
                      "high, since the samples were taken with ptrace; they are exact where "
                      "perf_event_open is allowed (kernel.perf_event_paranoid is 2 or less)");
  return true;
}

static bool run(Collector *collector, int *status, McaError *error) {
  const McaCollectOptions *options = collector->options;
  McaProfile *profile = collector->profile;
  if (!options->times)
    return count_run(collector, NULL, status, error) &&
           (profile->has_counts || mca_fail(error, "%s", profile->remarks.items[0]));
  McaSamples *samples = mca_samples_new(collector->arena);
  if (!time_run(collector, samples, status, error))
    return false;
  mca_launcher_wait(&collector->launcher, 0, 0);
  int second_status;
  McaError cause;
  if (options->counter && collector->launcher.interruption)
    drop_counts(collector, "the timed run was interrupted");
  else if (options->counter && (!mca_launcher_rewind(&collector->launcher, &cause) ||
                                !count_run(collector, status, &second_status, &cause)))
    drop_counts(collector, cause.message);
  // After the counts, so that the binaries' numbers do not depend on where samples fell.
  mca_add_samples(samples, collector->binaries, profile, collector->arena);
  return true;
}

// So that what a call costs can be told on a host that lacks the libraries.
static void add_functions(McaProfile *profile, McaArena *arena) {
  mca_profile_settle(profile, arena);
  for (uint32_t binary = 0; binary < profile->binaries.count; binary++) {
    McaArena *scratch = mca_arena_child(arena);
    McaImage *image = mca_open_binary(profile, binary, scratch);
    const McaProgram *program = image ? mca_program(image, scratch) : &(McaProgram){0};
    for (size_t i = 0; i < program->functions.count; i++) {
      McaBytes code = program->functions.items[i].code;
      McaPlace start = mca_place(binary, code.address);
      if (mca_executed_bytes(profile, start, start + code.size) > 0)
        *MCA_PUSH(arena, &profile->tallies) =
            (McaRunTally){.kind = MCA_TALLY_FUNCTION, .place = start, .count = code.size};
    }
    mca_arena_free(scratch);
  }
}

McaProfile *mca_collect(const McaCollectOptions *options, McaArena *arena, int *exit_status,
                        McaError *error) {
  McaProfile *profile = MCA_NEW(arena, McaProfile, 1);
  profile->core = options->core;
  profile->command = options->argv[0];
  for (const char *const *word = options->argv + 1; *word && strlen(profile->command) < 200; word++)
    profile->command = mca_format(arena, "%s %s", profile->command, *word);
  Collector collector = {.options = options,
                         .arena = arena,
                         .profile = profile,
                         .binaries = mca_binaries_new(profile, arena)};
  McaArena *files = mca_arena_child(arena);
  if (!mca_host_can_sample(error) || !(collector.folder = mca_scratch_folder(files, error)))
    return NULL;
  int status = 0;
  bool has_run = mca_launcher_open(&collector.launcher, options->times && options->counter,
                                   collector.folder, arena, error) &&
                 run(&collector, &status, error);
  mca_arena_free(files); // while the launcher still holds back signals
  mca_launcher_close(&collector.launcher);
  if (!has_run)
    return NULL;
  if (WIFSIGNALED(status))
    remark(&collector, mca_format(arena, "the program %s; the profile is of its run until then",
                                  ending_of(status, arena)));
  *exit_status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  if (profile->has_counts)
    add_functions(profile, arena);
  mca_profile_settle(profile, arena);
  return profile;
}
