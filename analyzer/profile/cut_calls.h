// Completes the system calls that sampling cuts short.
//
// A request to stop wakes a thread as a signal would, and so ends the call that it is in
// (ptrace(2), PTRACE_INTERRUPT). Few programs expect that where they handle no signal. Whether a
// running thread is in a call cannot be seen without stopping it, and to stop it at every call
// would slow it enough to move the shares. So a call that has done nothing is made again, and a
// transfer that has moved some of its data is carried on, a buffer at a time. The program sees one
// call and its total.
#ifndef MCA_PROFILE_CUT_CALLS_H
#define MCA_PROFILE_CUT_CALLS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct McaCutTransfer {
  uint64_t moved, piece; // bytes: so far, and asked of the present call; 0 without a transfer
  uint64_t call, arguments[6], stack_pointer, next_instruction; // as the program had them
} McaCutTransfer;

// At a stop that the program would not have had without us.
void mca_resume_system_call(pid_t thread, McaCutTransfer *transfer);
// At each start and end of a system call during a transfer. True when that has ended.
bool mca_continue_transfer(pid_t thread, McaCutTransfer *transfer);
// Lets the program's call return what has been moved so far.
void mca_end_transfer(pid_t thread, McaCutTransfer *transfer);

#endif
