// An event that follows the program's children must be opened for each processor, and each has a
// ring of records. They are put in the order of time, since a sample on one processor can only be
// placed once the mapping that was made on another is known.
#include "profile/timer.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/numbering.h"
#include "base/sorted.h"
#include "profile/stopped_thread.h"

enum {
  PERIOD = 199999, // nanoseconds; no round number, so as not to keep step with the program
  RING_PAGES = 32, // for half a second of samples
  SAMPLED_REGISTERS = 1 << 4 | 1 << 5 | 1 << 9, // rsi, rdi and the flags, as x86 numbers them
};
static const double SECONDS_BETWEEN_READS = 0.02;

// A record as it lies in a ring. All but samples end with their thread and their time.
typedef union Record {
  struct perf_event_header header;
  struct {
    uint64_t header, address;
    uint32_t process, thread;
    uint64_t time, has_registers, rsi, rdi, flags;
  } sample;
  struct {
    uint64_t header;
    uint32_t process, thread;
    uint64_t start, size, offset;
  } mapping; // its path follows
  struct {
    uint64_t header;
    uint32_t process, parent;
  } fork;
  struct {
    uint64_t header, id, count;
  } lost;
} Record;

typedef struct Timed {
  uint64_t time;
  const Record *record;
} Timed;

// Newest first. A child shares the list that its parent had.
typedef struct Mapped {
  McaMapping mapping;
  const struct Mapped *older;
} Mapped;

typedef struct Ring {
  int file;
  struct perf_event_mmap_page *head;
} Ring;

struct McaTimer {
  McaArena *arena;
  size_t page_size;
  MCA_LIST(Ring) rings;
  McaNumbering *process_numbers;
  MCA_LIST(const Mapped *) processes;
  McaSamples *samples;
  uint64_t sampled; // nanoseconds
};

void mca_close_timer(McaTimer *timer) {
  for (size_t i = 0; timer && i < timer->rings.count; i++) {
    if (timer->rings.items[i].head != MAP_FAILED)
      munmap(timer->rings.items[i].head, (RING_PAGES + 1) * timer->page_size);
    close(timer->rings.items[i].file);
  }
}

static bool add_ring(McaTimer *timer, pid_t child, int processor) {
  struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                  .size = sizeof event,
                                  .config = PERF_COUNT_SW_TASK_CLOCK,
                                  .sample_period = PERIOD,
                                  .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                                 PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER,
                                  .sample_regs_user = SAMPLED_REGISTERS,
                                  .disabled = child != 0,
                                  .enable_on_exec = 1,
                                  .inherit = 1,
                                  .exclude_kernel = 1,
                                  .exclude_hv = 1,
                                  .mmap = 1,
                                  .task = 1,
                                  .sample_id_all = 1,
                                  .use_clockid = 1,
                                  .clockid = CLOCK_MONOTONIC};
  int file = (int)syscall(SYS_perf_event_open, &event, child, processor, -1, PERF_FLAG_FD_CLOEXEC);
  if (file < 0)
    return errno == ENODEV; // it is offline
  Ring *ring = MCA_PUSH(timer->arena, &timer->rings);
  *ring = (Ring){file, mmap(NULL, (RING_PAGES + 1) * timer->page_size, PROT_READ | PROT_WRITE,
                            MAP_SHARED, file, 0)};
  return ring->head != MAP_FAILED;
}

McaTimer *mca_attach_timer(pid_t child, McaArena *arena) {
  McaTimer *timer = MCA_NEW(arena, McaTimer, 1);
  *timer = (McaTimer){.arena = arena,
                      .page_size = (size_t)sysconf(_SC_PAGESIZE),
                      .process_numbers = mca_numbering_new(arena)};
  bool is_allowed = true;
  for (int processor = 0; is_allowed && processor < sysconf(_SC_NPROCESSORS_CONF); processor++)
    is_allowed = add_ring(timer, child, processor);
  if (is_allowed && timer->rings.count)
    return timer;
  mca_close_timer(timer);
  return NULL;
}

static const Mapped **mappings_of(McaTimer *timer, uint32_t process) {
  size_t number = mca_number_of_bytes(timer->process_numbers, &process, sizeof process);
  return number < timer->processes.count ? &timer->processes.items[number]
                                         : MCA_PUSH(timer->arena, &timer->processes);
}

static void add_mapping(McaTimer *timer, const Record *record) {
  const char *path = (const char *)(&record->mapping + 1);
  const Mapped **newest = mappings_of(timer, record->mapping.process);
  Mapped *mapped = MCA_NEW(timer->arena, Mapped, 1);
  *mapped = (Mapped){{record->mapping.start, record->mapping.start + record->mapping.size,
                      record->mapping.offset, mca_path_number(timer->samples, path)},
                     *newest};
  *newest = mapped;
}

static void note_unplaced(McaTimer *timer, const char *name, McaActivity activity,
                          uint64_t nanoseconds) {
  McaMapping nowhere = {.path = mca_path_number(timer->samples, name)};
  mca_note_sample(timer->samples, &nowhere, 0, activity, nanoseconds);
  timer->sampled += nanoseconds;
}

