#include "bench/sandbox.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdalign.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"
#include "bench/host.h"

const char mca_illegal_instruction[] = "illegal instruction on this host";

// What the child leaves for its parent.
typedef struct Mailbox {
  bool finished, refused;
  int signal, signal_code;
  uint64_t fault_address;
  McaError error;
  alignas(max_align_t) unsigned char result[];
} Mailbox;

// The signal handler's own stack, since the code under test may point the stack pointer anywhere.
// It is aligned to its size, so that the handler can find the mailbox without a global.
enum { SIGNAL_STACK_BYTES = 1 << 17 };
typedef struct SignalStack {
  Mailbox *mailbox;
  unsigned char bytes[SIGNAL_STACK_BYTES - sizeof(Mailbox *)];
} SignalStack;

// Not _exit: before a function that never returns, sanitizers make system calls of their own.
static void leave(void) { syscall(SYS_exit_group, 0); }

static void on_signal(int signal, siginfo_t *info, void *interrupted) {
  const SignalStack *stack =
      (const SignalStack *)((uintptr_t)interrupted & -(uintptr_t)SIGNAL_STACK_BYTES);
  stack->mailbox->signal = signal;
  stack->mailbox->signal_code = info->si_code;
  stack->mailbox->fault_address = (uintptr_t)info->si_addr;
  leave();
}

static bool catch_signals(Mailbox *mailbox) {
  char *space = mmap(NULL, 2 * sizeof(SignalStack), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (space == MAP_FAILED)
    return false;
  SignalStack *stack = (SignalStack *)(space + -(uintptr_t)space % SIGNAL_STACK_BYTES);
  stack->mailbox = mailbox;
  if (sigaltstack(&(stack_t){.ss_sp = stack->bytes, .ss_size = sizeof stack->bytes}, NULL) != 0)
    return false;
  static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS, SIGPROF};
  struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  for (size_t i = 0; i < MCA_COUNT(signals); i++)
    sigaction(signals[i], &action, NULL);
  sigset_t none;
  sigemptyset(&none);
  return sigprocmask(SIG_SETMASK, &none, NULL) == 0;
}

// Processor time, so that a busy host does not use it up. The kernel's limit is for code that has
// wrecked the handler.
static bool limit_time(unsigned milliseconds) {
  struct itimerval timer = {.it_value = {milliseconds / 1000, milliseconds % 1000 * 1000L}};
  struct rlimit seconds;
  if (getrlimit(RLIMIT_CPU, &seconds) != 0)
    return false;
  if (seconds.rlim_max > milliseconds / 1000 + 2)
    seconds.rlim_cur = seconds.rlim_max = milliseconds / 1000 + 2;
  return setitimer(ITIMER_PROF, &timer, NULL) == 0 && setrlimit(RLIMIT_CPU, &seconds) == 0;
}

static bool forbid_system_calls(uint32_t architecture, bool reads_counter) {
  enum { UPPER_HALF = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 4 : 0 };
#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define IF_EQUAL(value, skip_if, skip_else) BPF_JUMP(BPF_JMP | BPF_JEQ, value, skip_if, skip_else)
  struct sock_filter filter[] = {
      LOAD(arch),
      IF_EQUAL(architecture, 0, 5),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
               offsetof(struct seccomp_data, instruction_pointer) + UPPER_HALF),
      IF_EQUAL(0, 3, 0),
      LOAD(nr),
      IF_EQUAL(SYS_exit_group, 2, 0),
      IF_EQUAL(reads_counter ? SYS_read : SYS_exit_group, 1, 0),
      BPF_STMT(BPF_RET, SECCOMP_RET_TRAP),
      BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
  };
#undef LOAD
#undef IF_EQUAL
  // Without SPEC_ALLOW, kernels before 5.16 switch off speculative store bypass for a filtered
  // process, which makes some loops six times slower. The strict mode would disable the tick
  // counter.
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                 &(struct sock_fprog){MCA_COUNT(filter), filter}) == 0;
}

static void be_child(const McaSandboxJob *job, const McaHost *host, Mailbox *mailbox) {
  close(STDIN_FILENO);
  if (job->prepare && !job->prepare(job->context, &mailbox->error))
    return;
  // A process that is not dumpable leaves no core file.
  if (prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) != 0 || !catch_signals(mailbox) ||
      !limit_time(job->milliseconds) ||
      !forbid_system_calls(host->audit_architecture, job->reads_counter)) {
    mca_fail(&mailbox->error, "cannot set up the sandbox: %s", strerror(errno));
    mailbox->refused = true;
    return;
  }
  job->run(job->context, mailbox->result);
  mailbox->finished = true;
}

static bool explain(const Mailbox *mailbox, int status, McaFault *fault, McaError *error) {
  int signal = mailbox->signal ? mailbox->signal : WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  switch (signal) {
  case 0:
    return mca_fail(error, "%.1000s", mailbox->error.message);
  case SIGILL:
    return mca_fail(error, "%s", mca_illegal_instruction);
  case SIGSYS:
    return mca_fail(error, "it makes a system call");
  case SIGPROF:
  case SIGXCPU:
    return mca_fail(error, "it did not finish within the time limit");
  case SIGFPE:
    return mca_fail(error, "arithmetic fault: a division by zero or one that overflows");
  case SIGTRAP:
    return mca_fail(error, "it hits a breakpoint");
  case SIGSEGV:
  case SIGBUS:
    if (mailbox->signal_code == SI_KERNEL || !mailbox->signal)
      return mca_fail(error, "protection fault: a privileged instruction, or an address that is "
                             "misaligned or out of range");
    *fault = (McaFault){.unmapped = signal == SIGSEGV && mailbox->signal_code == SEGV_MAPERR,
                        .address = mailbox->fault_address};
    return mca_fail(error, "memory fault at address 0x%llx", (unsigned long long)fault->address);
  default:
    return mca_fail(error, "it was ended by signal %d", signal);
  }
}

bool mca_sandbox_run(const McaSandboxJob *job, McaFault *fault, McaError *error) {
  *fault = (McaFault){.refused = true};
  const McaHost *host = mca_bench_host(error);
  if (!host)
    return false;
  size_t size = sizeof(Mailbox) + job->result_size;
  Mailbox *mailbox = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (mailbox == MAP_FAILED)
    return mca_fail(error, "cannot map memory: %s", strerror(errno));
  mca_fail(&mailbox->error, "it ended its process");
  pid_t child = fork();
  if (child == 0) {
    be_child(job, host, mailbox);
    leave();
  }
  int status = 0;
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
    continue;
  bool finished = mailbox->finished;
  fault->refused = child < 0 || mailbox->refused;
  if (child < 0)
    mca_fail(error, "cannot start a process: %s", strerror(errno));
  else if (!finished)
    explain(mailbox, status, fault, error);
  else if (job->result_size)
    memcpy(job->result, mailbox->result, job->result_size);
  munmap(mailbox, size);
  return finished;
}
