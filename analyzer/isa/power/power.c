#include "isa/power/power.h"

#include <elf.h>
#include <string.h>

#include "isa/printed/decoder.h"

static void *open_decoder(McaArena *arena, McaError *error) {
  return mca_printed_decoder_open("powerpc64le", "+prefix-instrs", mca_power_families, arena,
                                  error);
}

static void add_condition_fields(const McaStatement *statement, const McaFamily *family,
                                 McaInstruction *instruction) {
  bool reads = family->flags & MCA_POWER_READS_FIELDS;
  if (!reads && !(family->flags & MCA_POWER_WRITES_FIELDS))
    return;
  int64_t mask = statement->count == 2 ? statement->operands[reads].value : 0xff;
  for (unsigned field = 0; field < 8; field++) {
    McaRegisterUse use = {MCA_POWER_CR0 + field, statement->count, .file = MCA_FILE_FLAGS,
                          .bits = 4};
    if (mask & 0x80 >> field)
      (reads ? mca_add_read : mca_add_write)(instruction, use);
  }
}

static void add_implicit_registers(const McaStatement *statement, const McaFamily *family,
                                   bool records, McaInstruction *instruction) {
  static const struct {
    uint32_t read, written;
    McaRegister reg;
    McaRegisterFile file;
  } implicit[] = {
      {MCA_POWER_READS_CR0, 0, MCA_POWER_CR0, MCA_FILE_FLAGS},
      {MCA_POWER_READS_CA, MCA_POWER_WRITES_CA, MCA_POWER_CA, MCA_FILE_FLAGS},
      {MCA_POWER_READS_OV, MCA_POWER_WRITES_OV, MCA_POWER_OV, MCA_FILE_FLAGS},
      {MCA_POWER_READS_CTR, MCA_POWER_WRITES_CTR, MCA_POWER_CTR, MCA_FILE_INTEGER},
      {MCA_POWER_READS_LR, MCA_POWER_WRITES_LR, MCA_POWER_LR, MCA_FILE_INTEGER},
  };
  for (size_t i = 0; i < MCA_COUNT(implicit); i++) {
    McaRegisterUse use = {implicit[i].reg, statement->count, .file = implicit[i].file,
                          .bits = implicit[i].file == MCA_FILE_FLAGS ? 4 : 64};
    if (family->flags & implicit[i].read)
      mca_add_read(instruction, use);
    if (family->flags & implicit[i].written)
      mca_add_write(instruction, use);
  }
  if (records) {
    unsigned field = family->flags & MCA_POWER_RECORDS_IN_CR1   ? 1
                     : family->flags & MCA_POWER_RECORDS_IN_CR6 ? 6
                                                                : 0;
    mca_add_write(instruction, (McaRegisterUse){MCA_POWER_CR0 + field, statement->count,
                                                .file = MCA_FILE_FLAGS, .bits = 4});
  }
  add_condition_fields(statement, family, instruction);
  mca_power_add_branch_registers(instruction, statement->count);
  mca_add_call_results(instruction, MCA_POWER_R0 + 3, MCA_POWER_VS0 + 1);
}

// The integer result, if it is linear in the inputs.
static bool find_value(const McaStatement *statement, const char *name, uint64_t address,
                       McaLinear *value) {
  const McaOperand *first = &statement->operands[1], *second = first + 1, *third = first + 2;
  McaRegister source = first->registers[0];
  if (mca_is_among(name, "li lis pli"))
    *value = (McaLinear){.offset = first->value * (name[2] == 's' ? 65536 : 1)};
  else if (mca_is_among(name, "addi addic addis paddi"))
    *value = (McaLinear){.base = source, .offset = second->value * (name[4] == 's' ? 65536 : 1)};
  else if (mca_is_among(name, "mr extsw") || (mca_is_among(name, "clrldi") && second->value == 32))
    *value = (McaLinear){.base = source};
  else if (mca_is_among(name, "add sub"))
    *value = (McaLinear){source, second->registers[0], name[0] == 's' ? -1 : 1, 0};
  else if (mca_is_among(name, "neg"))
    *value = (McaLinear){.index = source, .scale = -1};
  else if (mca_is_among(name, "mulli"))
    *value = (McaLinear){.index = source, .scale = second->value};
  else if (second->value <= 30 &&
           (mca_is_among(name, "sldi slwi extswsli") ||
            (mca_is_among(name, "rldic") && second->value + third->value == 32)))
    *value = (McaLinear){.index = source, .scale = 1 << second->value};
  else
    return false;
  if (mca_is_among(name, "paddi") && third->value == 1)
    value->offset += (int64_t)address;
  return true;
}

