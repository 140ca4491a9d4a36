#include <math.h>
#include <string.h>

#include "report/notes.h"

#include "analysis/advice/advice.h"
#include "elf/functions.h"
#include "load/flag_hint.h"
#include "report/wording.h"

static const double LEAST_GAIN = 0.09, NOTABLE_MISPREDICTIONS = 0.25;

typedef MCA_LIST(McaInsertion) Fix;

// What a sentence of advice is made from.
typedef struct Subject {
  const McaAdvice *advice;
  const McaInstruction *instruction;
  const McaLoopReport *loop;
  const McaAnalysis *analysis;
  McaArena *arena;
  Fix *fix; // which the sentence may fill in
} Subject;

static const char *variable_or(const Subject *subject, const char *otherwise) {
  const char *name = mca_instruction_variable(subject->loop->region, subject->instruction);
  return name ? mca_format(subject->arena, "'%s'", name) : otherwise;
}

static const char *reorder_reduction(const Subject *subject) {
  bool is_scalar = subject->advice->before == 1;
  bool is_sum = subject->instruction->operation == MCA_OP_ADD ||
                subject->instruction->operation == MCA_OP_MULTIPLY_ADD;
  return mca_format(subject->arena, "with %s'-ffast-math' the %s may be reordered%s",
                    is_scalar ? "'-O3' and " : "", is_sum ? "sum" : "reduction",
                    is_scalar ? " and vectorized" : "");
}

static const char *against_fast_math(const Subject *subject) {
  return subject->loop->region->may_reorder_floats
             ? " (build without '-ffast-math', which undoes your order)"
             : "";
}

static const char *carried_last(const Subject *subject) {
  bool adds = subject->instruction->operation == MCA_OP_ADD;
  return mca_format(subject->arena,
                    "reorder the %s so that the value from the previous element comes last, and "
                    "waits for one %s instead of %u%s",
                    adds ? "sum" : "product", adds ? "addition" : "multiplication",
                    subject->advice->before, against_fast_math(subject));
}

static const char *multiply_out(const Subject *subject) {
  return mca_format(subject->arena,
                    "multiply it out as 'c * previous + c * rest', in that order, so that%s the "
                    "chain is one FMA%s",
                    subject->advice->before ? " with '-mfma'" : "", against_fast_math(subject));
}

static const char *accumulators(const Subject *subject) {
  const McaAdvice *advice = subject->advice;
  const McaInstruction *instruction = subject->instruction;
  McaArena *arena = subject->arena;
  unsigned lanes =
      instruction->element_bits ? instruction->vector_bits / instruction->element_bits : 0;
  const char *text =
      mca_format(arena, "use %u accumulators instead of %u", advice->after, advice->before);
  if (advice->before == 1)
    text = mca_format(arena, "use %u accumulators for %s instead of 1", advice->after,
                      variable_or(subject, "the reduction"));
  if (lanes > 1)
    text = mca_format(arena, "%s, as vectors or as %u partial results in all", text,
                      advice->after * lanes);
  if (advice->scaled)
    text =
        mca_format(arena, "%s, each taking one element in %u with its factor raised to that power",
                   text, advice->after / advice->before);
  if (advice->enough < advice->after)
    text = mca_format(arena, "%s (%u independent chains are the fewest that hide the latency)",
                      text, advice->enough);
  return text;
}

static const char *multiply_add(const Subject *subject) {
  (void)subject;
  return "with '-mfma' or the core's '-march' the multiplication and the addition become one FMA";
}

static const McaSourceOperand *operand_at(const McaRegion *region,
                                          const McaInstruction *instruction) {
  const McaSourceLine *line = mca_region_line(region, instruction->address);
  return line && line->address == instruction->address ? line->operand : NULL;
}

typedef MCA_LIST(const char *) Names;

static bool add_name(Names *names, const char *name, McaArena *arena) {
  for (size_t i = 0; i < names->count; i++)
    if (strcmp(names->items[i], name) == 0)
      return false;
  *MCA_PUSH(arena, names) = name;
  return true;
}

// "'a', 'b' and 'c'". NULL for none.
static const char *names_text(Names names, bool has_more, McaArena *arena) {
  enum { MOST_NAMED = 4 };
  has_more |= names.count > MOST_NAMED;
  size_t count = names.count > MOST_NAMED ? MOST_NAMED : names.count;
  const char *text = "";
  for (size_t i = 0; i < count; i++)
    text = mca_format(arena, "%s%s'%s'", text,
                      !i                          ? ""
                      : i + 1 < count || has_more ? ", "
                                                  : " and ",
                      names.items[i]);
  return !count ? NULL : has_more ? mca_format(arena, "%s and more", text) : text;
}

