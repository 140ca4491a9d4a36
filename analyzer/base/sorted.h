// Sorting lists, and searching arrays of structures that are sorted by an address.
#ifndef MCA_BASE_SORTED_H
#define MCA_BASE_SORTED_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

// The index of the first item whose uint64_t `member` is above `key`, or else `count`.
#define MCA_FIRST_ABOVE(items, count, member, key)                                                 \
  mca_first_above(items, count, sizeof(*(items)), offsetof(__typeof__(*(items)), member), key)

static inline size_t mca_first_above(const void *items, size_t count, size_t size, size_t offset,
                                     uint64_t key) {
  size_t low = 0;
  while (low < count) {
    size_t middle = low + (count - low) / 2;
    if (*(const uint64_t *)((const char *)items + middle * size + offset) <= key)
      low = middle + 1;
    else
      count = middle;
  }
  return low;
}

#define MCA_ORDER(left, right) (((left) > (right)) - ((left) < (right)))

// qsort must not be given the null pointer of an empty MCA_LIST.
#define MCA_SORT(list, compare)                                                                    \
  ((list)->count ? qsort((list)->items, (list)->count, sizeof(*(list)->items), compare) : (void)0)

#endif