static void describe_results(McaStatement *statement, const McaFamily *family, const char *name,
                             McaInstruction *instruction) {
  const McaOperand *operands = statement->operands, *address = mca_statement_address(statement);
  McaLinear value;
  if (address) {
    mca_add_access(instruction, family, address, family->size ? family->size : 4);
    if (address->writes_back)
      mca_add_update(instruction, address->address.base, address->address);
  } else if (find_value(statement, name, instruction->address, &value)) {
    mca_add_update(instruction, operands[0].registers[0], value);
  }
  bool copies =
      mca_is_among(statement->mnemonic, "mr fmr vmr xvmovdp xvmovsp") ||
      (mca_is_among(name, "xxlor") && operands[1].registers[0] == operands[2].registers[0]);
  if (copies && operands[0].registers[0] != operands[1].registers[0])
    instruction->traits |= MCA_TRAIT_COPY;
}

static bool decode(void *state, McaBytes code, unsigned vector_bits, McaInstruction *instruction) {
  (void)vector_bits;
  McaPrintedDecoder *decoder = state;
  if (mca_recall_instruction(decoder, code, 0, instruction))
    return true;
  McaStatement statement;
  // LLVM would pair a prefix with whatever follows, or take it alone.
  McaFlow flow;
  code.size = mca_power_scan(state, code, &flow);
  if (!mca_statement_read(decoder->llvm, code, &statement, instruction) ||
      instruction->length != code.size)
    return false;
  instruction->flow = flow;

  statement.mnemonic[strcspn(statement.mnemonic, "+-")] = '\0';
  char name[MCA_MAX_TEXT] = "";
  memcpy(name, statement.mnemonic, strcspn(statement.mnemonic, "."));
  const McaFamily *family = mca_family_of(decoder->families, name);
  mca_power_parse_operands(&statement, family, code.address);
  bool packed = family->flags & MCA_POWER_PACKED;
  for (unsigned i = 0; i < statement.count; i++)
    if (statement.operands[i].file == MCA_FILE_VECTOR)
      statement.operands[i].bits = packed || family->element_bits > 64 ? 128 : 64;

  instruction->extension = family->extension;
  instruction->element_bits = family->element_bits;
  instruction->vector_bits = packed ? 128 : 0;
  mca_apply_roles(&statement, family->roles, instruction);
  add_implicit_registers(&statement, family, strchr(statement.mnemonic, '.'), instruction);
  describe_results(&statement, family, name, instruction);
  mca_set_operation(family, instruction);
  mca_name_form(&statement, NULL, instruction);
  mca_remember_instruction(decoder, instruction, 0);
  return true;
}

static const char *print(void *state, const McaInstruction *instruction, McaSyntax syntax,
                         McaArena *arena) {
  char *text = mca_statement_print(((McaPrintedDecoder *)state)->llvm, instruction, arena);
  if (syntax != MCA_SYNTAX_VENDOR)
    mca_power_strip_register_names(text);
  return text;
}

static const char *register_name(McaRegister reg) {
  static const char names[][5] = {"",
                                  MCA_NAMES_TO_31("r"),
                                  MCA_NAMES_TO_31("vs"),
                                  MCA_NAMES_TO_31("v"),
                                  MCA_NAMES_TO_7("cr"),
                                  "ctr",
                                  "lr",
                                  "ca",
                                  "ov"};
  return reg != MCA_NO_REGISTER && reg < MCA_COUNT(names) ? names[reg] : NULL;
}

const McaIsa mca_isa_power = {
    .id = MCA_ISA_POWER,
    .name = "ppc64le",
    .elf_machine = EM_PPC64,
    .instruction_alignment = 4,
    .stack_pointer = MCA_POWER_R0 + 1,
    .open = open_decoder,
    .scan = mca_power_scan,
    .decode = decode,
    .print = print,
    .register_name = register_name,
};
