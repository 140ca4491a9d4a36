// Runs the simulator until its rate has settled.
#include "analysis/simulator.h"

// Lengths of a run in slots, then in iterations. Longer ones no longer lower the error.
enum { LONGEST_RUN = 1500, PROOF_OF_PERIOD = 32, PROOF_OF_BOUND = 400 };
enum { FEWEST_ITERATIONS = 6, LONGEST_PERIOD = 64 };

typedef struct Iteration {
  uint64_t signature;
  int32_t issued, retired;
  unsigned alike; // the number of the latest one before it with the same top byte of the signature
} Iteration;

typedef struct Run {
  Iteration *iterations;
  unsigned count;
  unsigned period, matches;     // the latest `matches` iterations were like those `period` before
  double worst_lag;             // of retirement behind the bound's pace
  uint16_t seen[UINT8_MAX + 1]; // the latest `count`, by the top byte of that iteration's signature
  unsigned calm;                // iterations since that last grew
} Run;

// Keeps the period while it holds, and otherwise tries the shortest that fits the latest iteration.
// A loop buffer repeats only after `unit` iterations.
static void follow_period(Run *run, unsigned unit) {
  Iteration *last = &run->iterations[run->count - 1];
  uint16_t *seen = &run->seen[last->signature >> 56];
  last->alike = *seen;
  *seen = (uint16_t)run->count;
  if (run->period && last->signature == (last - run->period)->signature) {
    run->matches++;
    return;
  }
  run->period = run->matches = 0;
  for (unsigned number = last->alike; number && run->count - number <= LONGEST_PERIOD;
       number = run->iterations[number - 1].alike) {
    unsigned period = run->count - number;
    if (last->signature == (last - period)->signature && (unit == 1 || period % unit == 0)) {
      run->period = period;
      run->matches = 1;
      return;
    }
  }
}

static void follow_lag(Run *run, double bound) {
  const Iteration *last = &run->iterations[run->count - 1];
  double lag = last->retired - run->count * bound;
  bool grows = (run->count == 1) | (lag > run->worst_lag + 1e-6);
  run->worst_lag = grows ? lag : run->worst_lag;
  run->calm = (run->calm + 1) * !grows;
}

// Comparing two whole stretches evens out where in a pattern each one ends.
static double average_rate(const Run *run) {
  unsigned stretch = run->count / 3;
  double cycles = 0;
  for (unsigned i = run->count - stretch; i < run->count; i++)
    cycles += run->iterations[i].retired - run->iterations[i - stretch].retired;
  return cycles / stretch / stretch;
}

// The rate is the bound once the loop has kept that pace for a while, and exact once iterations
// repeat. Otherwise it is the average over the later part of a bounded run.
double mca_simulate(const McaLayout *layout, bool front_end_limits, double bound, McaArena *arena) {
  unsigned slots = layout->block->slots;
  unsigned most = LONGEST_RUN / slots > FEWEST_ITERATIONS ? LONGEST_RUN / slots : FEWEST_ITERATIONS;
  // Straight-line code comes back to the same alignment only after many copies.
  unsigned proof =
      1 + PROOF_OF_PERIOD / slots + (layout->bytes_per_trip && front_end_limits ? 16 : 0);
  McaSimulator simulator;
  mca_simulator_start(&simulator, layout, front_end_limits, most, arena);
  Run run = {.iterations = mca_alloc_unset(arena, most, sizeof(Iteration))};
  double cycles = 0;
  while (cycles == 0) {
    mca_simulator_run_iteration(&simulator);
    Iteration *last = &run.iterations[run.count++];
    *last = (Iteration){simulator.signature, simulator.scheduler.now, simulator.retire_cycle, 0};
    follow_period(&run, layout->unrolling ? layout->unrolling : 1);
    follow_lag(&run, bound);
    if (run.calm >= 2 && run.calm * slots >= PROOF_OF_BOUND)
      break;
    if (run.matches >= proof && run.matches >= run.period &&
        last->issued > (last - run.period)->issued)
      cycles = (double)(last->issued - (last - run.period)->issued) / run.period;
    else if (run.count == most)
      cycles = average_rate(&run);
  }
  return cycles > bound ? cycles : bound;
}
