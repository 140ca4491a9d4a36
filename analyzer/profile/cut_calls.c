#include "profile/cut_calls.h"

#ifdef __x86_64__

#include <errno.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/user.h>
#include <sys/xattr.h>

#include "base/arena.h"

enum {
  SYSTEM_CALL_BYTES = 2,
  LONG_MODE_SEGMENT = 0x33,     // 32-bit code numbers its calls otherwise
  RESTART_UNLESS_HANDLED = 514, // the kernel's ERESTARTNOHAND
};

typedef struct user_regs_struct Registers;

// How a call names its data. With KERNELS_OFFSET the kernel keeps the place in a file itself.
typedef enum Data { BUFFER, VECTOR, MESSAGE, KERNELS_OFFSET } Data;
// Where a call would have moved all its data. Elsewhere less is normal, and more may never come.
typedef enum Whole { ALWAYS, FROM_DEVICE, IF_ASKED_TO_WAIT, UNLESS_TO_PIPE } Whole;

typedef struct Kind {
  uint64_t call, call_for_rest;
  Data data;
  unsigned size_argument; // the address is the one before; a message has its flags here
  Whole whole;
} Kind;

static const Kind kinds[] = {
    {SYS_write, SYS_write, BUFFER, 2, ALWAYS},
    {SYS_writev, SYS_write, VECTOR, 2, ALWAYS},
    {SYS_sendto, SYS_sendto, BUFFER, 2, ALWAYS},
    {SYS_sendmsg, SYS_sendto, MESSAGE, 2, ALWAYS},
    {SYS_getrandom, SYS_getrandom, BUFFER, 1, ALWAYS},
    {SYS_read, SYS_read, BUFFER, 2, FROM_DEVICE},
    {SYS_readv, SYS_read, VECTOR, 2, FROM_DEVICE},
    {SYS_pread64, SYS_read, BUFFER, 2, FROM_DEVICE},
    {SYS_preadv, SYS_read, VECTOR, 2, FROM_DEVICE},
    {SYS_recvfrom, SYS_recvfrom, BUFFER, 2, IF_ASKED_TO_WAIT},
    {SYS_recvmsg, SYS_recvfrom, MESSAGE, 2, IF_ASKED_TO_WAIT},
    {SYS_sendfile, SYS_sendfile, KERNELS_OFFSET, 3, UNLESS_TO_PIPE},
    {SYS_copy_file_range, SYS_copy_file_range, KERNELS_OFFSET, 4, ALWAYS},
};

static const Kind *kind_of(uint64_t call) {
  for (size_t i = 0; i < MCA_COUNT(kinds); i++)
    if (kinds[i].call == call)
      return &kinds[i];
  return NULL;
}

static uint64_t peek(pid_t thread, uint64_t address) {
  return (uint64_t)ptrace(PTRACE_PEEKDATA, thread, address, NULL);
}

// Datagrams must not be joined, and a message's control data ends it early.
static bool waits_for_stream(pid_t thread, const Kind *kind, const uint64_t *arguments,
                             const char *socket) {
  char protocol[32] = "";
  bool is_message = kind->data == MESSAGE;
  return (arguments[is_message ? 2 : 3] & (MSG_WAITALL | MSG_PEEK | MSG_OOB)) == MSG_WAITALL &&
         !(is_message && peek(thread, arguments[1] + offsetof(struct msghdr, msg_control))) &&
         getxattr(socket, "system.sockprotoname", protocol, sizeof protocol - 1) > 0 &&
         (strstr(protocol, "TCP") || strstr(protocol, "STREAM"));
}

// From /dev/zero to /dev/urandom.
static bool is_endless(dev_t device) { return device >= makedev(1, 5) && device <= makedev(1, 9); }

static bool would_be_whole(pid_t thread, const Kind *kind, const uint64_t *arguments) {
  char path[64];
  struct stat file;
  snprintf(path, sizeof path, "/proc/%d/fd/%d", thread, (int)arguments[0]);
  switch (kind->whole) {
  case FROM_DEVICE:
    return stat(path, &file) == 0 && S_ISCHR(file.st_mode) && is_endless(file.st_rdev);
  case IF_ASKED_TO_WAIT:
    return waits_for_stream(thread, kind, arguments, path);
  case UNLESS_TO_PIPE:
    return stat(path, &file) == 0 && !S_ISFIFO(file.st_mode);
  default:
    return true;
  }
}

