#include "bench/x86/host.h"

#include <string.h>

#include "bench/x86/encode.h"
#include "isa/x86/form_sweep.h"
#include "isa/x86/registers.h"

static bool decode(const McaDecoder *decoder, const uint8_t *bytes, size_t length,
                   McaInstruction *instruction) {
  return length &&
         decoder->isa->decode(decoder->state, (McaBytes){0, bytes, length}, 0, instruction);
}

static const McaInstruction *examples(const McaDecoder *decoder, McaArena *arena, size_t *count) {
  size_t found;
  const McaFormExample *forms = mca_x86_sweep_forms(arena, &found);
  McaInstruction *decoded = MCA_NEW(arena, McaInstruction, found);
  *count = 0;
  for (size_t i = 0; i < found; i++)
    *count += decode(decoder, forms[i].bytes, forms[i].length, &decoded[*count]);
  return decoded;
}

// From the top, since the registers that opcodes imply are at the bottom.
static const McaRegister *registers_like(McaRegisterUse use, McaArena *arena) {
  static const struct {
    McaRegister first, count;
  } banks[] = {{MCA_X86_RAX, 16},
               {MCA_X86_ZMM0, 16},
               {MCA_X86_K0 + 1, 7},
               {MCA_X86_MM0, 8},
               {MCA_X86_ST0, 7}};
  McaRegister *like = MCA_NEW(arena, McaRegister, 17);
  for (size_t bank = 0; bank < MCA_COUNT(banks); bank++) {
    // k0 means "no mask" as a write mask, so it is replaced but never chosen.
    unsigned first = banks[bank].first - (use.file == MCA_FILE_MASK);
    if (use.reg < first || use.reg >= banks[bank].first + banks[bank].count)
      continue;
    for (unsigned i = 0; i < banks[bank].count; i++)
      like[i] = banks[bank].first + banks[bank].count - 1 - i;
  }
  return like;
}

// A small divisor, shift count or bit number; and in rdx, the upper half of a small dividend.
static uint64_t first_value(McaRegister integer) { return integer == MCA_X86_RAX + 2 ? 0 : 7; }

static ZydisRegister sized(McaRegister reg, unsigned bits) {
  if (reg >= MCA_X86_MM0)
    return ZYDIS_REGISTER_MM0 + (reg - MCA_X86_MM0);
  if (reg >= MCA_X86_K0)
    return ZYDIS_REGISTER_K0 + (reg - MCA_X86_K0);
  if (reg >= MCA_X86_ZMM0)
    return (bits == 512   ? ZYDIS_REGISTER_ZMM0
            : bits == 256 ? ZYDIS_REGISTER_YMM0
                          : ZYDIS_REGISTER_XMM0) +
           (reg - MCA_X86_ZMM0);
  if (reg >= MCA_X86_ST0)
    return ZYDIS_REGISTER_ST0 + (reg - MCA_X86_ST0);
  unsigned number = reg - MCA_X86_RAX;
  if (bits == 8)
    return number < 4 ? ZYDIS_REGISTER_AL + number : ZYDIS_REGISTER_SPL + (number - 4);
  return (bits == 16   ? ZYDIS_REGISTER_AX
          : bits == 32 ? ZYDIS_REGISTER_EAX
                       : ZYDIS_REGISTER_RAX) +
         number;
}