// Of what the advice is about. NULL if none of that has a name.
static const char *operands_text(const Subject *subject, bool *is_one) {
  const McaInstruction *instructions = subject->analysis->block.listing.instructions;
  McaInstructionList list = subject->advice->operands;
  Names names = {0};
  bool has_unnamed = false;
  for (size_t i = 0; i < list.count; i++) {
    const McaSourceOperand *operand =
        operand_at(subject->loop->region, &instructions[list.items[i]]);
    if (operand && operand->name)
      add_name(&names, operand->name, subject->arena);
    else
      has_unnamed = true;
  }
  *is_one = !names.count || (names.count == 1 && !has_unnamed);
  return names_text(names, has_unnamed, subject->arena);
}

// Only all of the edits together follow the advice, and GCC takes hints for one file.
static bool can_join(const McaInsertion *edit, const McaInsertion *first) {
  return edit->text && edit->location.file && edit->location.line && edit->location.column &&
         first->location.file && strcmp(edit->location.file, first->location.file) == 0;
}

// Also gives the subject its fix. Without the plugin's facts, `restrict` may or may not do.
static const char *way_to_register(const Subject *subject, bool is_one, bool is_known) {
  const McaInstruction *instructions = subject->analysis->block.listing.instructions;
  McaInstructionList list = subject->advice->restricted;
  McaArena *arena = subject->arena;
  const char *local = is_one ? "a local variable" : "local variables";
  Names pointers = {0};
  bool is_certain = true;
  for (size_t i = 0; i < list.count; i++) {
    const McaSourceOperand *operand =
        operand_at(subject->loop->region, &instructions[list.items[i]]);
    if (!add_name(&pointers, operand->pointer, arena))
      continue;
    *MCA_PUSH(arena, subject->fix) = operand->restricting;
    is_certain &= can_join(&operand->restricting, subject->fix->items);
  }
  subject->fix->count = is_certain ? subject->fix->count : 0;
  if (!pointers.count)
    return is_known ? local : mca_format(arena, "%s or 'restrict'", local);
  return mca_format(arena, "%s or 'restrict' on %s", local, names_text(pointers, false, arena));
}

// In machine code a volatile looks like any other value. The plugin tells them apart.
static const char *unless_volatile(const Subject *subject) {
  return subject->loop->region->facts ? "" : ", unless it is volatile";
}

static const char *carried_reload(const Subject *subject) {
  bool is_one;
  const char *names = operands_text(subject, &is_one);
  return mca_format(subject->arena, "keep %s in %s instead of storing and reloading %s, by %s%s",
                    names ? names : "this value", is_one ? "a register" : "registers",
                    is_one ? "it" : "them", way_to_register(subject, is_one, names),
                    unless_volatile(subject));
}

static const char *invariant_reload(const Subject *subject) {
  bool is_one;
  const char *names = operands_text(subject, &is_one);
  return mca_format(subject->arena, "load %s before the loop instead of after each store, by %s%s",
                    names ? names : "what stays the same", way_to_register(subject, is_one, names),
                    unless_volatile(subject));
}

static const char *split(const Subject *subject) {
  return mca_format(subject->arena,
                    "registers spill (%s from the stack); split the loop in two before line %u, "
                    "which needs no result of the lines above if the arrays do not overlap",
                    mca_count_text(subject->advice->before, "reload", subject->arena),
                    subject->advice->after);
}

static const char *wider(const Subject *subject) {
  const McaAdvice *advice = subject->advice;
  const char *how = advice->after > 256 ? "its '-march' and '-mprefer-vector-width=512'"
                                        : "its '-march' or '-mavx2'";
  if (subject->loop->region->vector_factor == 1)
    how = "wider types or intrinsics";
  return mca_format(subject->arena, "%s has wider vectors: with %u bits instead of %u, by %s",
                    subject->loop->core->name, advice->after, advice->before, how);
}

static const char *align(const Subject *subject) {
  const McaAdvice *advice = subject->advice;
  const char *how = "align the loop with '-falign-loops=64'";
  if (advice->after && subject->loop->core->parameters.jcc_erratum)
    how = "align the loop's branches with '-Wa,-mbranches-within-32B-boundaries'";
  else if (advice->after)
    how = mca_format(subject->arena, "align the loop to start %u bytes into a 64-byte line",
                     advice->after);
  if (advice->cycles_before == subject->analysis->cycles)
    return how;
  return mca_format(subject->arena, "the linker may put the loop where it takes %.0f%% longer; %s",
                    100 * (advice->cycles_before / advice->cycles - 1), how);
}

static const char *false_dependency(const Subject *subject) {
  return mca_format(
      subject->arena,
      "%s has a false dependency on its destination; clear or write all of that register, as "
      "GCC does at '-O2' with the core's '-mtune'",
      mca_mnemonic(subject->instruction, subject->arena));
}

