#include "model/directives.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "model/parameters.h"

enum { MAX_TEXT = 2000, MAX_PIPELINE_VALUE = 65536 };

static const char name_characters[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.+";

static bool check_name(const char *name, size_t limit, McaError *error) {
  size_t length = strlen(name);
  return (length && length < limit && strspn(name, name_characters) == length) ||
         mca_fail(error, "'%s' is not a name of up to %zu letters, digits and _-.+", name,
                  limit - 1);
}

static bool append_text(McaCoreParser *parser, const char **text, const char *more,
                        McaError *error) {
  McaArena *arena = parser->draft->arena;
  *text = mca_format(arena, "%s%s%s", *text, **text ? " " : "", mca_printable(arena, more));
  return strlen(*text) <= MAX_TEXT || mca_fail(error, "more than the limit of %d bytes", MAX_TEXT);
}

static bool parse_name(McaCoreParser *parser, char *value, McaError *error) {
  parser->draft->core.name = mca_strdup(parser->draft->arena, value);
  return check_name(value, MCA_MAX_FORM_NAME, error);
}

#define TEXT_DIRECTIVE(member)                                                                     \
  static bool parse_##member(McaCoreParser *parser, char *value, McaError *error) {                \
    return append_text(parser, &parser->draft->core.member, value, error);                         \
  }
TEXT_DIRECTIVE(description)
TEXT_DIRECTIVE(validation)
TEXT_DIRECTIVE(aliases)
TEXT_DIRECTIVE(relatives)

// `none` is for a core that borrows another's timings, but has other units.
static bool parse_llvm_resources(McaCoreParser *parser, char *value, McaError *error) {
  if (strcmp(value, "none") != 0)
    return append_text(parser, &parser->draft->core.llvm_resources, value, error);
  parser->draft->core.llvm_resources = "";
  return true;
}

static bool parse_isa(McaCoreParser *parser, char *value, McaError *error) {
  // The table generator has no decoders to ask for their names.
  static const char *const names[MCA_ISA_COUNT] = {"x86-64", "aarch64", "ppc64le", "loongarch64"};
  for (McaIsaId isa = 0; isa < MCA_ISA_COUNT; isa++)
    if (strcasecmp(names[isa], value) == 0) {
      parser->draft->core.isa = isa;
      return true;
    }
  return mca_fail(error, "'%s' is not x86-64, aarch64, ppc64le or loongarch64", value);
}

static bool parse_year(McaCoreParser *parser, char *value, McaError *error) {
  return mca_parse_integer(value, 1900, 9999, &parser->draft->core.year, error);
}

static bool parse_cpuid(McaCoreParser *parser, char *value, McaError *error) {
  const char *vendor = strsep(&value, " "), *family_text = strsep(&value, " ");
  if (!value)
    return mca_fail(error, "'cpuid' takes a vendor, a family and models");
  int family = 0, low = 0, high = 0, stepping = 0;
  if (!check_name(vendor, MCA_MAX_KEY, error) ||
      !mca_parse_integer(family_text, 0, UINT16_MAX, &family, error))
    return false;
  for (char *steppings; (steppings = strsep(&value, " "));) {
    char *last = strsep(&steppings, "/");
    const char *first = strsep(&last, "-");
    bool relative = *first == '~';
    if (!mca_parse_integer(first + relative, 0, UINT16_MAX, &low, error) ||
        !mca_parse_integer(last ? last : first + relative, low, UINT16_MAX, &high, error) ||
        !mca_parse_integer(steppings ? steppings : "0", 0, 15, &stepping, error))
      return false;
    const char *word = mca_format(parser->draft->arena, "%s%s:%d:%d-%d:%d", relative ? "~" : "",
                                  vendor, family, low, high, stepping);
    if (!append_text(parser, &parser->draft->core.cpuids, word, error))
      return false;
  }
  return true;
}

static bool parse_inherits(McaCoreParser *parser, char *value, McaError *error) {
  if (parser->past_identity)
    return mca_fail(error, "'inherits' comes once, before ports, parameters and timings");
  parser->past_identity = true;
  const McaCore *parent = parser->parents.find(parser->parents.context, value, error);
  if (parent)
    mca_draft_inherit(parser->draft, parent);
  return parent;
}

