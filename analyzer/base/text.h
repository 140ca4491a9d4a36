// Text as people save it, and text on its way back to them.
#ifndef MCA_BASE_TEXT_H
#define MCA_BASE_TEXT_H

#include <stdint.h>
#include <stdio.h>

#include "base/arena.h"
#include "base/error.h"

enum { MCA_MAX_LINE_LENGTH = 1 << 20 };

typedef struct McaLineReader {
  FILE *file;       // for text in memory, from fmemopen
  const char *name; // for messages
  McaArena *arena;
  bool is_exact; // a no-break space is not taken for a blank
  size_t number; // of the line last read, from 1
  bool failed;
  bool after_return; // a line may end in LF, CR or both
  char *buffer;
  size_t capacity;
} McaLineReader;

// Closes `file` when `arena` is reset or freed.
void mca_close_with(McaArena *arena, FILE *file);

// The next line, without a byte-order mark, its ending or the blanks around it; it holds until the
// next call. NULL at the end, and with `failed` set on a read error, a NUL or an overlong line.
char *mca_read_line(McaLineReader *reader, McaError *error);

// Pairs of hex digits in either case, with blanks, 0x or \x allowed before each.
bool mca_parse_hex(const char *text, McaArena *arena, uint8_t **bytes, size_t *size,
                   McaError *error);
// The whole of `text` as a finite number with a decimal point, whatever the locale.
bool mca_parse_number(const char *text, double *value);
static inline const char *mca_or_empty(const char *text) { return text ? text : ""; }

// `text` as valid UTF-8 that is safe on a terminal: control characters and stray bytes as \xNN.
const char *mca_printable(McaArena *arena, const char *text);

#endif
