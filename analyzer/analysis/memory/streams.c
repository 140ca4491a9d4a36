#include "analysis/memory/streams.h"

#include <math.h>
#include <stdlib.h>

#include "base/sorted.h"

// Accesses this many lines apart still find each other's data in L1.
enum { NEAR_LINES = 2 };

static int compare_walks(const McaReference *a, const McaReference *b) {
  if (a->kind != b->kind)
    return MCA_ORDER(a->kind, b->kind);
  return a->base != b->base ? MCA_ORDER(a->base, b->base) : MCA_ORDER(a->stride, b->stride);
}

static int compare_references(const void *left, const void *right) {
  const McaReference *a = left, *b = right;
  int walks = compare_walks(a, b);
  if (walks)
    return walks;
  if (a->offset != b->offset)
    return MCA_ORDER(a->offset, b->offset);
  return a->instruction != b->instruction ? MCA_ORDER(a->instruction, b->instruction)
                                          : MCA_ORDER(a->stores, b->stores);
}

static int compare_positions(const void *left, const void *right) {
  return MCA_ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

static uint64_t distance(const McaReference *low, const McaReference *high) {
  return (uint64_t)high->offset - (uint64_t)low->offset;
}

// The distance after which the pattern of a stream's accesses repeats.
static uint64_t period_of(const McaStream *stream) {
  return stream->kind == MCA_STRIDE_CONSTANT ? mca_magnitude(stream->stride) : UINT64_MAX;
}

typedef struct Coverage {
  double bytes;
  uint64_t step;
} Coverage;

// Averaged over where lines may begin, an access brings in new bytes up to the next access, and at
// most a line.
static Coverage cover(const McaStream *stream, bool stores_only, uint64_t line, McaArena *arena) {
  uint64_t period = period_of(stream), *positions = MCA_NEW(arena, uint64_t, stream->accesses);
  size_t count = 0, pieces = 0;
  for (size_t i = 0; i < stream->accesses; i++)
    if (!stores_only || stream->references[i].stores)
      positions[count++] = distance(stream->references, &stream->references[i]) % period;
  qsort(positions, count, sizeof *positions, compare_positions);

  Coverage coverage = {.step = period};
  for (size_t i = 0; i < count; i++) {
    uint64_t gap = (i + 1 < count ? positions[i + 1] : positions[0] + period) - positions[i];
    coverage.bytes += (double)(gap < line ? gap : line);
    pieces += gap > line;
  }
  if (pieces < 2 || period % pieces || count % pieces)
    return coverage;
  for (size_t i = 0, per_piece = count / pieces; i + per_piece < count; i++)
    if (positions[i + per_piece] - positions[i] != period / pieces)
      return coverage;
  coverage.step = period / pieces;
  return coverage;
}

static McaStream stream_of(const McaBlock *block, const McaReference *references, size_t count,
                           McaArena *arena) {
  McaStream stream = {.instruction = references->instruction,
                      .base = references->base,
                      .kind = references->kind,
                      .offset = references->offset,
                      .stride = references->stride,
                      .references = references,
                      .accesses = count,
                      .bypasses_caches = true};
  for (const McaReference *reference = references; reference < references + count; reference++) {
    uint32_t traits = block->listing.instructions[reference->instruction].traits;
    if (reference->instruction < stream.instruction)
      stream.instruction = reference->instruction;
    stream.loads |= reference->loads;
    stream.stores |= reference->stores;
    stream.bypasses_caches &= !reference->loads && (traits & MCA_TRAIT_NON_TEMPORAL);
  }
  if (stream.kind == MCA_STRIDE_INDIRECT)
    return stream;
  uint64_t line = (uint64_t)block->core->parameters.cache_line;
  Coverage touched = cover(&stream, false, line, arena);
  stream.split = mca_find_split(block, &stream);
  stream.step = touched.step;
  stream.footprint = touched.bytes;
  stream.bytes_in = stream.bypasses_caches ? 0 : touched.bytes;
  stream.bytes_out = cover(&stream, true, line, arena).bytes;
  return stream;
}

static bool share_lines(const McaReference *low, const McaReference *high, uint64_t line) {
  if (compare_walks(low, high))
    return false;
  uint64_t gap = distance(low, high);
  return gap <= NEAR_LINES * line ||
         (low->kind == MCA_STRIDE_CONSTANT && gap <= mca_magnitude(low->stride));
}

// Fixed addresses far apart are different variables, however the loop walks.
static void find_lag(McaStream *low, McaStream *high, uint64_t line) {
  if (low->kind != MCA_STRIDE_CONSTANT || low->references->absolute ||
      compare_walks(low->references, high->references))
    return;
  uint64_t gap = distance(low->references, high->references), period = period_of(low);
  McaStream *leader = low->stride > 0 ? high : low, *trailer = low->stride > 0 ? low : high;
  bool same_lines = leader->footprint >= (double)period || gap % leader->step < line / 2;
  if (same_lines && !leader->bypasses_caches && !trailer->bypasses_caches)
    trailer->lag = (double)gap / (double)period;
}

McaStreamList mca_find_streams(const McaBlock *block, McaArena *arena) {
  McaReference *moving = MCA_NEW(arena, McaReference, block->reference_count);
  size_t count = 0;
  for (size_t i = 0; i < block->reference_count; i++) {
    McaReference reference = block->references[i];
    if (reference.kind != MCA_STRIDE_CONSTANT)
      reference.stride = 0;
    else if (!reference.stride)
      continue;
    if (!(block->listing.instructions[reference.instruction].traits & MCA_TRAIT_PREFETCH))
      moving[count++] = reference;
  }
  qsort(moving, count, sizeof *moving, compare_references);

  McaStreamList streams = {0};
  uint64_t line = (uint64_t)block->core->parameters.cache_line;
  for (size_t first = 0, end = 1; first < count; first = end++) {
    while (end < count && share_lines(&moving[end - 1], &moving[end], line))
      end++;
    *MCA_PUSH(arena, &streams) = stream_of(block, moving + first, end - first, arena);
  }
  for (size_t i = 1; i < streams.count; i++)
    find_lag(&streams.items[i - 1], &streams.items[i], line);
  return streams;
}