static bool parse_extensions(McaCoreParser *parser, char *value, McaError *error) {
  for (const char *name; (name = strsep(&value, " "));) {
    if (!check_name(name, MCA_MAX_FORM_NAME, error))
      return false;
    if (mca_numbering_count(parser->draft->extensions) == MCA_MAX_EXTENSIONS)
      return mca_fail(error, "more extensions than the limit of %d", MCA_MAX_EXTENSIONS);
    mca_draft_add_extension(parser->draft, name);
  }
  return true;
}

// A port that is named again keeps its place, so that a core can rename those that it inherits.
static bool parse_ports(McaCoreParser *parser, char *value, McaError *error) {
  McaCore *core = &parser->draft->core;
  for (char *name; (name = strsep(&value, " "));) {
    const char *key = strsep(&name, "=");
    if (!check_name(key, MCA_MAX_KEY, error) ||
        (name && !check_name(name, MCA_MAX_FORM_NAME, error)))
      return false;
    unsigned port = 0;
    while (port < core->port_count && strcasecmp(core->port_keys[port], key) != 0)
      port++;
    if (port == MCA_MAX_PORTS)
      return mca_fail(error, "more ports than the limit of %d", MCA_MAX_PORTS);
    core->port_count += port == core->port_count;
    core->port_keys[port] = mca_strdup(parser->draft->arena, key);
    core->port_names[port] = mca_strdup(parser->draft->arena, name ? name : key);
  }
  return true;
}

static bool parse_group(McaCoreParser *parser, char *value, McaError *error) {
  McaDraft *draft = parser->draft;
  const char *key = strsep(&value, " ");
  McaPorts ports = 0;
  if (!check_name(key, MCA_MAX_KEY, error) ||
      (value && !mca_parse_ports(draft, value, &ports, error)))
    return false;
  if (!ports)
    return mca_fail(error, "the group '%s' has no ports", key);
  unsigned group = 0;
  while (group < draft->group_count && strcasecmp(draft->groups[group].key, key) != 0)
    group++;
  if (group == MCA_MAX_GROUPS)
    return mca_fail(error, "more groups than the limit of %d", MCA_MAX_GROUPS);
  draft->group_count += group == draft->group_count;
  memcpy(draft->groups[group].key, key, strlen(key) + 1);
  draft->groups[group].ports = ports;
  return true;
}

static bool parse_layer(McaCoreParser *parser, char *value, McaError *error) {
  for (McaLayer layer = 0; layer < MCA_COUNT(mca_layer_words); layer++)
    if (strcasecmp(mca_layer_words[layer], value) == 0) {
      parser->file.layer = layer;
      return true;
    }
  return mca_fail(error, "'%s' is not imported, corrected or measured", value);
}

static bool begin_block(McaCoreParser *parser, char *value, McaError *error) {
  parser->block_has_forms = false;
  parser->row = NULL;
  if (!parser->file.has_source)
    return mca_fail(error, "a 'source' line must say where the timings come from");
  return mca_parse_change(parser->draft, value, &parser->change, error);
}

static bool parse_timing(McaCoreParser *parser, char *value, McaError *error) {
  parser->block = MCA_BLOCK_TIMING;
  bool begun = begin_block(parser, value, error);
  if (parser->change.slots_mode == MCA_SLOTS_KEPT)
    parser->change.slots_mode = MCA_SLOTS_FUSED;
  return begun;
}

static bool parse_correct(McaCoreParser *parser, char *value, McaError *error) {
  parser->block = MCA_BLOCK_CORRECTION;
  return begin_block(parser, value, error);
}

static bool parse_amend(McaCoreParser *parser, char *value, McaError *error) {
  parser->block = MCA_BLOCK_AMENDMENT;
  return begin_block(parser, value, error);
}

static bool select_forms(McaCoreParser *parser, char *list, McaSelectMode mode, McaError *error) {
  for (char *pattern; (pattern = strtok_r(list, ";", &list));) {
    pattern += *pattern == ' ';
    size_t length = strlen(pattern), matches = 0;
    if (length && pattern[length - 1] == ' ')
      pattern[length - 1] = '\0';
    for (char *next = pattern; *next; next++)
      *next = *next >= 'A' && *next <= 'Z' ? *next - 'A' + 'a' : *next;
    if (!mca_select(&parser->selection, pattern, mode, &matches, error))
      return false;
    if (!matches && !parser->file.included)
      return mca_fail(error, "no form of this core matches '%s'", pattern);
  }
  return true;
}

