#include "gate/entry.h"

#include <fnmatch.h>
#include <string.h>

#include "base/sorted.h"
#include "base/text.h"
#include "elf/names.h"
#include "estimate/estimate.h"

// The same file is spelt from the build folder by one build system and from the root by another.
static const char *plain_path(const char *path, McaArena *arena) {
  char *plain = mca_alloc(arena, strlen(path) + 1, 1);
  char *end = plain, *rest = NULL;
  for (char *part = strtok_r(mca_strdup(arena, path), "/", &rest); part;
       part = strtok_r(NULL, "/", &rest)) {
    if (strcmp(part, "..") == 0) {
      char *slash = strrchr(plain, '/');
      end = slash ? slash : plain;
      *end = '\0';
    } else if (strcmp(part, ".") != 0) {
      end = stpcpy(stpcpy(end, end == plain ? "" : "/"), part);
    }
  }
  return plain;
}

size_t mca_shared_components(const char *left, const char *right) {
  size_t shared = 0;
  for (size_t i = strlen(left), j = strlen(right); i && j && left[--i] == right[--j];)
    shared += left[i] != '/' && (!i || left[i - 1] == '/') && (!j || right[j - 1] == '/');
  return shared;
}

static int compare_source(const McaEntry *left, const McaEntry *right) {
  int order = strcmp(left->file, right->file);
  order = order ? order : strcmp(left->function, right->function);
  order = order ? order : MCA_ORDER(left->order, right->order);
  return order ? order : strcmp(mca_or_empty(left->name), mca_or_empty(right->name));
}

bool mca_same_source_loop(const McaEntry *left, const McaEntry *right) {
  return compare_source(left, right) == 0;
}

static int compare_runs(const McaCode *left, const McaCode *right) {
  int order = MCA_ORDER(right->path_count, left->path_count);
  for (size_t i = 0; !order && i < left->path_count; i++) {
    McaBytes a = left->path[i], b = right->path[i];
    order = MCA_ORDER(a.address, b.address);
    order = order ? order : MCA_ORDER(a.size, b.size);
    order = order || !a.size ? order : memcmp(a.data, b.data, a.size);
  }
  return order;
}

static int compare_facts(const McaCode *left, const McaCode *right) {
  int order = MCA_ORDER(left->fact_count, right->fact_count);
  for (size_t i = 0; !order && i < left->fact_count; i++) {
    McaEntryFact a = left->facts[i], b = right->facts[i];
    order = MCA_ORDER(a.reg, b.reg);
    order = order ? order : MCA_ORDER(a.origin, b.origin);
    order = order ? order : MCA_ORDER(a.offset, b.offset);
  }
  return order;
}

static int compare_code(const McaEntry *left, const McaEntry *right) {
  int order = compare_runs(&left->code, &right->code);
  order = order ? order : compare_facts(&left->code, &right->code);
  order = order ? order : MCA_ORDER(left->code.isa, right->code.isa);
  order = order ? order : MCA_ORDER(left->code.shape, right->code.shape);
  order = order ? order : MCA_ORDER(left->elements_scale, right->elements_scale);
  return order ? order : MCA_ORDER(left->elements, right->elements);
}

bool mca_same_path(const McaEntry *left, const McaEntry *right) {
  return compare_code(left, right) == 0;
}

// Content decides, so that the order of the objects on the command line does not.
static int compare_content(const McaEntry *left, const McaEntry *right, McaArena *arena) {
  int order = compare_source(left, right);
  order = order ? order : strcmp(left->host, right->host);
  // Code before none, which lets a copy with code stand for its loop.
  order = order ? order : MCA_ORDER(mca_entry_has_code(right), mca_entry_has_code(left));
  order = order ? order : mca_compare_snapshots(left->snapshot, right->snapshot);
  order = order ? order : MCA_ORDER(left->instance, right->instance);
  // One header's function may call another static function in each file.
  order = order ? order : mca_compare_with_callees(left->snapshot, right->snapshot, arena);
  order = order ? order : compare_code(left, right);
  order = order ? order : MCA_ORDER(left->core_count, right->core_count);
  for (size_t i = 0; !order && i < left->core_count; i++)
    order = strcmp(left->cores[i], right->cores[i]);
  return order ? order : MCA_ORDER(left->budget, right->budget);
}

static int compare_entries(const void *left, const void *right, void *arena) {
  const McaEntry *a = left, *b = right;
  int order = compare_content(a, b, arena);
  return order ? order : MCA_ORDER(a->position, b->position);
}

