// How an input is to be read.
#ifndef MCA_INPUT_OPTIONS_H
#define MCA_INPUT_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

#include "base/arena.h"

typedef struct McaProfiled McaProfiled;

typedef struct McaOpened {
  const struct McaProgram *program;
  bool is_from_text; // assembly or a listing, which may leave out its data
} McaOpened;

typedef MCA_LIST(McaOpened) McaOpenedList;

typedef struct McaLoadOptions {
  const char *function; // a glob; NULL for all
  bool marked_only;     // do not look for loops in a file without marks
  const char *core;     // tells the ISA of assembly; NULL if none was named
  // Regions are their instructions in the order of the file, whatever the branches do, and without
  // markers all the code is one. This is how llvm-mca reads assembly.
  bool as_listed;
  bool bare_code;           // a file that is not ELF is x86-64 machine code, as IACA takes it
  const char *debug_folder; // where debug files are found by build id; NULL for nowhere
  McaProfiled *profiled;    // NULL without a profile; see load/profiled.h
  McaOpenedList *opened;    // if not NULL, gets each program, also those without regions
  unsigned threads;
  // Optional, and as in McaReportOptions; it counts functions.
  void (*progress)(void *context, size_t done, size_t total);
  void *progress_context;
  // For a source file.
  const char *compiler;    // NULL for the GCC that the plugin is built for
  const char *plugin_path; // NULL to compile without it
  const char *const *compiler_flags;
  size_t compiler_flag_count;
  const char *compiler_folder; // that it runs in; NULL for our own
  unsigned compile_seconds;    // after which it is stopped; 0 for never
  bool spares_modules;         // Fortran's module files are not written, even for the next source
} McaLoadOptions;

typedef enum McaSourceKind { MCA_NOT_SOURCE, MCA_SOURCE, MCA_ASSEMBLY_WITH_MACROS } McaSourceKind;

// By the name's ending, as GCC does, or by -x among the flags.
McaSourceKind mca_source_kind(const char *path, const McaLoadOptions *options);

// "c" or "c++", as -x has them; NULL for any other ending.
const char *mca_c_language(const char *path);
// The same for Fortran in free form.
const char *mca_fortran_language(const char *path);
bool mca_is_fortran(const char *path);

// The last of the compiler's flags that starts so; NULL if there is none.
const char *mca_last_flag(const McaLoadOptions *options, const char *start);
// The core that -march, -mcpu or -mtune names; NULL if none does.
const char *mca_core_of_flags(const McaLoadOptions *options, McaArena *arena);

#endif