static bool parse_for(McaCoreParser *parser, char *value, McaError *error) {
  parser->block_has_forms = true;
  bool named = parser->block != MCA_BLOCK_CORRECTION;
  return select_forms(parser, value, named ? MCA_SELECT_NAMED : MCA_SELECT_MATCHING, error);
}

static bool parse_except(McaCoreParser *parser, char *value, McaError *error) {
  return select_forms(parser, value, MCA_SELECT_EXCEPT, error);
}

static bool parse_only(McaCoreParser *parser, char *value, McaError *error) {
  const unsigned loads = 1U << MCA_UOP_LOAD;
  const unsigned stores = 1U << MCA_UOP_STORE_ADDRESS | 1U << MCA_UOP_STORE_DATA;
  unsigned wanted = strcasecmp(value, "loads") == 0    ? loads
                    : strcasecmp(value, "stores") == 0 ? stores
                                                       : 0;
  if (!wanted && strcasecmp(value, "registers") != 0)
    return mca_fail(error, "'%s' is not loads, stores or registers", value);
  for (size_t i = 0; i < parser->selection.forms.count; i++) {
    McaDraftForm *form = parser->selection.forms.items[i];
    unsigned roles = 0;
    for (unsigned use = 0; use < form->timing->use_count; use++)
      roles |= 1U << form->timing->uses[use].role;
    if (wanted ? !(roles & wanted) : roles & (loads | stores))
      form->selected = false;
  }
  parser->selection.steps += parser->selection.forms.count;
  return true;
}

static bool parse_llvm(McaCoreParser *parser, char *value, McaError *error) {
  parser->row = MCA_NEW(parser->draft->arena, McaLlvmRow, 1);
  return mca_parse_llvm_row(value, parser->row, error);
}

bool mca_end_block(McaCoreParser *parser, McaError *error) {
  if (parser->block != MCA_BLOCK_NONE && !parser->block_has_forms)
    return mca_fail(error, "the timing or correction before this point has no 'for' line");
  const McaTiming *before = NULL, *after = NULL;
  for (size_t i = 0; i < parser->selection.forms.count; i++) {
    McaDraftForm *form = parser->selection.forms.items[i];
    if (!form->selected)
      continue;
    const McaTiming *start = parser->block == MCA_BLOCK_TIMING ? NULL : form->timing;
    if (!start && parser->block == MCA_BLOCK_AMENDMENT)
      return mca_fail(error, "'%s' has no timing to amend", form->name);
    if (!after || start != before) {
      McaTiming timing;
      if (start)
        memcpy(&timing, start, sizeof timing);
      else
        memset(&timing, 0, sizeof timing);
      if (!mca_apply_change(&parser->change, &timing, error))
        return mca_fail(error, "%s, for '%s'", error->message, form->name);
      timing.layer = parser->file.layer;
      uint32_t given = parser->change.given_roles | parser->change.given_fields * MCA_FIELD_BIT(0);
      if (timing.layer == MCA_LAYER_MEASURED)
        timing.measured |= start ? given : UINT32_MAX;
      else
        timing.measured &= ~given;
      before = start;
      after = mca_draft_keep_timing(parser->draft, &timing);
      parser->selection.steps += 64;
    }
    form->selected = false;
    form->timing = after;
    if (parser->row)
      form->row = parser->row;
  }
  parser->selection.forms.count = 0;
  parser->block = MCA_BLOCK_NONE;
  return true;
}

static bool parse_origin(McaCoreParser *parser, char *value, McaError *error) {
  const char *word = strsep(&value, " ");
  for (McaOriginKind kind = 0; value && kind < MCA_ORIGIN_KIND_COUNT; kind++) {
    if (strcasecmp(mca_origin_words[kind], word) != 0)
      continue;
    parser->file.origin = (McaOrigin){kind, ""};
    return append_text(parser, &parser->file.origin.text, value, error);
  }
  return mca_fail(error, "'origin' takes measured, cited, fitted or estimated, and then a text");
}

// What holds for another core is only an estimate for this one.
static bool note_origin(McaCoreParser *parser, const McaParameter *parameter, McaError *error) {
  McaDraft *draft = parser->draft;
  McaOrigin origin = parser->file.origin;
  draft->core.origin_lines[parameter - mca_parameters] = 0;
  if (origin.text && parser->file.lender)
    origin = (McaOrigin){MCA_ESTIMATED, mca_format(draft->arena, "as on %s", parser->file.lender)};
  return !origin.text || mca_draft_set_origin(draft, parameter, origin) ||
         mca_fail(error, "more origins than the limit of %d", MCA_GIVEN_ORIGIN - 1);
}

