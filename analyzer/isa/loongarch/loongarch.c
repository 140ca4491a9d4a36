#include "isa/loongarch/loongarch.h"

#include <elf.h>
#include <string.h>

#include "isa/printed/decoder.h"

static void *open_decoder(McaArena *arena, McaError *error) {
  return mca_printed_decoder_open("loongarch64", "+d,+lasx,+lbt", mca_loongarch_families, arena,
                                  error);
}

static size_t scan(void *state, McaBytes code, McaFlow *flow) {
  (void)state;
  enum { BEQZ = 0x10, BCEQZ = 0x12, JIRL, B, BL, BEQ, BGEU = 0x1b };
  enum { BREAK = 0x54, SYSCALL = 0x56 };
  if (code.size < 4)
    return 0;
  uint32_t word = mca_word_at(code.data);
  unsigned opcode = word >> 26, rd = word & 31, rj = word >> 5 & 31;
  // An offset has its low 16 bits in the middle of the word, and any others at the bottom.
  uint32_t offset = (word >> 10 & 0xffff) | word << 16;
  *flow = (McaFlow){0};
  if (opcode >= BEQZ && opcode <= BGEU && opcode != JIRL) {
    unsigned width = opcode <= BCEQZ ? 21 : opcode <= BL ? 26 : 16;
    flow->kind = opcode == B ? MCA_FLOW_JUMP : opcode == BL ? MCA_FLOW_CALL : MCA_FLOW_BRANCH;
    flow->target = code.address + 4 * mca_signed_field(offset, 0, width);
  } else if (opcode == JIRL || word >> 15 == SYSCALL) {
    flow->kind = opcode != JIRL || rd ? MCA_FLOW_CALL
                 : rj == MCA_LA_RA    ? MCA_FLOW_RETURN
                                      : MCA_FLOW_JUMP;
    flow->indirect = true;
  } else if (word >> 15 == BREAK || word == 0) {
    flow->kind = MCA_FLOW_STOP;
  }
  return 4;
}

static const char *register_name(McaRegister reg) {
  // clang-format off
  static const char names[][7] = {
      "", "ra", "tp", "sp", MCA_NAMES_TO_7("a"), MCA_NAMES_TO_7("t"), "t8", "r21", "fp",
      MCA_NAMES_TO_7("s"), "s8", MCA_NAMES_TO_31("f"), MCA_NAMES_TO_7("fcc"), "eflags"};
  // clang-format on
  return reg != MCA_NO_REGISTER && reg < MCA_COUNT(names) ? names[reg] : NULL;
}

static void parse_operand(McaOperand *operand) {
  static const struct {
    const char *prefix, *kind;
    McaRegister first;
    int limit;
    McaRegisterFile file;
    unsigned bits;
  } banks[] = {
      {"$fa", "f", MCA_LA_F0, 8, MCA_FILE_VECTOR, 64},
      {"$ft", "f", MCA_LA_F0 + 8, 16, MCA_FILE_VECTOR, 64},
      {"$fs", "f", MCA_LA_F0 + 24, 8, MCA_FILE_VECTOR, 64},
      {"$vr", "v", MCA_LA_F0, 32, MCA_FILE_VECTOR, 128},
      {"$xr", "x", MCA_LA_F0, 32, MCA_FILE_VECTOR, 256},
      {"$fcc", "cc", MCA_LA_FCC0, 8, MCA_FILE_FLAGS, 1},
  };
  if (mca_operand_set_constant(operand, operand->text))
    return;
  for (size_t i = 0; i < MCA_COUNT(banks); i++) {
    int number = mca_numbered(operand->text, banks[i].prefix, banks[i].limit, NULL);
    if (number >= 0) {
      mca_operand_set_register(operand, banks[i].kind, banks[i].first + number, banks[i].file,
                               banks[i].bits);
      return;
    }
  }
  for (unsigned reg = MCA_LA_R0; reg < MCA_LA_F0; reg++)
    if (strcmp(operand->text + 1, reg == MCA_LA_R0 ? "zero" : register_name(reg)) == 0)
      mca_operand_set_register(operand, "r", reg, MCA_FILE_INTEGER, 64);
}

