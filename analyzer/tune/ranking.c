// From the trials to each subject's options.
#include <math.h>

#include "base/sorted.h"
#include "tune/tuner.h"

static const double LEAST_SPEEDUP = 1.1;
// What each flag must gain to be worth naming. Less than that is within the model's error, and the
// best of many trials is the likeliest to owe its place to one.
static const double PRICE_OF_A_FLAG = 0.04;
// One of the four places that the linker may choose is the worst.
static const double ODDS_OF_BAD_PLACE = 0.25;

// Whether some of its flags give the same code. The others can then only have moved it, by changing
// another function, and what that does to the figure will not come true. Alignment is meant to.
static bool has_idle_flag(const McaTuner *tuner, const McaTuneTrial *trial, size_t subject) {
  uint64_t fingerprint = trial->scores[subject].fingerprint;
  for (const McaTuneTrial *other = tuner->trials.items; other < MCA_END(&tuner->trials); other++)
    if (fingerprint && !other->failure && other->scores[subject].fingerprint == fingerprint &&
        !(other->knobs & ~trial->knobs) && other != trial &&
        !((other->knobs ^ trial->knobs) & MCA_KNOB(ALIGN)))
      return true;
  return false;
}

// The lower the better; NAN if it is out of the running.
static double demerit(const McaTuner *tuner, const McaTuneTrial *trial, size_t subject) {
  if (trial->failure || has_idle_flag(tuner, trial, subject))
    return NAN;
  const McaTrialScore *score = &trial->scores[subject];
  return score->ratio * (1 + ODDS_OF_BAD_PLACE * score->exposure) *
         (1 + PRICE_OF_A_FLAG * mca_knob_burden(trial->knobs));
}

const McaTuneTrial *mca_best_trial(const McaTuner *tuner, size_t subject, unsigned shunned) {
  const McaTuneTrial *best = tuner->trials.items;
  for (const McaTuneTrial *trial = best + 1; trial < MCA_END(&tuner->trials); trial++)
    if (demerit(tuner, trial, subject) < demerit(tuner, best, subject) &&
        !(trial->scores[subject].effects & shunned))
      best = trial;
  return best;
}

// Alignment only secures a figure, so it makes no option of its own.
static double burden_of(const McaTuneTrial *trial) {
  return mca_knob_burden(trial->knobs & ~MCA_KNOB(ALIGN));
}

// By one that is better, and asks for no more flags and no other sacrifice.
static bool is_beaten(const McaTuner *tuner, const McaTuneTrial *trial, size_t subject) {
  double own = demerit(tuner, trial, subject);
  if (isnan(own))
    return true;
  unsigned effects = trial->scores[subject].effects;
  // Whoever accepts any change of rounding accepts that by fusing.
  effects |= effects & MCA_EFFECT_ROUNDING ? MCA_EFFECT_FUSING : 0;
  for (const McaTuneTrial *other = tuner->trials.items + 1; other < MCA_END(&tuner->trials);
       other++) {
    double theirs = demerit(tuner, other, subject);
    if ((theirs < own || (theirs == own && other < trial)) &&
        burden_of(other) <= burden_of(trial) && !(other->scores[subject].effects & ~effects))
      return true;
  }
  return false;
}

static int fastest_first(const void *left, const void *right) {
  const McaOption *a = left, *b = right;
  if (a->speedup != b->speedup)
    return MCA_ORDER(b->speedup, a->speedup);
  return a->effects != b->effects ? MCA_ORDER(a->effects, b->effects)
                                  : MCA_ORDER(a->knobs, b->knobs);
}

// As when GCC calls the vector versions of a function, whose cost is unknown.
static const char *unjudged_flags(const McaTuner *tuner, size_t subject) {
  const McaTuneTrial *least = NULL;
  for (const McaTuneTrial *trial = tuner->trials.items; trial < MCA_END(&tuner->trials); trial++)
    if (!trial->failure && trial->scores[subject].is_unjudged &&
        (!least || burden_of(trial) < burden_of(least)))
      least = trial;
  return least ? mca_knob_flags(&tuner->panel, least->knobs, tuner->arena) : NULL;
}

static double ratio_at_end(const McaTrialScore *score, double (*choose)(double, double)) {
  double ends[] = {score->least_ratio, score->most_ratio}, ratio = score->ratio;
  for (size_t i = 0; i < MCA_COUNT(ends); i++)
    ratio = ends[i] > 0 && isfinite(ends[i]) ? choose(ratio, ends[i]) : ratio;
  return ratio;
}

static bool alignment_secures(const McaTuner *tuner, size_t subject) {
  for (const McaTuneTrial *trial = tuner->trials.items; trial < MCA_END(&tuner->trials); trial++)
    if (trial->knobs == MCA_KNOB(ALIGN) && !trial->failure)
      return trial->scores[subject].ratio * (1 + trial->scores[subject].exposure) <=
             1 + PRICE_OF_A_FLAG;
  return false;
}

void mca_rank_options(McaTuner *tuner) {
  for (size_t i = 0; i < tuner->tuning->subjects.count; i++) {
    McaSubject *subject = &tuner->tuning->subjects.items[i];
    for (const McaTuneTrial *trial = tuner->trials.items + 1;
         subject->is_wanted && trial < MCA_END(&tuner->trials); trial++) {
      double ratio = trial->failure ? NAN : trial->scores[i].ratio;
      if (!(ratio * LEAST_SPEEDUP <= 1) || is_beaten(tuner, trial, i))
        continue;
      *MCA_PUSH(tuner->arena, &subject->options) =
          (McaOption){.knobs = trial->knobs,
                      .flags = mca_knob_flags(&tuner->panel, trial->knobs, tuner->arena),
                      .cycles = subject->figure->cycles * ratio,
                      .speedup = 1 / ratio,
                      .least_speedup = 1 / ratio_at_end(&trial->scores[i], fmax),
                      .most_speedup = 1 / ratio_at_end(&trial->scores[i], fmin),
                      .run_speedup = 1 / (1 - subject->share * (1 - ratio)),
                      .unjudged_share = trial->scores[i].unjudged_share,
                      .effects = trial->scores[i].effects};
    }
    MCA_SORT(&subject->options, fastest_first);
    subject->alignment_secures = alignment_secures(tuner, i);
    subject->unjudged = unjudged_flags(tuner, i);
  }
}