static const char *failed_forward(const Subject *subject) {
  return mca_format(subject->arena,
                    "store forwarding fails from a store of %s to this load of %s; load exactly "
                    "what was stored, or build the value in registers",
                    mca_count_text(subject->advice->before, "byte", subject->arena),
                    mca_count_text(subject->advice->after, "byte", subject->arena));
}

static const char *division(const Subject *subject) {
  bool is_one;
  const char *names = operands_text(subject, &is_one);
  const char *how = !subject->instruction->flops
                        ? "divide by a constant, or multiply by a precomputed reciprocal as "
                          "libdivide does"
                    : is_one ? "multiply by its reciprocal, by hand or with '-ffast-math'"
                             : "multiply by their reciprocals, by hand or with '-ffast-math'";
  return mca_format(subject->arena, "the divisor%s%s%s %s invariant: %s", is_one ? "" : "s",
                    names ? " " : "", names ? names : "", is_one ? "is" : "are", how);
}

static const struct {
  const char *rule;
  const char *(*sentence)(const Subject *);
  bool about_whole_loop;
} kinds[MCA_ADVICE_KIND_COUNT] = {
    [MCA_ADVICE_REORDER_REDUCTION] = {"advice-reorder", reorder_reduction, true},
    [MCA_ADVICE_CARRIED_LAST] = {"advice-carried-last", carried_last, false},
    [MCA_ADVICE_MULTIPLY_OUT] = {"advice-multiply-out", multiply_out, false},
    [MCA_ADVICE_ACCUMULATORS] = {"advice-accumulators", accumulators, false},
    [MCA_ADVICE_MULTIPLY_ADD] = {"advice-fma", multiply_add, false},
    [MCA_ADVICE_CARRIED_RELOAD] = {"advice-register", carried_reload, false},
    [MCA_ADVICE_INVARIANT_RELOAD] = {"advice-invariant-load", invariant_reload, false},
    [MCA_ADVICE_SPLIT] = {"advice-split", split, false},
    [MCA_ADVICE_WIDER] = {"advice-wider", wider, true},
    [MCA_ADVICE_ALIGN] = {"advice-align", align, true},
    [MCA_ADVICE_FALSE_DEPENDENCY] = {"advice-false-dependency", false_dependency, false},
    [MCA_ADVICE_FAILED_FORWARD] = {"advice-store-forward", failed_forward, false},
    [MCA_ADVICE_DIVISION] = {"advice-division", division, false},
};

// GCC's reason is worth no cycles that the model can name, so it shows when nothing else does. One
// that names a flag comes before the next limit. Returns whether it names one.
static bool add_why_scalar(McaLoopReport *loop, McaArena *arena) {
  const McaRegion *region = loop->region;
  if (!region->why_scalar || region->vector_factor > 1)
    return false;
  bool names_flag = strstr(region->why_scalar, MCA_FLAG_HINT);
  for (size_t i = 0; names_flag && i < loop->findings.count; i++)
    loop->findings.items[i].verbose_only |= strcmp(loop->findings.items[i].rule, "next-bound") == 0;
  mca_add_note(&loop->findings, arena, names_flag ? "advice-flag" : "advice-scalar",
               region->location, "GCC left the loop scalar: %s", region->why_scalar);
  return names_flag;
}

// A profile knows how often the branch misses, and has a note of its own.
static void add_unpredictable_branch(McaLoopReport *loop, McaArena *arena) {
  const McaEstimate *whole = loop->whole;
  if (!whole || whole->run.is_replayed)
    return;
  const McaDoubt *branch = &whole->cost.doubts[MCA_DOUBT_PREDICTION];
  double lost = whole->cost.parts[MCA_PART_BRANCHES];
  if (!(branch->stake > 0) || !branch->location.line ||
      lost < NOTABLE_MISPREDICTIONS * mca_total(&whole->cost))
    return;
  mca_add_note(&loop->findings, arena, "advice-mispredicted", branch->location,
               "this branch depends on the data, and mispredictions take about %s cycles/%s unless "
               "that is regular; select without a branch, or order the data",
               mca_figure_text(lost, arena), mca_headline_unit(loop))
      ->worth = lost;
}

// The whole loop's figure if its path took `cycles`. The path is only a part of that, short runs
// may already overlap, and the caches get no faster.
static double with_path_at(const McaLoopReport *loop, double cycles) {
  double path = mca_in_headline_unit(loop, loop->cycles_per_iteration);
  double changed = mca_in_headline_unit(loop, cycles);
  if (!loop->whole)
    return changed;
  const McaCost *cost = &loop->whole->cost;
  double core = cost->parts[MCA_PART_CORE], total = mca_total(cost);
  double rest = total - core - cost->parts[MCA_PART_MEMORY];
  double floor = fmin(fmax(cost->transfers, cost->parts[MCA_PART_MEMORY]), total);
  return fmax(
      rest + (changed > path ? core + changed - path : fmin(core, changed + fmax(core - path, 0))),
      floor);
}

