// What the ISAs that are decoded from a disassembler's text share: the text, cut into operands.
#ifndef MCA_ISA_PRINTED_STATEMENT_H
#define MCA_ISA_PRINTED_STATEMENT_H

#include "isa/printed/family.h"
#include "isa/printed/llvm.h"

enum { MCA_MAX_OPERANDS = 8, MCA_MAX_OPERAND_REGISTERS = 4 };

typedef enum McaOperandClass {
  MCA_OPERAND_IS_WORD, // a condition, a shift, the name of a system register
  MCA_OPERAND_IS_CONSTANT,
  MCA_OPERAND_IS_REGISTER, // also a list of them
  MCA_OPERAND_IS_ADDRESS,
} McaOperandClass;

typedef struct McaOperand {
  char *text;
  char kind[24]; // its name in the form
  McaOperandClass is;
  McaRegister registers[MCA_MAX_OPERAND_REGISTERS];
  unsigned register_count;
  McaRegisterFile file;
  unsigned bits;         // of each register
  unsigned element_bits; // 0 where the text does not tell
  bool partial;          // one lane, bit or field: writing it keeps the rest
  int64_t value;         // of a constant, or the amount of a shift
  McaLinear address;
  bool scattered;
  bool writes_back; // the base becomes `address`, unless the ISA says otherwise
} McaOperand;

typedef struct McaStatement {
  char text[MCA_MAX_TEXT];
  char *mnemonic;
  McaOperand operands[MCA_MAX_OPERANDS];
  unsigned count;
} McaStatement;

// The names of a bank of registers, for a table.
#define MCA_NAMES_TO_7(p) p "0", p "1", p "2", p "3", p "4", p "5", p "6", p "7"
#define MCA_NAMES_TO_9(p) MCA_NAMES_TO_7(p), p "8", p "9"
#define MCA_NAMES_TO_15(p) MCA_NAMES_TO_9(p), p "10", p "11", p "12", p "13", p "14", p "15"
#define MCA_NAMES_TO_30(p) MCA_NAMES_TO_9(p), MCA_NAMES_TO_9(p "1"), MCA_NAMES_TO_9(p "2"), p "30"
#define MCA_NAMES_TO_31(p) MCA_NAMES_TO_30(p), p "31"

// All of these ISAs have little-endian instructions of 32 bits.
static inline uint32_t mca_word_at(const uint8_t *bytes) {
  return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

// The signed number in the `width` bits of `word` from bit `low` up.
static inline int64_t mca_signed_field(uint32_t word, unsigned low, unsigned width) {
  int64_t sign = INT64_C(1) << (width - 1);
  return (((word >> low) & (2 * sign - 1)) ^ sign) - sign;
}

// Disassembles and cuts up the first instruction. Of the operands it sets only `text`; of
// `instruction`, which it clears, only the address and the bytes.
bool mca_statement_read(McaLlvm *llvm, McaBytes code, McaStatement *statement,
                        McaInstruction *instruction);
// Cuts `text` at its next comma outside brackets, and moves it on. NULL at the end.
char *mca_next_operand(char **text);
// The number after `prefix` at the start of `text`, if it is below `limit`; else -1. `rest` is set
// to what follows, and where it is NULL nothing may follow.
int mca_numbered(const char *text, const char *prefix, int limit, const char **rest);
// Makes `operand` a constant if `text` is an integer, in decimal or hexadecimal.
bool mca_operand_set_constant(McaOperand *operand, const char *text);
void mca_operand_set_register(McaOperand *operand, const char *kind, McaRegister reg,
                              McaRegisterFile file, unsigned bits);
// Replaces a register by the address that it holds.
void mca_operand_make_address(McaOperand *operand);
// Replaces a base register and the constant or index register after it by one address.
void mca_statement_join_address(McaStatement *statement, unsigned position);
// NULL if it has none.
McaOperand *mca_statement_address(McaStatement *statement);

// `special` is the name of a special case, or NULL.
void mca_name_form(const McaStatement *statement, const char *special, McaInstruction *instruction);

// The text of `instruction`, with the target of a direct branch as an address.
char *mca_statement_print(McaLlvm *llvm, const McaInstruction *instruction, McaArena *arena);

#endif
