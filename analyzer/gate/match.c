// Matching goes from the surest key to the least: a loop's name; then its function, its place among
// that function's loops, and last which copy of it this is. What is then left on both sides may
// have been renamed or moved, and is paired only where its code says so.
//
// Every step has the same form. It splits both sides into groups by a key, and pairs the groups by
// their affinity, a number that is higher for a likelier pair and negative for none. It then
// descends into each pair. A wrong pair is worse than none, since it makes a regression out of two
// unrelated loops, while a loop without a partner is only reported as new or gone.
#include "gate/match.h"

#include <stdlib.h>
#include <string.h>

#include "base/sorted.h"
#include "gate/likeness.h"

// Past so many possible pairs, things are paired in order instead of each being tried with each.
enum { MAX_CANDIDATES = 1 << 20 };
// Loops that have changed both their order and their code are the same only if this much alike.
static const double SURE_LIKENESS = 0.85;
// Loops without marks of their own come and go with each rewrite. Below this, the same place among
// a function's loops does not make two the same.
static const double LEAST_LIKENESS = 0.5;
// Of marked loops with the same traffic, when one function of a file has gone and another has come.
static const double RENAMED_LIKENESS = 0.45;
// Of marked loops, when one has moved to a helper or out of one.
static const double HELPER_LIKENESS = 0.2;
// Two loops of one function that have nothing in common are still better paired than left single.
static const double PAIRING_BONUS = 0.1;

typedef struct Copy {
  const McaEntry *entry;
  McaSketch sketch;
  bool sketched;
  bool taken; // its name or its function has been found on the other side
  struct Copy *partner;
} Copy;

// Neighbours in a sorted array: the copies of one name, function or source loop.
typedef struct Group {
  Copy **copies;
  size_t count;
  struct Group *partner;
} Group;

typedef MCA_LIST(Group) GroupList;

typedef struct Matcher {
  const char *unit;
  McaDecoders *decoders;
  McaArena *arena;
  const McaEntryList *before, *after;
  bool counts_agree; // the function at hand has as many loops as it had
} Matcher;

typedef int Order(const void *left, const void *right); // of two Copy pointers
typedef double Affinity(Matcher *matcher, const Group *before, const Group *after);
typedef void Descend(Matcher *matcher, Group *before, Group *after);

static const McaEntry *entry_at(const void *slot) { return (*(Copy *const *)slot)->entry; }
static const McaEntry *first_entry(const Group *group) { return group->copies[0]->entry; }

static int by_name(const void *left, const void *right) {
  return strcmp(entry_at(left)->name, entry_at(right)->name);
}

static int by_function(const void *left, const void *right) {
  return strcmp(entry_at(left)->function, entry_at(right)->function);
}

// Skips what is in parentheses: a C++ function's parameters.
static const char *next_letter(const char *text) {
  for (unsigned depth = 0; *text && (depth || *text == '('); text++)
    depth += (*text == '(') - (*text == ')');
  return text;
}

static int by_function_name(const void *left, const void *right) {
  const char *a = next_letter(entry_at(left)->function),
             *b = next_letter(entry_at(right)->function);
  while (*a && *a == *b) {
    a = next_letter(a + 1);
    b = next_letter(b + 1);
  }
  return (unsigned char)*a - (unsigned char)*b;
}

static int by_host(const void *left, const void *right) {
  return strcmp(entry_at(left)->host, entry_at(right)->host);
}

static int by_definition(const void *left, const void *right) {
  int order = strcmp(entry_at(left)->file, entry_at(right)->file);
  return order ? order : by_function(left, right);
}

static int by_source_loop(const void *left, const void *right) {
  return !mca_same_source_loop(entry_at(left), entry_at(right));
}

static int never_equal(const void *left, const void *right) { return left != right; }

