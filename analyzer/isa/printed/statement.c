#include "isa/printed/statement.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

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
  *stpncpy(operand->kind, kind, sizeof operand->kind - 1) = '\0';
  operand->is = MCA_OPERAND_IS_REGISTER;
  operand->registers[0] = reg;
  operand->register_count = 1;
  operand->file = file;
  operand->bits = bits;
}

void mca_operand_make_address(McaOperand *operand) {
  *operand = (McaOperand){operand->text, "m", MCA_OPERAND_IS_ADDRESS,
                          .address.base = operand->registers[0]};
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
