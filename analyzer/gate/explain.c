#include "gate/explain.h"

#include <math.h>
#include <string.h>

#include "report/wording.h"

// A difference below this is taken for the noise of compiling the same thing another way.
static const double MARGIN = 1.1;
enum { WHOLE_LOOP = -1, MAX_CHAIN_STEPS = 4 };

typedef struct Explainer {
  const McaScore *before, *after;
  double scale;
  McaArena *arena;
  McaFindingList *findings;
} Explainer;

static const McaListing *listing_of(const McaScore *score) {
  return &score->analysis.block.listing;
}

static const McaSourceLine *line_of(const McaScore *score, long instruction) {
  return instruction == WHOLE_LOOP
             ? NULL
             : mca_region_line(score->region, listing_of(score)->instructions[instruction].address);
}

__attribute__((format(printf, 3, 4))) static void note(Explainer *explainer, long instruction,
                                                       const char *format, ...) {
  const McaSourceLine *line = line_of(explainer->after, instruction);
  va_list arguments;
  va_start(arguments, format);
  *MCA_PUSH(explainer->arena, explainer->findings) = (McaFinding){
      .severity = MCA_NOTE,
      .rule = "change",
      .location =
          line && line->location.file ? line->location : explainer->after->entry->region->location,
      .text = mca_vformat(explainer->arena, format, arguments),
      .explains_warning = true,
  };
  va_end(arguments);
}

static unsigned widest_vector(const McaScore *score) {
  unsigned widest = 0;
  for (size_t i = 0; i < listing_of(score)->count; i++) {
    const McaInstruction *instruction = &listing_of(score)->instructions[i];
    // Scalar code copies and clears whole vector registers too.
    bool idle = instruction->traits & (MCA_TRAIT_COPY | MCA_TRAIT_ZERO_IDIOM) ||
                (instruction->operation == MCA_OP_LOGIC && !instruction->access_count);
    if (!idle && instruction->vector_bits > widest)
      widest = instruction->vector_bits;
  }
  return widest;
}

static void explain_vectors(Explainer *explainer) {
  const McaEntry *earlier = explainer->before->entry, *later = explainer->after->entry;
  unsigned old_bits = widest_vector(explainer->before), new_bits = widest_vector(explainer->after);
  const char *reason = later->region->why_scalar;
  reason = reason ? mca_format(explainer->arena, "; GCC says: %s", reason) : "";
  if (earlier->vector_factor > 1 && later->vector_factor == 1)
    note(explainer, WHOLE_LOOP, "no longer vectorized: it took %u elements at a time%s",
         earlier->vector_factor, reason);
  else if (old_bits && !new_bits)
    note(explainer, WHOLE_LOOP, "no longer vectorized: it used %u-bit vectors%s", old_bits, reason);
  else if (new_bits < old_bits)
    note(explainer, WHOLE_LOOP, "a narrower vector: %u bits, was %u", new_bits, old_bits);
  else if (later->vector_factor && later->vector_factor < earlier->vector_factor)
    note(explainer, WHOLE_LOOP, "fewer elements to a vector: %u, was %u", later->vector_factor,
         earlier->vector_factor);
}

static const McaDependency *memory_link(const McaAnalysis *analysis) {
  for (size_t i = 0; i < analysis->chain_length; i++) {
    McaDependencyKind kind = analysis->chain[i].kind;
    if (kind == MCA_THROUGH_MEMORY || kind == MCA_THROUGH_FAILED_FORWARD)
      return &analysis->chain[i];
  }
  return NULL;
}

// "8 x vaddss, vmulss".
static const char *chain_steps(const McaScore *score, McaArena *arena) {
  const McaAnalysis *analysis = &score->analysis;
  const char *text = "";
  for (size_t i = 0, steps = 0; i < analysis->chain_length; steps++) {
    if (steps == MAX_CHAIN_STEPS)
      return mca_format(arena, "%s and %zu more", text, analysis->chain_length - i);
    const char *form = listing_of(score)->instructions[analysis->chain[i].consumer].form;
    int length = (int)strcspn(form, " ");
    size_t repeats = 0;
    for (; i < analysis->chain_length; i++, repeats++) {
      const char *next = listing_of(score)->instructions[analysis->chain[i].consumer].form;
      if (strncmp(form, next, (size_t)length + 1) != 0)
        break;
    }
    text = mca_format(arena, "%s%s%s%.*s", text, steps ? ", " : "",
                      repeats > 1 ? mca_format(arena, "%zu x ", repeats) : "", length, form);
  }
  return text;
}

