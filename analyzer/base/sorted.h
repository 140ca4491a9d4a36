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
  // The steps do not depend on the key, so the host has no branch to mispredict.
  const char *keys = count ? (const char *)items + offset : NULL;
  size_t low = 0;
  for (; count > 1; count -= count / 2)
    low += *(const uint64_t *)(keys + (low + count / 2) * size) <= key ? count / 2 : 0;
  return low + (count && *(const uint64_t *)(keys + low * size) <= key);
}

#define MCA_ORDER(left, right) (((left) > (right)) - ((left) < (right)))

// qsort must not be given the null pointer of an empty MCA_LIST.
#define MCA_SORT(list, compare)                                                                    \
  ((list)->count ? qsort((list)->items, (list)->count, sizeof(*(list)->items), compare) : (void)0)

#endif
