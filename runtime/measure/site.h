// SPDX-License-Identifier: MIT
// What the plugin tells the measuring code about each machine loop. The plugin writes these as
// assembly, so every field is eight bytes.
#ifndef MCA_MEASURE_SITE_H
#define MCA_MEASURE_SITE_H

#include <stdint.h>

typedef struct McaSitePrediction {
  const char *core;
  // That are this core: words that hold VENDOR:FAMILY:LOW-HIGH, separated by blanks.
  const char *processors;
  double cycles_per_element; // NAN if there is none
  uint64_t flops;            // per iteration
} McaSitePrediction;

typedef enum McaSiteTrait {
  MCA_SITE_BRANCHES = 1 << 0, // there is more than one way round
  MCA_SITE_CALLS = 1 << 1,
  MCA_SITE_INDIRECT = 1 << 2, // an address comes from data
  MCA_SITE_FLOATS = 1 << 3,
} McaSiteTrait;

typedef struct McaSite {
  struct McaSiteState *state;                // MCA_SITE_STATE_BYTES of zeros
  const char *file, *function, *name, *role; // `name` may be NULL
  uint64_t line, column;
  // The probes pass a value that moves by `step` an iteration; 0 if the loop has none.
  int64_t step;
  uint64_t counter_bits;
  uint64_t elements; // per iteration; 0 if unknown
  uint64_t bytes;    // that an iteration newly touches
  uint64_t traits;   // McaSiteTrait
  const McaSitePrediction *predictions;
  uint64_t prediction_count;
} McaSite;
enum { MCA_SITE_STATE_BYTES = 20480 };

// The sites of one object file.
typedef struct McaUnit {
  struct McaUnit *next;
  const McaSite *sites;
  uint64_t site_count;
} McaUnit;

// Each unit calls the first when its program or library is loaded, and the second when it goes.
void mca_measure_add_unit(McaUnit *unit);
void mca_measure_end_unit(void);

// A probe steps over the red zone, pushes the counter, the frame's address and %rdi, and calls
// mca_measure_enter or mca_measure_leave with the site in %rdi. They keep every other register and
// the flags.

#endif
