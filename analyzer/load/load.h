// From a file to its regions.
//
// Whatever the user has becomes ELF first: a source is compiled, and assembly or a pasted listing
// is assembled (input/). So there is one reader of code, and a loop gets the same figure in each of
// those forms. Then the ways of finding regions are tried in turn, each on the whole file: the
// plugin's records and the peers' markers, every loop of the flow graph, and last the code as it
// stands. Loading finds where the loops are and prices nothing. It keeps no flow graph, since those
// of a whole library would not fit in memory, and estimate/ builds each again when its turn comes.
#ifndef MCA_LOAD_LOAD_H
#define MCA_LOAD_LOAD_H

#include "elf/input.h"
#include "input/options.h"
#include "load/region.h"

// Appends the regions of an object, archive, executable, shared library, assembly or source file:
// its marks if it has any, else every loop, else all its code as a straight line. They
// last as long as `arena`.
bool mca_load_regions(const char *path, const McaLoadOptions *options, McaArena *arena,
                      McaRegionList *regions, McaError *error);
// The same for a file that is in memory, and is no source file.
bool mca_load_input(const McaInput *input, const McaLoadOptions *options, McaArena *arena,
                    McaRegionList *regions, McaError *error);

#endif
