#include "isa/printed/decoder.h"

#include <string.h>

enum { RECENT_COUNT = 1024 };

struct McaRecentInstruction {
  McaInstruction instruction;
  unsigned vector_bits;
};

McaPrintedDecoder *mca_printed_decoder_open(const char *triple, const char *features,
                                            const McaFamily *rows, McaArena *arena,
                                            McaError *error) {
  McaPrintedDecoder *decoder = MCA_NEW(arena, McaPrintedDecoder, 1);
  decoder->llvm = mca_llvm_open(triple, features, arena, error);
  decoder->families = mca_families_new(rows, arena);
  decoder->recent = MCA_NEW(arena, McaRecentInstruction, RECENT_COUNT);
  return decoder->llvm ? decoder : NULL;
}

static McaRecentInstruction *recent_at(const McaPrintedDecoder *decoder, uint64_t address) {
  return &decoder->recent[address / 4 % RECENT_COUNT];
}

void mca_remember_instruction(McaPrintedDecoder *decoder, const McaInstruction *instruction,
                              unsigned vector_bits) {
  *recent_at(decoder, instruction->address) = (McaRecentInstruction){*instruction, vector_bits};
}

bool mca_recall_instruction(const McaPrintedDecoder *decoder, McaBytes code, unsigned vector_bits,
                            McaInstruction *instruction) {
  const McaRecentInstruction *recent = recent_at(decoder, code.address);
  const McaInstruction *known = &recent->instruction;
  if (!known->length || known->length > code.size || known->address != code.address ||
      (recent->vector_bits && recent->vector_bits != vector_bits) ||
      memcmp(known->bytes, code.data, known->length) != 0)
    return false;
  *instruction = *known;
  return true;
}
