// What several commands share: the values of their options, and their ways to print.
#ifndef MCA_CLI_OPTIONS_H
#define MCA_CLI_OPTIONS_H

#include <jansson.h>

#include "model/core.h"

typedef MCA_LIST(const char *) McaNameList;

// Appends the comma-separated items of `text`, such as --arch's, without blanks or repeats. An
// empty item is an error, which names `option`.
bool mca_option_list(const char *option, const char *text, McaArena *arena, McaNameList *list,
                     McaError *error);
// The position of `text`, in any letter case, among `choices`, which end in NULL. -1 with an error
// that lists them.
int mca_option_choice(const char *option, const char *text, const char *const *choices,
                      McaError *error);
// A whole decimal number from `least` to `most`.
bool mca_option_count(const char *option, const char *text, size_t least, size_t most,
                      size_t *count, McaError *error);
// The same from 1, for a number that fits in an unsigned.
bool mca_option_unsigned(const char *option, const char *text, unsigned most, unsigned *value,
                         McaError *error);
// Each --cache adds to the settings before it, which are NULL at first.
void mca_option_caches(const char *text, McaArena *arena, const char **settings);

// As mca_core_resolve, with its remark as a note.
const McaCore *mca_option_core(const char *name, McaArena *arena, McaError *error);

// Fails if writing `output` would replace `input`. Either may be NULL.
bool mca_option_spares(const char *output, const char *input, McaError *error);

// A whole document and a line break, with Jansson's `flags`. It takes over the reference.
void mca_print_json(FILE *out, json_t *document, size_t flags);

// On standard error.
void mca_print_note(const char *text, McaArena *arena);

#endif
