// A loop as the gate knows it, whether it comes from a build or from a baseline.
//
// GCC makes several machine loops of a source loop, and other ones after the next edit, so those
// cannot be followed from build to build. An entry therefore stands for an instance of the source
// loop, with all its copies. It is known by its function and its order there, and not by its line,
// which every edit above it would move.
#ifndef MCA_GATE_ENTRY_H
#define MCA_GATE_ENTRY_H

#include "gate/gate.h"
#include "gate/snapshot.h"

// A source loop, at one place where it was compiled.
struct McaEntry {
  // Which source loop. Only `name` may be NULL; the others are empty where unknown.
  const char *file;     // without `.` and `..`; in a baseline, only the end of the path
  const char *function; // that the loop is written in
  const char *name;
  uint32_t order; // among the function's marked loops
  // Which copy: the symbol that holds the code, without the suffix of a clone.
  const char *host;

  bool has_mark; // of its own, where others are only in marked code or were found without marks
  bool is_swept; // by the plugin's `all`: nobody has said that it matters
  double budget;

  // Its code is the source loop `instance` of a function, or else only a path. A manual region has
  // no more than that, and nor has a baseline of format 1. With neither, the loop left no code.
  McaSnapshot *snapshot;
  uint32_t instance;
  McaCode code;
  uint32_t elements, vector_factor;
  bool elements_scale;
  const char *const *cores;
  size_t core_count;
  double run_cycles; // in a profiled run, with its callees and without its inner loops

  const McaRegion *region; // NULL when it was read from a baseline file
  size_t position;         // among the regions, or the line in the baseline file
};

typedef MCA_LIST(McaEntry) McaEntryList;

static inline bool mca_entry_has_code(const McaEntry *entry) {
  return entry->snapshot || entry->code.path_count;
}

// The loops, sorted, with their code at addresses that no link changes. Those that are alike in
// everything are listed once. `with_paths` gives a path even to those that have a snapshot.
McaEntryList mca_gate_entries(const McaRegionList *regions, bool with_paths, McaArena *arena);
// Whether `glob` matches the loop's name, its function, or FUNCTION:ORDER.
bool mca_entry_matches(const McaEntry *entry, const char *glob, McaArena *arena);
// Its name, or else FUNCTION:ORDER.
const char *mca_entry_label(const McaEntry *entry, McaArena *arena);
// "loop 2 of 'scale'", or "loop 'dot' of 'scale'".
const char *mca_entry_title(const McaEntry *entry, McaArena *arena);

typedef MCA_LIST(McaInstruction) McaInstructionList;

// Those of its path if it has one; else of its main copies, without the loops inside them.
McaInstructionList mca_entry_instructions(const McaEntry *entry, McaDecoders *decoders,
                                          McaArena *arena);
// Those of its main copies with the loops inside them; without a snapshot, of its path.
McaInstructionList mca_nest_instructions(const McaEntry *entry, McaDecoders *decoders,
                                         McaArena *arena);

// By file, function, order and copy.
void mca_sort_entries(McaEntryList *entries, McaArena *arena);
bool mca_same_source_loop(const McaEntry *left, const McaEntry *right);
// Whether the analysis would read the same of both paths.
bool mca_same_path(const McaEntry *left, const McaEntry *right);

// How many components two paths share at their ends.
size_t mca_shared_components(const char *left, const char *right);

// Moves the code, and the data that it names, to fixed addresses, and drops the entry facts that
// cannot matter. The instructions keep their order and lengths.
void mca_anchor_code(McaCode *code, McaDecoders *decoders, McaArena *arena);

#endif
