// Text that is put together piece by piece. All zeros is an empty one.
#ifndef MCA_BASE_GROWING_TEXT_H
#define MCA_BASE_GROWING_TEXT_H

#include "base/arena.h"

typedef MCA_LIST(char) McaText;

// No more than `length` characters of `more`.
void mca_append(McaArena *arena, McaText *text, const char *more, size_t length);
// Ends it with a NUL, which a later piece overwrites.
char *mca_finish_text(McaArena *arena, McaText *text);

#endif
