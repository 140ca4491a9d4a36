// A subcommand of `mca`.
//
// Each file commands/NAME.c defines `mca_command_NAME`, and the build lists them, so a new command
// touches no other file. A command only reads its options and chooses a format; the work is in the
// other folders, where the plugin and the library find it too. It frees nothing and prints no error
// itself: main.c gives it one arena, and turns its failure into a message and an exit status.
// inputs.h has the options of all commands that read code, so that those mean the same everywhere.
#ifndef MCA_CLI_COMMAND_H
#define MCA_CLI_COMMAND_H

#include "base/arena.h"
#include "base/error.h"

typedef enum McaExit { MCA_EXIT_OK, MCA_EXIT_REGRESSION, MCA_EXIT_ERROR } McaExit;

typedef struct McaCommand {
  const char *name;
  const char *summary;
  const char *help;     // printed for --help, which `run` never sees
  bool answers_to_link; // also runs when the program is called by this name
  // argv[0] is "mca NAME", which getopt puts before its messages. On MCA_EXIT_ERROR the message in
  // `error`, if there is one, is printed.
  McaExit (*run)(int argc, char **argv, McaArena *arena, McaError *error);
} McaCommand;

#endif
