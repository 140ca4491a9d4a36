// A folder for the files that another program insists on naming itself.
#ifndef MCA_BASE_SCRATCH_FOLDER_H
#define MCA_BASE_SCRATCH_FOLDER_H

#include "base/arena.h"
#include "base/error.h"

// An absolute path in TMPDIR or /tmp. The folder goes with `arena`, and so do the files in it. NULL
// on failure.
const char *mca_scratch_folder(McaArena *arena, McaError *error);

#endif
