#include "bench/clock.h"

#include <math.h>
#include <time.h>

#include "bench/bracket.h"
#include "bench/host.h"

enum {
  CHAIN_REPEATS = 20, // some 14,000 cycles: the tick counter may step by 30 at a time
  NOP_REPEATS = 60,
  LOOP_REPEATS = 12,
  OPENING_GLANCES = 40,
};
static const double nop_tolerance = 0.04;
// What the cores of the last ten years manage alone: four instructions and a taken branch a cycle.
static const double slowest_idle_nop = 0.27, slowest_idle_loop = 1.08;

void mca_clock_nap(void) { nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL); }

void mca_insert_sorted(double *values, unsigned count, double value) {
  for (; count > 0 && values[count - 1] > value; count--)
    values[count] = values[count - 1];
  values[count] = value;
}

uint64_t mca_clock_ticks(const McaClock *clock) {
  return clock->counter.running ? mca_counter_read(&clock->counter) : clock->yardsticks->ticks();
}

double mca_clock_ticks_of(const McaClock *clock, McaRepeat *run, void *context, uint64_t repeats) {
  uint64_t start = mca_clock_ticks(clock);
  run(context, repeats);
  return (double)(mca_clock_ticks(clock) - start);
}

// Of one step. The difference between two lengths leaves out the cost of reading the clock.
static double yardstick_ticks(const McaClock *clock, McaRepeat *run, uint64_t repeats) {
  double overhead =
      fmin(mca_clock_ticks_of(clock, run, NULL, 1), mca_clock_ticks_of(clock, run, NULL, 1));
  return fmax(1, mca_clock_ticks_of(clock, run, NULL, repeats + 1) - overhead) /
         (double)(repeats * MCA_YARDSTICK_LENGTH);
}

McaBracket mca_bracket_take(const McaClock *clock) {
  const McaYardsticks *yardsticks = clock->yardsticks;
  double nop = yardstick_ticks(clock, yardsticks->no_operations, NOP_REPEATS);
  double cycle =
      yardstick_ticks(clock, yardsticks->multiplications, CHAIN_REPEATS) / clock->multiply_latency;
  double busy = yardstick_ticks(clock, yardsticks->busy_loop, LOOP_REPEATS);
  double empty = yardstick_ticks(clock, yardsticks->empty_loop, LOOP_REPEATS);
  return (McaBracket){cycle, nop / cycle, empty / cycle, busy / cycle};
}

bool mca_bracket_is_idle(const McaClock *clock, McaBracket bracket) {
  double record = clock->records.idle_nop;
  return bracket.empty_loop <= slowest_idle_loop &&
         bracket.nop <= (record ? record * (1 + nop_tolerance) : slowest_idle_nop);
}

double mca_clock_glance(McaClock *clock) {
  enum { BRACKETS = 5 };
  double busy[BRACKETS], rates[BRACKETS];
  mca_bracket_take(clock); // brings the yardsticks back into the caches
  for (unsigned i = 0; i < BRACKETS; i++) {
    McaBracket bracket = mca_bracket_take(clock);
    if (!mca_bracket_is_idle(clock, bracket))
      return 0;
    mca_insert_sorted(busy, i, bracket.busy_loop);
    mca_insert_sorted(rates, i, bracket.ticks_per_cycle);
  }
  // An interrupt in the chain would make everything else look fast.
  if (rates[BRACKETS - 1] > rates[0] * 1.02)
    return 0;
  double median = busy[BRACKETS / 2];
  struct McaRecords *records = &clock->records;
  records->glances++;
  records->slowest_busy_loop = fmax(records->slowest_busy_loop, median);
  records->fastest_busy_loop =
      records->fastest_busy_loop ? fmin(records->fastest_busy_loop, median) : median;
  return median;
}

// A whole number of cycles, which the best of many short runs shows even on a shared core.
static double find_multiply_latency(const McaClock *clock) {
  const McaYardsticks *yardsticks = clock->yardsticks;
  double addition = INFINITY, multiplication = INFINITY;
  for (unsigned round = 0; round < 300; round++) {
    addition = fmin(addition, mca_clock_ticks_of(clock, yardsticks->additions, NULL, 16));
    multiplication =
        fmin(multiplication, mca_clock_ticks_of(clock, yardsticks->multiplications, NULL, 16));
  }
  return fmax(1, round(multiplication / addition));
}

bool mca_clock_open(McaClock *clock, McaClockOptions options, McaError *error) {
  const McaHost *host = mca_bench_host(error);
  if (!host)
    return false;
  *clock = (McaClock){.yardsticks = host->yardsticks, .options = options};
  mca_counter_open(&clock->counter);
  clock->multiply_latency = find_multiply_latency(clock);
  for (unsigned i = 0; i < OPENING_GLANCES && !options.allows_noise; i++) {
    mca_clock_glance(clock);
    mca_clock_nap();
  }
  return true;
}

const char *mca_clock_name(const McaClock *clock) {
  if (clock->counter.running)
    return clock->options.allows_noise ? "PAPI's cycle counter, without rejecting noise"
                                       : "PAPI's cycle counter";
  return clock->options.allows_noise
             ? "the time-stamp counter, without rejecting noise"
             : "the time-stamp counter, scaled by a chain of multiplications";
}