static GroupList split(Matcher *matcher, const Group *whole, Order *order) {
  GroupList parts = {0};
  for (size_t i = 0; i < whole->count; i++) {
    if (i == 0 || order(&whole->copies[i - 1], &whole->copies[i]) != 0)
      MCA_PUSH(matcher->arena, &parts)->copies = &whole->copies[i];
    parts.items[parts.count - 1].count++;
  }
  return parts;
}

static int stably(const void *left, const void *right, void *order) {
  int result = (*(Order **)order)(left, right);
  return result ? result : MCA_ORDER(entry_at(left), entry_at(right));
}

// Calls `descend` for each key that both sides have.
static void join(Matcher *matcher, Group *before, Group *after, Order *order, Descend *descend) {
  qsort_r(before->copies, before->count, sizeof(Copy *), stably, &order);
  qsort_r(after->copies, after->count, sizeof(Copy *), stably, &order);
  GroupList old = split(matcher, before, order), new = split(matcher, after, order);
  for (size_t i = 0, j = 0; i < old.count && j < new.count;) {
    int result = order(old.items[i].copies, new.items[j].copies);
    if (result == 0)
      descend(matcher, &old.items[i], &new.items[j]);
    i += result <= 0;
    j += result >= 0;
  }
}

static Group select_copies(Matcher *matcher, const Group *whole, bool (*wanted)(const Copy *)) {
  Group part = {.copies = MCA_NEW(matcher->arena, Copy *, whole->count)};
  for (size_t i = 0; i < whole->count; i++) {
    if (wanted(whole->copies[i]))
      part.copies[part.count++] = whole->copies[i];
  }
  return part;
}

static void pair(Group *before, Group *after) {
  before->partner = after;
  after->partner = before;
}

typedef struct Candidate {
  double affinity;
  Group *before, *after;
} Candidate;

static int best_first(const void *left, const void *right) {
  const Candidate *a = left, *b = right;
  if (a->affinity != b->affinity)
    return a->affinity < b->affinity ? 1 : -1;
  return a->after != b->after ? MCA_ORDER(a->after, b->after) : MCA_ORDER(a->before, b->before);
}

// Pairs the groups that are still single, never those of an affinity below 0.
static void pair_best(Matcher *matcher, GroupList old, GroupList new, Affinity *affinity) {
  McaArena *scratch = mca_arena_child(matcher->arena);
  MCA_LIST(Candidate) candidates = {0};
  bool in_order = old.count * new.count > MAX_CANDIDATES;
  for (size_t i = 0; i < old.count; i++) {
    for (size_t j = in_order ? i : 0; j < new.count && (!in_order || j == i); j++) {
      Group *before = &old.items[i], *after = &new.items[j];
      double value = before->partner || after->partner ? -1 : affinity(matcher, before, after);
      if (value >= 0)
        *MCA_PUSH(scratch, &candidates) = (Candidate){value, before, after};
    }
  }
  MCA_SORT(&candidates, best_first);
  for (size_t i = 0; i < candidates.count; i++) {
    if (!candidates.items[i].before->partner && !candidates.items[i].after->partner)
      pair(candidates.items[i].before, candidates.items[i].after);
  }
  mca_arena_free(scratch);
}

// That of the first copy with code. Made on demand, since the compiler needs few of a baseline's.
static const McaSketch *sketch_of(Matcher *matcher, const Group *group) {
  Copy **copy = group->copies;
  while (copy < group->copies + group->count - 1 && !mca_entry_has_code((*copy)->entry))
    copy++;
  if (!(*copy)->sketched)
    (*copy)->sketch = mca_sketch((*copy)->entry, matcher->decoders, matcher->arena);
  (*copy)->sketched = true;
  return &(*copy)->sketch;
}

// Up to 1 for the same work; 1 more for the same instructions; 1 more for the same bytes.
static double code_affinity(Matcher *matcher, const Group *before, const Group *after) {
  const McaSketch *old = sketch_of(matcher, before), *new = sketch_of(matcher, after);
  const McaEntry *one = first_entry(before), *other = first_entry(after);
  bool is_identical = one->snapshot && other->snapshot
                          ? one->instance == other->instance &&
                                mca_compare_snapshots(one->snapshot, other->snapshot) == 0
                          : mca_same_path(one, other);
  return mca_likeness(old, new) + (old->signature == new->signature) + is_identical;
}

