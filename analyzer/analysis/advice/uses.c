#include "analysis/advice/uses.h"

#include <string.h>

enum { MOST_COPIES = 4 };

static void note_register(McaUses *uses, McaRegisterUse use) {
  if (!uses->named[use.reg] && use.reg != uses->block->listing.isa->stack_pointer)
    uses->named_in_file[use.file]++;
  uses->named[use.reg] = true;
}

static void link_reads(McaUses *uses, uint32_t index, const uint32_t *writers) {
  const McaInstruction *instruction = &uses->block->listing.instructions[index];
  for (unsigned i = 0; i < instruction->read_count; i++) {
    note_register(uses, instruction->reads[i]);
    uint32_t writer = uses->of[index].producers[i] = writers[instruction->reads[i].reg];
    if (writer == MCA_NO_INSTRUCTION || instruction->reads[i].role == MCA_USE_MERGED)
      continue;
    McaUse *producer = &uses->of[writer];
    producer->consumer_count += !producer->consumer_count || producer->consumer != index;
    producer->consumer = index;
  }
}

static void link_memory(McaUses *uses, McaArena *arena) {
  const McaBlock *block = uses->block;
  bool stores = false;
  for (size_t i = block->reference_count; i-- > 0;) {
    uses->of[block->references[i].instruction].reference = &block->references[i];
    stores |= block->references[i].stores;
  }
  size_t count = 0;
  const McaDependency *dependencies = stores ? mca_block_dependencies(block, arena, &count) : NULL;
  for (size_t i = 0; i < count; i++)
    if (dependencies[i].kind == MCA_THROUGH_MEMORY ||
        dependencies[i].kind == MCA_THROUGH_FAILED_FORWARD)
      uses->of[dependencies[i].consumer].forward = &dependencies[i];
}

void mca_find_uses(const McaBlock *block, McaArena *arena, McaUses *uses) {
  const McaListing *listing = &block->listing;
  *uses = (McaUses){.block = block, .of = MCA_NEW(arena, McaUse, listing->count)};
  uint32_t writers[MCA_REGISTER_COUNT];
  memset(writers, 0xff, sizeof writers);
  // The first trip only leaves behind what the second one starts from.
  for (unsigned trip = 0; trip < 2; trip++) {
    for (uint32_t index = 0; index < listing->count; index++) {
      const McaInstruction *instruction = &listing->instructions[index];
      if (trip)
        link_reads(uses, index, writers);
      for (unsigned i = 0; i < instruction->write_count; i++) {
        note_register(uses, instruction->writes[i]);
        writers[instruction->writes[i].reg] = index;
      }
    }
  }
  link_memory(uses, arena);
}

uint32_t mca_sole_consumer(const McaUses *uses, uint32_t producer) {
  return uses->of[producer].consumer_count == 1 ? uses->of[producer].consumer : MCA_NO_INSTRUCTION;
}

int mca_read_from(const McaUses *uses, uint32_t consumer, uint32_t producer) {
  const McaInstruction *instruction = &uses->block->listing.instructions[consumer];
  for (int i = 0; i < instruction->read_count; i++)
    if (uses->of[consumer].producers[i] == producer && instruction->reads[i].role != MCA_USE_MERGED)
      return i;
  return -1;
}

static unsigned registers_beyond(const McaUses *uses, McaRegisterFile file, unsigned taken) {
  const McaParameters *core = &uses->block->core->parameters;
  const McaListing *listing = &uses->block->listing;
  int count = file == MCA_FILE_INTEGER ? core->integer_registers - 1 : core->vector_registers;
  // On x86 only code that is compiled for AVX-512 can name the upper sixteen.
  if (file == MCA_FILE_VECTOR && listing->isa->id == MCA_ISA_X86 &&
      uses->named_in_file[file] <= 16) {
    bool has_avx512 = false;
    for (size_t i = 0; i < listing->count; i++)
      has_avx512 |= listing->instructions[i].vector_bits > 256;
    count = has_avx512 ? count : 16;
  }
  return count > (int)taken ? (unsigned)count - taken : 0;
}

unsigned mca_unnamed_registers(const McaUses *uses, McaRegisterFile file) {
  return registers_beyond(uses, file, uses->named_in_file[file]);
}

// Backwards through two trips, of which the later one only shows what the earlier must keep.
unsigned mca_spare_registers(const McaUses *uses, McaRegisterFile file) {
  const McaListing *listing = &uses->block->listing;
  bool live[MCA_REGISTER_COUNT] = {0};
  unsigned count = 0, most = 0;
  for (size_t step = 2 * listing->count; step-- > 0;) {
    const McaInstruction *instruction = &listing->instructions[step % listing->count];
    for (unsigned i = 0; i < instruction->write_count; i++) {
      count -= live[instruction->writes[i].reg];
      live[instruction->writes[i].reg] = false;
    }
    for (const McaRegisterUse *read = instruction->reads;
         read < instruction->reads + instruction->read_count; read++) {
      if (read->file != file || read->role == MCA_USE_MERGED ||
          read->reg == listing->isa->stack_pointer)
        continue;
      count += !live[read->reg];
      live[read->reg] = true;
    }
    most = count > most ? count : most;
  }
  return registers_beyond(uses, file, most);
}

bool mca_loads_invariant(const McaUses *uses, uint32_t instruction) {
  const McaUse *use = &uses->of[instruction];
  return use->reference && mca_stays_in_place(use->reference) && !use->reference->stores &&
         !use->forward;
}

bool mca_reads_invariant(const McaUses *uses, uint32_t instruction, unsigned read) {
  for (unsigned copies = 0; copies < MOST_COPIES; copies++, read = 0) {
    instruction = uses->of[instruction].producers[read];
    if (instruction == MCA_NO_INSTRUCTION)
      return true;
    const McaInstruction *producer = &uses->block->listing.instructions[instruction];
    if (producer->operation != MCA_OP_MOVE)
      return false;
    if (producer->access_count)
      return mca_loads_invariant(uses, instruction);
    if (producer->read_count != 1)
      return producer->read_count == 0;
  }
  return false;
}

int64_t mca_counter_step(const McaInstruction *instruction) {
  const McaUpdate *update = instruction->updates;
  bool steps = instruction->update_count == 1 && !instruction->access_count &&
               update->target == update->value.base && !update->value.index;
  return steps ? update->value.offset : 0;
}

bool mca_compares_integer_registers(const McaInstruction *instruction) {
  return instruction->operation == MCA_OP_COMPARE && !instruction->access_count &&
         instruction->reads[0].file == MCA_FILE_INTEGER;
}
