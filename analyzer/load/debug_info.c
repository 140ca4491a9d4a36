// libdw reads the sections as this folder has relocated them, so its addresses are the image's.
// libdwfl would lay an object out anew, cannot relocate LoongArch in Debian 12, and searches the
// host and the network for debug files.
#include "load/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

#include "base/sorted.h"
#include "elf/elf_file.h"
#include "elf/names.h"

enum { MAX_NESTING = 200 };

// A function, or a copy of one that was inlined into `outer`.
typedef struct Scope {
  Dwarf_Die entry;
  const struct Scope *outer;
  bool is_asked_for; // some region lies in it
  bool has_volatile, has_volatile_pointer;
} Scope;

typedef struct Query {
  uint64_t address; // of the instruction that stands for the region
  McaRegion *region;
  const Scope *scope;
  bool answered;
} Query;

typedef struct Reader {
  McaArena *arena, *scratch;
  MCA_LIST(Query) queries; // by address
  const McaImage *image;
  // The unit in hand.
  Dwarf_Die unit;
  const char *folder;                // to take off the front of its file names, or NULL
  const char *last_name, *last_copy; // runs of lines share a file
  MCA_LIST(uint64_t) volatiles;
} Reader;

static void close_dwarf(void *dwarf) { dwarf_end(dwarf); }

static Dwarf *open_dwarf(McaImage *image) {
  if (image->dwarf)
    return image->dwarf;
  for (McaSection *section = image->sections; section < image->sections + image->section_count;
       section++) {
    bool is_debug =
        strncmp(section->name, ".debug_", 7) == 0 || strncmp(section->name, ".zdebug_", 8) == 0;
    if (is_debug && section->header.sh_size && !mca_section_data(image, section))
      return NULL;
  }
  image->dwarf = dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
  mca_arena_defer(image->arena, close_dwarf, image->dwarf);
  return image->dwarf;
}

// A loop's last conditional branch is its test, which has the line of the `for` or `while`.
static uint64_t telling_address(const McaCode *code, const McaDecoder *decoder) {
  uint64_t address = code->path[0].address;
  for (size_t i = 0; decoder && code->shape == MCA_SHAPE_LOOP && i < code->path_count; i++) {
    McaBytes rest = code->path[i];
    McaFlow flow;
    for (size_t length; rest.size && (length = decoder->isa->scan(decoder->state, rest, &flow));) {
      if (flow.kind == MCA_FLOW_BRANCH)
        address = rest.address;
      rest = mca_bytes_after(rest, length);
    }
  }
  return address;
}

// The name as the compiler was given it, which is what its own diagnostics print.
static const char *file_name(Reader *reader, const char *name) {
  const McaImage *image = reader->image;
  if (!name || name == reader->last_name)
    return name ? reader->last_copy : NULL;
  reader->last_name = name;
  size_t length = reader->folder ? strlen(reader->folder) : 0;
  if (image->assembled_as && strcmp(name, image->assembled_as) == 0)
    name = image->name;
  else if (length && strncmp(name, reader->folder, length) == 0 && name[length] == '/')
    name += length + 1;
  return reader->last_copy = mca_strdup(reader->arena, name);
}

static uint64_t line_address(Dwarf_Lines *lines, size_t index) {
  Dwarf_Addr address = 0;
  dwarf_lineaddr(dwarf_onesrcline(lines, index), &address);
  return address;
}

static McaLocation line_location(Reader *reader, Dwarf_Line *line) {
  int number = 0, column = 0;
  bool ends = false;
  dwarf_lineendsequence(line, &ends);
  dwarf_lineno(line, &number);
  dwarf_linecol(line, &column);
  const char *file =
      ends || number <= 0 ? NULL : file_name(reader, dwarf_linesrc(line, NULL, NULL));
  return file ? (McaLocation){file, (uint32_t)number, (uint32_t)column} : (McaLocation){0};
}

// Of several rows at one address, the last describes the instruction.
static void read_lines(Reader *reader, McaRegion *region) {
  Dwarf_Lines *table;
  size_t count;
  if (dwarf_getsrclines(&reader->unit, &table, &count) != 0)
    return;
  MCA_LIST(McaSourceLine) lines = {0};
  const McaBytes *runs = region->body_count ? region->body : region->code.path;
  for (size_t i = 0; i < (region->body_count ? region->body_count : region->code.path_count); i++) {
    McaBytes run = runs[i];
    size_t after = 0;
    for (size_t high = count; after < high;) {
      size_t middle = after + (high - after) / 2;
      if (line_address(table, middle) <= run.address)
        after = middle + 1;
      else
        high = middle;
    }
    for (size_t row = after ? after - 1 : 0; row < count; row++) {
      uint64_t address = row < after ? run.address : line_address(table, row);
      if (address - run.address >= run.size)
        break;
      if (row + 1 == count || line_address(table, row + 1) != address)
        *MCA_PUSH(reader->scratch, &lines) = (McaSourceLine){
            .address = address, .location = line_location(reader, dwarf_onesrcline(table, row))};
    }
  }
  MCA_SORT(&lines, mca_compare_lines);
  region->lines = mca_copy(reader->arena, lines.items, lines.count * sizeof *lines.items);
  region->line_count = lines.count;
}

