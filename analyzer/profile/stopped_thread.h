// What the sampler needs of the host's instruction set.
#ifndef MCA_PROFILE_STOPPED_THREAD_H
#define MCA_PROFILE_STOPPED_THREAD_H

#include <stdint.h>
#include <sys/types.h>

#include "profile/samples.h"

// Fails on a host that the functions below do not know.
bool mca_host_can_sample(McaError *error);
// The cycles that this thread's core runs in a millisecond, when it is busy.
uint64_t mca_host_kilohertz(void);

// The processor sets a flag where it will try an instruction again: after a fault, and also between
// the rounds of a string instruction, which only faults on reaching a new page. `code` has the
// instruction's first byte in its lowest bits.
bool mca_will_resume(uint64_t flags);
bool mca_resumes_from_fault(uint64_t code, uint64_t rsi, uint64_t rdi);

typedef struct McaThreadPosition {
  uint64_t address;
  McaActivity activity;
} McaThreadPosition;

bool mca_thread_position(pid_t thread, McaThreadPosition *position);

#endif