static bool parse_parameter(McaCoreParser *parser, const char *name, char *value, McaError *error) {
  McaDraft *draft = parser->draft;
  const McaParameter *parameter = mca_parameter_named(name);
  if (!parameter)
    return mca_fail(error, "'%s' is neither a keyword of core files nor a parameter", name);
  // A value that was fitted to another core's timings may only make up for a fault of that model.
  if (parser->file.lender && parser->file.origin.kind == MCA_FITTED)
    return true;
  if (!note_origin(parser, parameter, error))
    return false;
  void *member = (char *)&draft->core.parameters + parameter->offset;
  int limit = parameter->of_pipeline ? MAX_PIPELINE_VALUE : INT_MAX;
  if (parameter->kind == MCA_PARAMETER_PORTS)
    return mca_parse_ports(draft, value, member, error);
  if (parameter->kind == MCA_PARAMETER_INTEGER)
    return mca_parse_integer(value, 0, limit, member, error);
  double *number = member;
  return (mca_parse_number(value, number) && *number >= 0 && *number <= limit) ||
         mca_fail(error, "'%s' is not a number from 0 to %d", value, limit);
}

typedef enum Place { IDENTITY, BODY, IN_TIMING = 4, IN_CORRECTION = 8, IN_AMENDMENT = 16 } Place;
static const struct {
  const char *keyword;
  bool (*parse)(McaCoreParser *parser, char *value, McaError *error);
  unsigned place;
} directives[] = {
    {"for", parse_for, IN_TIMING | IN_CORRECTION | IN_AMENDMENT},
    {"except", parse_except, IN_CORRECTION},
    {"only", parse_only, IN_CORRECTION},
    {"llvm", parse_llvm, IN_TIMING},
    {"timing", parse_timing, BODY},
    {"correct", parse_correct, BODY},
    {"amend", parse_amend, BODY},
    {"origin", parse_origin, BODY},
    {"extensions", parse_extensions, BODY},
    {"ports", parse_ports, BODY},
    {"group", parse_group, BODY},
    {"llvm_resources", parse_llvm_resources, BODY},
    {"name", parse_name, IDENTITY},
    {"description", parse_description, IDENTITY},
    {"validation", parse_validation, IDENTITY},
    {"isa", parse_isa, IDENTITY},
    {"year", parse_year, IDENTITY},
    {"aliases", parse_aliases, IDENTITY},
    {"relatives", parse_relatives, IDENTITY},
    {"cpuid", parse_cpuid, IDENTITY},
    {"inherits", parse_inherits, IDENTITY},
    {"layer", parse_layer, IDENTITY},
};

bool mca_parse_directive(McaCoreParser *parser, const char *keyword, char *value, McaError *error) {
  size_t found = 0;
  while (found < MCA_COUNT(directives) && strcasecmp(directives[found].keyword, keyword) != 0)
    found++;
  unsigned place = found < MCA_COUNT(directives) ? directives[found].place : BODY;
  if (place < IN_TIMING && !mca_end_block(parser, error))
    return false;
  if (place >= IN_TIMING && !(place & (parser->block == MCA_BLOCK_TIMING       ? IN_TIMING
                                       : parser->block == MCA_BLOCK_CORRECTION ? IN_CORRECTION
                                       : parser->block == MCA_BLOCK_AMENDMENT  ? IN_AMENDMENT
                                                                               : 0)))
    return mca_fail(error, "'%s' belongs after a line that starts with %s", keyword,
                    place == IN_TIMING       ? "'timing'"
                    : place == IN_CORRECTION ? "'correct'"
                                             : "'timing' or 'correct'");
  if (strcasecmp(keyword, "default") == 0) {
    parser->draft->core.is_default = true;
    return !*value || mca_fail(error, "'default' takes no value");
  }
  if (strcasecmp(keyword, "source") == 0) {
    parser->file.has_source = true;
    return *value || mca_fail(error, "'source' needs a value");
  }
  parser->past_identity |= place != IDENTITY;
  if (found == MCA_COUNT(directives))
    return parse_parameter(parser, keyword, value, error);
  if (!*value)
    return mca_fail(error, "'%s' needs a value", keyword);
  return directives[found].parse(parser, value, error);
}
