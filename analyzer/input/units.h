// Tells what kind of file an input is, and opens the machine code in it.
//
// The rest of the analyzer reads nothing but ELF, and this folder turns everything else into that
// with the system's own tools. A source goes to the compiler (compile.c) and assembly to an
// assembler (assemble.c), after paste/ has made it fit for one. That costs a process, but the bytes
// are those that the user's build would have, and there is no assembler here to keep up to date.
// Only a source is known by its name; the other kinds are told by their content, since a pipe has
// no name.
#ifndef MCA_INPUT_UNITS_H
#define MCA_INPUT_UNITS_H

#include "analysis/code.h"
#include "elf/functions.h"
#include "input/assembly.h"

// An object, a program, or one member of an archive.
typedef struct McaUnit {
  McaProgram *program;
  McaCommentList comments;
  MCA_LIST(McaLatencyOverride) latencies;
} McaUnit;

typedef MCA_LIST(McaUnit) McaUnitList;

// `preprocessed` says that the input is assembly from the preprocessor.
bool mca_open_units(const McaInput *input, bool preprocessed, const McaLoadOptions *options,
                    McaArena *arena, McaUnitList *units, McaError *error);

#endif
