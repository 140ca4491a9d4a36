// What execution under qemu-user does not show of AArch64, POWER and LoongArch: names, branches,
// the kinds of input, and FLOPs.
#include <string.h>

#include "isa/isa.h"
#include "suites.h"

typedef struct Example {
  McaIsaId isa;
  uint64_t words; // a prefix in the low half
  // The form, its extension, what it reads and what it writes. A mark follows an accumulator (+),
  // a part of an address (@), a stored value (>) and a merged one (~).
  const char *expected;
  unsigned flops;
} Example;

#define A64 MCA_ISA_AARCH64
#define PPC MCA_ISA_POWER
#define LA MCA_ISA_LOONGARCH
enum { ADDRESS = 0x10000, SVE_BITS = 256 };

static const Example examples[] = {
    {A64, 0x4e62cc20, "fmla v2d,v2d,v2d | armv8.2 | v0+ v1 v2 | v0", 4},
    {A64, 0x65a20420, "fmla zs,p.merge,zs,zs | sve | v0+ p1 v1 v2 | v0", 16},
    {A64, 0x1f420c20, "fmadd d,d,d,d | armv8.2 | v1 v2 v3+ | v0", 2},
    {A64, 0x65802020, "faddv s,p,zs | sve | p0 v1 | v0", 7},
    {A64, 0x049da420, "fneg zs,p.merge,zs | sve | v0~ p1 v1 | v0", 0},
    {A64, 0x04a26020, "mul zs,zs,zs | sve2 | v1 v2 | v0", 0},
    {A64, 0x3cc10420, "ldr q,m.post,i | armv8.2 | x1@ | v0 x1@", 0},
    {A64, 0x0d409020, "ld1 1xvs.lane,m | armv8.2 | v0~ x1@ | v0", 0},
    {A64, 0x85614020, "ld1w 1xzs,p.zero,m.zs.lsl | sve | p0 x1@ v1@ | v0", 0},
    {A64, 0xa9bf0440, "stp x,x,m.pre | armv8.2 | x0> x1> x2@ | x2@", 0},
    {A64, 0xd2800000, "mov x,i /zero | armv8.2 | | x0", 0},
    {A64, 0x54ffffc1, "b.cond i | armv8.2 | nzcv |", 0},
    {A64, 0xb5ffffc3, "cbnz x,i | armv8.2 | x3 |", 0},
    {A64, 0xd65f03c0, "ret | armv8.2 | x30 |", 0},
    {PPC, 0xf0011308, "xvmaddadp v,v,v | power9 | vs0+ vs1 vs2 | vs0", 4},
    {PPC, 0xf0011248, "xvmaddmsp v,v,v | power9 | vs0 vs1 vs2+ | vs0", 8},
    {PPC, 0xec0008d6, "xvf32gerpp acc,v,v | power10 | vs0+ vs1+ vs2+ vs3+ v0 v1 | vs0 vs1 vs2 vs3",
     32},
    {PPC, 0x1245c0c5, "vrldmi v,v,v | power9 | v18~ v5 v24 | v18", 0},
    {PPC, 0xe8640009, "ldu r,m | power9 | r4@ | r3 r4@", 0},
    {PPC, 0x7c232000, "cmpd cr,r,r | power9 | r3 r4 | cr0", 0},
    {PPC, 0x4200fff8, "bdnz i | power9 | ctr | ctr", 0},
    {PPC, 0x409efff8, "bf bit,i | power9 | cr7 |", 0},
    {PPC, 0x4e800420, "bctr | power9 | ctr |", 0},
    {PPC, 0x7c701026, "mfocrf r,i | power9 | cr7 | r3", 0},
    {PPC, 0x38696b640603e654, "paddi r,r,i,i | power10 | r9 | r3", 0},
    {LA, 0x0a218820, "xvfmadd.d x,x,x,x | lasx | f1 f2 f3+ | f0", 8},
    {LA, 0x09118820, "vfmadd.s v,v,v,v | lsx | f1 f2 f3+ | f0", 8},
    {LA, 0x2cc00080, "xvst x,m | lasx | f0> a0@ |", 0},
    {LA, 0x43fff89f, "beqz r,i | la64 | a0 |", 0},
    {LA, 0x4c000020, "ret | la64 | ra |", 0},
};