// A baseline keeps the end of a path, so one that is wholly the end of the other fits best.
static double file_affinity(const Group *before, const Group *after) {
  const char *old = first_entry(before)->file;
  size_t shared = mca_shared_components(old, first_entry(after)->file);
  return shared ? (double)(2 * shared + (shared == mca_shared_components(old, old))) : -1;
}

static double copy_affinity(Matcher *matcher, const Group *before, const Group *after) {
  return 4 * (file_affinity(before, after) + 1) + code_affinity(matcher, before, after);
}

static void pair_by(Matcher *matcher, Group *before, Group *after, Affinity *affinity) {
  GroupList old = split(matcher, before, never_equal), new = split(matcher, after, never_equal);
  pair_best(matcher, old, new, affinity);
  for (size_t i = 0; i < old.count; i++) {
    if (old.items[i].partner) {
      old.items[i].copies[0]->partner = old.items[i].partner->copies[0];
      old.items[i].partner->copies[0]->partner = old.items[i].copies[0];
    }
  }
}

// Copies that are the same to the byte may still differ in their callees.
static double twin_affinity(Matcher *matcher, const Group *before, const Group *after) {
  static const double TIE_BREAK = 0.01;
  McaSnapshot *old = first_entry(before)->snapshot, *new = first_entry(after)->snapshot;
  bool are_twins =
      mca_compare_snapshots(old, new) == 0 && mca_same_snapshot(old, new, matcher->arena);
  return copy_affinity(matcher, before, after) + TIE_BREAK * are_twins;
}

static void pair_copies(Matcher *matcher, Group *before, Group *after) {
  pair_by(matcher, before, after, before->count + after->count > 2 ? twin_affinity : copy_affinity);
}

static bool is_single(const Copy *copy) { return !copy->partner; }
static bool is_named(const Copy *copy) { return copy->entry->name; }
static bool is_free(const Copy *copy) { return !copy->taken; }

// Whether every copy of the file's loops is among the present ones. A header's may be in other
// translation units.
static bool sees_all_of(const Matcher *matcher, const McaEntry *entry) {
  return !matcher->unit || mca_shared_components(matcher->unit, entry->file);
}

// Copies in different functions are the same one when the inliner has changed its mind.
static void match_copies(Matcher *matcher, Group *before, Group *after) {
  join(matcher, before, after, by_host, pair_copies);
  Group old = select_copies(matcher, before, is_single);
  Group new = select_copies(matcher, after, is_single);
  if (new.count && sees_all_of(matcher, first_entry(&new)))
    pair_copies(matcher, &old, &new);
}

static void take(Group *before, Group *after) {
  for (size_t i = 0; i < before->count + after->count; i++)
    (i < before->count ? before->copies[i] : after->copies[i - before->count])->taken = true;
}

static void match_name(Matcher *matcher, Group *before, Group *after) {
  take(before, after);
  match_copies(matcher, before, after);
}

static size_t count_alike(Matcher *matcher, GroupList loops, uint64_t signature, Group **found) {
  size_t count = 0;
  for (size_t i = 0; i < loops.count; i++) {
    if (sketch_of(matcher, &loops.items[i])->signature == signature) {
      *found = &loops.items[i];
      count++;
    }
  }
  return count;
}

// Those of loops that have a name each differ by that alone, unless the code is the same.
static double loop_affinity(Matcher *matcher, const Group *before, const Group *after) {
  if (before->partner || after->partner)
    return before->partner == after ? 8 : -1;
  double affinity = code_affinity(matcher, before, after);
  bool has_code = sketch_of(matcher, before)->size && sketch_of(matcher, after)->size;
  bool keeps_place =
      matcher->counts_agree && first_entry(before)->order == first_entry(after)->order;
  if (!first_entry(after)->has_mark && has_code && !keeps_place && affinity < LEAST_LIKENESS)
    return -1;
  return first_entry(before)->name && first_entry(after)->name && affinity < 2
             ? -1
             : affinity + PAIRING_BONUS;
}

