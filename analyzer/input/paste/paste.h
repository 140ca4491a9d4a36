// Code as people paste it, on its way to an assembler.
//
// A dialect is a way to write machine code as text: a disassembler's listing, another system's
// assembly, and so on. Each is translated to what GNU as and llvm-mc read for ELF, one line for
// one, so that messages and reports have the user's line numbers. What a translator does not
// understand it leaves for the assembler to refuse. A name that no assembler would take is replaced
// by an alias, and put back into the symbol table afterwards.
#ifndef MCA_INPUT_PASTE_PASTE_H
#define MCA_INPUT_PASTE_PASTE_H

#include "base/growing_text.h"
#include "base/numbering.h"
#include "isa/isa.h"

typedef enum McaDialect {
  MCA_DIALECT_GNU,
  MCA_DIALECT_LOOSE,     // the same with demangled names, `;` comments, 10h and Markdown's fences
  MCA_DIALECT_LISTING,   // a disassembler's, with an address on each line
  MCA_DIALECT_PERF_VIEW, // perf annotate's screen, which has addresses only where branches lead
  MCA_DIALECT_MACH_O,
  MCA_DIALECT_COFF,
  MCA_DIALECT_MASM,
  MCA_DIALECT_NASM, // which is not translated: it goes to nasm
  MCA_DIALECT_COUNT,
} McaDialect;

typedef struct McaPasteLine {
  char *text;      // without the blanks around it, and without a marker's comment
  size_t indent;   // the blanks that were before it
  bool has_marker; // a comment for llvm-mca or OSACA stood at its end
} McaPasteLine;

// What a symbol of the assembled object is to be called, and whether a function starts there.
typedef struct McaPasteSymbol {
  const char *name;
  bool is_function;
} McaPasteSymbol;

typedef struct McaPaste {
  const char *name; // of the input
  McaArena *arena;
  MCA_LIST(McaPasteLine) lines;
  bool as_listed; // see McaLoadOptions
  McaIsaId isa;   // that of the chosen core, until a translator knows better
  bool knows_isa;

  const char *header;         // statements that go before the first line's; or NULL
  McaText trailer;            // lines that go after the last
  const char *own_line_table; // the file name in the line table that the trailer has; or NULL
  McaNumbering *aliases, *symbol_numbers;
  MCA_LIST(McaPasteSymbol) symbols; // by their number in `symbol_numbers`
} McaPaste;

// dialects.c. The dialect that the lines show signs of, or else GNU's.
McaDialect mca_find_dialect(const McaPaste *paste);
bool mca_translate(McaPaste *paste, McaDialect dialect, McaError *error);
// For a message: "an MSVC listing".
const char *mca_dialect_name(McaDialect dialect);
// For text that no assembler took: what it is and what to give instead, or NULL if that is unknown.
const char *mca_name_unreadable(const McaPaste *paste);

// paste.c.
void mca_name_symbol(McaPaste *paste, const char *symbol, const char *name, bool is_function);
// The symbol that stands for `name`.
const char *mca_alias_of(McaPaste *paste, const char *name);
// The symbol for a label called `name`: its alias, unless an earlier label has that.
const char *mca_define_alias(McaPaste *paste, const char *name, bool is_function);

// The translators, each in a file of its own.
bool mca_is_listing(const McaPaste *paste);
bool mca_translate_listing(McaPaste *paste, McaError *error);
bool mca_is_perf_view(const McaPaste *paste);
void mca_translate_perf_view(McaPaste *paste);
void mca_translate_other_system(McaPaste *paste, bool is_mach_o);
void mca_translate_masm(McaPaste *paste);
void mca_translate_demangled(McaPaste *paste);
// `operands` with an alias for each demangled name.
char *mca_alias_operands(McaPaste *paste, const char *mnemonic, const char *operands);

// fragments.c: what is missing from GNU's dialect when a piece is cut out of something else.
bool mca_has_bare_size(const char *line);
void mca_complete_sizes(McaPaste *paste);
bool mca_label_bare_targets(McaPaste *paste, McaError *error);

// hidden_directives.c.
void mca_restore_directives(McaPaste *paste);

#endif
