// The legacy path of a core with instructions of varying length: the predecoder marks where they
// start, a block of bytes at a time, and one complex and several simple decoders turn them into
// uops.
#include "analysis/frontend.h"

void mca_decoders_start(McaFrontEnd *front) {
  const McaParameters *core = front->core;
  int width = core->predecode_width ? core->predecode_width : core->decoders;
  int size = core->instruction_queue;
  int room =
      (size && size < MCA_INSTRUCTION_QUEUE_LIMIT ? size : MCA_INSTRUCTION_QUEUE_LIMIT) - width;
  front->predecode_bytes = core->predecode_bytes ? (unsigned)core->predecode_bytes : MCA_LINE_BYTES;
  front->predecode_width = (unsigned)width;
  front->queue_room = room < 2 ? UINT32_MAX : (unsigned)room;
}

// The predecoder only starts on a cycle's instructions when the queue could take a full set.
static int64_t queue_has_room_at(const McaFrontEnd *front) {
  if (front->marked_count <= front->queue_room)
    return 0;
  return front
      ->decoded_at[(front->marked_count - front->queue_room - 1) % MCA_INSTRUCTION_QUEUE_LIMIT];
}

static inline void mark_next(McaFrontEnd *front, size_t index, uint64_t shift) {
  const McaFetched *fetched = &front->layout->fetched[index];
  unsigned block_bytes = front->predecode_bytes;
  uint64_t start = front->layout->addresses[index] + shift;
  uint64_t last_block = (start + fetched->length - 1) / block_bytes;
  bool is_full = front->marked_in_cycle == front->predecode_width;
  int64_t cycle = front->marked_cycle;
  if (front->restarts || is_full || last_block != front->marked_block) {
    int64_t room_at = queue_has_room_at(front);
    cycle = room_at > cycle ? room_at : cycle + 1;
    front->marked_in_cycle = 0;
  }
  // An instruction that ends in the next block also takes a place in the block of its opcode.
  if (front->restarts)
    cycle += (int64_t)(last_block - start / block_bytes);
  else if (is_full && last_block != front->marked_block)
    cycle += (start + fetched->opcode_offset) / block_bytes == front->marked_block;
  if (fetched->has_length_prefix)
    cycle += front->core->length_prefix_penalty;
  front->marked_in_cycle++;
  front->marked_cycle = front->marked_at = cycle;
  front->marked_block = last_block;
  front->marked_count++;
  front->restarts = fetched->is_taken;
}

// How many simple decoders can work beside the first one.
static unsigned room_after(const McaParameters *core, unsigned slots) {
  int room = core->decode_width - (int)slots;
  if (room > core->decoders - 1)
    room = core->decoders - 1;
  return room < core->fewest_simple_decoders ? 0 : (unsigned)room;
}

static void mark_following(McaFrontEnd *front, size_t index) {
  bool wraps = index + 1 == front->layout->block->listing.count;
  mark_next(front, wraps ? 0 : index + 1,
            front->shift + (wraps ? front->layout->bytes_per_trip : 0));
}

static void take_decoder(McaFrontEnd *front, const McaFetched *fetched, int64_t not_before) {
  const McaParameters *core = front->core;
  bool shuns_last = core->fusible_shuns_last_decoder && fetched->may_fuse &&
                    front->decoders_used + 1 == (unsigned)core->decoders;
  int64_t cycle = front->cycle + (!front->room || fetched->is_complex || shuns_last);
  int64_t marked = front->marked_at + core->predecode_latency;
  if (marked > cycle) {
    front->predecode_waits += marked - cycle;
    cycle = marked;
  }
  cycle = not_before > cycle ? not_before : cycle;
  if (cycle == front->cycle) {
    front->room--;
    front->decoders_used++;
    return;
  }
  front->room = room_after(core, fetched->is_complex && fetched->slots < 2 ? 2 : fetched->slots);
  front->decoders_used = 1;
  front->cycle = cycle;
}

void mca_decoders_deliver(McaFrontEnd *front, size_t index, int64_t not_before) {
  const McaFetched *fetched = &front->layout->fetched[index];
  if (front->marked_count == front->decoded_count)
    mark_next(front, index, front->shift);
  if (fetched->may_fuse)
    mark_following(front, index);
  if (fetched->issues)
    take_decoder(front, fetched, not_before);
  front->decoded_at[front->decoded_count++ % MCA_INSTRUCTION_QUEUE_LIMIT] = front->cycle;
  if (fetched->ends_group)
    front->room = 0;
}
