#include "model/draft.h"

#include <string.h>

McaDraft *mca_draft_new(McaArena *arena) {
  McaDraft *draft = MCA_NEW(arena, McaDraft, 1);
  draft->arena = arena;
  draft->extensions = mca_numbering_new(arena);
  draft->form_names = mca_numbering_new(arena);
  draft->mnemonics = mca_numbering_new(arena);
  draft->timings = mca_numbering_new(arena);
  draft->origins = mca_numbering_new(arena);
  McaCore *core = &draft->core;
  core->description = core->validation = core->aliases = core->relatives = "";
  core->llvm_resources = core->cpuids = core->origins = "";
#define MCA_INTEGER(name, fallback) core->parameters.name = fallback;
#define MCA_REAL MCA_INTEGER
#define MCA_PORTS MCA_INTEGER
#include "model/cache_parameters.def"
#include "model/parameters.def"
  return draft;
}

bool mca_draft_set_origin(McaDraft *draft, const McaParameter *parameter, McaOrigin origin) {
  const char *line = mca_format(draft->arena, "%d%s\n", (int)origin.kind, origin.text);
  size_t known = mca_numbering_count(draft->origins), number = mca_number_of(draft->origins, line);
  if (number + 1 >= MCA_GIVEN_ORIGIN)
    return false;
  if (number == known)
    draft->core.origins = mca_format(draft->arena, "%s%s", draft->core.origins, line);
  draft->core.origin_lines[parameter - mca_parameters] = (uint8_t)(number + 1);
  return true;
}

void mca_draft_add_extension(McaDraft *draft, const char *name) {
  mca_number_of(draft->extensions, name);
}

McaDraftForm *mca_draft_find_form(McaDraft *draft, const char *name, size_t length) {
  size_t number = mca_find_number(draft->form_names, name, length);
  return number == SIZE_MAX ? NULL : draft->forms.items[number];
}

const McaDraftFamily *mca_draft_find_family(McaDraft *draft, const char *mnemonic, size_t length) {
  size_t number = mca_find_number(draft->mnemonics, mnemonic, length);
  return number == SIZE_MAX ? NULL : &draft->families.items[number];
}

McaDraftForm *mca_draft_add_form(McaDraft *draft, const char *name) {
  McaArena *arena = draft->arena;
  size_t number = mca_number_of(draft->form_names, name);
  if (number < draft->forms.count)
    return draft->forms.items[number];
  McaDraftForm *form = MCA_NEW(arena, McaDraftForm, 1);
  form->name = mca_numbered_key(draft->form_names, number);
  *MCA_PUSH(arena, &draft->forms) = form;
  size_t family = mca_number_of_bytes(draft->mnemonics, name, strcspn(name, " "));
  if (family == draft->families.count)
    *MCA_PUSH(arena, &draft->families) = (McaDraftFamily){0};
  *MCA_PUSH(arena, &draft->families.items[family]) = form;
  return form;
}

const McaTiming *mca_draft_keep_timing(McaDraft *draft, const McaTiming *timing) {
  size_t number = mca_number_of_bytes(draft->timings, timing, sizeof *timing);
  return mca_numbered_key(draft->timings, number);
}

void mca_draft_inherit(McaDraft *draft, const McaCore *parent) {
  McaCore *core = &draft->core;
  core->isa = parent->isa;
  core->parameters = parent->parameters;
  for (size_t i = 0; i < MCA_PARAMETER_COUNT; i++) {
    if (parent->origin_lines[i])
      mca_draft_set_origin(
          draft, &mca_parameters[i],
          (McaOrigin){MCA_ESTIMATED, mca_format(draft->arena, "as on %s", parent->name)});
  }
  core->port_count = parent->port_count;
  core->llvm_resources = parent->llvm_resources;
  memcpy(core->port_names, parent->port_names, sizeof core->port_names);
  memcpy(core->port_keys, parent->port_keys, sizeof core->port_keys);
  const McaTimingTable *table = parent->timings;
  if (!table)
    return;
  draft->group_count = table->group_count;
  memcpy(draft->groups, table->groups, sizeof draft->groups);
  const McaTableEntry *entry = mca_table_part(table, table->extensions.entries);
  for (size_t i = 0; i < table->extensions.count; i++, entry++)
    mca_draft_add_extension(draft, mca_table_part(table, entry->name));
  const McaTiming *timings = mca_table_part(table, table->timings);
  const McaLlvmRow *rows = mca_table_part(table, table->rows);
  entry = mca_table_part(table, table->forms.entries);
  for (size_t i = 0; i < table->forms.count; i++, entry++) {
    McaDraftForm *form = mca_draft_add_form(draft, mca_table_part(table, entry->name));
    form->timing = &timings[entry->timing];
    form->row = entry->row == MCA_NO_ITEM ? NULL : &rows[entry->row];
  }
}
