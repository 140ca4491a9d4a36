#include "profile/tracer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/seconds.h"
#include "profile/cut_calls.h"
#include "profile/stopped_thread.h"

typedef struct Thread {
  pid_t id;
  uint64_t nanoseconds; // of processor time, at its last sample
  bool is_asked;        // to stop for a sample
  McaCutTransfer transfer;
  McaArena *arena;
  MCA_LIST(McaMapping) mappings; // of code
  double mappings_expire;        // since a library can be unloaded, and another take its place
} Thread;

typedef struct Tracer {
  McaArena *arena;
  McaSamples *samples;
  MCA_LIST(Thread) threads;
} Tracer;

static Thread *find_thread(Tracer *tracer, pid_t id) {
  for (size_t i = 0; i < tracer->threads.count; i++) {
    if (tracer->threads.items[i].id == id)
      return &tracer->threads.items[i];
  }
  Thread *thread = MCA_PUSH(tracer->arena, &tracer->threads);
  *thread = (Thread){.id = id, .arena = mca_arena_child(tracer->arena)};
  return thread;
}

static void drop_thread(Tracer *tracer, pid_t id) {
  Thread *thread = find_thread(tracer, id);
  mca_arena_free(thread->arena);
  *thread = tracer->threads.items[--tracer->threads.count];
}

static int open_about(const Thread *thread, const char *name) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/task/%d/%s", thread->id, thread->id, name);
  return open(path, O_RDONLY | O_CLOEXEC);
}

static void read_about(const Thread *thread, const char *name, char *text, size_t capacity) {
  int file = open_about(thread, name);
  ssize_t size = file < 0 ? 0 : read(file, text, capacity - 1);
  text[size > 0 ? size : 0] = '\0';
  if (file >= 0)
    close(file);
}

// The state follows the program's name, which is in brackets and may hold any character.
static bool is_running(const Thread *thread) {
  char text[96];
  read_about(thread, "stat", text, sizeof text);
  const char *name_end = strrchr(text, ')');
  return name_end && strncmp(name_end, ") R", 3) == 0;
}

static void read_mappings(Tracer *tracer, Thread *thread) {
  thread->mappings.count = 0;
  thread->mappings_expire = mca_seconds_now() + 0.1;
  FILE *file = fdopen(open_about(thread, "maps"), "r");
  if (!file)
    return;
  char *line = NULL, rights[5];
  for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
    McaMapping mapping;
    int path = 0;
    line[strcspn(line, "\n")] = '\0';
    if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %*s %n", &mapping.start,
               &mapping.end, rights, &mapping.offset, &path) != 4 ||
        rights[2] != 'x' || !path)
      continue;
    mapping.path = mca_path_number(tracer->samples, line + path);
    *MCA_PUSH(thread->arena, &thread->mappings) = mapping;
  }
  free(line);
  fclose(file);
}

static const McaMapping *find_mapping(const Thread *thread, uint64_t address) {
  for (size_t i = 0; i < thread->mappings.count; i++) {
    if (address >= thread->mappings.items[i].start && address < thread->mappings.items[i].end)
      return &thread->mappings.items[i];
  }
  return NULL;
}

static void take_sample(Tracer *tracer, Thread *thread) {
  McaThreadPosition position;
  if (!mca_thread_position(thread->id, &position))
    return;
  char text[96];
  read_about(thread, "schedstat", text, sizeof text);
  uint64_t nanoseconds = strtoull(text, NULL, 10), before = thread->nanoseconds;
  thread->nanoseconds = nanoseconds;
  if (mca_seconds_now() > thread->mappings_expire || !find_mapping(thread, position.address))
    read_mappings(tracer, thread);
  const McaMapping *mapping = find_mapping(thread, position.address);
  if (mapping && nanoseconds > before)
    mca_note_sample(tracer->samples, mapping, position.address, position.activity,
                    nanoseconds - before);
}

