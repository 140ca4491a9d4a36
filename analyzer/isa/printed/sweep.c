#include "isa/printed/sweep.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbering.h"

enum { RANDOM_WORDS = 200000, FIELD_MASK = 31 };

typedef struct Sweep {
  const McaDecoder *decoder;
  unsigned vector_bits;
  McaArena *arena;
  McaNumbering *forms; // numbered as `found`
  MCA_LIST(McaInstruction *) found;
  uint64_t random;
} Sweep;

static uint64_t next_random(Sweep *sweep) {
  sweep->random ^= sweep->random << 13;
  sweep->random ^= sweep->random >> 7;
  sweep->random ^= sweep->random << 17;
  return sweep->random;
}

static int compare_forms(const void *a, const void *b) {
  return strcmp(((const McaInstruction *)a)->form, ((const McaInstruction *)b)->form);
}

// An example is the better, the more registers it tells apart. The stack pointer is a special case.
static unsigned merit(const McaInstruction *instruction, McaRegister stack_pointer) {
  bool seen[MCA_REGISTER_COUNT] = {0};
  seen[stack_pointer] = true;
  unsigned count = 0;
  for (unsigned i = 0; i < instruction->read_count + instruction->write_count; i++) {
    McaRegister reg = i < instruction->read_count
                          ? instruction->reads[i].reg
                          : instruction->writes[i - instruction->read_count].reg;
    count += !seen[reg];
    seen[reg] = true;
  }
  return count;
}

// The second half of `words` is for an instruction with a prefix.
static void try_words(Sweep *sweep, uint64_t words) {
  uint8_t bytes[8];
  for (size_t i = 0; i < sizeof bytes; i++)
    bytes[i] = words >> 8 * i;
  const McaIsa *isa = sweep->decoder->isa;
  McaInstruction decoded;
  if (!isa->decode(sweep->decoder->state, (McaBytes){0, bytes, sizeof bytes}, sweep->vector_bits,
                   &decoded))
    return;
  size_t number = mca_number_of(sweep->forms, decoded.form);
  if (number == sweep->found.count)
    *MCA_PUSH(sweep->arena, &sweep->found) = mca_copy(sweep->arena, &decoded, sizeof decoded);
  else if (merit(&decoded, isa->stack_pointer) >
           merit(sweep->found.items[number], isa->stack_pointer))
    *sweep->found.items[number] = decoded;
}

// Related forms differ in a bit or two. Aliases and special cases have a field that is all zeros,
// all ones, or the same as another.
static void try_neighbours(Sweep *sweep, const McaInstruction *example) {
  uint64_t words = 0;
  for (size_t i = 0; i < example->length; i++)
    words |= (uint64_t)example->bytes[i] << 8 * i;
  for (unsigned bit = 0; bit < 8U * example->length; bit++) {
    try_words(sweep, words ^ 1ULL << bit);
    try_words(sweep, words ^ 3ULL << bit);
    try_words(sweep, words ^ 5ULL << bit);
    try_words(sweep, words | (uint64_t)FIELD_MASK << bit);
    try_words(sweep, words & ~((uint64_t)FIELD_MASK << bit));
    try_words(sweep, words & ~(0xffffULL << bit));
  }
  static const unsigned fields[] = {0, 5, 10, 11, 16, 21};
  for (size_t from = 0; from < MCA_COUNT(fields); from++)
    for (size_t to = 0; to < MCA_COUNT(fields); to++)
      try_words(sweep, (words & ~((uint64_t)FIELD_MASK << fields[to])) |
                           (words >> fields[from] & FIELD_MASK) << fields[to]);
}

// Encodings that lie far from all others. A search of every opcode, too slow to repeat here, found
// only privileged forms beyond those that these lead to.
static const uint64_t islands[MCA_ISA_COUNT][24] = {
    [MCA_ISA_AARCH64] =
        {
            0xd503201f, // nop
            0xd65f03c0, // ret
            0xd65f0bff, // retaa
            0xd61f085f, // braaz
            0xd71f0841, // braa
            0xd5033bbf, // dmb
            0x910003e1, // mov from sp
            0xb20003ff, // mov to sp
            0x129fffe1, // movn
            0x1a9f07e1, // cset
            0xda9f03e1, // csetm
            0x320083ff, // mov to wsp
            0x93407c41, // sxtw
            0x93401c41, // sxtb
            0x9eae0041, // fmov from a lane
            0xdac123e0, // paciza
            0x4e284820, // aese
            0x5e280820, // sha1h
            0xcec08041, // sha512su0
            0x252c9000, // setffr
            0x2518e400, // pfalse
            0x25814420, // mov of a predicate
        },
    [MCA_ISA_POWER] =
        {
            0x60000000,         // nop
            0x7fe00008,         // trap
            0x7c6ff120,         // mtcr
            0x4cc63242,         // crset
            0xfc00048e,         // mffs
            0xfc800080,         // mcrfs
            0x1080350c,         // vgbbd
            0x10000644,         // mtvscr
            0xfc9b3648,         // xssqrtqp
            0xf082376c,         // xvtlsbb
            0x7c030162,         // xxsetaccz
            0xec0110d807900000, // pmxvf32ger
            0x8801101005000000, // xxeval
        },
    [MCA_ISA_LOONGARCH] =
        {
            0x03400000, // nop
            0x4c000020, // ret
            0x38578041, // llacq.w
        },
};

const McaInstruction *mca_sweep_forms(const McaDecoder *decoder, unsigned vector_bits,
                                      McaArena *arena, size_t *count) {
  Sweep sweep = {decoder, vector_bits, arena, .random = 0x9e3779b97f4a7c15};
  sweep.forms = mca_numbering_new(arena);
  for (size_t i = 0; i < MCA_COUNT(islands[0]); i++)
    try_words(&sweep, islands[decoder->isa->id][i]);
  // Reserved fields are zero, so words with few ones are the likelier to be instructions.
  for (unsigned i = 0; i < RANDOM_WORDS; i++) {
    uint64_t words = next_random(&sweep);
    try_words(&sweep, i % 2 ? words : words & next_random(&sweep));
  }
  for (size_t i = 0; i < sweep.found.count; i++)
    try_neighbours(&sweep, sweep.found.items[i]);

  *count = sweep.found.count;
  McaInstruction *examples = MCA_NEW(arena, McaInstruction, *count);
  for (size_t i = 0; i < *count; i++)
    examples[i] = *sweep.found.items[i];
  qsort(examples, *count, sizeof *examples, compare_forms);
  return examples;
}
