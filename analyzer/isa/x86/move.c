// Encodes an instruction again for another address.
#include <string.h>

#include "isa/x86/decoded.h"

enum { SHORT_JUMP = 0xeb, NEAR_JUMP = 0xe9, SHORT_BRANCH = 0x70, NEAR_BRANCH = 0x80 };

static void write_field(uint8_t *place, size_t bits, uint64_t value) {
  for (size_t i = 0; i < bits / 8; i++)
    place[i] = (uint8_t)(value >> 8 * i);
}

// Writes the opcode that takes a 32-bit distance, and returns the length with that; 0 if there is
// none, as for `loop`.
static size_t lengthen_branch(uint8_t opcode, uint8_t *place) {
  if (opcode == SHORT_JUMP) {
    place[0] = NEAR_JUMP;
    return 1 + sizeof(int32_t);
  }
  place[0] = 0x0f;
  place[1] = NEAR_BRANCH | (opcode & 0x0f);
  return (opcode & 0xf0) == SHORT_BRANCH ? 2 + sizeof(int32_t) : 0;
}

size_t mca_x86_encode_moved(const McaX86Decoded *decoded, const McaInstruction *instruction,
                            uint64_t address, uint64_t target, uint8_t *place) {
  const ZydisDecodedInstructionRaw *raw = &decoded->info.raw;
  size_t length = instruction->length, bits = raw->imm[0].size;
  memcpy(place, instruction->bytes, length);
  if (!(decoded->info.attributes & ZYDIS_ATTRIB_IS_RELATIVE))
    return length;
  if (!raw->imm[0].is_relative) {
    write_field(place + raw->disp.offset, raw->disp.size,
                (uint64_t)raw->disp.value + instruction->address - address);
    return length;
  }
  if (instruction->flow.kind == MCA_FLOW_CALL)
    return length;
  int64_t distance = (int64_t)(target - address - length);
  if (bits == 8 && distance != (int8_t)distance) {
    length = lengthen_branch(decoded->info.opcode, place);
    bits = 32;
  }
  if (length)
    write_field(place + length - bits / 8, bits, target - address - length);
  return length;
}
