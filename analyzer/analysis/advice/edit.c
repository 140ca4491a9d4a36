#include "analysis/advice/edit.h"

#include <math.h>

#include "analysis/analysis.h"

// Every ISA's register stack and special registers are numbered below this.
enum { LOWEST_FRESH = 128 };

McaEdit mca_edit_new(const McaUses *uses, uint32_t copies, McaArena *arena) {
  const McaListing *listing = &uses->block->listing;
  McaEdit edit = {.uses = uses,
                  .arena = arena,
                  .entries = MCA_NEW(arena, McaEditEntry, listing->count * copies),
                  .count = (uint32_t)listing->count,
                  .copies = copies,
                  .last_fresh = MCA_REGISTER_COUNT};
  for (size_t i = 0; i < listing->count * copies; i++) {
    size_t original = i % listing->count;
    edit.entries[i].instruction = listing->instructions[original];
    edit.entries[i].jumps =
        original + 1 < listing->count && (uses->block->steps[original].treatment & MCA_TAKEN);
  }
  return edit;
}

static void append(McaListing *listing, const McaInstruction *instruction, uint64_t *address) {
  McaInstruction *placed = &listing->instructions[listing->count++];
  *placed = *instruction;
  placed->address = *address;
  *address += placed->length;
}

static McaListing lay_out(const McaEdit *edit, McaArena *arena) {
  const McaEditEntry *end = edit->entries + (size_t)edit->count * edit->copies;
  McaListing listing = edit->uses->block->listing;
  uint64_t address = listing.instructions[0].address;
  size_t most = 0;
  for (const McaEditEntry *entry = edit->entries; entry < end; entry++)
    most += 1 + entry->inserted.count;
  listing.instructions = MCA_NEW(arena, McaInstruction, most);
  listing.count = 0;
  for (const McaEditEntry *entry = edit->entries; entry < end; entry++) {
    for (size_t i = 0; i < entry->inserted.count; i++)
      append(&listing, &entry->inserted.items[i], &address);
    if (!entry->removed)
      append(&listing, &entry->instruction, &address);
    if (entry->jumps)
      address = entry[1].instruction.address;
  }
  return listing;
}

double mca_edit_cycles(const McaEdit *edit) {
  if (edit->failed)
    return NAN;
  McaArena *arena = mca_arena_child(edit->arena);
  McaListing listing = lay_out(edit, arena);
  McaAnalysis analysis;
  McaError error;
  bool timed = mca_analyze(&listing, edit->uses->block->core, (McaAnalysisOptions){0}, arena,
                           &analysis, &error) &&
               analysis.has_figure && !analysis.lower_bound;
  mca_arena_free(arena);
  return timed ? analysis.cycles : NAN;
}

McaRegister mca_edit_fresh(McaEdit *edit) {
  while (edit->last_fresh > LOWEST_FRESH) {
    McaRegister reg = (McaRegister)--edit->last_fresh;
    if (!edit->uses->named[reg])
      return reg;
  }
  edit->failed = true;
  return LOWEST_FRESH;
}

void mca_edit_add_read(McaEdit *edit, McaInstruction *instruction, McaRegisterUse read) {
  if (instruction->read_count < MCA_MAX_READS)
    instruction->reads[instruction->read_count++] = read;
  else
    edit->failed = true;
}

void mca_edit_add_write(McaEdit *edit, McaInstruction *instruction, McaRegisterUse write) {
  if (instruction->write_count < MCA_MAX_WRITES)
    instruction->writes[instruction->write_count++] = write;
  else
    edit->failed = true;
}

