// What a core's timings take for granted: the size of a division's operands, the microcode, the
// model of the chip. Each becomes a doubt with the cycles that hang on it, so that only a figure
// which it could move has to mention it. None of this changes a figure.
#ifndef MCA_ESTIMATE_PREMISES_H
#define MCA_ESTIMATE_PREMISES_H

#include "estimate/cost.h"
#include "estimate/survey/survey.h"

// The one that library.def was timed on.
#define MCA_LIBRARY_CORE "ZEN3"

// Adds those of one trip of `sample`, which takes `cost`.
void mca_doubt_sample(const McaSample *sample, McaCost *cost);
// The same for a figure that comes from no survey, where `cost` is for `passes` passes through
// `listing`. The library is left to the caller, and so are the locations.
void mca_doubt_listing(const McaCore *core, const McaListing *listing, double passes,
                       McaCost *cost);

#endif