static bool bind(const McaDecoder *decoder, const McaInstruction *example,
                 const McaBinding *binding, McaInstruction *bound) {
  if (!memcmp(binding->registers, (McaRegister[MCA_MAX_OPERANDS]){0}, sizeof binding->registers)) {
    *bound = *example;
    return true;
  }
  McaX86Parts parts;
  mca_x86_take_apart(example, &parts);
  ZydisEncoderRequest request;
  if (ZYAN_FAILED(ZydisEncoderDecodedInstructionToEncoderRequest(
          &parts.info, parts.operands, parts.info.operand_count_visible, &request)))
    return false;
  unsigned position = 0;
  for (unsigned i = 0; i < parts.info.operand_count_visible; i++) {
    if (parts.operands[i].encoding == ZYDIS_OPERAND_ENCODING_MASK)
      continue;
    McaRegister reg = binding->registers[position++];
    ZydisEncoderOperand *operand = &request.operands[i];
    if (reg && operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
      operand->reg.value = sized(reg, mca_x86_register(operand->reg.value).bits);
    } else if (reg && operand->type == ZYDIS_OPERAND_TYPE_MEMORY && reg < MCA_X86_CARRY) {
      operand->mem.base = sized(reg, 64);
      operand->mem.displacement += binding->displacement;
      // Without one, an lea is a move, which the renamer may eliminate.
      if (!example->access_count && !operand->mem.index && !operand->mem.displacement)
        operand->mem.displacement = 8;
    } else if (reg) {
      return false;
    }
  }
  for (; position < MCA_MAX_OPERANDS; position++)
    if (binding->registers[position])
      return false;
  uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
  return decode(decoder, bytes, mca_x86_encode(&request, bytes), bound) &&
         strcmp(bound->form, example->form) == 0;
}

static void add(McaBenchSequence *sequence, const ZydisEncoderRequest *request) {
  uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
  sequence->failed |= !decode(sequence->decoder, bytes, mca_x86_encode(request, bytes),
                              MCA_PUSH(sequence->arena, &sequence->instructions));
}
#define ADD(mnemonic, ...) add(sequence, MCA_X86_REQUEST(mnemonic, __VA_ARGS__))
#define R(use, bits) MCA_X86_REGISTER(sized((use).reg, bits))

// Mixing the two encodings stalls some cores.
static bool is_legacy(const McaInstruction *tested) { return tested->form[0] != 'v'; }
static bool is_mmx(McaRegisterUse use) { return use.reg >= MCA_X86_MM0; }

static void add_reset(McaBenchSequence *sequence, McaRegisterUse from, McaRegisterUse to,
                      const McaInstruction *tested) {
  if (to.file == MCA_FILE_INTEGER)
    ADD(ZYDIS_MNEMONIC_MOV, R(to, 32), MCA_X86_CONSTANT(first_value(to.reg)));
  else if (to.file == MCA_FILE_FLAGS)
    ADD(ZYDIS_MNEMONIC_CMP, R(from, 32), MCA_X86_CONSTANT(1));
  else if (to.file == MCA_FILE_MASK)
    ADD(ZYDIS_MNEMONIC_KMOVW, R(to, 0), R(from, 0));
  else if (is_mmx(to))
    ADD(ZYDIS_MNEMONIC_MOVQ, R(to, 0), R(from, 0));
  else
    ADD(is_legacy(tested) ? ZYDIS_MNEMONIC_MOVAPS : ZYDIS_MNEMONIC_VMOVAPS,
        R(to, to.bits > 256 ? 256 : to.bits), R(from, to.bits > 256 ? 256 : to.bits));
}

static ZydisMnemonic crossing(McaRegisterUse other, const McaInstruction *tested) {
  return other.file == MCA_FILE_MASK          ? ZYDIS_MNEMONIC_KMOVW
         : is_mmx(other) || is_legacy(tested) ? ZYDIS_MNEMONIC_MOVD
                                              : ZYDIS_MNEMONIC_VMOVD;
}

static void add_vector_link(McaBenchSequence *sequence, McaRegisterUse from, McaRegisterUse to,
                            const McaInstruction *tested) {
  bool floats = tested->traits & MCA_TRAIT_FLOAT && !is_mmx(to);
  if (is_legacy(tested))
    ADD(floats ? ZYDIS_MNEMONIC_ORPS : ZYDIS_MNEMONIC_POR, R(to, 128), R(from, 128));
  else
    ADD(floats ? ZYDIS_MNEMONIC_VORPS : ZYDIS_MNEMONIC_VPOR, R(to, 128), R(to, 128), R(from, 128));
}

