// A function as the gate keeps it: all that the estimate reads, and no address.
//
// A baseline stores code and not figures, so that both sides of a check are scored by one model.
// The whole figure needs the whole function, the compiler's facts about it, and its callees. In a
// snapshot each branch names the instruction that it leads to, each call its callee, and each
// mention of data its symbol; padding is left out. So it is the same wherever the linker has put
// things, and an edit changes only the instructions that it touches.
//
// The present build goes through a snapshot too. Both sides are then laid out by the same rules,
// and equal code gets equal figures.
#ifndef MCA_GATE_SNAPSHOT_H
#define MCA_GATE_SNAPSHOT_H

#include "base/numbering.h"
#include "isa/retarget.h"
#include "load/region.h"

// Code that forms addresses by the page must keep its place in one.
enum { MCA_SNAPSHOT_PAGE = 4096 };

typedef struct McaSnapshot McaSnapshot;

typedef enum McaLinkKind {
  MCA_LINK_NONE,
  MCA_LINK_LABEL, // to instruction number `target`
  MCA_LINK_CALL,  // of `name`, whose code is `callee` if that was kept
  MCA_LINK_STOP,  // a call of `name`, which never returns
  MCA_LINK_DATA,  // `offset` bytes into `name`; with an empty name, the address `offset`
} McaLinkKind;

typedef struct McaKeptJump {
  uint32_t target; // an instruction's number
  double share;    // negative if unknown
} McaKeptJump;

typedef struct McaKeptInstruction {
  McaEncoded code; // with the field of its link cleared
  McaLinkKind link;
  uint32_t target;
  const char *name;
  int64_t offset;
  McaSnapshot *callee;

  bool starts_block; // one of the compiler's, as in McaBlockFacts; `loop` and `frequency` are its
  uint32_t loop;     // from 1; or 0
  double frequency;  // kept only where a loop has become straight code
  double taken;      // negative if unknown
  MCA_LIST(McaKeptJump) jumps;
  uint32_t instance; // of the source loop that it was moved out of; or 0
  uint32_t test;     // the same for the copies of one test in a loop; 0 if it has none

  // These are not in a baseline file.
  const McaSourceLine *source; // NULL if unknown
  const McaFunction *function; // that it calls, if the estimate would read that
  bool is_followed;            // the call bears on a loop that is compared
} McaKeptInstruction;

// One of the function's McaLoopFacts. Its instances are numbered from 1 within the snapshot.
typedef struct McaKeptLoop {
  McaLoopFacts facts;
  McaRegion region; // without code; it is `marked` if the gate compares it
} McaKeptLoop;

struct McaSnapshot {
  const char *symbol;
  McaIsaId isa;
  uint32_t page_offset; // of its entry, where its instructions cannot be moved
  MCA_LIST(McaKeptInstruction) code;
  size_t hot_count; // the instructions after these are its cold part
  MCA_LIST(McaKeptLoop) loops;
  uint32_t instance_count;
  double own_cycles, whole_cycles; // of a profiled run, without and with its callees
  double instructions;             // that it executed in the run, with its callees
  bool is_thin;                    // most of those are in none of the profile's excerpts
  size_t line;                     // in the baseline file

  // Where it was taken from; NULL in a baseline file.
  const McaBinary *binary;
  uint64_t entry;
  uint32_t *instance_numbers; // for each of the original loop facts
};

static inline McaBytes mca_kept_bytes(const McaSnapshot *snapshot, size_t instruction) {
  const McaEncoded *code = &snapshot->code.items[instruction].code;
  return (McaBytes){0, code->bytes, code->length};
}

typedef struct McaCamera {
  McaArena *arena;
  McaDecoders *decoders;
  MCA_LIST(McaSnapshot *) taken;
} McaCamera;

// Whether the region is part of a flow graph. Others have only their path to keep.
bool mca_has_function(const McaRegion *region);
// Of the function that `regions` share, without its callees. Sets `instances`, one for each region.
// NULL if the ISA has no decoder.
McaSnapshot *mca_take_snapshot(McaCamera *camera, const McaRegion *regions, size_t count,
                               uint32_t *instances);
// Adds the callees that the loops of all those functions reach.
void mca_take_callees(McaCamera *camera);

// An order by the function's own name and instructions. NULL comes last.
int mca_compare_snapshots(const McaSnapshot *left, const McaSnapshot *right);
// One by the instructions alone, of the function and then of the callees that both have kept.
int mca_compare_with_callees(McaSnapshot *left, McaSnapshot *right, McaArena *arena);

static inline bool mca_same_snapshot(McaSnapshot *left, McaSnapshot *right, McaArena *arena) {
  return mca_compare_with_callees(left, right, arena) == 0;
}

// As mca_same_snapshot, and neither has kept a callee that the other lacks.
bool mca_same_callees(McaSnapshot *left, McaSnapshot *right, McaArena *arena);

// `host` is a symbol without the suffix of a clone.
bool mca_snapshot_calls(const McaSnapshot *caller, const char *host);
// The instance of the source loop that each instruction is in; 0 for none.
uint32_t *mca_snapshot_instances(const McaSnapshot *snapshot, bool main_copies_only,
                                 McaArena *arena);
// Whether `instance` is `outer`, or lies inside it.
bool mca_instance_lies_in(const McaSnapshot *snapshot, uint32_t instance, uint32_t outer);

typedef enum McaWeights {
  MCA_WEIGHTS_KEPT, // the compiler's
  // Each way that is not cold is as likely as another. They do not depend on anyone's guess.
  MCA_WEIGHTS_EVEN,
} McaWeights;

// The regions of a program that has only this function and its callees. Fails for damaged code.
bool mca_restore_snapshot(McaSnapshot *snapshot, McaWeights weights, McaDecoders *decoders,
                          McaArena *arena, McaRegionList *regions, McaError *error);

#endif