// Turns the program's arguments into those for the rest of the buffer that the transfer has
// reached. Returns its size, which is 0 after the last.
static uint64_t aim_at_rest(pid_t thread, const Kind *kind, uint64_t moved, uint64_t *arguments) {
  uint64_t *size = &arguments[kind->size_argument], *address = size - 1;
  if (kind->data == VECTOR || kind->data == MESSAGE) {
    uint64_t vector = *address, count = *size;
    if (kind->data == MESSAGE) {
      vector = peek(thread, *address + offsetof(struct msghdr, msg_iov));
      count = peek(thread, *address + offsetof(struct msghdr, msg_iovlen));
      arguments[3] = arguments[2];
      arguments[4] = arguments[5] = 0;
    }
    for (; count && moved >= (*size = peek(thread, vector + offsetof(struct iovec, iov_len)));
         count--, vector += sizeof(struct iovec))
      moved -= *size;
    if (!count)
      return 0;
    *address = peek(thread, vector);
  }
  *address += kind->data == KERNELS_OFFSET ? 0 : moved;
  return *size = *size > moved ? *size - moved : 0;
}

static void set_registers(pid_t thread, Registers registers, const uint64_t *arguments) {
  registers.rdi = arguments[0];
  registers.rsi = arguments[1];
  registers.rdx = arguments[2];
  registers.r10 = arguments[3];
  registers.r8 = arguments[4];
  registers.r9 = arguments[5];
  ptrace(PTRACE_SETREGS, thread, NULL, &registers);
}

// False if nothing is left.
static bool call_for_rest(pid_t thread, Registers registers, McaCutTransfer *transfer) {
  const Kind *kind = kind_of(transfer->call);
  McaCutTransfer rest = *transfer;
  transfer->piece = aim_at_rest(thread, kind, transfer->moved, rest.arguments);
  registers.rax = kind->call_for_rest;
  registers.rip -= SYSTEM_CALL_BYTES;
  if (transfer->piece)
    set_registers(thread, registers, rest.arguments);
  return transfer->piece;
}

void mca_resume_system_call(pid_t thread, McaCutTransfer *transfer) {
  Registers registers;
  if (ptrace(PTRACE_GETREGS, thread, NULL, &registers) != 0 || (int64_t)registers.orig_rax < 0)
    return;
  uint64_t call = registers.orig_rax;
  if ((int64_t)registers.rax == -EINTR && call != SYS_close && call != SYS_connect) {
    registers.rax = (uint64_t)-RESTART_UNLESS_HANDLED;
    ptrace(PTRACE_SETREGS, thread, NULL, &registers);
    return;
  }
  const Kind *kind = registers.cs == LONG_MODE_SEGMENT ? kind_of(call) : NULL;
  McaCutTransfer cut = {.moved = registers.rax,
                        .call = call,
                        .arguments = {registers.rdi, registers.rsi, registers.rdx, registers.r10,
                                      registers.r8, registers.r9},
                        .stack_pointer = registers.rsp,
                        .next_instruction = registers.rip};
  if (kind && (int64_t)cut.moved > 0 && !transfer->moved &&
      would_be_whole(thread, kind, cut.arguments) && call_for_rest(thread, registers, &cut))
    *transfer = cut;
}

// A signal's handler has another stack pointer.
static bool is_at_transfer(pid_t thread, const McaCutTransfer *transfer, Registers *registers) {
  return transfer->moved && ptrace(PTRACE_GETREGS, thread, NULL, registers) == 0 &&
         registers->rsp == transfer->stack_pointer &&
         transfer->next_instruction - registers->rip <= SYSTEM_CALL_BYTES;
}

static void return_total(pid_t thread, Registers registers, McaCutTransfer *transfer) {
  registers.rax = transfer->moved;
  registers.rip = transfer->next_instruction;
  set_registers(thread, registers, transfer->arguments);
  *transfer = (McaCutTransfer){0};
}

bool mca_continue_transfer(pid_t thread, McaCutTransfer *transfer) {
  Registers registers;
  // At the start of a call its result reads as ENOSYS, and a handler's return is no call.
  if (!is_at_transfer(thread, transfer, &registers) || (int64_t)registers.rax == -ENOSYS ||
      (int64_t)registers.orig_rax < 0)
    return false;
  transfer->moved += (int64_t)registers.rax > 0 ? registers.rax : 0;
  if (registers.rax == transfer->piece && call_for_rest(thread, registers, transfer))
    return false;
  registers.orig_rax = transfer->call;
  return_total(thread, registers, transfer);
  return true;
}

void mca_end_transfer(pid_t thread, McaCutTransfer *transfer) {
  Registers registers;
  if (!is_at_transfer(thread, transfer, &registers))
    return;
  registers.orig_rax = UINT64_MAX; // skips a call that is about to start
  return_total(thread, registers, transfer);
}

#else

void mca_resume_system_call(pid_t thread, McaCutTransfer *transfer) {
  (void)thread, (void)transfer;
}
bool mca_continue_transfer(pid_t thread, McaCutTransfer *transfer) {
  (void)thread, (void)transfer;
  return false;
}
void mca_end_transfer(pid_t thread, McaCutTransfer *transfer) { (void)thread, (void)transfer; }

#endif
