// The host's cache and memory bandwidths, as the cache model needs them.
#ifndef MCA_BENCH_BANDWIDTH_H
#define MCA_BENCH_BANDWIDTH_H

#include "bench/clock.h"
#include "model/caches.h"

// Cycles per line of a loop over data in one level.
typedef struct McaLineCycles {
  double read, update;
} McaLineCycles;

// Sets the bandwidths beyond L1 with which the model gives these times, one for each level.
void mca_fit_bandwidths(const McaLineCycles *times, McaCaches *caches);

// The bytes that are timed in a level.
size_t mca_working_set(const McaCaches *caches, size_t level);

// Times each level of the host's `caches`, and fits their bandwidths.
bool mca_measure_bandwidths(McaClock *clock, McaCaches *caches, McaLineCycles *times,
                            McaError *error);

#endif
