#include "profile/dumps.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbering.h"
#include "profile/dump_format.h"
#include "profile/thinning.h"

typedef struct Merger {
  McaArena *arena, *scratch;
  McaProfile *profile;
  McaBinaries *binaries;
  McaDumpSummary summary;
  McaNumbering *piece_numbers; // by place and code
  // Of the dump that is being read, by its own numbers.
  MCA_LIST(const char *) paths;
  MCA_LIST(uint32_t) pieces;
} Merger;

static McaPlace linked_place(Merger *merger, McaPlace dumped) {
  uint32_t binary = mca_place_binary(dumped);
  return mca_place_in_file(merger->binaries,
                           binary < merger->paths.count ? merger->paths.items[binary] : "", NULL,
                           mca_place_address(dumped));
}

// Takes `size` bytes from the start of `bytes`; false if it has fewer.
static bool take(McaBytes *bytes, void *value, size_t size) {
  if (bytes->size < size)
    return false;
  memcpy(value, bytes->data, size);
  *bytes = mca_bytes_after(*bytes, size);
  return true;
}

static bool add_piece(Merger *merger, McaBytes record) {
  McaDumpedPiece head;
  uint8_t *key = mca_copy(merger->scratch, record.data, record.size);
  size_t key_size = record.size;
  if (!take(&record, &head, sizeof head))
    return false;
  head.place = linked_place(merger, head.place);
  memcpy(key, &head, sizeof head);
  size_t number = mca_number_of_bytes(merger->piece_numbers, key, key_size);
  if (number == merger->profile->pieces.count) {
    const uint8_t *kept = mca_numbered_key(merger->piece_numbers, number);
    *MCA_PUSH(merger->arena, &merger->profile->pieces) = (McaRunPiece){
        {head.place, kept + sizeof head, record.size}, (uint32_t)head.instruction_count};
  }
  *MCA_PUSH(merger->arena, &merger->pieces) = (uint32_t)number;
  return true;
}

static bool add_tally(Merger *merger, McaBytes record) {
  McaRunTally tally;
  if (!take(&record, &tally, sizeof tally))
    return false;
  tally.place = linked_place(merger, tally.place);
  if (mca_other_is_place(tally.kind))
    tally.other = linked_place(merger, tally.other);
  *MCA_PUSH(merger->arena, &merger->profile->tallies) = tally;
  return true;
}

static bool add_excerpt(Merger *merger, McaBytes record) {
  McaDumpedExcerpt head;
  if (!take(&record, &head, sizeof head) ||
      record.size != head.piece_count * sizeof(uint32_t) + head.event_count * sizeof(McaEvent))
    return false;
  McaExcerpt excerpt = {
      head.weight,
      {MCA_NEW(merger->arena, uint32_t, head.piece_count), head.piece_count, head.piece_count},
      {MCA_NEW(merger->arena, McaEvent, head.event_count), head.event_count, head.event_count}};
  for (uint32_t i = 0, number; i < head.piece_count; i++) {
    if (!take(&record, &number, sizeof number) || number >= merger->pieces.count)
      return false;
    excerpt.pieces.items[i] = merger->pieces.items[number];
  }
  take(&record, excerpt.events.items, record.size);
  *MCA_PUSH(merger->arena, &merger->profile->excerpts) = excerpt;
  return true;
}

static bool add_record(Merger *merger, McaDumpKind kind, McaBytes record) {
  McaPlace place;
  switch (kind) {
  case MCA_DUMP_BINARY:
    *MCA_PUSH(merger->arena, &merger->paths) =
        mca_strndup(merger->scratch, (const char *)record.data, record.size);
    return true;
  case MCA_DUMP_PIECE:
    return add_piece(merger, record);
  case MCA_DUMP_TALLY:
    return add_tally(merger, record);
  case MCA_DUMP_EXCERPT:
    return add_excerpt(merger, record);
  case MCA_DUMP_UNKNOWN_INSTRUCTION:
    if (!take(&record, &place, sizeof place))
      return false;
    merger->summary.met_unknown_instruction = true;
    merger->summary.unknown_instruction = linked_place(merger, place);
    return true;
  case MCA_DUMP_END:
    merger->paths.count = merger->pieces.count = 0;
    return true;
  }
  return false;
}

// Whether it is whole.
static bool add_dump(Merger *merger, const char *path) {
  McaInput input;
  McaError ignored;
  if (!mca_read_input(path, merger->scratch, &input, &ignored))
    return false;
  merger->paths.count = merger->pieces.count = 0;
  McaBytes rest = {0, input.data, input.size};
  McaDumpHeader header = {MCA_DUMP_BINARY, 0};
  while (take(&rest, &header, sizeof header)) {
    if (header.size > rest.size ||
        !add_record(merger, header.kind, (McaBytes){0, rest.data, header.size}))
      return false;
    rest = mca_bytes_after(rest, header.size);
  }
  return header.kind == MCA_DUMP_END;
}

static int is_dump(const struct dirent *entry) { return strstr(entry->d_name, ".counts") != NULL; }

McaDumpSummary mca_merge_dumps(const char *folder, McaBinaries *binaries, McaProfile *profile,
                               McaArena *arena) {
  Merger merger = {.arena = arena,
                   .scratch = mca_arena_child(arena),
                   .profile = profile,
                   .binaries = binaries,
                   .piece_numbers = mca_numbering_new(arena)};
  struct dirent **entries = NULL;
  int count = scandir(folder, &entries, is_dump, alphasort);
  for (int i = 0; i < count; i++) {
    bool is_whole =
        add_dump(&merger, mca_format(merger.scratch, "%s/%s", folder, entries[i]->d_name));
    merger.summary.whole += is_whole;
    merger.summary.missing += !is_whole;
    mca_profile_merge_tallies(profile);
    mca_arena_reset(merger.scratch);
    free(entries[i]);
  }
  free(entries);
  mca_arena_free(merger.scratch);
  mca_thin_excerpts(profile, arena);
  return merger.summary;
}
