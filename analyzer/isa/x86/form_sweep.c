#include "isa/x86/form_sweep.h"

#include <limits.h>
#include <string.h>

#include "base/numbering.h"
#include "isa/x86/form.h"

typedef struct Best {
  McaFormExample example;
  unsigned flaws;
} Best;

typedef struct Sweep {
  McaArena *arena;
  ZydisDecoder decoder;
  McaNumbering *forms; // with their extensions, numbered as `found`
  MCA_LIST(Best) found;
} Sweep;

// A repeated register may make an idiom, and the stack pointer or a high byte a special case.
static unsigned count_flaws(const ZydisDecodedInstruction *decoded,
                            const ZydisDecodedOperand *operands) {
  unsigned flaws = 0;
  for (unsigned i = 0; i < decoded->operand_count_visible; i++) {
    if (operands[i].type != ZYDIS_OPERAND_TYPE_REGISTER)
      continue;
    ZydisRegister reg = operands[i].reg.value;
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    flaws += whole == ZYDIS_REGISTER_RSP || (reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_BH);
    for (unsigned j = 0; j < i; j++)
      flaws += operands[j].type == ZYDIS_OPERAND_TYPE_REGISTER && operands[j].reg.value == reg;
  }
  // Nor are a needless prefix and an absolute address what a compiler writes.
  return flaws + (decoded->raw.disp.size == 64) + decoded->raw.prefix_count;
}

static void try_bytes(Sweep *sweep, const uint8_t *bytes) {
  ZydisDecodedInstruction decoded;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  if (ZYAN_FAILED(ZydisDecoderDecodeFull(&sweep->decoder, bytes, ZYDIS_MAX_INSTRUCTION_LENGTH,
                                         &decoded, operands)) ||
      decoded.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED)
    return;
  McaInstruction named;
  mca_x86_name_form(&decoded, operands, &named);
  char key[2 * MCA_MAX_FORM_NAME];
  stpcpy(stpcpy(key, named.form) + 1, named.extension);
  size_t size = strlen(named.form) + 1 + strlen(named.extension);
  size_t number = mca_number_of_bytes(sweep->forms, key, size);
  unsigned flaws = count_flaws(&decoded, operands);
  if (number == sweep->found.count)
    MCA_PUSH(sweep->arena, &sweep->found)->flaws = UINT_MAX;
  Best *best = &sweep->found.items[number];
  if (flaws < best->flaws) {
    *best = (Best){{mca_numbered_key(sweep->forms, number), named.extension, {0}, decoded.length},
                   flaws};
    memcpy(best->example.bytes, bytes, decoded.length);
  }
}

// Every opcode after `lead`, with each value of the ModRM byte that can tell instructions apart.
static void try_opcodes(Sweep *sweep, const uint8_t *lead, size_t length, bool every_register) {
  enum { REGISTERS = 0xc0, RBX = 3, HAS_SIB = 4, RBX_PLUS_INDEX_6 = 0x33, CONSTANT = 3 };
  uint8_t bytes[2 * MCA_MAX_INSTRUCTION_BYTES];
  memset(bytes, CONSTANT, sizeof bytes);
  memcpy(bytes, lead, length);
  for (unsigned opcode = 0; opcode <= UINT8_MAX; opcode++) {
    bytes[length] = opcode;
    for (unsigned reg = 0; reg < 8; reg++) {
      bytes[length + 2] = CONSTANT;
      for (unsigned rm = 0; rm < 8; rm++) {
        bytes[length + 1] = REGISTERS | reg << 3 | (rm + RBX) % 8;
        if (every_register || rm == 0)
          try_bytes(sweep, bytes);
      }
      bytes[length + 1] = reg << 3 | RBX;
      try_bytes(sweep, bytes);
      bytes[length + 1] = reg << 3 | HAS_SIB;
      bytes[length + 2] = RBX_PLUS_INDEX_6;
      if (!every_register)
        try_bytes(sweep, bytes);
    }
  }
}

static void sweep_legacy(Sweep *sweep) {
  static const char *const prefixes[] = {"",         "\x66",     "\xf3", "\xf2",
                                         "\x66\xf3", "\x66\xf2", "\xf0", "\x66\xf0"};
  static const char *const widths[] = {"", "\x48"};
  static const char *const maps[] = {"", "\x0f", "\x0f\x38", "\x0f\x3a"};
  for (size_t prefix = 0; prefix < MCA_COUNT(prefixes); prefix++)
    for (size_t width = 0; width < MCA_COUNT(widths); width++)
      for (size_t map = 0; map < MCA_COUNT(maps); map++) {
        char lead[8];
        char *end = stpcpy(stpcpy(stpcpy(lead, prefixes[prefix]), widths[width]), maps[map]);
        try_opcodes(sweep, (const uint8_t *)lead, end - lead, map < 2);
      }
}

// The byte that holds W, the extra register (2, or none) and the implied prefix, for 16 `variant`s.
static uint8_t vector_selector(unsigned variant) {
  return (variant & 8) << 4 | (variant & 4 ? 0xf : 0xd) << 3 | (variant & 3);
}

static void sweep_vex(Sweep *sweep) {
  for (unsigned map = 1; map <= 3; map++)
    for (unsigned wide = 0; wide < 2; wide++)
      for (unsigned variant = 0; variant < 16; variant++)
        try_opcodes(sweep, (uint8_t[]){0xc4, 0xe0 | map, vector_selector(variant) | wide << 2}, 3,
                    false);
}

static void sweep_evex(Sweep *sweep) {
  enum { MASKED = 0x01, ZEROING = 0x81, BROADCAST = 0x10 };
  static const uint8_t maps[] = {1, 2, 3, 5, 6};
  static const uint8_t modes[] = {0, MASKED, ZEROING, BROADCAST};
  for (size_t mode = 0; mode < MCA_COUNT(modes); mode++)
    for (size_t map = 0; map < MCA_COUNT(maps); map++)
      for (unsigned width = 0; width < 3; width++)
        for (unsigned variant = 0; variant < 16; variant++) {
          uint8_t lead[] = {0x62, 0xf0 | maps[map], vector_selector(variant) | 4,
                            modes[mode] | width << 5 | 8};
          try_opcodes(sweep, lead, sizeof lead, false);
        }
}

const McaFormExample *mca_x86_sweep_forms(McaArena *arena, size_t *count) {
  Sweep sweep = {.arena = arena, .forms = mca_numbering_new(arena)};
  ZydisDecoderInit(&sweep.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  sweep_legacy(&sweep);
  sweep_vex(&sweep);
  sweep_evex(&sweep);
  *count = sweep.found.count;
  McaFormExample *examples = MCA_NEW(arena, McaFormExample, *count);
  for (size_t i = 0; i < *count; i++)
    examples[i] = sweep.found.items[i].example;
  return examples;
}
