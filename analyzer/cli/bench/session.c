#include "cli/bench/session.h"

#include "base/text.h"
#include "bench/host.h"

bool mca_bench_start(McaBenchSession *session, const char *job, McaArena *arena, McaError *error) {
  const McaHost *host = mca_bench_host(error);
  if (!host)
    return false;
  session->processor = mca_printable(arena, host->describe_processor(arena));
  session->journal = mca_journal_open(
      session->options->journal_path,
      mca_format(arena, "%s on %s%s", job, session->processor,
                 session->options->clock.allows_noise ? ", with --allow-noise" : ""),
      arena, error);
  session->progress = mca_progress_start(true);
  session->progress.activity = "timing";
  return session->journal && mca_clock_open(&session->clock, session->options->clock, error);
}

void mca_bench_progress(McaBenchSession *session, size_t done, size_t total, const char *unit) {
  session->progress.unit = unit;
  if (!session->options->quiet)
    mca_progress_update(&session->progress, done, total);
}

const char *mca_bench_noise_advice(const McaBenchOptions *options) {
  return options->journal_path ? "the same command will go on from here"
                               : "try again, with --resume to keep what is finished, a longer "
                                 "--patience, or --allow-noise";
}
