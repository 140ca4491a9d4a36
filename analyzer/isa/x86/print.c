// An instruction as text.
#include <string.h>

#include "isa/x86/decoded.h"

static const struct {
  ZydisFormatterProperty name;
  ZyanUPointer value;
} properties[] = {
    {ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE},
    {ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE},
    {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED},
    {ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED},
    {ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED},
    {ZYDIS_FORMATTER_PROP_IMM_SIGNEDNESS, ZYDIS_SIGNEDNESS_AUTO},
};

static const char *size_letter(unsigned bits) {
  return bits == 8 ? "b" : bits == 16 ? "w" : bits == 32 ? "l" : "q";
}

static bool has_vector_register(const McaX86Decoded *decoded) {
  for (unsigned i = 0; i < decoded->info.operand_count_visible; i++) {
    const ZydisDecodedOperand *operand = &decoded->operands[i];
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value >= ZYDIS_REGISTER_MM0 &&
        operand->reg.value <= ZYDIS_REGISTER_ZMM31)
      return true;
  }
  return false;
}

// Zydis appends a size letter wherever the operands' sizes differ, as in "vmovssl". NULL where its
// spelling is GCC's.
static const char *gnu_mnemonic(const McaX86Decoded *decoded, McaArena *arena) {
  const char *name = ZydisMnemonicGetString(decoded->info.mnemonic);
  const ZydisDecodedOperand *operands = decoded->operands;
  switch (decoded->info.mnemonic) {
  case ZYDIS_MNEMONIC_MOVZX:
  case ZYDIS_MNEMONIC_MOVSX:
  case ZYDIS_MNEMONIC_MOVSXD:
    return mca_format(arena, "%.4s%s%s", name, size_letter(operands[1].size),
                      size_letter(operands[0].size));
  case ZYDIS_MNEMONIC_LEA:
    return name;
  default:
    return has_vector_register(decoded) && !strstr(name, "si2s") ? name : NULL;
  }
}

// Where Zydis's spelling is not the assemblers'.
static const char *respell(const char *text, McaArena *arena) {
  static const struct {
    const char *zydis, *assembler;
  } spellings[] = {
      {"st0", "st(0)"},
      {"st1", "st(1)"},
      {"st2", "st(2)"},
      {"st3", "st(3)"},
      {"st4", "st(4)"},
      {"st5", "st(5)"},
      {"st6", "st(6)"},
      {"st7", "st(7)"},
      {" {rn-sae}", ", {rn-sae}"},
      {" {rd-sae}", ", {rd-sae}"},
      {" {ru-sae}", ", {ru-sae}"},
      {" {rz-sae}", ", {rz-sae}"},
      {" {sae}", ", {sae}"},
      {"ret far", "retf"},
      {"xlat", "xlatb"},
      {"fucomp st(0), ", "fucomp "},
  };
  for (size_t i = 0; i < MCA_COUNT(spellings); i++) {
    size_t from = 0;
    for (const char *found; (found = strstr(text + from, spellings[i].zydis));) {
      int before = (int)(found - text);
      text = mca_format(arena, "%.*s%s%s", before, text, spellings[i].assembler,
                        found + strlen(spellings[i].zydis));
      from = (size_t)before + strlen(spellings[i].assembler);
    }
  }
  return text;
}

// Assemblers and their versions disagree on the size of a gather's memory and of a cache line, and
// all of them take none.
static const char *without_doubtful_size(const char *text, const McaX86Decoded *decoded,
                                         McaArena *arena) {
  const ZydisDecodedOperand *operands = decoded->operands;
  bool is_doubtful = strncmp(text, "clflush", strlen("clflush")) == 0 ||
                     decoded->info.mnemonic == ZYDIS_MNEMONIC_CLWB;
  for (size_t i = 0; i < decoded->info.operand_count_visible; i++)
    is_doubtful |= operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
                   operands[i].mem.type == ZYDIS_MEMOP_TYPE_VSIB;
  const char *pointer = is_doubtful ? strstr(text, " ptr ") : NULL;
  const char *blank = pointer ? memrchr(text, ' ', (size_t)(pointer - text)) : NULL;
  return blank ? mca_format(arena, "%.*s%s", (int)(blank - text), text, pointer + strlen(" ptr"))
               : mca_strdup(arena, text);
}

const char *mca_x86_print(const McaX86Decoded *decoded, const McaInstruction *instruction,
                          McaSyntax syntax, McaArena *arena) {
  ZydisFormatter formatter;
  ZydisFormatterInit(&formatter, syntax == MCA_SYNTAX_GNU ? ZYDIS_FORMATTER_STYLE_ATT
                                                          : ZYDIS_FORMATTER_STYLE_INTEL);
  for (size_t i = 0; i < MCA_COUNT(properties); i++)
    ZydisFormatterSetProperty(&formatter, properties[i].name, properties[i].value);
  if (syntax == MCA_SYNTAX_PORTABLE) {
    // The long NOPs have operands that no syntax has a place for.
    if (decoded->info.mnemonic == ZYDIS_MNEMONIC_NOP)
      return "nop";
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_FORCE_SIZE, ZYAN_TRUE);
  }
  char text[256];
  if (ZYAN_FAILED(ZydisFormatterFormatInstruction(&formatter, &decoded->info, decoded->operands,
                                                  decoded->info.operand_count_visible, text,
                                                  sizeof text, instruction->address, NULL)))
    return instruction->form;
  if (syntax == MCA_SYNTAX_PORTABLE)
    return respell(without_doubtful_size(text, decoded, arena), arena);
  const char *mnemonic = syntax == MCA_SYNTAX_GNU ? gnu_mnemonic(decoded, arena) : NULL;
  return mnemonic ? mca_format(arena, "%s%s", mnemonic, text + strcspn(text, " "))
                  : mca_strdup(arena, text);
}