// Calls `found` for each query in the code of `entry`, and says whether there was one. What the
// linker has discarded is left at an address that holds no code.
static bool each_query(Reader *reader, Dwarf_Die *entry,
                       void (*found)(Reader *, Query *, const Scope *), const Scope *scope) {
  bool any = false;
  Dwarf_Addr base, start, end;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;) {
    if (!start || !mca_code_section(reader->image, start))
      continue;
    size_t i = MCA_FIRST_ABOVE(reader->queries.items, reader->queries.count, address, start - 1);
    for (; i < reader->queries.count && reader->queries.items[i].address < end; i++) {
      if (!reader->queries.items[i].answered) {
        found(reader, &reader->queries.items[i], scope);
        any = true;
      }
    }
  }
  return any;
}

static void note_scope(Reader *reader, Query *query, const Scope *scope) {
  (void)reader;
  query->scope = scope;
}

// Looks through typedefs, qualifiers, arrays and one pointer.
static bool has_volatile_type(Dwarf_Die entry, bool *is_pointer) {
  enum { MOST_LAYERS = 16 };
  Dwarf_Attribute attribute;
  for (int i = 0; i < MOST_LAYERS &&
                  dwarf_formref_die(dwarf_attr_integrate(&entry, DW_AT_type, &attribute), &entry);
       i++) {
    int tag = dwarf_tag(&entry);
    if (tag == DW_TAG_volatile_type)
      return true;
    if (tag != DW_TAG_pointer_type && tag != DW_TAG_reference_type)
      continue;
    if (*is_pointer)
      break;
    *is_pointer = true;
  }
  return false;
}

static void note_volatile(Reader *reader, Dwarf_Die *variable, Scope *scope) {
  bool is_pointer = false;
  Dwarf_Attribute attribute;
  Dwarf_Op *place;
  size_t length;
  if ((scope && !scope->is_asked_for) || !has_volatile_type(*variable, &is_pointer))
    return;
  if (!is_pointer &&
      dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &attribute), &place, &length) == 0 &&
      length == 1 && place->atom == DW_OP_addr)
    *MCA_PUSH(reader->arena, &reader->volatiles) = place->number;
  else if (scope)
    *(is_pointer ? &scope->has_volatile_pointer : &scope->has_volatile) = true;
}

