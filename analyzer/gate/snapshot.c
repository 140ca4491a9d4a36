// Questions about snapshots.
#include "gate/snapshot.h"

#include <string.h>

#include "base/sorted.h"
#include "base/text.h"

static int compare_instructions(const McaKeptInstruction *left, const McaKeptInstruction *right) {
  int order = MCA_ORDER(left->code.length, right->code.length);
  order = order ? order : memcmp(left->code.bytes, right->code.bytes, left->code.length);
  order = order ? order : MCA_ORDER(left->link, right->link);
  order = order ? order : MCA_ORDER(left->target, right->target);
  order = order ? order : MCA_ORDER(left->offset, right->offset);
  order = order ? order : strcmp(mca_or_empty(left->name), mca_or_empty(right->name));
  order = order ? order : MCA_ORDER(left->jumps.count, right->jumps.count);
  for (size_t i = 0; !order && i < left->jumps.count; i++)
    order = MCA_ORDER(left->jumps.items[i].target, right->jumps.items[i].target);
  return order;
}

static int compare_shapes(const McaSnapshot *left, const McaSnapshot *right) {
  int order = MCA_ORDER(left->isa, right->isa);
  return order ? order : MCA_ORDER(left->code.count, right->code.count);
}

int mca_compare_snapshots(const McaSnapshot *left, const McaSnapshot *right) {
  if (left == right || !left || !right)
    return MCA_ORDER(!left, !right);
  int order = strcmp(left->symbol, right->symbol);
  order = order ? order : compare_shapes(left, right);
  for (size_t i = 0; !order && i < left->code.count; i++)
    order = compare_instructions(&left->code.items[i], &right->code.items[i]);
  return order;
}

static int compare_calls(McaSnapshot *left, McaSnapshot *right, bool needs_both, McaArena *arena) {
  if (left == right || !left || !right)
    return MCA_ORDER(!left, !right);
  McaArena *scratch = mca_arena_child(arena);
  McaNumbering *pairs = mca_numbering_new(scratch);
  McaSnapshot *pair[2] = {left, right};
  mca_number_of_bytes(pairs, pair, sizeof pair);
  int order = 0;
  for (size_t next = 0; !order && next < mca_numbering_count(pairs); next++) {
    memcpy(pair, mca_numbered_key(pairs, next), sizeof pair);
    order = compare_shapes(pair[0], pair[1]);
    for (size_t i = 0; !order && i < pair[0]->code.count; i++) {
      const McaKeptInstruction *one = &pair[0]->code.items[i], *other = &pair[1]->code.items[i];
      order = compare_instructions(one, other);
      if (one->callee && other->callee)
        mca_number_of_bytes(pairs, (McaSnapshot *[]){one->callee, other->callee}, sizeof pair);
      else if (needs_both && !order)
        order = MCA_ORDER(!one->callee, !other->callee);
    }
  }
  mca_arena_free(scratch);
  return order;
}

int mca_compare_with_callees(McaSnapshot *left, McaSnapshot *right, McaArena *arena) {
  return compare_calls(left, right, false, arena);
}

bool mca_same_callees(McaSnapshot *left, McaSnapshot *right, McaArena *arena) {
  return compare_calls(left, right, true, arena) == 0;
}

bool mca_snapshot_calls(const McaSnapshot *caller, const char *host) {
  size_t length = strlen(host);
  for (size_t i = 0; i < caller->code.count; i++) {
    const McaKeptInstruction *call = &caller->code.items[i];
    if (call->link == MCA_LINK_CALL && strncmp(call->name, host, length) == 0 &&
        (!call->name[length] || call->name[length] == '.'))
      return true;
  }
  return false;
}

uint32_t *mca_snapshot_instances(const McaSnapshot *snapshot, bool main_copies_only,
                                 McaArena *arena) {
  uint32_t *instances = MCA_NEW(arena, uint32_t, snapshot->code.count), of_block = 0;
  bool *has_loop = MCA_NEW(arena, bool, snapshot->instance_count + 1);
  for (size_t i = 0; i < snapshot->loops.count; i++)
    has_loop[snapshot->loops.items[i].facts.instance] |=
        snapshot->loops.items[i].facts.role != MCA_ROLE_GONE;
  for (size_t i = 0; i < snapshot->code.count; i++) {
    const McaKeptInstruction *kept = &snapshot->code.items[i];
    const McaLoopFacts *facts = kept->loop ? &snapshot->loops.items[kept->loop - 1].facts : NULL;
    bool is_secondary =
        facts && (facts->role == MCA_ROLE_EPILOGUE || facts->role == MCA_ROLE_FALLBACK);
    if (kept->starts_block)
      of_block = facts && !(is_secondary && main_copies_only) ? facts->instance : 0;
    bool is_own = kept->instance && !(main_copies_only && has_loop[kept->instance]);
    instances[i] = is_own ? kept->instance : of_block;
  }
  return instances;
}

// 0 for none.
static uint32_t outer_instance(const McaSnapshot *snapshot, uint32_t instance) {
  for (size_t i = 0; i < snapshot->loops.count; i++)
    if (snapshot->loops.items[i].facts.instance == instance)
      return snapshot->loops.items[i].facts.outer_instance;
  return 0;
}

bool mca_instance_lies_in(const McaSnapshot *snapshot, uint32_t instance, uint32_t outer) {
  // The count bounds the walk, since a damaged baseline may go round in a circle.
  for (uint32_t steps = 0; instance && instance != outer && steps < snapshot->instance_count;
       steps++)
    instance = outer_instance(snapshot, instance);
  return instance == outer;
}