typedef struct Decoded {
  McaArena *arena;
  McaDecoder decoder;
  McaInstruction instruction;
  uint8_t bytes[8];
} Decoded;

static void decode(McaIsaId isa, uint64_t words, Decoded *decoded) {
  McaDecoders decoders = {.arena = decoded->arena = mca_arena_new(NULL)};
  McaError error;
  const McaDecoder *decoder = mca_decoder(&decoders, isa, &error);
  ck_assert_msg(decoder, "%s", error.message);
  decoded->decoder = *decoder;
  for (size_t i = 0; i < sizeof decoded->bytes; i++)
    decoded->bytes[i] = words >> 8 * i;
  ck_assert(decoder->isa->decode(decoder->state, (McaBytes){ADDRESS, decoded->bytes, 8}, SVE_BITS,
                                 &decoded->instruction));
}

static const char *list(const Decoded *decoded, const McaRegisterUse *uses, size_t count) {
  static const char *const marks[] = {"", "@", ">", "+", "~"};
  const char *text = "";
  for (size_t i = 0; i < count; i++)
    text = mca_format(decoded->arena, "%s %s%s", text,
                      decoded->decoder.isa->register_name(uses[i].reg), marks[uses[i].role]);
  return text;
}

START_TEST(forms_roles_and_flops) {
  for (const Example *example = examples; example < examples + MCA_COUNT(examples); example++) {
    Decoded decoded;
    decode(example->isa, example->words, &decoded);
    const McaInstruction *is = &decoded.instruction;
    ck_assert_str_eq(mca_format(decoded.arena, "%s | %s |%s |%s", is->form, is->extension,
                                list(&decoded, is->reads, is->read_count),
                                list(&decoded, is->writes, is->write_count)),
                     example->expected);
    ck_assert_uint_eq(is->flops, example->flops);
    mca_arena_free(decoded.arena);
  }
}
END_TEST

START_TEST(branches_have_their_kind_and_target) {
  static const struct {
    McaIsaId isa;
    uint32_t word;
    McaFlowKind kind;
    int offset; // 0 if indirect
    const char *text;
  } branches[] = {
      {A64, 0x54ffffc1, MCA_FLOW_BRANCH, -8, "b.ne 0xfff8"},
      {A64, 0x371fffe0, MCA_FLOW_BRANCH, -4, "tbnz w0, #3, 0xfffc"},
      {A64, 0x17fffffe, MCA_FLOW_JUMP, -8, "b 0xfff8"},
      {A64, 0x94000004, MCA_FLOW_CALL, 16, "bl 0x10010"},
      {A64, 0xd61f0020, MCA_FLOW_JUMP, 0, "br x1"},
      {A64, 0xd63f0020, MCA_FLOW_CALL, 0, "blr x1"},
      {A64, 0xd65f0bff, MCA_FLOW_RETURN, 0, "retaa"},
      {PPC, 0x4200fff8, MCA_FLOW_BRANCH, -8, "bdnz 0xfff8"},
      {PPC, 0x409efff8, MCA_FLOW_BRANCH, -8, "bf 4*cr7+eq, 0xfff8"},
      {PPC, 0x4bfffff0, MCA_FLOW_JUMP, -16, "b 0xfff0"},
      {PPC, 0x48000011, MCA_FLOW_CALL, 16, "bl 0x10010"},
      {PPC, 0x4e800020, MCA_FLOW_RETURN, 0, "blr"},
      {PPC, 0x4e800421, MCA_FLOW_CALL, 0, "bctrl"},
      {LA, 0x43fff89f, MCA_FLOW_BRANCH, -8, "beqz $a0, 0xfff8"},
      {LA, 0x5ffff885, MCA_FLOW_BRANCH, -8, "bne $a0, $a1, 0xfff8"},
      {LA, 0x53fffbff, MCA_FLOW_JUMP, -8, "b 0xfff8"},
      {LA, 0x54001000, MCA_FLOW_CALL, 16, "bl 0x10010"},
      {LA, 0x4c000020, MCA_FLOW_RETURN, 0, "ret"},
  };
  for (size_t i = 0; i < MCA_COUNT(branches); i++) {
    Decoded decoded;
    decode(branches[i].isa, branches[i].word, &decoded);
    const McaDecoder *decoder = &decoded.decoder;
    McaFlow flow;
    ck_assert_uint_eq(
        decoder->isa->scan(decoder->state, (McaBytes){ADDRESS, decoded.bytes, 4}, &flow), 4);
    ck_assert_str_eq(
        decoder->isa->print(decoder->state, &decoded.instruction, MCA_SYNTAX_GNU, decoded.arena),
        branches[i].text);
    ck_assert_int_eq(flow.kind, branches[i].kind);
    ck_assert(flow.indirect ? branches[i].offset == 0
                            : flow.target == (uint64_t)(ADDRESS + branches[i].offset));
    mca_arena_free(decoded.arena);
  }
}
END_TEST

