#include "isa/printed/statement.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

McaPrintedDecoder *mca_printed_decoder_open(const char *triple, const char *features,
                                            const McaFamily *rows, McaArena *arena,
                                            McaError *error) {
  McaPrintedDecoder *decoder = MCA_NEW(arena, McaPrintedDecoder, 1);
  decoder->llvm = mca_llvm_open(triple, features, arena, error);
  decoder->families = mca_families_new(rows, arena);
  return decoder->llvm ? decoder : NULL;
}

char *mca_next_operand(char **text) {
  char *start = *text + strspn(*text, " "), *end = start;
  if (!*start)
    return NULL;
  for (int depth = 0; *end && (*end != ',' || depth > 0); end++)
    depth += (*end == '[' || *end == '{') - (*end == ']' || *end == '}');
  *text = *end ? end + 1 : end;
  while (end > start && end[-1] == ' ')
    end--;
  *end = '\0';
  return start;
}

bool mca_statement_read(McaLlvm *llvm, McaBytes code, McaStatement *statement,
                        McaInstruction *instruction) {
  size_t length = mca_llvm_print(llvm, code, statement->text);
  if (length == 0)
    return false;
  *instruction = (McaInstruction){.address = code.address, .length = length};
  memcpy(instruction->bytes, code.data, length);

  char *rest = statement->text + strcspn(statement->text, " ");
  if (*rest)
    *rest++ = '\0';
  statement->mnemonic = statement->text;
  statement->count = 0;
  memset(statement->operands, 0, sizeof statement->operands);
  // One place stays free, for an operand that the text leaves out.
  for (char *text; statement->count < MCA_MAX_OPERANDS - 1 && (text = mca_next_operand(&rest));)
    statement->operands[statement->count++] = (McaOperand){.text = text, .kind = "name"};
  return true;
}

int mca_numbered(const char *text, const char *prefix, int limit, const char **rest) {
  size_t length = strlen(prefix);
  if (strncmp(text, prefix, length) != 0 || !is_digit(text[length]))
    return -1;
  char *end;
  long number = strtol(text + length, &end, 10);
  if (number >= limit || (!rest && *end))
    return -1;
  if (rest)
    *rest = end;
  return number;
}

bool mca_operand_set_constant(McaOperand *operand, const char *text) {
  if (!is_digit(text[*text == '-']))
    return false;
  operand->is = MCA_OPERAND_IS_CONSTANT;
  operand->value = (int64_t)strtoull(text, NULL, 0);
  strcpy(operand->kind, "i");
  return true;
}

void mca_operand_set_register(McaOperand *operand, const char *kind, McaRegister reg,
                              McaRegisterFile file, unsigned bits) {
  snprintf(operand->kind, sizeof operand->kind, "%s", kind);
  operand->is = MCA_OPERAND_IS_REGISTER;
  operand->registers[0] = reg;
  operand->register_count = 1;
  operand->file = file;
  operand->bits = bits;
}

void mca_statement_join_address(McaStatement *statement, unsigned position) {
  if (position + 1 >= statement->count)
    return;
  McaOperand *base = &statement->operands[position], *second = base + 1;
  McaOperand joined = {.text = base->text, .kind = "m", .is = MCA_OPERAND_IS_ADDRESS};
  joined.address = (McaLinear){.base = base->registers[0], .offset = second->value};
  if (second->is == MCA_OPERAND_IS_REGISTER) {
    strcpy(joined.kind, "m.x");
    joined.address.index = second->registers[0];
    joined.address.scale = 1;
  }
  *base = joined;
  statement->count--;
  memmove(second, second + 1, (statement->count - position - 1) * sizeof *second);
}

McaOperand *mca_statement_address(McaStatement *statement) {
  for (unsigned i = 0; i < statement->count; i++)
    if (statement->operands[i].is == MCA_OPERAND_IS_ADDRESS)
      return &statement->operands[i];
  return NULL;
}

static void append(char form[MCA_MAX_FORM_NAME], const char *separator, const char *text) {
  strncat(form, separator, MCA_MAX_FORM_NAME - 1 - strlen(form));
  strncat(form, text, MCA_MAX_FORM_NAME - 1 - strlen(form));
}

void mca_name_form(const McaStatement *statement, const char *special,
                   McaInstruction *instruction) {
  append(instruction->form, "", statement->mnemonic);
  for (unsigned i = 0; i < statement->count; i++)
    append(instruction->form, i == 0 ? " " : ",", statement->operands[i].kind);
  if (special)
    append(instruction->form, " /", special);
}

void mca_add_read(McaInstruction *instruction, McaRegisterUse use) {
  if (use.reg != MCA_NO_REGISTER && instruction->read_count < MCA_MAX_READS)
    instruction->reads[instruction->read_count++] = use;
}

void mca_add_write(McaInstruction *instruction, McaRegisterUse use) {
  if (use.reg != MCA_NO_REGISTER && instruction->write_count < MCA_MAX_WRITES)
    instruction->writes[instruction->write_count++] = use;
}

void mca_add_call_results(McaInstruction *instruction, McaRegister integer, McaRegister vector) {
  if (instruction->flow.kind != MCA_FLOW_CALL)
    return;
  mca_add_write(instruction, (McaRegisterUse){integer, MCA_MAX_OPERANDS, .bits = 64});
  mca_add_write(instruction,
                (McaRegisterUse){vector, MCA_MAX_OPERANDS, .file = MCA_FILE_VECTOR, .bits = 64});
}