static double moved_loop_affinity(Matcher *matcher, const Group *before, const Group *after) {
  return loop_affinity(matcher, before, after) - PAIRING_BONUS - SURE_LIKENESS;
}

// The pairs of the greatest total affinity that keep both sides' order, as diff finds lines.
static void align_loops(Matcher *matcher, GroupList old, GroupList new) {
  McaArena *scratch = mca_arena_child(matcher->arena);
  size_t width = new.count + 1;
  double *best = MCA_NEW(scratch, double, (old.count + 1) * width); // from each pair of loops on
  for (size_t i = old.count; i--;) {
    for (size_t j = new.count; j--;) {
      double *cell = &best[i * width + j];
      double paired = loop_affinity(matcher, &old.items[i], &new.items[j]) + cell[width + 1];
      *cell = cell[1] > cell[width] ? cell[1] : cell[width];
      *cell = paired > *cell ? paired : *cell;
    }
  }
  for (size_t i = 0, j = 0; i < old.count && j < new.count;) {
    const double *cell = &best[i * width + j];
    if (*cell == loop_affinity(matcher, &old.items[i], &new.items[j]) + cell[width + 1])
      pair(&old.items[i++], &new.items[j++]);
    else if (*cell == cell[1])
      j++;
    else
      i++;
  }
  mca_arena_free(scratch);
}

static void match_loops(Matcher *matcher, Group *before, Group *after) {
  take(before, after);
  GroupList old = split(matcher, before, by_source_loop),
            new = split(matcher, after, by_source_loop);
  matcher->counts_agree = old.count == new.count;
  if (old.count * new.count > MAX_CANDIDATES) {
    pair_best(matcher, old, new, loop_affinity);
  } else {
    // A loop whose code is unchanged, and like no other's, is itself wherever it has moved.
    for (size_t i = 0; i < old.count; i++) {
      uint64_t signature = sketch_of(matcher, &old.items[i])->signature;
      Group *found = NULL;
      if (signature && count_alike(matcher, old, signature, &found) == 1 &&
          count_alike(matcher, new, signature, &found) == 1)
        pair(&old.items[i], found);
    }
    align_loops(matcher, old, new);
    pair_best(matcher, old, new, moved_loop_affinity);
  }
  for (size_t i = 0; i < old.count; i++) {
    if (old.items[i].partner)
      match_copies(matcher, &old.items[i], old.items[i].partner);
  }
}

static Group *only_single(GroupList groups) {
  Group *single = NULL;
  for (size_t i = 0; i < groups.count; i++) {
    if (!groups.items[i].partner && single)
      return NULL;
    single = groups.items[i].partner ? single : &groups.items[i];
  }
  return single;
}

static double definition_affinity(Matcher *matcher, const Group *before, const Group *after) {
  return file_affinity(before, after) < 0 ? -1 : copy_affinity(matcher, before, after);
}

static void match_function(Matcher *matcher, Group *before, Group *after) {
  GroupList old = split(matcher, before, by_definition), new = split(matcher, after, by_definition);
  pair_best(matcher, old, new, definition_affinity);
  // It has moved to another file. To the compiler that looks the same as another static function.
  if (!matcher->unit && only_single(old) && only_single(new))
    pair(only_single(old), only_single(new));
  for (size_t i = 0; i < old.count; i++) {
    if (old.items[i].partner)
      match_loops(matcher, &old.items[i], old.items[i].partner);
  }
}

static bool calls(const McaEntry *caller, const McaEntry *callee) {
  return caller->snapshot && mca_snapshot_calls(caller->snapshot, callee->host);
}