// The kernel leaves a fault with interrupts off, so a tick in that time comes to light in the
// program, at the instruction that is to be tried again.
static bool ends_fault(const McaTimer *timer, const Record *record, const McaMapping *mapping) {
  if (!record->sample.has_registers || !mca_will_resume(record->sample.flags))
    return false;
  uint64_t code = 0, offset = record->sample.address - mapping->start + mapping->offset;
  int file = open(mca_numbered_path(timer->samples, mapping->path), O_RDONLY | O_CLOEXEC);
  bool is_read = file >= 0 && pread(file, &code, sizeof code, (off_t)offset) > 0;
  if (file >= 0)
    close(file);
  return is_read && mca_resumes_from_fault(code, record->sample.rsi, record->sample.rdi);
}

static void add_sample(McaTimer *timer, const Record *record) {
  uint64_t address = record->sample.address;
  const Mapped *mapped = *mappings_of(timer, record->sample.process);
  while (mapped && (address < mapped->mapping.start || address >= mapped->mapping.end))
    mapped = mapped->older;
  if (!mapped) {
    note_unplaced(timer, "[unknown]", MCA_IN_PROGRAM, PERIOD);
    return;
  }
  mca_note_sample(timer->samples, &mapped->mapping, address,
                  ends_fault(timer, record, &mapped->mapping) ? MCA_IN_FAULT : MCA_IN_PROGRAM,
                  PERIOD);
  timer->sampled += PERIOD;
}

static void follow(McaTimer *timer, const Record *record) {
  if (record->header.type == PERF_RECORD_SAMPLE) {
    add_sample(timer, record);
  } else if (record->header.type == PERF_RECORD_MMAP) {
    add_mapping(timer, record);
  } else if (record->header.type == PERF_RECORD_LOST) {
    note_unplaced(timer, "[unknown]", MCA_IN_PROGRAM, record->lost.count * PERIOD);
  } else if (record->header.type == PERF_RECORD_FORK) {
    const Mapped *inherited = *mappings_of(timer, record->fork.parent);
    *mappings_of(timer, record->fork.process) = inherited;
  }
}

// A record may run round the end of the ring, which its words never do.
static const Record *copy_record(const McaTimer *timer, const Ring *ring, uint64_t position,
                                 McaArena *arena) {
  const uint64_t *words = (const uint64_t *)((const char *)ring->head + timer->page_size);
  size_t ring_words = RING_PAGES * timer->page_size / sizeof *words;
  size_t first = position / sizeof *words % ring_words;
  struct perf_event_header header;
  memcpy(&header, &words[first], sizeof header);
  char *copy = mca_alloc(arena, header.size + sizeof(Record), 1);
  for (size_t i = 0; i < header.size / sizeof *words; i++)
    memcpy(copy + i * sizeof *words, &words[(first + i) % ring_words], sizeof *words);
  return (const Record *)copy;
}

static uint64_t time_of(const Record *record) {
  uint64_t time = record->sample.time;
  if (record->header.type != PERF_RECORD_SAMPLE)
    memcpy(&time, (const char *)record + record->header.size - sizeof time, sizeof time);
  return time;
}

static int by_time(const void *left, const void *right) {
  return MCA_ORDER(((const Timed *)left)->time, ((const Timed *)right)->time);
}

// Records from after the start of this call wait for the next, so that none overtakes another.
static void read_rings(McaTimer *timer) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  uint64_t latest = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
  McaArena *scratch = mca_arena_child(timer->arena);
  MCA_LIST(Timed) records = {0};
  for (const Ring *ring = timer->rings.items; ring < MCA_END(&timer->rings); ring++) {
    uint64_t position = ring->head->data_tail;
    for (uint64_t end = __atomic_load_n(&ring->head->data_head, __ATOMIC_ACQUIRE);
         position < end;) {
      const Record *record = copy_record(timer, ring, position, scratch);
      if (time_of(record) > latest)
        break;
      *MCA_PUSH(scratch, &records) = (Timed){time_of(record), record};
      position += record->header.size;
    }
    __atomic_store_n(&ring->head->data_tail, position, __ATOMIC_RELEASE);
  }
  MCA_SORT(&records, by_time);
  for (size_t i = 0; i < records.count; i++)
    follow(timer, records.items[i].record);
  mca_arena_free(scratch);
}

int mca_run_timed(McaTimer *timer, McaLauncher *launcher, pid_t child, McaSamples *samples) {
  timer->samples = samples;
  int status = 0;
  for (bool has_ended = false; !has_ended; read_rings(timer)) {
    mca_launcher_wait(launcher, child, SECONDS_BETWEEN_READS);
    has_ended = waitpid(child, &status, WNOHANG) != 0;
  }
  uint64_t whole = 0;
  for (size_t i = 0; i < timer->rings.count; i++) {
    uint64_t nanoseconds;
    if (read(timer->rings.items[i].file, &nanoseconds, sizeof nanoseconds) == sizeof nanoseconds)
      whole += nanoseconds;
  }
  if (whole > timer->sampled)
    note_unplaced(timer, "[kernel]", MCA_IN_KERNEL, whole - timer->sampled);
  return status;
}
