// The records are those of <linux/perf_event.h>. Around them perf puts a header, the events'
// attributes, and at the end a section for each "feature", of which we need the build ids.
#include "profile/perf_data.h"

#include <linux/perf_event.h>
#include <string.h>

#include "base/numbering.h"
#include "profile/binaries.h"

// Offsets in the header.
enum {
  HEADER_SIZE = 8,
  EVENT_SIZE = 16,
  EVENTS = 24,
  RECORDS = 40,
  FEATURES = 72,
  HEADER_END = 104
};
enum { FEATURE_BUILD_IDS = 2, FEATURE_COMPRESSED = 27 };
enum { SECTION_SIZE = 16, BUILD_ID_SIZE = 20, MAX_ANCESTORS = 64 };

typedef struct Mapping {
  uint64_t start, size, offset;
  const char *path;
} Mapping;

typedef struct Process {
  uint32_t parent;
  MCA_LIST(Mapping) mappings;
} Process;

typedef struct Reader {
  McaArena *arena;
  McaBytes file;
  bool failed;
  McaProfile *profile;
  McaBinaries *binaries;
  uint64_t sample_fields;
  McaNumbering *wanted_ids; // of the events that count what the first does; NULL for all
  McaNumbering *process_numbers, *paths;
  MCA_LIST(Process) processes;
  MCA_LIST(const char *) build_ids; // by the number of the path
} Reader;

static McaBytes part_of(Reader *reader, McaBytes bytes, uint64_t offset, uint64_t size) {
  if (offset <= bytes.size && size <= bytes.size - offset)
    return (McaBytes){0, bytes.data + offset, size};
  reader->failed = true;
  return (McaBytes){0, bytes.data, 0};
}

static uint64_t number_at(Reader *reader, McaBytes bytes, uint64_t offset, unsigned size) {
  McaBytes field = part_of(reader, bytes, offset, size);
  uint64_t number = 0;
  for (size_t i = 0; i < field.size; i++)
    number |= (uint64_t)field.data[i] << 8 * i;
  return number;
}

// The part of the file that an offset and a size at `offset` point to.
static McaBytes section_at(Reader *reader, McaBytes bytes, uint64_t offset) {
  uint64_t start = number_at(reader, bytes, offset, 8);
  return part_of(reader, reader->file, start, number_at(reader, bytes, offset + 8, 8));
}

static const char *text_at(Reader *reader, McaBytes record, size_t offset) {
  McaBytes text = part_of(reader, record, offset, record.size - offset);
  return mca_strndup(reader->arena, (const char *)text.data, text.size);
}

typedef struct Record {
  McaBytes bytes;
  uint32_t type, flags;
} Record;

static bool next_record(Reader *reader, McaBytes *rest, Record *record) {
  if (!rest->size)
    return false;
  record->type = (uint32_t)number_at(reader, *rest, 0, 4);
  record->flags = (uint32_t)number_at(reader, *rest, 4, 2);
  record->bytes = part_of(reader, *rest, 0, number_at(reader, *rest, 6, 2));
  reader->failed |= record->bytes.size < sizeof(struct perf_event_header);
  *rest = mca_bytes_after(*rest, record->bytes.size);
  return !reader->failed;
}

static void read_events(Reader *reader) {
  uint64_t size = number_at(reader, reader->file, EVENT_SIZE, 8);
  McaBytes events = section_at(reader, reader->file, EVENTS);
  reader->failed |= size < PERF_ATTR_SIZE_VER0 + SECTION_SIZE || events.size < size;
  reader->sample_fields =
      number_at(reader, events, offsetof(struct perf_event_attr, sample_type), 8);
  if (reader->failed || events.size == size)
    return;
  // A processor with two kinds of core has the event twice, with the kind in the upper half.
  enum {
    TYPE = offsetof(struct perf_event_attr, type),
    CONFIG = offsetof(struct perf_event_attr, config)
  };
  reader->wanted_ids = mca_numbering_new(reader->arena);
  for (uint64_t at = 0; events.size - at >= size; at += size) {
    if (number_at(reader, events, at + TYPE, 4) != number_at(reader, events, TYPE, 4) ||
        number_at(reader, events, at + CONFIG, 4) != number_at(reader, events, CONFIG, 4))
      continue;
    McaBytes ids = section_at(reader, events, at + size - SECTION_SIZE);
    for (size_t i = 0; i + 8 <= ids.size && i < UINT16_MAX; i += 8)
      mca_number_of_bytes(reader->wanted_ids, ids.data + i, 8);
  }
}

static void add_build_id(Reader *reader, const char *path, McaBytes id) {
  if (mca_number_of(reader->paths, path) == reader->build_ids.count)
    *MCA_PUSH(reader->arena, &reader->build_ids) = mca_build_id_text(id, reader->arena);
}

static void read_build_ids(Reader *reader, uint64_t features, uint64_t sections) {
  if (!(features >> FEATURE_BUILD_IDS & 1))
    return;
  int earlier = __builtin_popcountll(features & ((1 << FEATURE_BUILD_IDS) - 1));
  McaBytes rest = section_at(reader, reader->file, sections + (uint64_t)earlier * SECTION_SIZE);
  // After the header: a process, the id in 24 bytes, and the path.
  for (Record record; next_record(reader, &rest, &record);)
    add_build_id(reader, text_at(reader, record.bytes, 36),
                 part_of(reader, record.bytes, 12, BUILD_ID_SIZE));
}

static Process *process_of(Reader *reader, uint32_t id) {
  size_t number = mca_number_of_bytes(reader->process_numbers, &id, sizeof id);
  return number < reader->processes.count ? &reader->processes.items[number]
                                          : MCA_PUSH(reader->arena, &reader->processes);
}

