// When each instruction reaches the renamer's queue.
//
// That depends on where the code lies, and a loop is tried at each place that the linker may give
// it. So the work is split by how often it is done: what the front end needs of an instruction is
// gathered once (McaFetched), where it comes from once for each place (McaLayout), and only its
// delivery for each trip (McaFrontEnd).
#ifndef MCA_ANALYSIS_FRONTEND_H
#define MCA_ANALYSIS_FRONTEND_H

#include "analysis/analysis.h"

typedef enum McaSupply {
  MCA_FROM_DECODERS,
  MCA_FROM_CACHE, // the uop cache, or the plain fetch of a core that is modelled without one
} McaSupply;

enum { MCA_NOT_PLAIN = 2 };

typedef struct McaFetched {
  uint16_t slots; // as McaStep.decoded_slots
  // If it takes at most one place of a cycle in the uop cache, and nothing else applies to it
  // there: 0 or 1. Otherwise MCA_NOT_PLAIN.
  uint8_t plain_slots;
  uint8_t length, opcode_offset;
  bool issues; // false for the second half of a fused pair
  bool is_taken, is_microcoded, has_wide_constant, has_length_prefix;
  bool may_hit_erratum; // it passes control on, in a core with the JCC erratum
  bool may_fuse;        // so the decoders hold it until the instruction after it is known
  bool is_complex;      // only the first decoder can take it
  bool ends_group;      // the decoders take no other after it in that cycle
} McaFetched;

// Where a block's instructions come from at one placement.
typedef struct McaLayout {
  const McaBlock *block;
  const McaFetched *fetched;
  uint64_t *addresses;
  uint8_t *supplies;       // McaSupply
  uint64_t bytes_per_trip; // how far straight-line code moves on; 0 for a loop
  unsigned unrolling;      // the copies of the loop in the loop buffer; 0 if it is not there
  bool overflows_cache;    // the code has more slots than the uop cache
  bool any_decoded, hits_erratum;
} McaLayout;

McaLayout mca_layout_new(const McaBlock *block, McaArena *arena);
// Places the first instruction `offset` bytes into a line.
void mca_layout_place(McaLayout *layout, unsigned offset);

enum { MCA_INSTRUCTION_QUEUE_LIMIT = 64 };

// The front end as it runs.
typedef struct McaFrontEnd {
  const McaLayout *layout;
  const McaParameters *core;
  unsigned cache_width;
  unsigned predecode_bytes, predecode_width;
  unsigned queue_room; // what the instruction queue may hold for a cycle's instructions to fit
  uint64_t shift;      // of the addresses in this trip
  int64_t cycle;       // of the latest delivery
  unsigned room;       // slots, or for the decoders instructions, that could still join it
  unsigned decoders_used;
  int64_t resumes;    // the first cycle of delivery after the latest call or return
  unsigned constants; // words of them in it
  unsigned branches;  // taken in it
  uint64_t line;      // that it came from
  int64_t opened;     // the cycle in which that was opened
  bool jumped;        // the latest instruction was taken
  McaSupply supply;
  // The predecoder runs ahead, up to a queue's length.
  int64_t marked_cycle, marked_at; // that it is in, and of the latest instruction
  uint64_t marked_block, marked_count, decoded_count;
  unsigned marked_in_cycle;
  bool restarts;
  int64_t predecode_waits;                         // cycles in which the decoders had nothing to do
  int64_t decoded_at[MCA_INSTRUCTION_QUEUE_LIMIT]; // last, since it needs no clearing
} McaFrontEnd;

void mca_front_end_start(McaFrontEnd *front, const McaLayout *layout);

int64_t mca_front_end_deliver_any(McaFrontEnd *front, size_t index, int64_t not_before);

// The cycle by which the next instruction, `index`, is delivered, `not_before` at the earliest.
static inline int64_t mca_front_end_deliver(McaFrontEnd *front, size_t index, int64_t not_before) {
  unsigned slots = front->layout->fetched[index].plain_slots;
  if (slots == MCA_NOT_PLAIN || front->supply != MCA_FROM_CACHE ||
      front->layout->supplies[index] != MCA_FROM_CACHE)
    return mca_front_end_deliver_any(front, index, not_before);
  not_before = not_before > front->resumes ? not_before : front->resumes;
  if (slots && (!front->room || not_before > front->cycle)) {
    front->cycle = not_before > front->cycle ? not_before : front->cycle + 1;
    front->room = front->cache_width;
    front->branches = 0;
  }
  front->room -= slots;
  return front->cycle;
}

// The legacy decoders' part of starting and delivering.
void mca_decoders_start(McaFrontEnd *front);
void mca_decoders_deliver(McaFrontEnd *front, size_t index, int64_t not_before);

// Cycles per iteration if nothing behind the front end ever stalled.
double mca_front_end_bound(const McaLayout *layout, McaFrontEndCause *cause);
// The instructions that `cause` comes from.
void mca_front_end_blame(const McaLayout *layout, McaFrontEndCause cause, McaArena *arena,
                         McaBound *bound);

// Whether the branch at `index`, with what is fused to it, crosses or ends on a 32-byte boundary.
bool mca_hits_jcc_erratum(const McaLayout *layout, size_t index);

#endif