McaRegister mca_edit_tap(McaEdit *edit, uint32_t producer) {
  if (producer == MCA_NO_INSTRUCTION)
    return mca_edit_fresh(edit);
  McaEditEntry *entry = &edit->entries[producer];
  if (entry->tap)
    return entry->tap;
  McaInstruction *instruction = &entry->instruction;
  McaRegisterUse write = instruction->writes[0];
  McaRegister result = write.reg;
  write.reg = entry->tap = mca_edit_fresh(edit);
  mca_edit_add_write(edit, instruction, write);
  if (instruction->update_count == 1 && instruction->updates[0].target == result)
    instruction->updates[instruction->update_count++] =
        (McaUpdate){entry->tap, instruction->updates[0].value};
  return entry->tap;
}

static void rename_linear(McaLinear *linear, McaRegister from, McaRegister to) {
  linear->base = linear->base == from ? to : linear->base;
  linear->index = linear->index == from ? to : linear->index;
}

void mca_rename_reads(McaInstruction *instruction, McaRegister from, McaRegister to) {
  for (unsigned i = 0; i < instruction->read_count; i++)
    if (instruction->reads[i].reg == from)
      instruction->reads[i].reg = to;
  for (unsigned i = 0; i < instruction->access_count; i++)
    rename_linear(&instruction->accesses[i].address, from, to);
  for (unsigned i = 0; i < instruction->update_count; i++)
    rename_linear(&instruction->updates[i].value, from, to);
}

void mca_rename_writes(McaInstruction *instruction, McaRegister from, McaRegister to) {
  for (unsigned i = 0; i < instruction->write_count; i++)
    if (instruction->writes[i].reg == from)
      instruction->writes[i].reg = to;
  for (unsigned i = 0; i < instruction->update_count; i++)
    if (instruction->updates[i].target == from)
      instruction->updates[i].target = to;
}

void mca_scale_counter_step(McaInstruction *instruction, unsigned factor) {
  int64_t step = mca_counter_step(instruction);
  if (step)
    instruction->updates[0].value.offset = (int64_t)((uint64_t)step * factor);
}

void mca_edit_redirect(McaEdit *edit, uint32_t producer, McaRegister reg) {
  const McaInstruction *originals = edit->uses->block->listing.instructions;
  for (uint32_t i = 0; i < edit->count; i++)
    for (unsigned read = 0; read < originals[i].read_count; read++)
      if (edit->uses->of[i].producers[read] == producer)
        mca_rename_reads(&edit->entries[i].instruction, originals[i].reads[read].reg, reg);
}

// What a read no longer names has been redirected, and is no need of its old producer.
static void find_needed(const McaEdit *edit, bool *needed) {
  const McaInstruction *originals = edit->uses->block->listing.instructions;
  for (uint32_t i = 0; i < edit->count; i++)
    needed[i] = edit->entries[i].tap != MCA_NO_REGISTER;
  for (uint32_t i = 0; i < edit->count; i++) {
    const McaEditEntry *entry = &edit->entries[i];
    for (unsigned read = 0; read < originals[i].read_count && !entry->removed; read++) {
      uint32_t producer = edit->uses->of[i].producers[read];
      if (producer != MCA_NO_INSTRUCTION && originals[i].reads[read].role != MCA_USE_MERGED &&
          entry->instruction.reads[read].reg == originals[i].reads[read].reg)
        needed[producer] = true;
    }
  }
}

void mca_edit_sweep(McaEdit *edit) {
  bool *needed = MCA_NEW(edit->arena, bool, edit->count);
  for (bool changed = true; changed;) {
    changed = false;
    find_needed(edit, needed);
    for (uint32_t i = 0; i < edit->count; i++) {
      const McaUse *use = &edit->uses->of[i];
      McaEditEntry *entry = &edit->entries[i];
      bool is_cheap = entry->instruction.operation == MCA_OP_MOVE ||
                      entry->instruction.operation == MCA_OP_SHUFFLE ||
                      (entry->instruction.traits & MCA_TRAIT_ZERO_IDIOM);
      if (entry->removed || needed[i] || !use->consumer_count || !is_cheap ||
          (use->reference && use->reference->stores))
        continue;
      entry->removed = changed = true;
    }
  }
}