void mca_add_update(McaInstruction *instruction, McaRegister target, McaLinear value) {
  if (value.index == MCA_NO_REGISTER)
    value.scale = 0;
  if (target != MCA_NO_REGISTER && instruction->update_count < MCA_MAX_UPDATES)
    instruction->updates[instruction->update_count++] = (McaUpdate){target, value};
}

void mca_add_access(McaInstruction *instruction, const McaFamily *family, const McaOperand *address,
                    unsigned size) {
  if (!(family->flags & (MCA_LOADS | MCA_STORES)))
    return;
  McaAccess access = {.address = address->address,
                      .size = size,
                      .loads = family->flags & MCA_LOADS,
                      .stores = family->flags & MCA_STORES,
                      .scattered = address->scattered};
  if (access.address.index == MCA_NO_REGISTER)
    access.address.scale = 0;
  else
    instruction->traits |= MCA_TRAIT_INDEXED;
  instruction->accesses[instruction->access_count++] = access;
}

static void use_address(const McaOperand *operand, unsigned position, McaInstruction *instruction) {
  McaRegisterUse use = {.operand = position, .role = MCA_USE_ADDRESS, .bits = 64};
  const McaRegister parts[] = {operand->address.base, operand->address.index};
  for (size_t i = 0; i < MCA_COUNT(parts); i++) {
    use.reg = parts[i];
    mca_add_read(instruction, use);
  }
  if (operand->writes_back) {
    use.reg = operand->address.base;
    mca_add_write(instruction, use);
  }
  for (unsigned i = 0; operand->scattered && i < operand->register_count; i++) {
    use.reg = operand->registers[i];
    use.file = operand->file;
    use.bits = operand->bits;
    mca_add_read(instruction, use);
  }
}

static void use_registers(const McaOperand *operand, unsigned position, char letter,
                          McaInstruction *instruction) {
  static const struct {
    bool reads, writes;
    McaUseRole read_as;
  } meanings[128] = {
      ['r'] = {true, false, MCA_USE_VALUE},       ['w'] = {false, true, MCA_USE_VALUE},
      ['x'] = {true, true, MCA_USE_VALUE},        ['m'] = {true, true, MCA_USE_MERGED},
      ['a'] = {true, true, MCA_USE_ACCUMULATOR},  ['s'] = {true, false, MCA_USE_STORED},
      ['c'] = {true, false, MCA_USE_ACCUMULATOR}, ['p'] = {true, false, MCA_USE_ADDRESS},
  };
  size_t meaning = letter == 'w' && operand->partial ? 'm' : (size_t)letter;
  for (unsigned i = 0; i < operand->register_count; i++) {
    McaRegisterUse use = {.reg = operand->registers[i],
                          .operand = position,
                          .file = operand->file,
                          .bits = operand->bits};
    if (meanings[meaning].writes)
      mca_add_write(instruction, use);
    use.role = meanings[meaning].read_as;
    if (meanings[meaning].reads)
      mca_add_read(instruction, use);
  }
}

void mca_apply_roles(const McaStatement *statement, const char *roles,
                     McaInstruction *instruction) {
  for (unsigned i = 0; i < statement->count; i++) {
    const McaOperand *operand = &statement->operands[i];
    char letter = *roles ? *roles++ : 'r';
    if (operand->is == MCA_OPERAND_IS_ADDRESS)
      use_address(operand, i, instruction);
    else if (operand->is == MCA_OPERAND_IS_REGISTER)
      use_registers(operand, i, letter, instruction);
  }
}

void mca_set_operation(const McaFamily *family, McaInstruction *instruction) {
  static const uint8_t flops_per_lane[MCA_OP_CONVERT + 1] = {
      [MCA_OP_ADD] = 1,    [MCA_OP_MULTIPLY] = 1,    [MCA_OP_MULTIPLY_ADD] = 2,
      [MCA_OP_DIVIDE] = 1, [MCA_OP_SQUARE_ROOT] = 1, [MCA_OP_MIN_MAX] = 1,
  };
  instruction->operation = family->operation;
  instruction->traits |= family->traits;
  if (!(instruction->traits & MCA_TRAIT_FLOAT))
    return;
  unsigned lanes = instruction->vector_bits && instruction->element_bits
                       ? instruction->vector_bits / instruction->element_bits
                       : 1;
  instruction->flops = lanes * (family->flops ? family->flops : flops_per_lane[family->operation]);
}

char *mca_statement_print(McaLlvm *llvm, const McaInstruction *instruction, McaArena *arena) {
  char text[MCA_MAX_TEXT];
  McaBytes code = {instruction->address, instruction->bytes, instruction->length};
  if (!mca_llvm_print(llvm, code, text))
    return mca_strdup(arena, "(bad)");
  McaFlow flow = instruction->flow;
  const char *last = strrchr(text, ' ');
  bool has_target = mca_flow_jumps(flow) || flow.kind == MCA_FLOW_CALL;
  if (!has_target || flow.indirect || !last)
    return mca_strdup(arena, text);
  return mca_format(arena, "%.*s 0x%" PRIx64, (int)(last - text), text, flow.target);
}
