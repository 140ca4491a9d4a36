// Runs a block through the renamer, the scheduler and retirement, with their finite buffers.
//
// It goes slot by slot in program order, not cycle by cycle. Nothing that is older ever waits for
// something younger, so a slot's issue, start and retirement follow from what has been worked out
// already. Each buffer is therefore only a history: an entry is free for this slot once the slot
// that came a buffer's length before it has retired.
#ifndef MCA_ANALYSIS_SIMULATOR_H
#define MCA_ANALYSIS_SIMULATOR_H

#include "analysis/frontend.h"
#include "analysis/moves.h"
#include "analysis/scheduler.h"
#include "analysis/trace.h"

// The cycles at which a buffer's `size` entries are free again, from the oldest on. They are a
// window that moves along an array with room for the whole run, which is quicker than a ring.
typedef struct McaBuffer {
  int32_t *oldest;
  size_t size;
} McaBuffer;

// A node may start `latency` cycles after the one whose place in the order of issue is `offset`
// from its own.
typedef struct McaWait {
  int32_t offset;
  int32_t latency;
} McaWait;

enum { MCA_INLINE_WAITS = 2 };

// A node, prepared for its many runs.
typedef struct McaTask {
  McaRequest request;
  McaWait waits[MCA_INLINE_WAITS]; // for its first edges; those that it lacks hold nothing up
  int32_t delay;                   // from its issue to its earliest start
  uint16_t latency;
  bool is_plain; // its request is, it has ports, and it has no further edge and no pacer
} McaTask;

typedef enum McaResults { MCA_NO_RESULT, MCA_INTEGER_RESULT, MCA_VECTOR_RESULT } McaResults;

// What the renamer takes as one.
typedef struct McaSlot {
  const McaTask *first, *end;
  uint32_t instruction;
  McaPorts claims;           // of its uops that have only one port
  McaCountPair most_waiting; // the uops that each scheduler may hold for these still to fit
  uint16_t limited;          // its uops that count against the core's `limited_uops`
  uint8_t width;             // the positions of a cycle that must be free
  uint8_t results;           // McaResults: the register file that it takes an entry of, if limited
  bool is_first, loads, stores;
  bool has_limits;     // any of `limited`, `results`, `loads` and `stores`
  bool has_queue;      // the port that it claims has a queue of its own
  bool has_more_steps; // of issuing: a queue, limited uops, or ports that are dealt in turn
  bool overwrites;     // it writes registers that an eliminated move may have shared
  bool is_delivered;   // it is the first of its instruction, and the front end may hold it up
} McaSlot;

typedef struct McaRecorder McaRecorder;
typedef struct McaReplay McaReplay;

typedef struct McaSimulator {
  const McaBlock *block;
  const McaParameters *core;
  const McaLayout *layout;
  McaSlot *slots;
  bool front_end_limits; // otherwise the renamer's queue is never empty
  McaScheduler scheduler;
  McaBuffer queue, loads, stores, results[MCA_VECTOR_RESULT + 1];
  // Both point past their latest entry.
  int32_t *starts;  // of the nodes
  int32_t *retired; // the cycle after each slot retired
  double *pacers;
  uint32_t iteration, most_iterations;
  uint64_t signature; // of where and when, from their issue, the latest iteration's uops ran
  int issued_in_cycle, limited_in_cycle;
  int issue_width;
  ptrdiff_t retire_width, reorder_buffer;
  int32_t retire_cycle;
  McaRecorder *recorder; // for a trace; NULL otherwise
  McaReplay *replay;     // for a stretch of a real run; NULL otherwise
  McaMoves moves;
  McaFrontEnd front;
} McaSimulator;

void mca_simulator_start(McaSimulator *simulator, const McaLayout *layout, bool front_end_limits,
                         uint32_t most_iterations, McaArena *arena);
void mca_simulator_run_iteration(McaSimulator *simulator);

// What the simulator tells its recorder, about the cycle and the iteration that it is in.
void mca_record_stall(McaSimulator *simulator, int32_t until, McaStall stall);
void mca_record_uop(McaSimulator *simulator, const McaNode *node, int32_t ready,
                    McaPlacement placement);
void mca_record_slot(McaSimulator *simulator, const McaSlot *slot, int32_t done);

// Likewise its replay. The first returns when a uop that could start at `start` has its data.
int32_t mca_replay_access(McaSimulator *simulator, const McaNode *node, int32_t start);
void mca_replay_slot(McaSimulator *simulator, const McaSlot *slot, int32_t done);

// Cycles per iteration in the steady state, which is never below `bound`.
double mca_simulate(const McaLayout *layout, bool front_end_limits, double bound, McaArena *arena);

#endif