static void read_mapping(Reader *reader, const Record *record) {
  bool is_long = record->type == PERF_RECORD_MMAP2;
  Mapping mapping = {.start = number_at(reader, record->bytes, 16, 8),
                     .size = number_at(reader, record->bytes, 24, 8),
                     .offset = number_at(reader, record->bytes, 32, 8),
                     .path = text_at(reader, record->bytes, is_long ? 72 : 40)};
  if (is_long && (record->flags & PERF_RECORD_MISC_MMAP_BUILD_ID))
    add_build_id(reader, mapping.path,
                 part_of(reader, record->bytes, 44, number_at(reader, record->bytes, 40, 1)));
  Process *process = process_of(reader, (uint32_t)number_at(reader, record->bytes, 8, 4));
  *MCA_PUSH(reader->arena, &process->mappings) = mapping;
}

// A child has its parent's mappings until it makes its own.
static McaPlace place_of(Reader *reader, uint32_t id, uint64_t address) {
  for (int generation = 0; id && generation < MAX_ANCESTORS; generation++) {
    const Process *process = process_of(reader, id);
    for (size_t i = process->mappings.count; i--;) {
      const Mapping *mapping = &process->mappings.items[i];
      if (address - mapping->start >= mapping->size)
        continue;
      size_t known = mca_find_number(reader->paths, mapping->path, strlen(mapping->path));
      return mca_place_in_file(reader->binaries, mapping->path,
                               known == SIZE_MAX ? NULL : reader->build_ids.items[known],
                               address - mapping->start + mapping->offset);
    }
    id = process->parent;
  }
  return mca_place_in_file(reader->binaries, "[unknown]", NULL, 0);
}

static void read_sample(Reader *reader, const Record *record) {
  enum { IDENTIFIER, ADDRESS, THREAD, TIME, DATA, ID, STREAM, PROCESSOR, PERIOD, FIELD_COUNT };
  static const uint64_t bits[FIELD_COUNT] = {
      PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_IP,   PERF_SAMPLE_TID,
      PERF_SAMPLE_TIME,       PERF_SAMPLE_ADDR, PERF_SAMPLE_ID,
      PERF_SAMPLE_STREAM_ID,  PERF_SAMPLE_CPU,  PERF_SAMPLE_PERIOD};
  uint64_t fields[FIELD_COUNT] = {[PERIOD] = 1}, at = sizeof(struct perf_event_header);
  for (int i = 0; i < FIELD_COUNT; i++) {
    if (reader->sample_fields & bits[i]) {
      fields[i] = number_at(reader, record->bytes, at, 8);
      at += 8;
    }
  }
  uint64_t event = fields[IDENTIFIER] ? fields[IDENTIFIER] : fields[ID];
  if (reader->wanted_ids && event &&
      mca_find_number(reader->wanted_ids, &event, sizeof event) == SIZE_MAX)
    return;
  bool in_kernel = (record->flags & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
  McaPlace place = in_kernel ? mca_place_in_file(reader->binaries, "[kernel]", NULL, 0)
                             : place_of(reader, (uint32_t)fields[THREAD], fields[ADDRESS]);
  mca_tally_time(reader->profile, place, in_kernel, 1, fields[PERIOD], reader->arena);
}

// Each processor's records come in batches, so a sample can precede its mapping: hence two passes.
static void read_records(Reader *reader, McaBytes records) {
  Record record;
  for (McaBytes rest = records; next_record(reader, &rest, &record);) {
    if (record.type == PERF_RECORD_MMAP || record.type == PERF_RECORD_MMAP2)
      read_mapping(reader, &record);
    if (record.type == PERF_RECORD_FORK) {
      uint32_t child = (uint32_t)number_at(reader, record.bytes, 8, 4);
      uint32_t parent = (uint32_t)number_at(reader, record.bytes, 12, 4);
      if (child != parent)
        process_of(reader, child)->parent = parent;
    }
  }
  for (McaBytes rest = records; next_record(reader, &rest, &record);) {
    if (record.type == PERF_RECORD_SAMPLE)
      read_sample(reader, &record);
  }
}

bool mca_parse_perf_data(const McaInput *input, McaArena *arena, McaProfile *profile,
                         McaError *error) {
  Reader reader = {.arena = arena,
                   .file = {0, input->data, input->size},
                   .profile = profile,
                   .binaries = mca_binaries_new(profile, arena),
                   .process_numbers = mca_numbering_new(arena),
                   .paths = mca_numbering_new(arena)};
  if (number_at(&reader, reader.file, HEADER_SIZE, 8) < HEADER_END && !reader.failed)
    return mca_fail(error, "%s: perf wrote it to a pipe; record with '-o FILE'", input->name);
  uint64_t features = number_at(&reader, reader.file, FEATURES, 8);
  if (features >> FEATURE_COMPRESSED & 1)
    return mca_fail(error, "%s: perf compressed it; record without '-z'", input->name);
  read_events(&reader);
  McaBytes records = section_at(&reader, reader.file, RECORDS);
  read_build_ids(&reader, features, (uint64_t)(records.data - input->data) + records.size);
  read_records(&reader, records);
  if (reader.failed || !records.size)
    return mca_fail(error, "%s: the file is cut short or damaged; run 'perf record' again",
                    input->name);
  if (!profile->tallies.count || !(reader.sample_fields & PERF_SAMPLE_IP))
    return mca_fail(error, "%s: it has no samples of instructions", input->name);
  profile->command = "perf record";
  profile->core = "";
  profile->has_times = true;
  return true;
}