// The size of an element, from the first suffix that names one: add.w, vfcmp.clt.s, ld.bu.
static unsigned element_bits_of(const char *mnemonic) {
  static const uint8_t bits[128] = {
      ['b'] = 8, ['h'] = 16, ['w'] = 32, ['s'] = 32, ['d'] = 64, ['l'] = 64, ['q'] = 128};
  for (const char *dot = mnemonic; (dot = strchr(dot, '.')); dot++)
    if (dot[1] && bits[dot[1] & 127] && strcspn(dot + 2, ".") == (dot[2] == 'u') &&
        strncmp(dot, ".su", 3) != 0)
      return bits[dot[1] & 127];
  return 0;
}

static void describe_memory(McaStatement *statement, const McaFamily *family,
                            McaInstruction *instruction) {
  unsigned position = family->flags & MCA_LA_ADDRESS_THIRD ? 2 : 1;
  McaOperand *base = &statement->operands[position];
  if (family->flags & (MCA_LA_ADDRESS_SECOND | MCA_LA_ADDRESS_THIRD))
    mca_operand_make_address(base);
  else
    mca_statement_join_address(statement, position);
  unsigned bits = instruction->element_bits ? instruction->element_bits : statement->operands->bits;
  mca_add_access(instruction, family, base, family->size ? family->size : bits / 8);
}

// The integer result, if it is linear in the inputs.
static bool find_value(const McaStatement *statement, uint64_t address, McaLinear *value) {
  const char *name = statement->mnemonic;
  const McaOperand *first = &statement->operands[1], *second = first + 1, *third = first + 2;
  McaRegister source = first->registers[0];
  if (mca_is_among(name, "addi.w addi.d") || (mca_is_among(name, "ori") && source == MCA_LA_R0))
    *value = (McaLinear){.base = source, .offset = second->value};
  else if (mca_is_among(name, "addu16i.d"))
    *value = (McaLinear){.base = source, .offset = second->value * 65536};
  else if (mca_is_among(name, "move") ||
           (mca_is_among(name, "bstrpick.d") && second->value == 31 && third->value == 0))
    *value = (McaLinear){.base = source};
  else if (mca_is_among(name, "add.w add.d sub.w sub.d"))
    *value = (McaLinear){source, second->registers[0], name[0] == 's' ? -1 : 1, 0};
  else if (mca_is_among(name, "alsl.w alsl.wu alsl.d"))
    *value = (McaLinear){second->registers[0], source, 1 << third->value, 0};
  else if (mca_is_among(name, "slli.w slli.d") && second->value <= 30)
    *value = (McaLinear){.index = source, .scale = 1 << second->value};
  else if (mca_is_among(name, "lu12i.w"))
    *value = (McaLinear){.offset = first->value * 4096};
  else if (mca_is_among(name, "pcaddu12i"))
    *value = (McaLinear){.offset = (int64_t)(address + first->value * 4096)};
  else if (mca_is_among(name, "pcalau12i"))
    *value = (McaLinear){.offset = (int64_t)((address & ~0xfffULL) + first->value * 4096)};
  else
    return false;
  return true;
}

static void add_implicit_registers(const McaStatement *statement, const McaFamily *family,
                                   McaInstruction *instruction) {
  McaRegisterUse link = {MCA_LA_RA, statement->count, .bits = 64};
  McaRegisterUse eflags = {MCA_LA_EFLAGS, statement->count, .file = MCA_FILE_FLAGS, .bits = 6};
  if (mca_is_among(statement->mnemonic, "ret"))
    mca_add_read(instruction, link);
  if (mca_is_among(statement->mnemonic, "bl"))
    mca_add_write(instruction, link);
  if (family->flags & MCA_LA_READS_EFLAGS)
    mca_add_read(instruction, eflags);
  if (family->flags & MCA_LA_WRITES_EFLAGS)
    mca_add_write(instruction, eflags);
  mca_add_call_results(instruction, MCA_LA_A0, MCA_LA_F0);
}

