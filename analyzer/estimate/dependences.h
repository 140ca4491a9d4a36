// The order that the accesses of a nest must keep, as far as their addresses show it.
#ifndef MCA_ESTIMATE_DEPENDENCES_H
#define MCA_ESTIMATE_DEPENDENCES_H

#include "estimate/survey/survey.h"

// The depths, as bits, of the loops around `run` that surely cannot be exchanged or tiled with it.
// Nothing is proved of the others: values in registers, calls, pointers that overlap and the
// statements between the loops may all depend on the order too.
uint32_t mca_ordered_depths(const McaRun *run, const McaPass *pass);

#endif
