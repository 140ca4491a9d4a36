// Gives each file that code ran from its number in a profile, and turns the offsets in it, which
// are all that a memory map shows, into link-time addresses.
#ifndef MCA_PROFILE_BINARIES_H
#define MCA_PROFILE_BINARIES_H

#include "elf/image.h"
#include "profile/profile.h"

typedef struct McaBinaries McaBinaries;

McaBinaries *mca_binaries_new(McaProfile *profile, McaArena *arena);
// `path` is empty, or a name in brackets, for code that came from no file. All the code of a file
// that cannot be read, or that is not the build `expected_id` (if that is not NULL), is at its
// offset, in a binary without an id.
McaPlace mca_place_in_file(McaBinaries *binaries, const char *path, const char *expected_id,
                           uint64_t offset);

// As McaProfiledBinary has it.
const char *mca_build_id_text(McaBytes id, McaArena *arena);

// Whether its path still holds the build that ran.
bool mca_binary_is_there(const McaProfile *profile, uint32_t binary, McaArena *arena);
// NULL unless it is there.
McaImage *mca_open_binary(const McaProfile *profile, uint32_t binary, McaArena *arena);

#endif
