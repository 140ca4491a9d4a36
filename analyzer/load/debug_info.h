// Where regions come from in the source, by DWARF.
#ifndef MCA_LOAD_DEBUG_INFO_H
#define MCA_LOAD_DEBUG_INFO_H

#include "elf/image.h"
#include "load/region.h"

// Gives lines to the regions that lack them, and to those without a location also that, the source
// function and the places where it was inlined. Those regions also learn what is volatile.
// Without debug information they stay as they are.
void mca_add_debug_info(McaImage *image, McaRegion *regions, size_t count, McaDecoders *decoders,
                        McaArena *arena);
// Where the name of the function at `address` stands in its definition. The file is NULL if that
// is unknown.
McaLocation mca_definition_at(McaImage *image, uint64_t address);
// A region without code that has the location, source function and inlining of one instruction.
McaRegion mca_source_of(McaImage *image, uint64_t address, McaDecoders *decoders, McaArena *arena);

bool mca_has_debug_info(const McaImage *image);

#endif
