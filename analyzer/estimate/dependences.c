// Two loops cannot trade places if a store and another access meet some trips later in one loop and
// some trips earlier in the other, as a[i][j] and a[i + 1][j - 1] do: the two would then come in
// the opposite order. Tiles reorder the same pairs.
#include "estimate/dependences.h"

#include <math.h>
#include <string.h>

// The counts of the outer loops are not at hand, and what lies further off than a stencil reaches
// may be another array.
enum { MOST_ROWS_APART = 16 };
enum { MOST_TOUCHES = 256 }; // the search is quadratic

static bool move_alike(const McaTouch *one, const McaTouch *other) {
  return one->base == other->base && !one->is_indirect && !other->is_indirect &&
         !one->unknown_strides && !other->unknown_strides &&
         memcmp(one->strides, other->strides, sizeof one->strides) == 0;
}

// The longer of the two strides is taken to step over rows, and the shorter along one.
static bool meet_crosswise(const McaTouch *store, const McaTouch *other, const McaRun *run,
                           unsigned outer) {
  double own = (double)store->strides[run->depth - 1], around = (double)store->strides[outer - 1];
  bool steps_over_rows = fabs(own) > fabs(around);
  double row = steps_over_rows ? own : around, column = steps_over_rows ? around : own;
  double apart = (double)(other->offset - store->offset);
  double rows = row != 0 ? round(apart / row) : 0;
  if (rows == 0 || fabs(rows) > (steps_over_rows ? run->rounds : MOST_ROWS_APART))
    return false;
  apart -= rows * row;
  double backwards = rows > 0 ? -column : column;
  if (backwards != 0)
    apart -= fmax(round(apart / backwards), 1) * backwards;
  return apart < (double)store->size && -apart < (double)other->size;
}

uint32_t mca_ordered_depths(const McaRun *run, const McaPass *pass) {
  const McaTouch *touches = pass->touches.items;
  size_t count = pass->touches.count < MOST_TOUCHES ? pass->touches.count : MOST_TOUCHES;
  uint32_t depths = 0;
  for (size_t store = 0; store < count; store++) {
    for (size_t other = 0; touches[store].stores && other < count; other++) {
      if (!move_alike(&touches[store], &touches[other]))
        continue;
      for (unsigned outer = 1; outer < run->depth; outer++)
        depths |= (uint32_t)meet_crosswise(&touches[store], &touches[other], run, outer) << outer;
    }
  }
  return depths;
}
