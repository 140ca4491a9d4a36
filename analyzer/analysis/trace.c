// Records what the simulator does.
#include "analysis/simulator.h"

struct McaRecorder {
  McaArena *arena;
  McaTraceRow *rows;
  MCA_LIST(McaTraceCycle) cycles; // until the end, `in_scheduler` has the uops that enter it
};

static McaTraceCycle *cycle_at(McaRecorder *recorder, int32_t cycle) {
  while (recorder->cycles.count <= (size_t)cycle)
    (void)MCA_PUSH(recorder->arena, &recorder->cycles);
  return &recorder->cycles.items[cycle];
}

static McaTraceRow *row_of(const McaSimulator *simulator, uint32_t instruction) {
  return &simulator->recorder
              ->rows[simulator->iteration * simulator->block->listing.count + instruction];
}

void mca_record_stall(McaSimulator *simulator, int32_t until, McaStall stall) {
  for (int32_t cycle = simulator->scheduler.now; cycle < until; cycle++) {
    McaTraceCycle *idle = cycle_at(simulator->recorder, cycle);
    idle->stall = idle->issued < simulator->core->issue_width ? (uint8_t)stall : MCA_STALL_NONE;
  }
}

void mca_record_uop(McaSimulator *simulator, const McaNode *node, int32_t ready,
                    McaPlacement placement) {
  McaTraceRow *row = row_of(simulator, node->instruction);
  if (!row->started || (uint32_t)placement.cycle < row->started) {
    row->ready = (uint32_t)ready;
    row->started = (uint32_t)placement.cycle;
  }
  if ((uint32_t)placement.cycle > row->last_started)
    row->last_started = (uint32_t)placement.cycle;
  if (placement.port) {
    row->ports |= placement.port;
    cycle_at(simulator->recorder, placement.cycle)->executed++;
    cycle_at(simulator->recorder, simulator->scheduler.now)->in_scheduler++;
  }
}

void mca_record_slot(McaSimulator *simulator, const McaSlot *slot, int32_t done) {
  McaTraceRow *row = row_of(simulator, slot->instruction);
  if (slot->is_first)
    row->issued = (uint32_t)simulator->scheduler.now;
  if ((uint32_t)done > row->finished)
    row->finished = (uint32_t)done;
  row->retired = (uint32_t)simulator->retire_cycle;
  cycle_at(simulator->recorder, simulator->retire_cycle)->retired++;
  cycle_at(simulator->recorder, simulator->scheduler.now)->issued++;
}

static void complete(const McaBlock *block, McaTrace *trace) {
  for (size_t i = 0; i < trace->iterations * block->listing.count; i++) {
    McaTraceRow *row = &trace->rows[i];
    if (!block->steps[i % block->listing.count].slots)
      *row = row[-1];
    else if (!row->started)
      row->ready = row->started = row->last_started = row->issued;
  }
  int in_scheduler = 0, in_reorder_buffer = 0;
  for (McaTraceCycle *cycle = trace->cycles; cycle < trace->cycles + trace->cycle_count; cycle++) {
    in_scheduler += cycle->in_scheduler - cycle->executed;
    in_reorder_buffer += cycle->issued - cycle->retired;
    cycle->in_scheduler = (uint16_t)in_scheduler;
    cycle->in_reorder_buffer = (uint16_t)in_reorder_buffer;
  }
}

bool mca_trace(const McaAnalysis *analysis, size_t iterations, McaArena *arena, McaTrace *trace,
               McaError *error) {
  const McaBlock *block = &analysis->block;
  size_t per_iteration = block->slots > block->listing.count ? block->slots : block->listing.count;
  if (iterations > MCA_MAX_TRACE_ROWS / per_iteration ||
      (double)iterations * analysis->cycles > 10.0 * MCA_MAX_TRACE_ROWS)
    return mca_fail(error, "%zu iterations of this loop are past the limit of %d traced uops",
                    iterations, MCA_MAX_TRACE_ROWS);
  McaLayout layout = mca_layout_new(block, arena);
  mca_layout_place(&layout, analysis->offset);
  McaRecorder recorder = {.arena = arena,
                          .rows = MCA_NEW(arena, McaTraceRow, iterations * block->listing.count)};
  McaSimulator simulator;
  mca_simulator_start(&simulator, &layout, true, (uint32_t)iterations, arena);
  simulator.recorder = &recorder;
  for (size_t i = 0; i < iterations; i++)
    mca_simulator_run_iteration(&simulator);
  *trace = (McaTrace){iterations, recorder.rows, recorder.cycles.items, recorder.cycles.count};
  complete(block, trace);
  return true;
}
