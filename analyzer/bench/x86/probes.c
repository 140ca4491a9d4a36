// The microbenchmarks of `mca bench --pipeline`. They use nothing later than SSE2, so they run on
// every x86-64 host.
#include "bench/x86/host.h"

#include "base/arena.h"

enum { BRANCHES = 60, COPIES = 48 };

// Each branch tests one more bit of a word that has long been in a register, so its condition is
// ready a cycle after it is issued. The word changes each time, so no predictor can learn it.
static void branch_on_bits(uint64_t mask, uint64_t repeats) {
  static uint64_t state = 0x9e3779b97f4a7c15U;
  for (; repeats; repeats--) {
    uint64_t bits = state & mask, count = 0;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    __asm__ volatile(".p2align 6\n.rept %c[branches]\n"
                     "add %[bits], %[bits]\njc 1f\nadd $1, %[count]\n.p2align 4\n1:\n.endr"
                     : [bits] "+r"(bits), [count] "+r"(count)
                     : [branches] "i"(BRANCHES)
                     : "cc");
  }
}

static void random_branches(void *context, uint64_t repeats) {
  (void)context;
  branch_on_bits(UINT64_MAX, repeats);
}

static void predictable_branches(void *context, uint64_t repeats) {
  (void)context;
  branch_on_bits(0, repeats);
}

// Repeats `code`, in which %0 and %1 point to a cell that holds its own address, and rax is zero.
#define KERNEL(name, code)                                                                         \
  static void name(void *context, uint64_t repeats) {                                              \
    (void)context;                                                                                 \
    static _Alignas(64) const void *cells[32];                                                     \
    const void *cell = cells[0] = cells, *alias = cells;                                           \
    uint64_t value = 0;                                                                            \
    __asm__ volatile("pxor %%xmm0, %%xmm0\n.p2align 6\n1: .rept %c[copies]\n" code "\n.endr\n"     \
                     "dec %[repeats]\njnz 1b"                                                      \
                     : "+&r"(cell), "+&r"(alias), "+&a"(value), [repeats] "+&r"(repeats)           \
                     : [copies] "i"(COPIES)                                                        \
                     : "cc", "memory", "xmm0", "rdx");                                             \
  }
KERNEL(no_operations, ".rept 10\n.byte 0x0f, 0x1f, 0x40, 0x00\n.endr")
// An addition between the loads, since some cores are faster straight from one load to the next.
KERNEL(loads_and_additions, "mov (%0), %0\nadd %%rax, %0")
KERNEL(additions, "add %%rax, %0")
KERNEL(indexed_loads, "mov 8(%0,%%rax,8), %%rax\nadd %%rax, %%rax")
// Bytes, which no renamer hands from a store to a load.
KERNEL(forwards, "mov %%al, 8(%0)\nmovzbl 8(%1), %%eax")
KERNEL(updates, "add %%al, 8(%0)")
KERNEL(forwards_and_additions, "movzbl 8(%1), %%edx\nadd %%eax, %%edx\nmov %%dl, 8(%0)")
KERNEL(vector_forwards, "movdqa %%xmm0, 16(%0)\nmovdqa 16(%1), %%xmm0")
KERNEL(failed_forwards, "mov %%eax, 8(%0)\nmov 8(%1), %%rax")
KERNEL(independent_failed_forwards, "mov %%eax, 8(%0)\nmov 8(%1), %%rdx")
KERNEL(split_stores, "mov %%rax, 60(%0)")
// Each call has a callee of its own, which a jump leads past. The stack's red zone is left alone.
#define THERE_AND_BACK(there, back)                                                                \
  "lea -128(%%rsp), %%rsp\n" there " 2f\n4: lea 128(%%rsp), %%rsp\njmp 3f\n.p2align 6\n2: " back   \
  "\n.p2align 6\n3:"
KERNEL(calls, THERE_AND_BACK("call", "ret"))
KERNEL(jumps, THERE_AND_BACK("jmp", "jmp 4b"))

static const McaProbe probes[] = {
    {"issue_width", "no-operations a cycle", no_operations, NULL, 10 * COPIES, true},
    {"misprediction_penalty", "random branches less predictable ones; half are mispredicted",
     random_branches, predictable_branches, BRANCHES / 2.0, false},
    {"call_bubble", "calls and returns, less two jumps", calls, jumps, 2 * COPIES, false},
    {"load_latency", "a chain of loads and additions, less the additions", loads_and_additions,
     additions, COPIES, false},
    {"scaled_index_penalty", "the same through a scaled index, less that chain", indexed_loads,
     loads_and_additions, COPIES, false},
    {"forwarding_latency", "a chain of stores and loads of a byte", forwards, NULL, COPIES, false},
    {"update_forwarding_penalty", "adding to a byte in one instruction, less in three", updates,
     forwards_and_additions, COPIES, false},
    {"vector_forwarding_latency", "the same with 16 bytes", vector_forwards, NULL, COPIES, false},
    {"failed_forwarding_latency", "the same, loading 8 bytes of which 4 were stored",
     failed_forwards, NULL, COPIES, false},
    {"failed_forwarding_cycles", "such pairs without a chain", independent_failed_forwards, NULL,
     COPIES, false},
    {"split_store_cycles", "stores that straddle two lines", split_stores, NULL, COPIES, false},
};

const McaProbes mca_x86_probes = {probes, MCA_COUNT(probes)};