// Returns the signal that the thread is to get when it goes on.
static int handle_stop(Tracer *tracer, pid_t id, int status) {
  int event = status >> 16, signal = WSTOPSIG(status);
  unsigned long former_id;
  // A thread that executes a program takes over the id of its process.
  if (event == PTRACE_EVENT_EXEC && ptrace(PTRACE_GETEVENTMSG, id, NULL, &former_id) == 0 &&
      (pid_t)former_id != id)
    drop_thread(tracer, (pid_t)former_id);
  Thread *thread = find_thread(tracer, id);
  bool was_asked = thread->is_asked;
  thread->is_asked = false;
  if (event == PTRACE_EVENT_EXEC) {
    thread->mappings.count = 0;
    take_sample(tracer, thread);
  } else if (event == PTRACE_EVENT_STOP && signal == SIGTRAP && was_asked) {
    take_sample(tracer, thread);
    mca_resume_system_call(id, &thread->transfer);
  } else if (!event && signal == (SIGTRAP | 0x80)) {
    // Or the next sample, in the program's own code, would get the time of the transfer.
    if (mca_continue_transfer(id, &thread->transfer))
      take_sample(tracer, thread);
  } else if (!event) {
    // A traced thread is woken even by a signal that it ignores.
    if (signal == SIGCHLD || signal == SIGWINCH)
      mca_resume_system_call(id, &thread->transfer);
    return signal;
  }
  return 0;
}

static void let_go_on(Tracer *tracer, pid_t id, int status) {
  long signal = handle_stop(tracer, id, status);
  // A job that the user has suspended stays so.
  if (status >> 16 == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP)
    ptrace(PTRACE_LISTEN, id, NULL, NULL);
  else
    ptrace(find_thread(tracer, id)->transfer.moved ? PTRACE_SYSCALL : PTRACE_CONT, id, NULL,
           signal);
}

static void ask_for_samples(Tracer *tracer) {
  for (size_t i = 0; i < tracer->threads.count; i++) {
    Thread *thread = &tracer->threads.items[i];
    if (!thread->is_asked && !thread->transfer.moved && is_running(thread))
      thread->is_asked = ptrace(PTRACE_INTERRUPT, thread->id, NULL, NULL) == 0;
  }
}

// Short at first, so that a short run has samples too, and random, so that it cannot keep step
// with the program.
static double next_interval(const Tracer *tracer, double elapsed, unsigned *seed) {
  double interval = elapsed < 1 ? 0.0003 : elapsed < 10 ? 0.001 : 0.004;
  return fmax(interval, 0.00005 * (double)tracer->threads.count) *
         (0.5 + rand_r(seed) / (double)RAND_MAX);
}

bool mca_attach_tracer(pid_t child, McaError *error) {
  long options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                 PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD;
  if (access("/proc/self/schedstat", R_OK) != 0)
    return mca_fail(error, "cannot time the program, since /proc/self/schedstat is missing; "
                           "--counts-only does without");
  return ptrace(PTRACE_SEIZE, child, NULL, options) == 0 ||
         mca_fail(error,
                  "cannot time the program, since ptrace fails (%s); --counts-only does without",
                  strerror(errno));
}

// Processes that outlive the program go on by themselves.
static void release_rest(Tracer *tracer) {
  while (tracer->threads.count) {
    pid_t id = tracer->threads.items[0].id;
    int status;
    tracer->threads.items[0].is_asked = true;
    if (ptrace(PTRACE_INTERRUPT, id, NULL, NULL) == 0 && waitpid(id, &status, __WALL) == id &&
        WIFSTOPPED(status)) {
      long signal = handle_stop(tracer, id, status);
      mca_end_transfer(id, &find_thread(tracer, id)->transfer);
      ptrace(PTRACE_DETACH, id, NULL, signal);
    }
    drop_thread(tracer, id);
  }
}

int mca_run_traced(McaLauncher *launcher, pid_t child, McaSamples *samples, McaArena *arena) {
  Tracer tracer = {.arena = arena, .samples = samples};
  int status = 0;
  double start = mca_seconds_now(), next = start;
  unsigned seed = 1;
  for (bool has_ended = false; !has_ended;) {
    mca_launcher_wait(launcher, child, next - mca_seconds_now());
    int change;
    for (pid_t id; (id = waitpid(-1, &change, __WALL | WNOHANG)) > 0;) {
      if (WIFSTOPPED(change))
        let_go_on(&tracer, id, change);
      else
        drop_thread(&tracer, id);
      if (id == child && !WIFSTOPPED(change)) {
        status = change;
        has_ended = true;
      }
    }
    double now = mca_seconds_now();
    if (now >= next && !has_ended) {
      ask_for_samples(&tracer);
      next = now + next_interval(&tracer, now - start, &seed);
    }
  }
  release_rest(&tracer);
  return status;
}