void mca_sort_entries(McaEntryList *entries, McaArena *arena) {
  if (entries->count)
    qsort_r(entries->items, entries->count, sizeof *entries->items, compare_entries, arena);
}

static McaEntry entry_of(const McaRegion *region, McaArena *arena) {
  const char *symbol = mca_or_empty(region->symbol);
  // GCC names clones f.constprop.0, f.isra.0, f.lto_priv.0 and so on.
  const char *host = mca_strndup(arena, symbol, *symbol ? 1 + strcspn(symbol + 1, ".") : 0);
  const char *function = region->source_function ? region->source_function : region->function;
  return (McaEntry){
      .file = plain_path(mca_or_empty(region->location.file), arena),
      .function = function && strcmp(function, symbol) != 0 ? function : host,
      .name = region->name && *region->name ? region->name : NULL,
      .order = region->ordinal,
      .host = *host ? host : mca_or_empty(function),
      .has_mark = region->has_mark || (region->marked && !region->facts),
      .budget = region->budget,
      .code.isa = region->code.isa,
      .elements = region->elements,
      .elements_scale = region->elements && region->elements_scale,
      .vector_factor = region->vector_factor,
      .cores = region->cores,
      .core_count = region->core_count,
      .region = region,
  };
}

static void add_path(McaEntry *entry, McaDecoders *decoders, McaArena *arena) {
  const McaRegion *region = entry->region;
  if ((region->role == MCA_ROLE_MAIN || region->role == MCA_ROLE_REGION) &&
      region->code.path_count && !region->fate) {
    entry->code = region->code;
    mca_anchor_code(&entry->code, decoders, arena);
  }
}

// An entry without code stands for its loop only where no other copy is left.
static bool adds_nothing(const McaEntry *entry, const McaEntry *previous, McaArena *arena) {
  if (mca_entry_has_code(entry))
    return compare_content(entry, previous, arena) == 0;
  return mca_same_source_loop(entry, previous) && strcmp(entry->host, previous->host) == 0;
}

// Manual markers and unmarked loops have no ordinal: they count in the order of the code.
static void give_order(McaEntry *entry, const McaEntryList *entries) {
  if (entry->order || (entry->region->marked && entry->region->role != MCA_ROLE_REGION))
    return;
  const McaEntry *previous = entries->count ? &entries->items[entries->count - 1] : NULL;
  bool follows =
      previous && !previous->region->ordinal && !strcmp(previous->host, entry->host) &&
      !strcmp(mca_or_empty(previous->region->object), mca_or_empty(entry->region->object));
  // GCC 14.2 would read `previous` in either case, were this a conditional expression.
  entry->order = 1;
  if (follows)
    entry->order += previous->order;
}

static bool is_swept(const McaRegion *region, const McaRegion *regions, size_t count) {
  const McaFunctionFacts *facts = region->function_facts;
  for (size_t i = 0; facts && i < count; i++)
    if (regions[i].has_mark && mca_instance_is_within(facts, region->instance, regions[i].instance))
      return false;
  return facts && !facts->is_selected && !region->has_mark;
}

typedef struct Collector {
  const McaRegionList *regions;
  bool with_paths;
  McaCamera camera;
  McaEntryList entries;
} Collector;

static void add_function(Collector *collector, const McaRegion *regions, size_t count) {
  McaCamera *camera = &collector->camera;
  McaArena *scratch = mca_arena_child(camera->arena);
  uint32_t *instances = MCA_NEW(scratch, uint32_t, count);
  bool has_function = false;
  for (size_t i = 0; i < count; i++)
    has_function |= mca_has_function(&regions[i]);
  McaSnapshot *snapshot =
      has_function ? mca_take_snapshot(camera, regions, count, instances) : NULL;
  McaEstimator *estimator =
      mca_estimator(regions, count, (McaEstimateOptions){0}, camera->decoders, scratch);
  for (size_t i = 0; i < count; i++) {
    const McaRegion *region = &regions[i];
    bool leads = mca_leading_region(estimator, region) == region;
    bool is_main = region->role == MCA_ROLE_MAIN || region->role == MCA_ROLE_REGION;
    bool is_kept = instances[i] && (region->header || (region->code.path_count && region->facts));
    // Where there are only paths, each main copy is compared.
    if (!leads && !(is_main && (collector->with_paths || !is_kept)))
      continue;
    McaEntry entry = entry_of(region, camera->arena);
    entry.position = (size_t)(region - collector->regions->items);
    entry.is_swept = is_swept(region, regions, count);
    entry.snapshot = is_kept ? snapshot : NULL;
    entry.instance = is_kept ? instances[i] : 0;
    if (!is_kept || collector->with_paths)
      add_path(&entry, camera->decoders, camera->arena);
    give_order(&entry, &collector->entries);
    *MCA_PUSH(camera->arena, &collector->entries) = entry;
  }
  mca_arena_free(scratch);
}

