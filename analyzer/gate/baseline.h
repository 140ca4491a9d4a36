// The baseline file. doc/records.md has its format.
//
// It is checked in and reviewed, so it is sorted text with a line for each instruction, and holds
// nothing that depends on the folder of the build or on the order of the link. It may also come
// from a stranger's branch or a bad merge, so the reader trusts nothing in it, and names the line
// of any fault.
#ifndef MCA_GATE_BASELINE_H
#define MCA_GATE_BASELINE_H

#include <stdio.h>

#include "gate/entry.h"
#include "gate/gate.h"
#include "gate/run.h"
#include "gate/setting.h"

#define MCA_BASELINE_HEADING "gcc-mca baseline"

enum {
  MCA_BASELINE_VERSION = 2,
  MCA_MAX_BASELINE_LOOPS = 100000,
  MCA_MAX_BASELINE_MIB = 256,
  MCA_MAX_BASELINE_CORES = 64,
};

struct McaBaseline {
  const char *path;
  bool has_only_paths;  // as in format 1
  McaEntryList entries; // sorted
  McaSetting setting;
  McaTextList ignored; // globs, as for mca_entry_matches
  McaRecordedRun run;
};

McaBaseline mca_baseline_of(const McaRegionList *regions, McaArena *arena);
// Replaces the functions of `baseline` that hold a loop which `glob` matches by those of `present`.
// Fails if it matches none.
bool mca_baseline_accept(McaBaseline *baseline, const McaBaseline *present, const char *glob,
                         McaArena *arena, McaError *error);

// `path` is for messages, which name the line. NULL on failure.
const McaBaseline *mca_baseline_read(FILE *file, const char *path, McaArena *arena,
                                     McaError *error);
// Fails past the limits above, and for a bad core.
bool mca_baseline_write(FILE *out, const McaBaseline *baseline, McaArena *arena, McaError *error);

#endif
