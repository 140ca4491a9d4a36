// A command's options as a table, in which each row names the variable that takes its value.
//
// getopt alone needs a letter of its own for each long option, and a switch that agrees with it.
// Here the rows are numbered, so no option can be taken for another.
#ifndef MCA_CLI_OPTION_TABLE_H
#define MCA_CLI_OPTION_TABLE_H

#include "cli/inputs.h"

// A row has one of the variables from `flag` to `number`. Of repeated options the last counts,
// unless they add up.
typedef struct McaOptionRow {
  const char *name;
  char letter; // of its short form; or 0
  bool *flag;
  const char **text;
  const char **optional_text; // "" if it has no value
  const char **cache_settings;
  McaNameList *each;  // adds its value
  McaNameList *items; // adds the comma-separated items of its value
  int *choice;        // among `choices`, as in mca_option_choice
  size_t *count;      // from 1 to `most`
  unsigned *number;   // likewise
  const char *const *choices;
  size_t most;
  bool *opposite; // a flag that this one clears; or NULL
} McaOptionRow;

typedef struct McaOptionTable {
  const McaOptionRow *rows; // they end with one without a name
  McaInputs *inputs;        // takes the options of MCA_INPUT_HELP and the compiler's flags; or NULL
  bool stops_at_operand;    // what follows that is another program's
} McaOptionTable;

// Leaves `optind` at the operands, and `argc` at their end. It reads past a bad option, since a
// command may have to clean up by the others; the first fault is the one reported.
bool mca_read_options(int *argc, char **argv, McaOptionTable table, McaArena *arena,
                      McaError *error);

#endif