McaEntryList mca_gate_entries(const McaRegionList *regions, bool with_paths, McaArena *arena) {
  McaDecoders decoders = {.arena = arena};
  Collector collector = {regions, with_paths, .camera = {.arena = arena, .decoders = &decoders}};
  for (size_t first = 0, end; first < regions->count; first = end) {
    for (end = first + 1;
         end < regions->count && mca_share_function(&regions->items[first], &regions->items[end]);)
      end++;
    add_function(&collector, &regions->items[first], end - first);
  }
  mca_take_callees(&collector.camera);
  McaEntryList entries = collector.entries;
  mca_sort_entries(&entries, arena);
  size_t kept = 0;
  for (size_t i = 0; i < entries.count; i++) {
    if (!kept || !adds_nothing(&entries.items[i], &entries.items[kept - 1], arena))
      entries.items[kept++] = entries.items[i];
  }
  entries.count = kept;
  return entries;
}

bool mca_entry_matches(const McaEntry *entry, const char *glob, McaArena *arena) {
  const char *colon = strrchr(glob, ':');
  if (entry->name && fnmatch(glob, entry->name, 0) == 0)
    return true;
  if (colon && colon[1] && !colon[1 + strspn(colon + 1, "0123456789")]) {
    if (strtoul(colon + 1, NULL, 10) != entry->order)
      return false;
    glob = mca_strndup(arena, glob, (size_t)(colon - glob));
  }
  return mca_name_matches(glob, entry->function, arena) ||
         mca_name_matches(glob, entry->host, arena);
}

const char *mca_entry_label(const McaEntry *entry, McaArena *arena) {
  return entry->name ? entry->name
                     : mca_format(arena, "%s:%u", entry->function, (unsigned)entry->order);
}

const char *mca_entry_title(const McaEntry *entry, McaArena *arena) {
  return entry->name
             ? mca_format(arena, "loop '%s' of '%s'", entry->name, entry->function)
             : mca_format(arena, "loop %u of '%s'", (unsigned)entry->order, entry->function);
}

static McaInstructionList path_instructions(const McaEntry *entry, McaDecoders *decoders,
                                            McaArena *arena) {
  McaListing listing;
  McaError ignored;
  if (!entry->code.path_count ||
      !mca_decode_code(&entry->code, NULL, decoders, arena, &listing, &ignored))
    return (McaInstructionList){0};
  return (McaInstructionList){listing.instructions, listing.count, listing.count};
}

static McaInstructionList kept_instructions(const McaEntry *entry, bool with_inner_loops,
                                            McaDecoders *decoders, McaArena *arena) {
  const McaSnapshot *snapshot = entry->snapshot;
  bool *is_wanted = MCA_NEW(arena, bool, snapshot->instance_count + 1), is_body = false;
  for (uint32_t i = 1; i <= snapshot->instance_count; i++)
    is_wanted[i] = i == entry->instance ||
                   (with_inner_loops && mca_instance_lies_in(snapshot, i, entry->instance));
  for (size_t i = 0; i < snapshot->loops.count; i++)
    is_body |= is_wanted[snapshot->loops.items[i].facts.instance] &&
               snapshot->loops.items[i].facts.role == MCA_ROLE_REGION;
  const uint32_t *instances = mca_snapshot_instances(snapshot, true, arena);
  McaError ignored;
  const McaDecoder *decoder = mca_decoder(decoders, snapshot->isa, &ignored);
  McaInstructionList list = {0};
  for (size_t i = 0; decoder && i < snapshot->code.count; i++) {
    McaBytes bytes = mca_kept_bytes(snapshot, i);
    if ((is_wanted[instances[i]] || is_body) &&
        !mca_next_instruction(decoder, &bytes, MCA_PUSH(arena, &list)))
      list.count--;
  }
  return list;
}

McaInstructionList mca_entry_instructions(const McaEntry *entry, McaDecoders *decoders,
                                          McaArena *arena) {
  return entry->snapshot && !entry->code.path_count
             ? kept_instructions(entry, false, decoders, arena)
             : path_instructions(entry, decoders, arena);
}

McaInstructionList mca_nest_instructions(const McaEntry *entry, McaDecoders *decoders,
                                         McaArena *arena) {
  return entry->snapshot ? kept_instructions(entry, true, decoders, arena)
                         : path_instructions(entry, decoders, arena);
}
