// POWER's operands as LLVM prints them. doc/other-isas.md lists their names in forms.
#include <string.h>

#include "isa/power/power.h"

// Which of f, v and vs the text uses depends on the register's number, so they are of one kind.
static const struct {
  const char *prefix, *kind;
  McaRegister first;
  int limit, step, count;
  McaRegisterFile file;
  unsigned bits;
} banks[] = {
    {"r", "r", MCA_POWER_R0, 32, 1, 1, MCA_FILE_INTEGER, 64},
    {"f", "v", MCA_POWER_VS0, 32, 1, 1, MCA_FILE_VECTOR, 64},
    {"v", "v", MCA_POWER_VS0 + 32, 32, 1, 1, MCA_FILE_VECTOR, 128},
    {"vs", "v", MCA_POWER_VS0, 64, 1, 1, MCA_FILE_VECTOR, 128},
    {"fp", "2xv", MCA_POWER_VS0, 31, 1, 2, MCA_FILE_VECTOR, 64},
    {"vsp", "2xv", MCA_POWER_VS0, 63, 1, 2, MCA_FILE_VECTOR, 128},
    {"acc", "acc", MCA_POWER_VS0, 8, 4, 4, MCA_FILE_VECTOR, 128},
    {"cr", "cr", MCA_POWER_CR0, 8, 1, 1, MCA_FILE_FLAGS, 4},
};

static bool parse_register(const char *text, McaOperand *operand) {
  for (size_t i = 0; i < MCA_COUNT(banks); i++) {
    int number = mca_numbered(text, banks[i].prefix, banks[i].limit, NULL);
    if (number < 0)
      continue;
    mca_operand_set_register(operand, banks[i].kind, banks[i].first + number * banks[i].step,
                             banks[i].file, banks[i].bits);
    for (int next = 1; next < banks[i].count; next++)
      operand->registers[operand->register_count++] = operand->registers[0] + next;
    return true;
  }
  return false;
}

// eq, 4*cr7+eq. The cores rename whole fields, so writing one bit merges with the other three.
static bool parse_condition_bit(const char *text, McaOperand *operand) {
  const char *rest;
  int field = mca_numbered(text, "4*cr", 8, &rest);
  if (field < 0 && !(strlen(text) == 2 && strstr("lt gt eq un", text)))
    return false;
  mca_operand_set_register(operand, "bit", MCA_POWER_CR0 + (field < 0 ? 0 : field), MCA_FILE_FLAGS,
                           4);
  operand->partial = true;
  return true;
}

static void parse_operand(McaOperand *operand) {
  const char *text = operand->text, *rest;
  if (parse_register(text, operand) || parse_condition_bit(text, operand))
    return;
  mca_operand_set_constant(operand, text + (*text == '.') + (text[0] == '.' && text[1] == '+'));
  const char *bracket = strchr(text, '(');
  if (!bracket)
    return;
  int base = mca_numbered(bracket, "(r", 32, &rest);
  McaLinear address = {.base = base > 0 ? MCA_POWER_R0 + base : 0, .offset = operand->value};
  *operand = (McaOperand){operand->text, "m", MCA_OPERAND_IS_ADDRESS, .address = address};
}

// Makes an address of the registers from `position` on.
static void find_indexed_address(McaStatement *statement, const McaFamily *family,
                                 unsigned position) {
  McaOperand *base = &statement->operands[position];
  if (base->registers[0] == MCA_POWER_R0) // as a base it reads as zero
    base->registers[0] = MCA_NO_REGISTER;
  if (family->flags & MCA_POWER_HAS_LENGTH)
    mca_operand_make_address(base);
  else
    mca_statement_join_address(statement, position);
  if (base->address.base == MCA_NO_REGISTER)
    base->address = (McaLinear){.base = base->address.index};
}

void mca_power_parse_operands(McaStatement *statement, const McaFamily *family, uint64_t address) {
  McaOperand *operands = statement->operands;
  for (unsigned i = 0; i < statement->count; i++)
    parse_operand(&operands[i]);
  // LLVM prints this one's last source as vsN where it is vN.
  if (strcmp(statement->mnemonic, "xsiexpqp") == 0 && operands[2].registers[0] < MCA_POWER_VS0 + 32)
    operands[2].registers[0] += 32;
  if (family->flags & MCA_POWER_IMPLIES_CR0 && operands[0].file != MCA_FILE_FLAGS) {
    memmove(operands + 1, operands, statement->count++ * sizeof *operands);
    mca_operand_set_register(operands, "cr", MCA_POWER_CR0, MCA_FILE_FLAGS, 4);
  }
  if (family->flags & MCA_POWER_PAIR && (operands[0].registers[0] - MCA_POWER_R0) % 2 == 0)
    operands[0].registers[operands[0].register_count++] = operands[0].registers[0] + 1;

  McaOperand *memory = mca_statement_address(statement);
  if (!memory && family->flags & (MCA_LOADS | MCA_STORES | MCA_POWER_PREFETCHES)) {
    find_indexed_address(statement, family, family->flags & MCA_POWER_PREFETCHES ? 0 : 1);
    memory = mca_statement_address(statement);
  }
  if (!memory)
    return;
  memory->writes_back = family->flags & MCA_POWER_UPDATES;
  // The last operand of a prefixed access says that it is relative to the instruction.
  if (statement->mnemonic[0] == 'p' && memory[1].value == 1)
    memory->address.offset += (int64_t)address;
}

void mca_power_strip_register_names(char *text) {
  char *out = strchr(text, ' ');
  if (!out)
    return;
  for (const char *in = out; *in;) {
    char before = *out++ = *in++;
    const char *rest;
    for (size_t i = 0; (before == ' ' || before == '(') && i < MCA_COUNT(banks); i++)
      if (mca_numbered(in, banks[i].prefix, 64, &rest) >= 0)
        in += strlen(banks[i].prefix);
  }
  *out = '\0';
}
