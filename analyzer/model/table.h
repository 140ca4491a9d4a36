// A core's timings as one block of memory without pointers, so that the build can put it into the
// program as it is.
#ifndef MCA_MODEL_TABLE_H
#define MCA_MODEL_TABLE_H

#include "model/core.h"

enum { MCA_MAX_GROUPS = 48, MCA_MAX_KEY = 24, MCA_NO_ITEM = UINT16_MAX };

typedef struct McaPortGroup {
  char key[MCA_MAX_KEY];
  McaPorts ports;
} McaPortGroup;

typedef struct McaTableEntry {
  uint32_t name;        // an offset, like those below, from the start of the table
  uint16_t timing, row; // indexes, or MCA_NO_ITEM
  uint16_t length;      // of the name
} McaTableEntry;

// Entries sorted by name, and an open hash table of their indexes.
typedef struct McaNameIndex {
  uint32_t entries, count;
  uint32_t buckets, bucket_mask;
} McaNameIndex;

struct McaTimingTable {
  uint32_t size;
  McaNameIndex forms, extensions;
  uint32_t timed_forms; // they come before those whose timing is unknown, which has 0 slots
  uint32_t timings, rows;
  uint32_t group_count;
  McaPortGroup groups[MCA_MAX_GROUPS];
};

uint32_t mca_name_hash(const char *name, size_t length);

static inline const void *mca_table_part(const McaTimingTable *table, uint32_t offset) {
  return (const char *)table + offset;
}

// The length of the first `length` characters of `form` without their last special case; 0 if they
// have none.
size_t mca_form_without_special_case(const char *form, size_t length);

#endif
