// One more build of the source, and what it does for each subject.
#include <math.h>

#include "load/workers.h"
#include "tune/tuner.h"

// A nest that takes this many times as long is slower, beyond the model's noise.
static const double SLOWER = 1.03;

// Interchange gives a loop the count of another, so a whole nest is compared by the run.
static double plain_ratio(const McaSubject *subject, const McaTuneFigure *after) {
  const McaTuneFigure *before = subject->figure;
  bool is_outermost = !before->outer || before->outer->is_function;
  bool by_run = is_outermost && before->elements > 0 && after->elements > 0;
  McaTuneFigure alike = *after;
  alike.cycles *= by_run ? after->elements / before->elements : 1;
  return mca_corrected_cycles(&alike, subject->correction) / before->cycles;
}

// GCC may only have moved work out of a loop, or have slowed its neighbour. So a loop is credited
// with no more cycles than what is around it has gained.
static double bounded_ratio(const McaTuner *tuner, const McaSubject *subject,
                            const McaTrialScore *scores, double ratio) {
  double part = 1;
  bool is_counted = true;
  for (; subject->outer; subject = subject->outer) {
    part *= subject->figure->part;
    is_counted &= !isnan(subject->figure->elements);
    double around = scores[subject->outer - tuner->tuning->subjects.items].ratio;
    if (isnan(around))
      continue;
    if (!is_counted || !(part > 0))
      return around > SLOWER ? fmax(ratio, around) : ratio;
    return fmax(ratio, fmin(1 - (1 - around) / part, around > 1 ? around : 1));
  }
  return ratio;
}

// The ratio if the other build's paths and branches turn out best (-1) or worst (1). A profile
// fixes the present figure, but it has not seen that build. Without one, the data moves both
// figures.
static double ratio_at_end(const McaSubject *subject, const McaTuneFigure *after, double ratio,
                           double end) {
  const McaTuneFigure *before = subject->figure;
  McaCorrection at_end = subject->correction;
  if (!at_end.is_known)
    return ratio * (end < 0 ? after->least / before->least : after->most / before->most);
  if (after->code.fingerprint == before->code.fingerprint)
    return ratio;
  at_end.leaning = end;
  return ratio * mca_corrected_cycles(after, at_end) /
         mca_corrected_cycles(after, subject->correction);
}

// A loop that cannot be compared in this trial counts as unchanged, and the option says so.
static McaTrialScore total_score(const McaTuner *tuner, const McaTuneTrial *trial) {
  McaTrialScore total = {.effects = mca_knob_effects(trial->knobs)};
  double share = 0;
  for (size_t i = 0; i < tuner->tuning->subjects.count; i++) {
    const McaSubject *subject = &tuner->tuning->subjects.items[i];
    if (!mca_is_in_total(subject))
      continue;
    const McaTrialScore *score = &trial->scores[i];
    double cycles = subject->share * (isnan(score->ratio) ? 1 : score->ratio);
    share += subject->share;
    total.ratio += cycles;
    total.least_ratio += score->least_ratio > 0 ? subject->share * score->least_ratio : cycles;
    total.most_ratio += score->most_ratio > 0 ? subject->share * score->most_ratio : cycles;
    total.unjudged_share += isnan(score->ratio) ? subject->share : 0;
    total.exposure += cycles * score->exposure;
    total.effects |= score->effects;
  }
  total.exposure /= total.ratio;
  total.ratio /= share;
  total.least_ratio /= share;
  total.most_ratio /= share;
  return total;
}

static void score(const McaTuner *tuner, const McaTuneFigures *figures, McaTuneTrial *trial) {
  for (size_t i = 0; i < tuner->tuning->subjects.count; i++) {
    const McaSubject *subject = &tuner->tuning->subjects.items[i];
    if (subject->is_total) {
      trial->scores[i] = total_score(tuner, trial);
      continue;
    }
    const McaTuneFigure *before = subject->figure, *after = mca_counterpart(figures, before);
    trial->scores[i] = (McaTrialScore){.ratio = NAN, .effects = mca_knob_effects(trial->knobs)};
    trial->scores[i].is_unjudged = !before->obstacle && after && after->obstacle;
    if (before->obstacle || !after || after->obstacle)
      continue;
    trial->scores[i].ratio =
        bounded_ratio(tuner, subject, trial->scores, plain_ratio(subject, after));
    trial->scores[i].least_ratio = ratio_at_end(subject, after, trial->scores[i].ratio, -1);
    trial->scores[i].most_ratio = ratio_at_end(subject, after, trial->scores[i].ratio, 1);
    trial->scores[i].exposure = after->exposure;
    trial->scores[i].shape = after->shape;
    trial->scores[i].fingerprint = after->code.fingerprint;
    if (after->code.fuses != before->code.fuses || trial->scores[i].effects & MCA_EFFECT_ROUNDING)
      trial->scores[i].effects |= after->code.fuses ? MCA_EFFECT_FUSING : MCA_EFFECT_ROUNDING;
  }
}

typedef struct Batch {
  const McaTuner *tuner;
  McaTuneTrial *trials;
} Batch;

static bool run_trial(void *context, size_t index, McaWorkspace *workspace, McaError *error) {
  const McaTuner *tuner = ((const Batch *)context)->tuner;
  McaTuneTrial *trial = &((const Batch *)context)->trials[index];
  McaArena *scratch = workspace->scratch;
  const char *flags = trial->edited ? "" : mca_knob_flags(&tuner->panel, trial->knobs, scratch);
  McaInput object;
  McaTuneFigures figures;
  if (!mca_compile_variant(tuner, flags, trial->edited, scratch, &object, error) ||
      !mca_variant_figures(tuner, object, scratch, &figures, error) ||
      !mca_place_figures(tuner, object, false, &figures, scratch, error)) {
    trial->failure = mca_strdup(workspace->lasting, error->message);
    return true;
  }
  trial->scores = MCA_NEW(workspace->lasting, McaTrialScore, tuner->tuning->subjects.count);
  score(tuner, &figures, trial);
  return true;
}

static void show_progress(void *context, size_t done, size_t total) {
  (void)total;
  const McaTuner *tuner = context;
  const McaLoadOptions *load = &tuner->options.load;
  if (load->progress)
    load->progress(load->progress_context, tuner->tuning->compiles + done, MCA_MOST_COMPILES);
}

bool mca_run_trials(McaTuner *tuner, McaTuneTrial *trials, size_t count, McaError *error) {
  McaJobs jobs = {.count = count,
                  .run = run_trial,
                  .context = &(Batch){tuner, trials},
                  .threads = tuner->options.load.threads,
                  .progress = show_progress,
                  .progress_context = tuner,
                  .are_long = true};
  bool ran = mca_run_jobs(&jobs, tuner->arena, error);
  tuner->tuning->compiles += (unsigned)count;
  return ran;
}
