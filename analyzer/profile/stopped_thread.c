#include "profile/stopped_thread.h"

#ifdef __x86_64__

#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/user.h>

#include "base/seconds.h"
#include "base/sorted.h"

enum { RESUME_FLAG = 1 << 16, REPEAT_PREFIX = 0xf3 };

bool mca_host_can_sample(McaError *error) {
  (void)error;
  return true;
}

static int ascending(const void *left, const void *right) {
  return MCA_ORDER(*(const double *)left, *(const double *)right);
}

// Times a chain of multiplications, which take three cycles each on every core that has a model.
// A round is long enough to have its share of interrupts, as the program has. A clock that is still
// rising only lengthens it, so a fast one counts.
uint64_t mca_host_kilohertz(void) {
  enum { ROUNDS = 16, CHAIN = 1000000, LATENCY = 3 };
  double seconds[ROUNDS];
  for (int round = 0; round < ROUNDS; round++) {
    uint64_t value = 3;
    double start = mca_seconds_now();
    for (int i = 0; i < CHAIN / 10; i++)
      __asm__ volatile(".rept 10\n imul %0, %0\n .endr" : "+r"(value));
    seconds[round] = mca_seconds_now() - start;
  }
  qsort(seconds, ROUNDS, sizeof *seconds, ascending);
  return (uint64_t)(CHAIN * LATENCY / seconds[ROUNDS / 4] / 1000);
}

static bool starts_page(uint64_t address) { return address % 4096 < 64; }

bool mca_will_resume(uint64_t flags) { return flags & RESUME_FLAG; }

bool mca_resumes_from_fault(uint64_t code, uint64_t rsi, uint64_t rdi) {
  bool has_size_prefix = (code >> 8 & 0xf0) == 0x40;
  bool repeats =
      (uint8_t)code == REPEAT_PREFIX && (code >> (has_size_prefix ? 16 : 8) & 0xf0) == 0xa0;
  return !repeats || starts_page(rsi) || starts_page(rdi);
}

bool mca_thread_position(pid_t thread, McaThreadPosition *position) {
  struct user_regs_struct registers;
  if (ptrace(PTRACE_GETREGS, thread, NULL, &registers) != 0)
    return false;
  *position = (McaThreadPosition){registers.rip, MCA_IN_PROGRAM};
  if ((int64_t)registers.orig_rax >= 0)
    position->activity = MCA_IN_KERNEL;
  else if (mca_will_resume(registers.eflags) &&
           mca_resumes_from_fault((uint64_t)ptrace(PTRACE_PEEKTEXT, thread, registers.rip, NULL),
                                  registers.rsi, registers.rdi))
    position->activity = MCA_IN_FAULT;
  return true;
}

#else

bool mca_host_can_sample(McaError *error) {
  return mca_fail(error, "'mca profile' needs an x86-64 host; elsewhere, give a perf.data to "
                         "'mca analyze --profile'");
}
uint64_t mca_host_kilohertz(void) { return 0; }
bool mca_will_resume(uint64_t flags) {
  (void)flags;
  return false;
}
bool mca_resumes_from_fault(uint64_t code, uint64_t rsi, uint64_t rdi) {
  (void)code, (void)rsi, (void)rdi;
  return false;
}
bool mca_thread_position(pid_t thread, McaThreadPosition *position) {
  (void)thread, (void)position;
  return false;
}

#endif
