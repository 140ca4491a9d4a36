#include "input/paste/paste.h"

#include <string.h>

static McaPasteSymbol *symbol_called(McaPaste *paste, const char *symbol) {
  size_t number = mca_number_of(paste->symbol_numbers, symbol);
  return number < paste->symbols.count ? &paste->symbols.items[number]
                                       : MCA_PUSH(paste->arena, &paste->symbols);
}

void mca_name_symbol(McaPaste *paste, const char *symbol, const char *name, bool is_function) {
  McaPasteSymbol *entry = symbol_called(paste, symbol);
  *entry = (McaPasteSymbol){mca_strdup(paste->arena, name), entry->is_function || is_function};
}

static const char *alias_for_key(McaPaste *paste, const char *key, const char *name) {
  const char *alias = mca_format(paste->arena, "mca.name.%zu", mca_number_of(paste->aliases, key));
  mca_name_symbol(paste, alias, name, false);
  return alias;
}

const char *mca_alias_of(McaPaste *paste, const char *name) {
  return alias_for_key(paste, name, name);
}

// Demangling gives one name to several symbols, such as a constructor's two. No name has a line
// break, so keys with one are free for remembering what has been defined.
const char *mca_define_alias(McaPaste *paste, const char *name, bool is_function) {
  size_t count = mca_numbering_count(paste->aliases);
  bool is_first = mca_number_of(paste->aliases, mca_format(paste->arena, "\n%s", name)) == count;
  const char *alias =
      alias_for_key(paste, is_first ? name : mca_format(paste->arena, "%zu\n", count), name);
  mca_name_symbol(paste, alias, name, is_function);
  return alias;
}
