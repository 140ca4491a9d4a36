// Each link puts a loop, its constants and its arrays at other addresses, and those show in its
// bytes. With made-up addresses instead, a baseline changes only where a loop does, and the place
// of the data decides no verdict. What lies close together keeps its distance, since it may
// overlap.
#include <stdlib.h>
#include <string.h>

#include "analysis/analysis.h"
#include "base/sorted.h"
#include "gate/entry.h"

enum {
  CODE_ADDRESS = 0x1000000,
  EXIT_ADDRESS = 0x2000000, // of whatever the loop calls or leaves to
  DATA_ADDRESS = 0x3000000,
  DATA_SPACING = 0x11140, // far apart, and not by a multiple of the page size
  LOWEST_ADDRESS = 0x1000,
  POINTER_REACH = 1024,
  KEPT_ALIGNMENT = 16, // what the ABIs promise of an array wherever it goes
};

// An address in the code or in an entry fact.
typedef struct Mention {
  uint64_t address;
  uint64_t size;  // of the access; 0 for a pointer, which may reach anything near
  size_t cluster; // the index of the first of the mentions that move together
  uint64_t moved; // of a cluster's first mention; 0 until it is chosen
  uint8_t *field; // a 32-bit displacement from `from`, or else:
  uint64_t from;
  int64_t *fact;
} Mention;

typedef MCA_LIST(Mention) MentionList;

typedef enum Use { UNREAD, COMPARED, COMPUTED, POINTER, STEP } Use;

static uint8_t *find_displacement(const McaInstruction *instruction, uint8_t *bytes,
                                  uint64_t target) {
  int64_t distance = (int64_t)(target - instruction->address - instruction->length);
  int32_t field = (int32_t)distance;
  return field == distance ? memmem(bytes + 1, instruction->length - 1U, &field, sizeof field)
                           : NULL;
}

static void set_displacement(uint8_t *field, uint64_t from, uint64_t target) {
  uint32_t distance = (uint32_t)(target - from);
  memcpy(field, &distance, sizeof distance);
}

static bool is_on_path(const McaCode *code, uint64_t address) {
  for (size_t i = 0; i < code->path_count; i++) {
    if (address - code->path[i].address <= code->path[i].size)
      return true;
  }
  return false;
}

// Only x86 holds the distance to its data in one field of an instruction.
static void find_in_instruction(const McaCode *code, const McaInstruction *instruction,
                                uint8_t *bytes, MentionList *mentions, McaArena *arena) {
  uint64_t from = instruction->address + instruction->length - code->path[0].address + CODE_ADDRESS;
  const McaFlow *flow = &instruction->flow;
  bool leaves = flow->kind == MCA_FLOW_CALL || flow->kind == MCA_FLOW_BRANCH;
  if (leaves && !flow->indirect && !is_on_path(code, flow->target)) {
    uint8_t *field = find_displacement(instruction, bytes, flow->target);
    if (field)
      set_displacement(field, from, EXIT_ADDRESS);
    return;
  }
  for (unsigned i = 0; i < instruction->access_count + instruction->update_count; i++) {
    bool accesses = i < instruction->access_count;
    McaLinear value = accesses ? instruction->accesses[i].address
                               : instruction->updates[i - instruction->access_count].value;
    uint8_t *field = value.base || value.index
                         ? NULL
                         : find_displacement(instruction, bytes, (uint64_t)value.offset);
    if (field) {
      *MCA_PUSH(arena, mentions) = (Mention){.address = (uint64_t)value.offset,
                                             .size = accesses ? instruction->accesses[i].size : 0,
                                             .field = field,
                                             .from = from};
      return;
    }
  }
}

static void raise_use(Use *uses, McaRegister reg, Use use) {
  if (uses[reg] < use)
    uses[reg] = use;
}

static void find_uses(const McaListing *listing, Use *uses) {
  raise_use(uses, listing->isa->stack_pointer, COMPUTED);
  for (size_t i = 0; i < listing->count; i++) {
    const McaInstruction *instruction = &listing->instructions[i];
    for (unsigned j = 0; j < instruction->read_count; j++)
      raise_use(uses, instruction->reads[j].reg,
                instruction->operation == MCA_OP_COMPARE ? COMPARED : COMPUTED);
    for (unsigned j = 0; j < instruction->access_count; j++) {
      McaLinear address = instruction->accesses[j].address;
      raise_use(uses, address.base, POINTER);
      raise_use(uses, address.index, address.scale == 1 ? POINTER : STEP);
    }
    for (unsigned j = 0; j < instruction->update_count; j++) {
      McaUpdate update = instruction->updates[j];
      if (update.target == update.value.base && update.target != update.value.index)
        raise_use(uses, update.value.index, STEP);
    }
  }
}

static bool is_constant(const McaEntryFact *fact) {
  return !fact->origin || fact->origin == MCA_ORIGIN_VECTOR_LENGTH;
}

// A bound that is only compared with says nothing of one trip, and an unknown value says nothing
// unless another register shares it.
static bool matters(const McaCode *code, const McaEntryFact *fact, const Use *uses) {
  bool related = is_constant(fact);
  for (size_t i = 0; i < code->fact_count; i++) {
    const McaEntryFact *other = &code->facts[i];
    related |= other != fact && other->origin == fact->origin && uses[other->reg] > COMPARED;
  }
  return related && uses[fact->reg] > COMPARED;
}