// One pass over the unit serves all its queries; dwarf_getscopes would take one for each.
static void find_scopes(Reader *reader, Dwarf_Die *parent, Scope *outer, int depth) {
  Dwarf_Die entry;
  if (depth == MAX_NESTING || dwarf_child(parent, &entry) != 0)
    return;
  do {
    int tag = dwarf_tag(&entry);
    Scope *scope = outer;
    if (tag == DW_TAG_variable || (tag == DW_TAG_formal_parameter && scope))
      note_volatile(reader, &entry, scope);
    if ((tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
        (dwarf_hasattr(&entry, DW_AT_low_pc) || dwarf_hasattr(&entry, DW_AT_ranges))) {
      Scope own = {.entry = entry, .outer = tag == DW_TAG_subprogram ? NULL : outer};
      scope = mca_copy(reader->scratch, &own, sizeof own);
      scope->is_asked_for = each_query(reader, &entry, note_scope, scope);
      if (!scope->is_asked_for && tag == DW_TAG_inlined_subroutine)
        continue;
    }
    find_scopes(reader, &entry, scope, depth + 1);
  } while (dwarf_siblingof(&entry, &entry) == 0);
}

static const char *scope_name(const Reader *reader, const Scope *scope) {
  Dwarf_Die entry = scope->entry;
  Dwarf_Attribute attribute;
  const char *name = dwarf_formstring(dwarf_attr_integrate(&entry, DW_AT_linkage_name, &attribute));
  return name || (name = dwarf_diename(&entry)) ? mca_demangle(reader->arena, name) : NULL;
}

static McaLocation call_site(Reader *reader, const Scope *scope) {
  Dwarf_Die entry = scope->entry;
  Dwarf_Attribute attribute;
  Dwarf_Word file = 0, line = 0, column = 0;
  Dwarf_Files *files;
  dwarf_formudata(dwarf_attr(&entry, DW_AT_call_line, &attribute), &line);
  dwarf_formudata(dwarf_attr(&entry, DW_AT_call_column, &attribute), &column);
  if (dwarf_formudata(dwarf_attr(&entry, DW_AT_call_file, &attribute), &file) != 0 ||
      dwarf_getsrcfiles(&reader->unit, &files, NULL) != 0)
    return (McaLocation){0};
  return (McaLocation){file_name(reader, dwarf_filesrc(files, file, NULL, NULL)), (uint32_t)line,
                       (uint32_t)column};
}

static void answer(Reader *reader, Query *query, const Scope *unused) {
  (void)unused;
  query->answered = true;
  McaRegion *region = query->region;
  region->volatiles = (McaVolatiles){.addresses = reader->volatiles.items,
                                     .count = (uint32_t)reader->volatiles.count};
  for (const Scope *scope = query->scope; scope; scope = scope->outer) {
    region->volatiles.has_local |= scope->has_volatile;
    region->volatiles.has_pointer |= scope->has_volatile_pointer;
  }
  if (!region->line_count)
    read_lines(reader, region);
  if (region->location.file)
    return;
  const McaSourceLine *line = mca_region_line(region, query->address);
  for (size_t i = 0; !line && i < region->line_count; i++)
    line = region->lines[i].location.file ? &region->lines[i] : NULL;
  if (line)
    region->location = line->location;
  if (!query->scope)
    return;
  region->source_function = scope_name(reader, query->scope);
  MCA_LIST(McaInlineSite) sites = {0};
  for (const Scope *scope = query->scope; scope->outer; scope = scope->outer) {
    const char *caller = scope_name(reader, scope->outer);
    McaInlineSite site = {caller ? caller : "?", call_site(reader, scope)};
    *MCA_PUSH(reader->arena, &sites) = site;
  }
  region->inlined_at = sites.items;
  region->inline_depth = sites.count;
}

static void read_unit(Reader *reader) {
  if (!each_query(reader, &reader->unit, note_scope, NULL))
    return;
  Dwarf_Attribute attribute;
  const char *name = dwarf_diename(&reader->unit);
  reader->last_name = NULL;
  memset(&reader->volatiles, 0, sizeof reader->volatiles);
  reader->folder = name && name[0] == '/'
                       ? NULL
                       : dwarf_formstring(dwarf_attr(&reader->unit, DW_AT_comp_dir, &attribute));
  find_scopes(reader, &reader->unit, NULL, 0);
  each_query(reader, &reader->unit, answer, NULL);
}

static int compare_queries(const void *left, const void *right) {
  return MCA_ORDER(((const Query *)left)->address, ((const Query *)right)->address);
}

bool mca_has_debug_info(const McaImage *image) {
  return mca_find_section(image->debug_file ? image->debug_file : image, ".debug_info");
}

void mca_add_debug_info(McaImage *image, McaRegion *regions, size_t count, McaDecoders *decoders,
                        McaArena *arena) {
  McaImage *holder = image->debug_file ? image->debug_file : image;
  if (!mca_has_debug_info(image))
    return;
  McaError ignored;
  const McaDecoder *decoder = mca_decoder(decoders, image->isa->id, &ignored);
  McaArena *own = mca_arena_child(arena);
  Reader reader = {.arena = arena, .scratch = mca_arena_child(own), .image = image};
  for (McaRegion *region = regions; region < regions + count; region++) {
    // In assembly each instruction has its own line, and the first is the loop's.
    McaCode code = region->code.path_count
                       ? region->code
                       : (McaCode){.path = region->body, .path_count = region->body_count};
    if (code.path_count && !(region->line_count && region->location.file))
      *MCA_PUSH(own, &reader.queries) =
          (Query){.address = telling_address(&code, image->assembled_as ? NULL : decoder),
                  .region = region};
  }
  MCA_SORT(&reader.queries, compare_queries);
  Dwarf *dwarf = reader.queries.count ? open_dwarf(holder) : NULL;
  for (size_t i = 0; !dwarf && i < reader.queries.count; i++)
    reader.queries.items[i].region->damaged_lines = holder->unreadable_section;
  for (Dwarf_CU *unit = NULL;
       dwarf && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &reader.unit, NULL) == 0;) {
    if (reader.unit.addr)
      read_unit(&reader);
    mca_arena_reset(reader.scratch);
  }
  mca_arena_free(own);
}

typedef struct Definition {
  uint64_t address;
  McaLocation location;
} Definition;

static int find_definition(Dwarf_Die *function, void *context) {
  Definition *definition = context;
  int line, column;
  if (dwarf_haspc(function, definition->address) <= 0 || dwarf_decl_line(function, &line) != 0 ||
      dwarf_decl_column(function, &column) != 0)
    return DWARF_CB_OK;
  definition->location = (McaLocation){dwarf_decl_file(function), (uint32_t)line, (uint32_t)column};
  return DWARF_CB_ABORT;
}

McaLocation mca_definition_at(McaImage *image, uint64_t address) {
  Dwarf *dwarf = open_dwarf(image);
  Definition definition = {.address = address};
  Dwarf_Die entry;
  for (Dwarf_CU *unit = NULL; dwarf && !definition.location.file &&
                              dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0;)
    if (entry.addr)
      dwarf_getfuncs(&entry, find_definition, &definition, 0);
  return definition.location;
}

McaRegion mca_source_of(McaImage *image, uint64_t address, McaDecoders *decoders, McaArena *arena) {
  McaBytes first_byte = {address, NULL, 1};
  McaRegion probe = {.code = {.shape = MCA_SHAPE_STRAIGHT, .path = &first_byte, .path_count = 1}};
  mca_add_debug_info(image, &probe, 1, decoders, arena);
  return (McaRegion){.location = probe.location,
                     .source_function = probe.source_function,
                     .inlined_at = probe.inlined_at,
                     .inline_depth = probe.inline_depth};
}
