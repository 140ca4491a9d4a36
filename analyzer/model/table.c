#include "model/table.h"

#include <string.h>

uint32_t mca_name_hash(const char *name, size_t length) {
  const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  uint64_t hash = length, word = 0;
  if (length < sizeof word) {
    for (size_t i = 0; i < length; i++)
      word = word << 8 | (uint8_t)name[i];
  } else {
    for (size_t i = 0; i + sizeof word < length; i += sizeof word) {
      memcpy(&word, name + i, sizeof word);
      hash = (hash ^ word) * golden_ratio;
      hash ^= hash >> 32;
    }
    memcpy(&word, name + length - sizeof word, sizeof word);
  }
  hash = (hash ^ word) * golden_ratio;
  return (uint32_t)(((hash ^ hash >> 32) * golden_ratio) >> 32);
}

size_t mca_form_without_special_case(const char *form, size_t length) {
  for (; length > 1; length--)
    if (form[length - 1] == '/' && form[length - 2] == ' ')
      return length - 2;
  return 0;
}

static const McaTableEntry *find(const McaTimingTable *table, const McaNameIndex *index,
                                 const char *name, size_t length) {
  const uint16_t *buckets = mca_table_part(table, index->buckets);
  const McaTableEntry *entries = mca_table_part(table, index->entries);
  for (uint32_t probe = mca_name_hash(name, length);; probe++) {
    uint16_t found = buckets[probe & index->bucket_mask];
    if (found == MCA_NO_ITEM)
      return NULL;
    const McaTableEntry *entry = &entries[found];
    if (entry->length == length && memcmp(mca_table_part(table, entry->name), name, length) == 0)
      return entry;
  }
}

static const McaTableEntry *find_form(const McaCore *core, const char *form, bool with_row) {
  if (!core->timings)
    return NULL;
  for (size_t length = strlen(form); length; length = mca_form_without_special_case(form, length)) {
    const McaTableEntry *entry = find(core->timings, &core->timings->forms, form, length);
    if (entry && (!with_row || entry->row != MCA_NO_ITEM))
      return entry;
  }
  return NULL;
}

static const McaTiming *timing_at(const McaCore *core, uint16_t index) {
  return (const McaTiming *)mca_table_part(core->timings, core->timings->timings) + index;
}

const McaTiming *mca_core_timing(const McaCore *core, const char *form) {
  const McaTableEntry *entry = find_form(core, form, false);
  return entry && timing_at(core, entry->timing)->slots ? timing_at(core, entry->timing) : NULL;
}

const McaLlvmRow *mca_core_llvm_row(const McaCore *core, const char *form) {
  const McaTableEntry *entry = find_form(core, form, true);
  if (!entry)
    return NULL;
  return (const McaLlvmRow *)mca_table_part(core->timings, core->timings->rows) + entry->row;
}

bool mca_core_has_extension(const McaCore *core, const char *extension) {
  const McaTimingTable *table = core->timings;
  return !extension || !table || table->extensions.count == 0 ||
         find(table, &table->extensions, extension, strlen(extension));
}

size_t mca_core_form_count(const McaCore *core) {
  return core->timings ? core->timings->timed_forms : 0;
}

const char *mca_core_form(const McaCore *core, size_t index) {
  const McaTableEntry *entries = mca_table_part(core->timings, core->timings->forms.entries);
  return mca_table_part(core->timings, entries[index].name);
}