// Whether the function that held `from` now calls the one that holds `to`, or the reverse.
static bool is_helper(const McaEntryList *entries, const McaEntry *from, const McaEntry *to) {
  for (size_t i = 0; i < entries->count; i++)
    if (strcmp(entries->items[i].host, from->host) == 0)
      return calls(&entries->items[i], to);
  return false;
}

// For copies whose function is not where it was: it has been renamed, or the loop has moved to a
// helper or out of one.
static double stray_affinity(Matcher *matcher, const Group *before, const Group *after) {
  enum { TELLING_SIZE = 8 }; // shorter loops are alike by chance
  const McaEntry *old = first_entry(before), *new = first_entry(after);
  if ((old->name && new->name) || !sees_all_of(matcher, old) || !mca_entry_has_code(old) ||
      !mca_entry_has_code(new))
    return -1;
  double affinity = code_affinity(matcher, before, after);
  bool are_marked = old->has_mark && new->has_mark;
  if (strcmp(old->host, new->host) == 0 || is_helper(matcher->after, old, new) ||
      is_helper(matcher->before, new, old)) {
    bool is_same_function = strcmp(old->function, new->function) == 0;
    return 4 * (affinity - (is_same_function ? SURE_LIKENESS
                            : are_marked     ? HELPER_LIKENESS
                                             : LEAST_LIKENESS));
  }
  if (before->copies[0]->taken || after->copies[0]->taken || file_affinity(before, after) < 0)
    return -1;
  bool keeps_place = old->order == new->order;
  if (are_marked && keeps_place &&
      mca_same_traffic(sketch_of(matcher, before), sketch_of(matcher, after)))
    return affinity - RENAMED_LIKENESS;
  return sketch_of(matcher, before)->size >= TELLING_SIZE ? affinity - SURE_LIKENESS : affinity - 2;
}

static void match_strays(Matcher *matcher, const Group *before, const Group *after) {
  Group old = select_copies(matcher, before, is_single);
  Group new = select_copies(matcher, after, is_single);
  pair_by(matcher, &old, &new, stray_affinity);
}

static Group all_copies(const McaEntryList *entries, McaArena *arena) {
  Group all = {.copies = MCA_NEW(arena, Copy *, entries->count), .count = entries->count};
  Copy *copies = MCA_NEW(arena, Copy, entries->count);
  for (size_t i = 0; i < entries->count; i++) {
    copies[i].entry = &entries->items[i];
    all.copies[i] = &copies[i];
  }
  return all;
}

McaMatching mca_match(const McaEntryList *before, const McaEntryList *after, const char *unit,
                      McaDecoders *decoders, McaArena *arena) {
  Matcher matcher = {unit, decoders, mca_arena_child(arena), before, after, false};
  Group old = all_copies(before, matcher.arena), new = all_copies(after, matcher.arena);
  static const struct {
    bool (*wanted)(const Copy *copy);
    Order *key;
    Descend *descend;
  } passes[] = {
      {is_named, by_name, match_name},
      {is_free, by_function, match_function},
      {is_free, by_function_name, match_function},
  };
  for (size_t i = 0; i < MCA_COUNT(passes); i++) {
    Group old_part = select_copies(&matcher, &old, passes[i].wanted);
    Group new_part = select_copies(&matcher, &new, passes[i].wanted);
    join(&matcher, &old_part, &new_part, passes[i].key, passes[i].descend);
  }
  match_strays(&matcher, &old, &new);

  McaMatching matching = {MCA_NEW(arena, const McaEntry *, after->count),
                          MCA_NEW(arena, bool, before->count)};
  for (size_t i = 0; i < new.count; i++)
    matching.earlier[i] = new.copies[i]->partner ? new.copies[i]->partner->entry : NULL;
  for (size_t i = 0; i < old.count; i++)
    matching.removed[i] = !old.copies[i]->partner && sees_all_of(&matcher, old.copies[i]->entry);
  mca_arena_free(matcher.arena);
  return matching;
}