static double chain_cycles(const McaScore *score) {
  return mca_per_element(score, score->analysis.bounds[MCA_BOUND_DEPENDENCY].cycles);
}

static void describe_chain(Explainer *explainer, const char *adjective) {
  const McaScore *after = explainer->after;
  const McaDependency *chain = after->analysis.chain;
  long place = chain[0].consumer;
  const char *through = "";
  for (size_t i = after->analysis.chain_length; i--;) {
    const McaSourceLine *line = line_of(after, chain[i].consumer);
    if (line && line->variable) {
      place = chain[i].consumer;
      through = mca_format(explainer->arena, " through '%s'", line->variable);
    }
  }
  note(explainer, place, "%s dependency chain%s: %s; %s cycles/%s", adjective,
       memory_link(&after->analysis) ? " through memory" : through,
       chain_steps(after, explainer->arena), mca_figure_text(chain_cycles(after), explainer->arena),
       mca_score_unit(after));
}

static void explain_chain(Explainer *explainer) {
  const McaScore *before = explainer->before, *after = explainer->after;
  // A loop's counter is a chain too, but rarely the limit.
  if (!after->analysis.chain_length ||
      chain_cycles(after) < before->cycles * explainer->scale * MARGIN ||
      chain_cycles(after) * MARGIN * MARGIN < after->cycles)
    return;
  const McaDependency *link = memory_link(&after->analysis);
  bool was_chained = before->analysis.bottleneck == MCA_BOUND_DEPENDENCY;
  if (link && !(was_chained && memory_link(&before->analysis))) {
    note(explainer, link->consumer, "new dependency through memory: this load %s %s",
         link->kind == MCA_THROUGH_FAILED_FORWARD ? "cannot be forwarded from" : "reads",
         link->distance == 0 ? "a store of the same iteration"
         : link->distance == 1
             ? "the previous iteration's store"
             : mca_format(explainer->arena, "the store of %u iterations before", link->distance));
    return;
  }
  // In a scalar loop one step of the counter costs what a whole vector of elements did.
  if (after->analysis.bounds[MCA_BOUND_DEPENDENCY].cycles > 1)
    describe_chain(explainer, was_chained ? "longer" : "new");
}

static bool is_below_frame_pointer(const McaIsa *isa, const McaInstruction *instruction) {
  McaLinear address = instruction->accesses[0].address;
  return address.base && !address.index && address.offset < 0 &&
         strcmp(isa->register_name(address.base), "rbp") == 0;
}

// A stack slot that stays in place; an array on the stack is stepped through.
static size_t count_spills(const McaScore *score, long *first) {
  size_t count = 0;
  const McaBlock *block = &score->analysis.block;
  for (size_t i = block->reference_count; i--;) {
    const McaReference *reference = &block->references[i];
    const McaInstruction *instruction = &block->listing.instructions[reference->instruction];
    if ((reference->on_stack || is_below_frame_pointer(block->listing.isa, instruction)) &&
        reference->kind == MCA_STRIDE_CONSTANT && reference->stride == 0 &&
        instruction->flow.kind != MCA_FLOW_CALL) {
      *first = reference->instruction;
      count++;
    }
  }
  return count;
}

static void explain_spills(Explainer *explainer) {
  long place = WHOLE_LOOP;
  size_t old = count_spills(explainer->before, &place),
         new = count_spills(explainer->after, &place);
  if (new > old && mca_per_element(explainer->after, (double)new) >
                       mca_per_element(explainer->before, (double)old) * MARGIN)
    note(explainer, place, "%s register spills: %zu stack access%s an iteration, was %zu",
         old ? "more" : "new", new, new == 1 ? "" : "es", old);
}

static const char *costly_kind(const McaInstruction *instruction) {
  static const char call[] = "call", division[] = "division", root[] = "square root",
                    gather[] = "gather or scatter", lock[] = "locked or serializing instruction";
  if (instruction->flow.kind == MCA_FLOW_CALL)
    return call;
  if (instruction->operation == MCA_OP_DIVIDE)
    return division;
  if (instruction->operation == MCA_OP_SQUARE_ROOT)
    return root;
  if (instruction->access_count && instruction->accesses[0].scattered)
    return gather;
  return instruction->traits & MCA_TRAIT_SERIALIZING ? lock : NULL;
}

