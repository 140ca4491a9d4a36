#include "base/numbering.h"

#include <libiberty/hashtab.h>
#include <string.h>

struct McaNumbering {
  McaArena *arena;
  htab_t table;
  MCA_LIST(const void *) keys;
};

typedef struct Entry {
  const void *key;
  size_t size, number;
} Entry;

static hashval_t hash_entry(const void *opaque) {
  const Entry *entry = opaque;
  return iterative_hash(entry->key, entry->size, 0);
}

static int entries_equal(const void *left, const void *right) {
  const Entry *a = left, *b = right;
  return a->size == b->size && memcmp(a->key, b->key, a->size) == 0;
}

static void *allocate(void *arena, size_t count, size_t size) {
  return mca_alloc(arena, count, size);
}

McaNumbering *mca_numbering_new(McaArena *arena) {
  McaNumbering *numbering = MCA_NEW(arena, McaNumbering, 1);
  numbering->arena = arena;
  numbering->table =
      htab_create_alloc_ex(31, hash_entry, entries_equal, NULL, arena, allocate, NULL);
  return numbering;
}

size_t mca_number_of_bytes(McaNumbering *numbering, const void *key, size_t size) {
  Entry entry = {key, size, numbering->keys.count};
  void **slot = htab_find_slot(numbering->table, &entry, INSERT);
  if (!*slot) {
    entry.key = memcpy(mca_alloc(numbering->arena, size + 1, 1), key, size);
    *MCA_PUSH(numbering->arena, &numbering->keys) = entry.key;
    *slot = mca_copy(numbering->arena, &entry, sizeof entry);
  }
  return ((const Entry *)*slot)->number;
}

size_t mca_number_of(McaNumbering *numbering, const char *key) {
  return mca_number_of_bytes(numbering, key, strlen(key));
}

size_t mca_find_number(const McaNumbering *numbering, const void *key, size_t size) {
  const Entry *entry = htab_find(numbering->table, &(Entry){.key = key, .size = size});
  return entry ? entry->number : SIZE_MAX;
}

const void *mca_numbered_key(const McaNumbering *numbering, size_t number) {
  return numbering->keys.items[number];
}

size_t mca_numbering_count(const McaNumbering *numbering) { return numbering->keys.count; }
