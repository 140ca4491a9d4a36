// The words that a baseline's lines are made of.
#ifndef MCA_GATE_BASELINE_WORDS_H
#define MCA_GATE_BASELINE_WORDS_H

#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"
#include "isa/isa.h"

// Ends the first word of `*text`, and steps past it and the blanks after it.
char *mca_next_word(char **text);
// Decimal, or hex after 0x.
bool mca_read_unsigned(const char *text, uint64_t most, uint64_t *value, McaError *error);
bool mca_read_count(const char *text, uint32_t most, uint32_t *value, McaError *error);
// With or without a minus sign.
bool mca_read_offset(const char *text, int64_t *value, McaError *error);
bool mca_read_amount(const char *text, double most, double *value, McaError *error);
bool mca_read_cycles(const char *text, double *value, McaError *error);
bool mca_read_isa(const char *text, McaIsaId *id, McaError *error);

// In names, \xNN stands for a byte. As one word, a name has no blank and no `#` at all.
bool mca_read_name(const char *text, const char **name, McaArena *arena, McaError *error);
const char *mca_escaped_name(const char *name, bool as_word, McaArena *arena);

#endif