// Whether the object shows the memory to be a constant, or gives reason to take it for a volatile.
static bool looks_fixed(const McaRegion *region, const McaReference *reference) {
  const McaVolatiles *volatiles = &region->volatiles;
  if (!reference->absolute)
    return reference->on_stack ? volatiles->has_local : volatiles->has_pointer;
  for (uint32_t i = 0; i < volatiles->count; i++)
    if (volatiles->addresses[i] == (uint64_t)reference->offset)
      return true;
  return region->binary && mca_stays_in_place(reference) &&
         mca_image_constants(region->binary->program->image, (uint64_t)reference->offset).size;
}

static const McaInstructionFacts *instruction_facts(const McaRegion *region, const McaBlock *block,
                                                    McaArena *arena) {
  const McaListing *listing = &block->listing;
  McaInstructionFacts *facts = MCA_NEW(arena, McaInstructionFacts, listing->count);
  for (size_t i = 0; !region->facts && i < block->reference_count; i++)
    if (looks_fixed(region, &block->references[i]))
      facts[block->references[i].instruction].storage = MCA_STORAGE_FIXED;
  // Only the plugin puts inlined code at the line of its call.
  for (size_t i = 0; region->facts && i < listing->count; i++) {
    const McaSourceLine *line = mca_region_line(region, listing->instructions[i].address);
    const McaSourceOperand *operand = operand_at(region, &listing->instructions[i]);
    if (operand)
      facts[i] = (McaInstructionFacts){.storage = operand->storage, .pointer = operand->pointer};
    if (line && line->location.file && region->location.file &&
        strcmp(line->location.file, region->location.file) == 0)
      facts[i].line = line->location.line;
  }
  return facts;
}

void mca_add_advice_notes(McaLoopReport *loop, const McaAnalysis *analysis, McaDecoders *decoders,
                          McaArena *arena) {
  const McaRegion *region = loop->region;
  double run = loop->whole && loop->whole->counts_elements && loop->whole->elements_per_run > 0
                   ? loop->whole->elements_per_run
                   : (double)region->trips;
  McaAdviceFacts facts = {.elements = loop->elements,
                          .vector_factor = region->vector_factor,
                          .may_reorder_floats = region->may_reorder_floats,
                          .iterations = loop->elements ? run / loop->elements : 0};
  facts.instructions = instruction_facts(region, &analysis->block, arena);
  // A call on another path would undo most changes, and hide the rest.
  McaAdviceList list =
      mca_is_lower_bound(loop) ? (McaAdviceList){0} : mca_advise(analysis, facts, decoders, arena);
  bool flag_helps = false;
  for (size_t i = 0; i < list.count; i++) {
    const McaAdvice *advice = &list.items[i];
    Subject subject = {advice, &analysis->block.listing.instructions[advice->instruction],
                       loop,   analysis,
                       arena,  &(Fix){0}};
    McaLocation location = kinds[advice->kind].about_whole_loop
                               ? region->location
                               : mca_instruction_location(region, subject.instruction);
    double before = with_path_at(loop, advice->cycles_before),
           after = with_path_at(loop, advice->cycles);
    // Where the linker puts the path says little of a loop that has more to it.
    if (after > (1 - LEAST_GAIN) * before ||
        (advice->cycles_before != analysis->cycles && !mca_is_plain(loop)))
      continue;
    McaFinding *finding = mca_add_note(&loop->findings, arena, kinds[advice->kind].rule, location,
                                       "%s: %s cycles/%s", kinds[advice->kind].sentence(&subject),
                                       mca_figure_text(after, arena), mca_headline_unit(loop));
    finding->fix = subject.fix->items;
    finding->fix_count = subject.fix->count;
    // What only the linker's choice would lose counts half.
    double certainty = advice->cycles_before == analysis->cycles ? 1 : 0.5;
    finding->worth = (before - after) * certainty;
    // A flag is less work than accumulators, and they still help after it.
    finding->verbose_only = flag_helps && advice->kind == MCA_ADVICE_ACCUMULATORS;
    flag_helps |=
        advice->kind == MCA_ADVICE_REORDER_REDUCTION || advice->kind == MCA_ADVICE_MULTIPLY_ADD;
  }
  // The flag removes the branch too.
  if (!add_why_scalar(loop, arena))
    add_unpredictable_branch(loop, arena);
}
