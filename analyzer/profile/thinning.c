#include "profile/thinning.h"

#include "base/sorted.h"

// An excerpt, and the part of the code that it starts in.
typedef struct Candidate {
  McaPlace part;
  McaExcerpt *excerpt;
} Candidate;

static int compare_candidates(const void *left, const void *right) {
  const Candidate *one = left, *other = right;
  return one->part != other->part ? MCA_ORDER(one->part, other->part)
                                  : MCA_ORDER(one->excerpt, other->excerpt);
}

static uint64_t weight_of(const Candidate *candidates, size_t count) {
  uint64_t total = 0;
  for (size_t i = 0; i < count; i++)
    total += candidates[i].excerpt->weight;
  return total;
}

// Gives all their weight to those that evenly spaced marks fall in. A mark's place in its space
// follows the golden ratio, so that the marks cannot keep step with a loop.
static void choose(const Candidate *candidates, size_t count, size_t wanted) {
  uint64_t space = weight_of(candidates, count) / (wanted ? wanted : 1) + 1, end = 0, marks = 0;
  for (size_t i = 0; count > wanted && i < count; i++) {
    McaExcerpt *excerpt = candidates[i].excerpt;
    end += excerpt->weight;
    for (excerpt->weight = 0;
         marks < wanted && marks * space + marks * 633 % 1024 * (space / 1024) < end; marks++)
      excerpt->weight += space;
  }
}

static void drop_excerpts(McaProfile *profile, McaArena *arena) {
  enum { SHARED_OUT = 512, FEWEST = 32, PART_BITS = 10 };
  size_t count = profile->excerpts.count, kept = 0;
  Candidate *candidates = MCA_NEW(arena, Candidate, count);
  for (size_t i = 0; i < count; i++) {
    McaExcerpt *excerpt = &profile->excerpts.items[i];
    McaPlace start =
        excerpt->pieces.count ? profile->pieces.items[excerpt->pieces.items[0]].code.address : 0;
    candidates[i] = (Candidate){start >> PART_BITS, excerpt};
  }
  if (count <= SHARED_OUT)
    return;
  qsort(candidates, count, sizeof *candidates, compare_candidates);
  uint64_t space = weight_of(candidates, count) / SHARED_OUT + 1;
  MCA_LIST(Candidate) cold = {0};
  for (size_t first = 0, end; first < count; first = end) {
    for (end = first + 1; end < count && candidates[end].part == candidates[first].part;)
      end++;
    size_t share = weight_of(candidates + first, end - first) / space;
    if (share)
      choose(candidates + first, end - first, share > FEWEST ? share : FEWEST);
    for (size_t i = first; !share && i < end; i++)
      *MCA_PUSH(arena, &cold) = candidates[i];
  }
  choose(cold.items, cold.count, weight_of(cold.items, cold.count) / space);
  for (size_t i = 0; i < count; i++)
    if (candidates[i].excerpt->weight)
      candidates[kept++] = candidates[i];
  choose(candidates, kept, MCA_MAX_EXCERPTS);
  profile->excerpts.count = 0;
  for (size_t i = 0; i < count; i++)
    if (profile->excerpts.items[i].weight)
      profile->excerpts.items[profile->excerpts.count++] = profile->excerpts.items[i];
}

// Numbers them by first use, so that the result does not depend on the order of the dumps' pieces.
static void drop_unused_pieces(McaProfile *profile, McaArena *arena) {
  const McaRunPiece *all = profile->pieces.items;
  uint32_t *new_numbers = MCA_NEW(arena, uint32_t, profile->pieces.count); // from 1
  memset(&profile->pieces, 0, sizeof profile->pieces);
  for (size_t i = 0; i < profile->excerpts.count; i++) {
    const McaExcerpt *excerpt = &profile->excerpts.items[i];
    for (size_t j = 0; j < excerpt->pieces.count; j++) {
      uint32_t *piece = &excerpt->pieces.items[j];
      if (!new_numbers[*piece]) {
        *MCA_PUSH(arena, &profile->pieces) = all[*piece];
        new_numbers[*piece] = (uint32_t)profile->pieces.count;
      }
      *piece = new_numbers[*piece] - 1;
    }
  }
}

void mca_thin_excerpts(McaProfile *profile, McaArena *arena) {
  McaArena *scratch = mca_arena_child(arena);
  drop_excerpts(profile, scratch);
  mca_arena_free(scratch);
  drop_unused_pieces(profile, arena);
}