// Counted by lanes, so that a vector division and the scalar ones that replace it are as many.
static double amount_of(const McaScore *score, const char *kind) {
  double lanes = 0;
  for (size_t i = 0; i < listing_of(score)->count; i++) {
    const McaInstruction *instruction = &listing_of(score)->instructions[i];
    if (costly_kind(instruction) == kind)
      lanes += instruction->element_bits
                   ? fmax(1, (double)instruction->vector_bits / instruction->element_bits)
                   : 1;
  }
  return mca_per_element(score, lanes);
}

static void explain_costly(Explainer *explainer) {
  const McaListing *listing = listing_of(explainer->after);
  MCA_LIST(const char *) seen = {0};
  for (size_t i = 0; i < listing->count; i++) {
    const char *kind = costly_kind(&listing->instructions[i]);
    for (size_t j = 0; j < seen.count; j++)
      kind = seen.items[j] == kind ? NULL : kind;
    if (!kind)
      continue;
    *MCA_PUSH(explainer->arena, &seen) = kind;
    double old = amount_of(explainer->before, kind) * explainer->scale,
           new = amount_of(explainer->after, kind);
    if (old == 0)
      note(explainer, (long)i, "a new %s in the loop", kind);
    else if (new > old * MARGIN)
      note(explainer, (long)i, "another %s: %g per %s, was %g", kind, new,
           mca_score_unit(explainer->after), old);
  }
}

static const char *limit_of(const McaScore *score) {
  return mca_bottleneck_phrase(score->analysis.bottleneck);
}

static void explain_in_general(Explainer *explainer) {
  const McaScore *before = explainer->before, *after = explainer->after;
  double old = mca_per_element(before, (double)listing_of(before)->count) * explainer->scale;
  double new = mca_per_element(after, (double)listing_of(after)->count);
  if (after->elements < before->elements &&
      after->entry->vector_factor == before->entry->vector_factor)
    note(explainer, WHOLE_LOOP, "unrolled less: %u element%s an iteration, was %u", after->elements,
         after->elements == 1 ? "" : "s", before->elements);
  bool same_limit = before->analysis.bottleneck == after->analysis.bottleneck;
  note(explainer, WHOLE_LOOP, "%.3g instructions per %s, was %.3g; limited by %s, %s%s", new,
       mca_score_unit(after), old, limit_of(after), same_limit ? "as before" : "was by ",
       same_limit ? "" : limit_of(before));
}

// The parts of the figure that the path does not show.
static void explain_parts(Explainer *explainer) {
  static const char *const phrases[MCA_PART_COUNT] = {[MCA_PART_BRANCHES] = "mispredicted branches",
                                                      [MCA_PART_MEMORY] = "waiting for data",
                                                      [MCA_PART_START_AND_END] =
                                                          "its start and end",
                                                      [MCA_PART_CALLS] = "calls",
                                                      [MCA_PART_INNER_LOOPS] = "inner loops"};
  const McaScore *before = explainer->before, *after = explainer->after;
  double growth = after->cycles - (before ? before->cycles * explainer->scale : 0);
  for (McaPart part = MCA_PART_CORE + 1; part < MCA_PART_COUNT; part++) {
    double old = before ? before->estimate.cost.parts[part] * explainer->scale : 0;
    double new = after->estimate.cost.parts[part];
    if (new - old > fmax(growth, after->cycles * (MARGIN - 1)) / 3)
      note(explainer, WHOLE_LOOP, "%s cycles/%s go to %s%s", mca_figure_text(new, explainer->arena),
           mca_score_unit(after), phrases[part],
           before ? mca_format(explainer->arena, ", was %s", mca_figure_text(old, explainer->arena))
                  : "");
  }
}

void mca_explain_change(const McaScore *before, const McaScore *after, double scale,
                        McaArena *arena, McaFindingList *findings) {
  Explainer explainer = {before, after, scale, arena, findings};
  size_t count = findings->count;
  bool has_paths = after->has_path && (!before || before->has_path);
  if (before && has_paths) {
    explain_vectors(&explainer);
    explain_chain(&explainer);
    explain_costly(&explainer);
    explain_spills(&explainer);
  }
  explain_parts(&explainer);
  if (findings->count > count || !has_paths)
    return;
  if (before)
    explain_in_general(&explainer);
  else if (after->analysis.bottleneck == MCA_BOUND_DEPENDENCY && after->analysis.chain_length)
    describe_chain(&explainer, "limited by a");
  else
    note(&explainer, WHOLE_LOOP, "limited by %s", limit_of(after));
}