START_TEST(sve_steps_by_the_cores_vector_length) {
  Decoded decoded;
  decode(A64, 0x04b0e3e3, &decoded); // incw x3
  ck_assert_int_eq(decoded.instruction.updates[0].value.offset, SVE_BITS / 32);
  mca_arena_free(decoded.arena);
}
END_TEST

START_TEST(an_earlier_decoding_does_not_show_in_a_later_one) {
  Decoded decoded;
  decode(A64, 0x04b0e3e3, &decoded); // incw x3
  const McaDecoder *decoder = &decoded.decoder;
  McaInstruction *is = &decoded.instruction;
  McaBytes code = {ADDRESS, decoded.bytes, 4};
  ck_assert(decoder->isa->decode(decoder->state, code, 2 * SVE_BITS, is));
  ck_assert_int_eq(is->updates[0].value.offset, 2 * SVE_BITS / 32);

  code.data = (const uint8_t *)"\xfe\xff\xff\x17"; // b .-8
  for (unsigned i = 0; i < 2; i++, code.address += 1 << 20) {
    ck_assert(decoder->isa->decode(decoder->state, code, 2 * SVE_BITS, is));
    ck_assert_uint_eq(is->flow.target, code.address - 8);
  }
  mca_arena_free(decoded.arena);
}
END_TEST

START_TEST(lsx_widens_to_lasx) {
  static const uint32_t narrow[] = {0x09118820, 0x2c000080, 0x38401480, 0x700b0820, 0x30100080};
  static const char *const wide_forms[] = {"xvfmadd.s x,x,x,x", "xvld x,m", "xvldx x,m.x",
                                           "xvadd.w x,x,x", "xvldrepl.d x,m"};
  for (size_t i = 0; i < MCA_COUNT(narrow); i++) {
    Decoded decoded;
    McaInstruction wide;
    decode(LA, narrow[i], &decoded);
    ck_assert(decoded.decoder.isa->widen(decoded.decoder.state, &decoded.instruction, &wide));
    ck_assert_str_eq(wide.form, wide_forms[i]);
    mca_arena_free(decoded.arena);
  }
}
END_TEST

START_TEST(half_an_instruction_is_none) {
  Decoded decoded;
  decode(PPC, 0x38696b640603e654, &decoded);
  const McaDecoder *decoder = &decoded.decoder;
  for (size_t size = 0; size < 8; size++)
    ck_assert(!decoder->isa->decode(decoder->state, (McaBytes){ADDRESS, decoded.bytes, size}, 0,
                                    &decoded.instruction));
  mca_arena_free(decoded.arena);
}
END_TEST

Suite *other_isas_suite(void) {
  return SUITE_OF("other_isas", forms_roles_and_flops, branches_have_their_kind_and_target,
                  sve_steps_by_the_cores_vector_length,
                  an_earlier_decoding_does_not_show_in_a_later_one, lsx_widens_to_lasx,
                  half_an_instruction_is_none);
}