static void keep_facts(McaCode *code, const McaListing *listing, MentionList *mentions,
                       McaArena *arena, McaArena *scratch) {
  Use uses[MCA_REGISTER_COUNT] = {UNREAD};
  find_uses(listing, uses);
  McaEntryFact *kept = MCA_NEW(arena, McaEntryFact, code->fact_count);
  uint16_t origins[MCA_REGISTER_COUNT] = {0};
  size_t count = 0, origin_count = 0;
  for (unsigned reg = 1; reg < MCA_REGISTER_COUNT; reg++) {
    const McaEntryFact *fact = NULL;
    for (size_t i = 0; i < code->fact_count; i++)
      fact = code->facts[i].reg == reg ? &code->facts[i] : fact;
    if (!fact || !matters(code, fact, uses))
      continue;
    kept[count] = *fact;
    if (!is_constant(fact)) {
      size_t number = 0;
      while (number < origin_count && origins[number] != fact->origin)
        number++;
      if (number == origin_count)
        origins[origin_count++] = fact->origin;
      kept[count].origin = (uint16_t)(number + 1);
    }
    if (!fact->origin && uses[reg] == POINTER && fact->offset >= LOWEST_ADDRESS)
      *MCA_PUSH(scratch, mentions) =
          (Mention){.address = (uint64_t)fact->offset, .fact = &kept[count].offset};
    count++;
  }
  code->facts = kept;
  code->fact_count = count;
}

static int by_address(const void *left, const void *right) {
  const Mention *a = *(Mention *const *)left, *b = *(Mention *const *)right;
  return a->address != b->address ? MCA_ORDER(a->address, b->address) : MCA_ORDER(a, b);
}

static void form_clusters(MentionList *mentions, McaArena *scratch) {
  Mention **sorted = MCA_NEW(scratch, Mention *, mentions->count);
  for (size_t i = 0; i < mentions->count; i++)
    sorted[i] = &mentions->items[i];
  qsort(sorted, mentions->count, sizeof *sorted, by_address);
  uint64_t end = 0;
  for (size_t i = 0; i < mentions->count; i++) {
    Mention *mention = sorted[i];
    bool joins = i && mention->address < end + (mention->size ? 0 : POINTER_REACH);
    mention->cluster = joins ? sorted[i - 1]->cluster : (size_t)(mention - mentions->items);
    uint64_t reach = mention->address + (mention->size ? mention->size : POINTER_REACH);
    end = reach > end ? reach : end;
  }
}

// In the order of use, which the linker has no say in.
static void move_mentions(MentionList *mentions) {
  uint64_t next = DATA_ADDRESS;
  for (size_t i = 0; i < mentions->count; i++) {
    Mention *mention = &mentions->items[i], *first = &mentions->items[mention->cluster];
    if (!first->moved) {
      bool small = first->size && first->size < KEPT_ALIGNMENT;
      first->moved = next + first->address % (small ? first->size : KEPT_ALIGNMENT);
      next += DATA_SPACING;
    }
    uint64_t moved = first->moved + (mention->address - first->address);
    if (mention->field)
      set_displacement(mention->field, mention->from, moved);
    else
      *mention->fact = (int64_t)moved;
  }
}

// Negative when there is no figure.
static double recurrence_of(const McaCode *code, McaDecoders *decoders, McaArena *scratch) {
  McaListing listing;
  McaAnalysis analysis;
  McaError error;
  if (!mca_decode_code(code, NULL, decoders, scratch, &listing, &error))
    return -1;
  const McaCore *core = mca_core_default(code->isa, listing.instructions, listing.count);
  if (!core || !mca_analyze(&listing, core, (McaAnalysisOptions){0}, scratch, &analysis, &error))
    return -1;
  return analysis.has_figure ? analysis.bounds[MCA_BOUND_DEPENDENCY].cycles : -1;
}

void mca_anchor_code(McaCode *code, McaDecoders *decoders, McaArena *arena) {
  McaArena *scratch = mca_arena_child(arena);
  McaListing listing;
  McaError error;
  if (!mca_decode_code(code, NULL, decoders, scratch, &listing, &error)) {
    mca_arena_free(scratch);
    return;
  }
  McaCode anchored = *code;
  McaBytes *path = MCA_NEW(arena, McaBytes, code->path_count);
  MentionList mentions = {0};
  const McaInstruction *instruction = listing.instructions;
  for (size_t i = 0; i < code->path_count; i++) {
    McaBytes run = code->path[i];
    uint8_t *bytes = mca_copy(arena, run.data, run.size);
    path[i] = (McaBytes){run.address - code->path[0].address + CODE_ADDRESS, bytes, run.size};
    for (size_t at = 0; code->isa == MCA_ISA_X86 && at < run.size; at += instruction++->length)
      find_in_instruction(code, instruction, bytes + at, &mentions, scratch);
  }
  anchored.path = path;
  anchored.alignment = 0;
  keep_facts(&anchored, &listing, &mentions, arena, scratch);
  form_clusters(&mentions, scratch);
  move_mentions(&mentions);
  // An address can also hide where it is not found, as in code that is not position-independent.
  // Where moving the others breaks a dependency through memory, all stay as they are.
  if (!mentions.count ||
      recurrence_of(&anchored, decoders, scratch) == recurrence_of(code, decoders, scratch))
    *code = anchored;
  mca_arena_free(scratch);
}
