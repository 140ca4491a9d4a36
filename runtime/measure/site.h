// SPDX-License-Identifier: MIT
// Measured runs: what the plugin tells the measuring code about each machine loop.
//
// The plugin puts a *probe* on each way into and out of a marked loop, after the compiler has made
// its code, so the loop that is timed is the one that was predicted. The probes (probes.c) must
// therefore keep every register, and call no library. They only gather, into the state of the
// loop's *site* (state.h). When the program ends, summary.c turns that into figures, and render.c
// and destination.c write the report.
//
// The plugin writes these structures as assembly, so every field is eight bytes.
#ifndef MCA_MEASURE_SITE_H
#define MCA_MEASURE_SITE_H

#include <stdint.h>

typedef struct McaSitePrediction {
  const char *core;
  // That are this core: words that hold VENDOR:FAMILY:LOW-HIGH, separated by blanks.
  const char *processors;
  double cycles_per_element; // of the machine loop; NAN if there is none
  double whole;              // likewise of the loop as written, as `mca analyze` has it
  uint64_t flops;            // per iteration
} McaSitePrediction;

// To time a call takes far longer than a short loop does. So between two timed calls such a loop
// may have a *batch* of calls that its probes only count, in a few instructions of their own. A
// site's state starts with this.
typedef struct McaBatch {
  int64_t calls_left;    // while it is above 0, the way in takes one off and adds to `starts`
  uint64_t is_on;        // while it is not 0, the way out adds to `ends`
  uint64_t starts, ends; // sums of the counter
} McaBatch;

typedef struct McaSite {
  struct McaSiteState *state;                // MCA_SITE_STATE_BYTES of zeros
  const char *file, *function, *name, *role; // `name` may be NULL
  uint64_t line, column;
  // The probes pass a value that moves by `step` an iteration; 0 if the loop has none.
  int64_t step;
  uint64_t counter_bits;
  uint64_t elements;  // per iteration; 0 if unknown
  uint64_t part;      // from 0, where GCC has split the loop into several that each do all elements
  uint64_t can_batch; // its probes have those instructions
  const McaSitePrediction *predictions;
  uint64_t prediction_count;
} McaSite;
enum { MCA_SITE_STATE_BYTES = 24576 };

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