static int add_helper(McaBenchSequence *sequence, McaHelper helper, McaRegisterUse from,
                      McaRegisterUse to, const McaInstruction *tested) {
  sequence->failed |= from.stacked || to.stacked;
  switch (helper) {
  case MCA_HELPER_RESET:
    add_reset(sequence, from, to, tested);
    return 0;
  case MCA_HELPER_TO_INTEGER:
    if (from.file != MCA_FILE_FLAGS) {
      ADD(crossing(from, tested), R(to, 32), R(from, 128));
      return -1;
    }
    ADD(from.reg == MCA_X86_CARRY      ? ZYDIS_MNEMONIC_SETB
        : from.reg == MCA_X86_OVERFLOW ? ZYDIS_MNEMONIC_SETO
                                       : ZYDIS_MNEMONIC_SETZ,
        R(to, 8));
    return 1;
  case MCA_HELPER_FROM_INTEGER:
    if (to.file != MCA_FILE_FLAGS) {
      ADD(crossing(to, tested), R(to, 128), R(from, 32));
      return -1;
    }
    ADD(ZYDIS_MNEMONIC_CMP, R(from, 32), MCA_X86_CONSTANT(1));
    return 1;
  case MCA_HELPER_DELAY:
    ADD(ZYDIS_MNEMONIC_XOR, R(to, 64), R(from, 64));
    ADD(ZYDIS_MNEMONIC_XOR, R(to, 64), R(from, 64));
    return 2;
  default:
    add_vector_link(sequence, from, to, tested);
    return 1;
  }
}

// A gather or scatter clears its mask, and its indices must be small.
static void add_refill(McaBenchSequence *sequence, McaBenchSequence *once,
                       const McaInstruction *tested) {
  if (!tested->access_count || !tested->accesses[0].scattered)
    return;
  McaRegisterUse index = {.reg = tested->accesses[0].address.index};
  if (!once->instructions.count)
    add(once, MCA_X86_REQUEST(ZYDIS_MNEMONIC_VPXOR, R(index, 128), R(index, 128), R(index, 128)));
  for (const McaRegisterUse *mask = tested->writes; mask < tested->writes + tested->write_count;
       mask++) {
    if (mask->file == MCA_FILE_MASK)
      ADD(ZYDIS_MNEMONIC_KXNORW, R(*mask, 0), MCA_X86_REGISTER(ZYDIS_REGISTER_K0),
          MCA_X86_REGISTER(ZYDIS_REGISTER_K0));
    else if (mask->operand == 2)
      ADD(ZYDIS_MNEMONIC_VPCMPEQD, R(*mask, mask->bits), R(index, mask->bits),
          R(index, mask->bits));
  }
}

// The vector ones are VEX-encoded on 128 bits, which mixes freely with any other code.
static const char *const blockers[] = {
    "imul r32,r32,imm",    "rorx r32,r32,imm",    "cmovz r32,r32",       "movsx r32,r16",
    "andn r32,r32,r32",    "vmulps xmm,xmm,xmm",  "vaddps xmm,xmm,xmm",  "vpor xmm,xmm,xmm",
    "vpaddd xmm,xmm,xmm",  "vpshufb xmm,xmm,xmm", "vpsadbw xmm,xmm,xmm", "vpslld xmm,xmm,imm",
    "vpmullw xmm,xmm,xmm", "vpmovmskb r32,xmm",   "vmovd xmm,r32",       NULL};

const McaGenerator mca_x86_generator = {
    .examples = examples,
    .why_untimed = mca_x86_why_untimed,
    .registers_like = registers_like,
    .first_value = first_value,
    .bind = bind,
    .add_helper = add_helper,
    .add_refill = add_refill,
    .blockers = blockers,
    .plain_load = "mov r64,m64",
    .plain_store = "mov m64,r64",
};
