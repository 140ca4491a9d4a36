// What one run of a program did: counts from a run under Valgrind, and times from a native one.
//
// The counts describe the program and its data, and no processor: reuse distances in place of one
// cache's misses, and the mispredictions of one modern predictor. So a profile predicts the run
// for any core, on any host. The times rank, and stand beside predictions; they never enter one.
//
// Totals by instruction cannot show which paths follow each other, or which misses overlap. So a
// profile also has excerpts: a bounded number of short stretches of the run, evenly spread over it,
// instruction by instruction. They carry their own code, and need no binary.
#ifndef MCA_PROFILE_PROFILE_H
#define MCA_PROFILE_PROFILE_H

#include <stdio.h>

#include "elf/input.h"
#include "isa/isa.h"
#include "profile/tally.h"

typedef struct McaProfiledBinary {
  const char *path; // or a name in brackets, for code that came from no file
  const char *id;   // the build id in hex, or else a checksum of the code; "" without a file
} McaProfiledBinary;

// Consecutive instructions, of which only the last may jump.
typedef struct McaRunPiece {
  McaBytes code; // its address is an McaPlace
  uint32_t instruction_count;
} McaRunPiece;

typedef struct McaExcerpt {
  uint64_t weight;           // how many instructions of the run it stands for
  MCA_LIST(uint32_t) pieces; // as they ran; indices of McaProfile.pieces
  MCA_LIST(McaEvent) events; // by instruction
} McaExcerpt;

typedef struct McaTallies {
  const McaRunTally *items;
  size_t count;
} McaTallies;

static inline const McaRunTally *mca_tallies_end(McaTallies tallies) {
  return tallies.count ? tallies.items + tallies.count : tallies.items;
}

// From `place` up to the next level's, each instruction was executed `count` times.
typedef struct McaExecutionLevel {
  McaPlace place;
  uint64_t count;
} McaExecutionLevel;

typedef struct McaProfile {
  const char *command;
  const char *core; // that stands for the processor that it was timed on; "" if there is none
  bool has_counts, has_times;
  bool runs_differ;   // the counts and the times are not of the same work, so cannot be divided
  uint64_t kilohertz; // of the core that was timed; 0 if that is not known
  MCA_LIST(const char *) remarks; // sentences on what is missing, and why
  MCA_LIST(McaProfiledBinary) binaries;
  MCA_LIST(McaRunTally) tallies; // by kind, place, other and detail
  MCA_LIST(McaRunPiece) pieces;
  MCA_LIST(McaExcerpt) excerpts;
  MCA_LIST(McaExecutionLevel) levels; // by place; derived from the tallies
  // Also derived: shares come from the times, unless there are counts and the run was too short.
  bool ranks_by_time;
} McaProfile;

#define MCA_PROFILE_HEADING "mca profile 1\n"

// Reads a profile, or the times in a perf.data. Fails for one that is cut, damaged or too new.
McaProfile *mca_profile_read(const char *path, McaArena *arena, McaError *error);
McaProfile *mca_profile_parse(const McaInput *input, McaArena *arena, McaError *error);
bool mca_profile_write(const McaProfile *profile, FILE *out, McaArena *arena, McaError *error);

// Sets `binary` to the number of the ELF file `input`. Fails, and says whether the profile is
// stale, if that build did not run.
bool mca_profile_find_binary(const McaProfile *profile, const McaInput *input, McaArena *arena,
                             uint32_t *binary, McaError *error);

// How often the instruction ran. A string instruction with `rep` counts once.
uint64_t mca_executions(const McaProfile *profile, McaPlace place);
// The sum over the bytes from `start` up to `end` of how often each ran.
double mca_executed_bytes(const McaProfile *profile, McaPlace start, McaPlace end);
// The tallies of one kind for the instructions from `start` up to `end`.
McaTallies mca_tallies_in(const McaProfile *profile, McaTallyKind kind, McaPlace start,
                          McaPlace end);
uint64_t mca_tallies_sum(McaTallies tallies);

static inline McaTallies mca_tallies_at(const McaProfile *profile, McaTallyKind kind,
                                        McaPlace place) {
  return mca_tallies_in(profile, kind, place, place + 1);
}
static inline McaTallies mca_all_tallies(const McaProfile *profile, McaTallyKind kind) {
  return mca_tallies_in(profile, kind, 0, UINT64_MAX);
}

// Only the program's own samples are counted, since they tell how far its shares can be trusted.
void mca_tally_time(McaProfile *profile, McaPlace place, bool in_kernel, uint64_t samples,
                    uint64_t time, McaArena *arena);
// Sorts the tallies, and adds up those with the same keys.
void mca_profile_merge_tallies(McaProfile *profile);
// That, and derives the levels. The look-ups above need it after any change.
void mca_profile_settle(McaProfile *profile, McaArena *arena);

#endif