static bool decode(void *state, McaBytes code, unsigned vector_bits, McaInstruction *instruction) {
  (void)vector_bits;
  McaPrintedDecoder *decoder = state;
  if (mca_recall_instruction(decoder, code, 0, instruction))
    return true;
  McaStatement statement;
  if (!mca_statement_read(decoder->llvm, code, &statement, instruction))
    return false;
  scan(state, code, &instruction->flow);
  const char *name = statement.mnemonic;
  const McaFamily *family = mca_family_of(decoder->families, name + (strncmp(name, "xv", 2) == 0));
  for (unsigned i = 0; i < statement.count; i++) {
    parse_operand(&statement.operands[i]);
    if (statement.operands[i].bits > 64)
      instruction->vector_bits = statement.operands[i].bits;
  }
  instruction->element_bits = element_bits_of(name);
  instruction->extension = family->extension                 ? family->extension
                           : instruction->vector_bits == 256 ? "lasx"
                           : instruction->vector_bits == 128 ? "lsx"
                                                             : "la64";
  const McaOperand *operands = statement.operands;
  // LLVM also decodes a bit field that ends before it starts.
  if (mca_is_among(name, "bstr*") && operands[2].value < operands[3].value)
    return false;
  McaLinear value;
  if (family->flags & (MCA_LOADS | MCA_STORES) || family->traits & MCA_TRAIT_PREFETCH)
    describe_memory(&statement, family, instruction);
  else if (find_value(&statement, code.address, &value))
    mca_add_update(instruction, operands[0].registers[0], value);
  if (mca_is_among(name, "move fmov.s fmov.d") && operands[1].registers[0] != MCA_LA_R0 &&
      operands[0].registers[0] != operands[1].registers[0])
    instruction->traits |= MCA_TRAIT_COPY;
  mca_apply_roles(&statement, family->roles, instruction);
  add_implicit_registers(&statement, family, instruction);
  mca_set_operation(family, instruction);
  mca_name_form(&statement, NULL, instruction);
  mca_remember_instruction(decoder, instruction, 0);
  return true;
}

static const char *print(void *state, const McaInstruction *instruction, McaSyntax syntax,
                         McaArena *arena) {
  (void)syntax;
  return mca_statement_print(((McaPrintedDecoder *)state)->llvm, instruction, arena);
}

// An LSX instruction's LASX twin differs in a bit or two of the opcode.
static bool widen(void *state, const McaInstruction *narrow, McaInstruction *wide) {
  static const uint32_t differences[] = {1 << 26, 3 << 24, 1 << 25, 1 << 23,
                                         3 << 22, 3 << 20, 1 << 19};
  for (size_t i = 0; narrow->vector_bits == 128 && i < MCA_COUNT(differences); i++) {
    uint32_t word = mca_word_at(narrow->bytes) ^ differences[i];
    const uint8_t bytes[] = {word, word >> 8, word >> 16, word >> 24};
    McaInstruction twin;
    if (decode(state, (McaBytes){narrow->address, bytes, sizeof bytes}, 0, &twin) &&
        twin.form[0] == 'x' &&
        strncmp(twin.form + 1, narrow->form, strcspn(narrow->form, " ") + 1) == 0) {
      *wide = twin;
      return true;
    }
  }
  return false;
}

const McaIsa mca_isa_loongarch = {
    .id = MCA_ISA_LOONGARCH,
    .name = "loongarch64",
    .elf_machine = EM_LOONGARCH,
    .instruction_alignment = 4,
    .stack_pointer = MCA_LA_SP,
    .open = open_decoder,
    .scan = scan,
    .decode = decode,
    .print = print,
    .register_name = register_name,
    .widen = widen,
};
