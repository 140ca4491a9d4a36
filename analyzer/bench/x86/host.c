#include "bench/x86/host.h"

#include <cpuid.h>
#include <linux/audit.h>
#include <string.h>

#include "bench/x86/encode.h"
#include "isa/x86/registers.h"

static uint64_t ticks(void) {
  uint32_t low, high;
  __asm__ volatile("lfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
  return (uint64_t)high << 32 | low;
}

#define YARDSTICK(name, instruction)                                                               \
  static void name(void *context, uint64_t repeats) {                                              \
    (void)context;                                                                                 \
    uint64_t value = repeats | 1;                                                                  \
    __asm__ volatile(".p2align 6\n1: .rept %c[length]\n" instruction "\n.endr\n"                   \
                     "dec %[repeats]\njnz 1b"                                                      \
                     : [value] "+&a"(value), [repeats] "+&r"(repeats)                              \
                     : [length] "i"(MCA_YARDSTICK_LENGTH)                                          \
                     : "cc");                                                                      \
  }
// Of two registers: some cores fold additions of a constant away.
YARDSTICK(additions, "add %[value], %[value]")
YARDSTICK(multiplications, "imul %[value], %[value]")
// Four bytes long, since a uop cache holds only so many instructions of one line.
YARDSTICK(no_operations, ".byte 0x0f, 0x1f, 0x40, 0x00")

static void empty_loop(void *context, uint64_t repeats) {
  (void)context;
  repeats *= MCA_YARDSTICK_LENGTH;
  __asm__ volatile(".p2align 6\n1: dec %0\njnz 1b" : "+r"(repeats) : : "cc");
}

static void busy_loop(void *context, uint64_t repeats) {
  (void)context;
  static const uint32_t datum = 1;
  uint64_t sum = 0, step = 0, loaded;
  __asm__ volatile(".p2align 6\n1: mov (%[datum]), %k[loaded]\nadd %[loaded], %[sum]\n"
                   "add $1, %[step]\ncmp %[step], %[steps]\njne 1b"
                   : [sum] "+&r"(sum), [step] "+&r"(step), [loaded] "=&r"(loaded)
                   : [datum] "r"(&datum), "m"(datum), [steps] "r"(repeats * MCA_YARDSTICK_LENGTH)
                   : "cc");
}

static const char *describe_processor(McaArena *arena) {
  unsigned brand[13] = {0}, signature = 0, unused;
  for (size_t i = 0; i < 3; i++)
    __get_cpuid(0x80000002 + i, &brand[4 * i], &brand[4 * i + 1], &brand[4 * i + 2],
                &brand[4 * i + 3]);
  __get_cpuid(1, &signature, &unused, &unused, &unused);
  const char *name = (const char *)brand + strspn((const char *)brand, " ");
  size_t length = strlen(name);
  while (length && name[length - 1] == ' ')
    length--;
  return mca_format(arena, "%.*s (family %u, model %u, stepping %u)", (int)length, name,
                    (signature >> 8 & 15) + (signature >> 20 & 255),
                    (signature >> 4 & 15) | (signature >> 12 & 0xf0), signature & 15);
}

static int64_t compared_constant(const McaInstruction *comparison) {
  McaX86Parts parts;
  mca_x86_take_apart(comparison, &parts);
  return parts.operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? parts.operands[1].imm.value.s : 0;
}

const McaHost mca_x86_host = {
    .isa = MCA_ISA_X86,
    .audit_architecture = AUDIT_ARCH_X86_64,
    .first_integer_register = MCA_X86_RAX,
    .last_integer_register = MCA_X86_RAX + 15,
    .yardsticks = &(const McaYardsticks){ticks, additions, multiplications, no_operations,
                                         empty_loop, busy_loop},
    .generator = &mca_x86_generator,
    .probes = &mca_x86_probes,
    .describe_processor = describe_processor,
    .assemble = mca_x86_assemble_trial,
    .compared_constant = compared_constant,
};
