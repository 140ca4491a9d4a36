// Core cycles on a host whose clock rate moves and whose cores are shared.
//
// A virtual machine seldom has a cycle counter, and its tick counter runs at a rate that is not the
// core's. So each sample is bracketed by *yardsticks*, short code whose cycles are known. A chain
// of multiplications gives the ticks in a cycle just then. The others show whether the core's other
// thread was awake, or the chip throttled, and so which samples to believe. Noise comes in bursts,
// so a figure is the median of a few *visits* of some milliseconds each, with waits between them.
// doc/measuring.md has the details.
#ifndef MCA_BENCH_CLOCK_H
#define MCA_BENCH_CLOCK_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/seconds.h"
#include "bench/counter.h"

// Runs something `repeats` times, at least once.
typedef void McaRepeat(void *context, uint64_t repeats);

// What a host's ISA supplies for the clock. Each repeat is MCA_YARDSTICK_LENGTH steps.
typedef struct McaYardsticks {
  uint64_t (*ticks)(void);    // at a constant rate, once all earlier instructions have finished
  McaRepeat *additions;       // a chain, one cycle each
  McaRepeat *multiplications; // a chain, which the core's other thread hardly disturbs
  McaRepeat *no_operations;   // as fast as the core issues, which the other thread does disturb
  // A loop of nothing but its branch. While the other thread is awake, even if it is stalled and
  // issues nothing, the two take turns to fetch.
  McaRepeat *empty_loop;
  // A loop that does all it can in one cycle, and so slows down when the chip throttles.
  McaRepeat *busy_loop;
} McaYardsticks;
enum { MCA_YARDSTICK_LENGTH = 240 };

typedef struct McaClockOptions {
  double patience;   // seconds to wait for a quiet moment, for each figure
  bool allows_noise; // takes every sample, so that figures are rough but prompt
} McaClockOptions;
enum { MCA_DEFAULT_PATIENCE = 60 };

typedef struct McaClock {
  const McaYardsticks *yardsticks;
  McaClockOptions options;
  McaCounter counter;
  double multiply_latency;
  // The best and worst seen so far, in cycles a step; 0 until there is one.
  struct McaRecords {
    double idle_nop, shared_nop, fastest_busy_loop, slowest_busy_loop;
    unsigned glances; // at an idle core
  } records;
} McaClock;

// What some work needs of the core's other thread.
typedef enum McaNeed {
  MCA_NEEDS_IDLE_CORE,
  MCA_NEEDS_GAPS,    // a long run of instructions without branches: moments when it is stalled
  MCA_NEEDS_NOTHING, // a dependency chain
} McaNeed;

typedef struct McaTimedWork {
  McaRepeat *run;
  McaRepeat *baseline; // optional: its time is subtracted, which cancels set-up that both share
  void *context;
  McaNeed need;
} McaTimedWork;

typedef struct McaTime {
  double cycles;    // per repeat
  double spread;    // of the samples or visits around that, as a share of it
  double busy_loop; // the yardstick's cycles meanwhile; 0 if unknown
  bool throttled;   // the chip held busy code back throughout, and perhaps this work too
} McaTime;

// Fails on a host whose ISA has no yardsticks.
bool mca_clock_open(McaClock *clock, McaClockOptions options, McaError *error);
// Says which clock is in use.
const char *mca_clock_name(const McaClock *clock);
// Whether the chip has been seen to hold busy code back.
bool mca_clock_throttles(const McaClock *clock);
// Watches the idle core until that is known either way; false if `deadline` came first.
bool mca_clock_watch(McaClock *clock, double deadline);

// One visit of a few milliseconds, in this process and without system calls. A repeat should take
// well under a millisecond, or interrupts will be in every sample. False when the host was too
// noisy.
bool mca_clock_visit(McaClock *clock, const McaTimedWork *work, McaTime *time);

typedef enum McaVisitOutcome {
  MCA_VISIT_CLEAN,
  MCA_VISIT_NOISY,
  MCA_VISIT_FAILED,  // because of the code
  MCA_VISIT_REFUSED, // the host would not run it, which says nothing of the code
} McaVisitOutcome;
typedef McaVisitOutcome McaVisitor(void *context, McaTime *time, McaError *error);

typedef struct McaEffort {
  unsigned visits;          // clean ones, of which the median counts
  bool outwaits_throttling; // for a tenth of the patience
  McaNeed need;
  double patience; // if not 0, instead of the clock's
} McaEffort;

// Visits until the effort is spent, and waits out bursts of noise in between.
McaVisitOutcome mca_clock_revisit(McaClock *clock, McaVisitor *visitor, void *context,
                                  McaEffort effort, McaTime *time, McaError *error);
// Three visits to trusted code. When the host is too noisy, the error says so.
bool mca_clock_time(McaClock *clock, const McaTimedWork *work, McaTime *time, McaError *error);

#endif
