// The files on a command line, and the options that say how to read them.
#ifndef MCA_CLI_INPUTS_H
#define MCA_CLI_INPUTS_H

#include <getopt.h>

#include "cli/options.h"
#include "input/build_commands.h"
#include "load/load.h"

// For a command's table of options, its help, and its switch's default case.
#define MCA_INPUT_OPTIONS                                                                          \
  {"arch", required_argument, NULL, 'A'}, {"function", required_argument, NULL, 'F'},              \
      {"compiler", required_argument, NULL, 'C'}, {"plugin", required_argument, NULL, 'P'},        \
      {"debug-dir", required_argument, NULL, 'D'}, {                                               \
    "no-plugin", no_argument, NULL, 'N'                                                            \
  }
#define MCA_INPUT_HELP                                                                             \
  "  --arch=CORE[,CORE]   names from 'mca cores', or core files\n"                                 \
  "  --function=GLOB      only these functions, by symbol or by source name; may be repeated\n"    \
  "  -p BUILD             take a source's flags from BUILD/compile_commands.json\n"                \
  "  --debug-dir=FOLDER   search it for debug files by build id, as in /usr/lib/debug\n"           \
  "  --compiler=PROGRAM   compiles source files; without --plugin, it runs without one\n"          \
  "  --plugin=FILE        the mca.so for that compiler\n"                                          \
  "  --no-plugin          compile without the plugin, and find loops in the machine code\n"

typedef struct McaInputs {
  McaLoadOptions load;
  McaNameList cores, files;
  bool without_plugin;
  const char *profile; // its path; with one, there need be no files
  const char *build;   // from -p; or NULL
  McaBuildCommands commands;
} McaInputs;

// A part of gcc-mca such as "mca.so": beside this program, as in a build folder, or where the
// install puts it. NULL if it is in neither.
const char *mca_find_own_file(const char *name, McaArena *arena);

// The processors that this process may use.
unsigned mca_default_threads(void);

// Takes what follows "--" as the compiler's flags, and shortens `argc` to leave them out.
void mca_inputs_take_flags(McaInputs *inputs, int *argc, char **argv);
// False for an option that is not one of these, which getopt has reported, or with an error.
bool mca_inputs_option(McaInputs *inputs, int option, McaArena *arena, McaError *error);
// Takes the arguments that getopt has left as the files.
bool mca_inputs_finish(McaInputs *inputs, int argc, char **argv, McaArena *arena, McaError *error);
// Fails if `output`, which may be NULL, is one of the files or a core file.
bool mca_inputs_spare(const McaInputs *inputs, const char *output, McaError *error);
// How to read one of the files: with -p, a source has flags and a folder of its own.
bool mca_inputs_options_for(const McaInputs *inputs, const char *path, McaArena *arena,
                            McaLoadOptions *options, McaError *error);
// Says that --function matches nothing in `files`, and returns false.
bool mca_inputs_fail_to_match(const McaInputs *inputs, McaNameList files, McaArena *arena,
                              McaError *error);
// Finding nothing is an error if a function was asked for.
bool mca_inputs_load(const McaInputs *inputs, McaNameList files, McaArena *arena,
                     McaRegionList *regions, McaError *error);
// For the gate: the marked loops of the files, or all the loops of the functions that were asked
// for.
bool mca_inputs_load_gated(const McaInputs *inputs, McaArena *arena, McaRegionList *regions,
                           McaError *error);
// Names the functions of assembly and listings that jump through a table which the text lacks.
// Needs `load.opened`.
void mca_inputs_note_lost_tables(const McaInputs *inputs, McaArena *arena);
// Says so if a source is compiled without any -O option, and without a build's flags.
void mca_inputs_note_level(const McaInputs *inputs, McaArena *arena);
// For a command that builds no report: says once of each core in use that a relative stands in.
void mca_inputs_note_stand_ins(const McaInputs *inputs, const McaRegionList *regions,
                               McaArena *arena);

#endif
