// Our model in llvm-mca's terms, and in the layouts of its views.
//
// Scripts parse those views, so the layout is llvm-mca's to the last blank, and the ports have
// LLVM's names. llvm_region.c analyzes and traces a region once, and translates the results into
// the structures below. The views and the JSON then only print those, and so agree with each other.
#ifndef MCA_PEERS_LLVM_H
#define MCA_PEERS_LLVM_H

#include <stdio.h>

#include "analysis/trace.h"

enum { MCA_LLVM_MAX_RESOURCES = 2 * MCA_MAX_PORTS };

typedef struct McaLlvmOptions {
  size_t iterations, timeline_iterations, timeline_cycles;
  bool tables; // each instruction on its own, without a simulation
  bool bottleneck, info, encoding, dispatch, scheduler, retire, register_file, pressure, timeline;
} McaLlvmOptions;

// One unit of one of LLVM's resources; or a port of ours that LLVM lacks, once something uses it.
typedef struct McaLlvmResource {
  const char *name;
  unsigned number;
  int unit; // -1 for the only one
} McaLlvmResource;

typedef struct McaLlvmInstruction {
  const char *text;
  const McaInstruction *decoded;
  unsigned uops, latency;
  double throughput;
  bool may_load, may_store, has_side_effects;
  float pressure[MCA_LLVM_MAX_RESOURCES];
} McaLlvmInstruction;

// One execution, in cycles from the first dispatch. LLVM's "dispatch" is our issue, and its
// "issue" our start.
typedef struct McaLlvmEvent {
  uint32_t dispatched, ready, issued, executed, retired;
} McaLlvmEvent;

// Cycles in which more was waiting than before, by what limits the loop.
typedef struct McaLlvmPressure {
  size_t any, resources, registers, memory;
} McaLlvmPressure;

typedef struct McaLlvmRegion {
  const char *name; // NULL for none
  bool is_marked;
  McaAnalysis analysis;
  McaLlvmInstruction *instructions;
  size_t count;
  // These are not set with `tables`.
  size_t total_cycles, total_uops;
  double throughput;
  McaTrace trace;       // of all iterations, or of as many as the simulator's limit allows
  McaLlvmEvent *events; // of the same
  size_t stalls[MCA_STALL_COUNT];
  McaLlvmPressure pressure;
} McaLlvmRegion;

typedef struct McaLlvmReport {
  McaLlvmOptions options;
  const McaCore *core;
  const char *cpu, *triple;
  McaLlvmResource resources[MCA_LLVM_MAX_RESOURCES];
  unsigned resource_count;
  MCA_LIST(McaLlvmRegion) regions;
} McaLlvmReport;

// Appends a region, whose name and texts the caller then sets. `report->core` must be set.
McaLlvmRegion *mca_llvm_add_region(McaLlvmReport *report, const McaListing *listing,
                                   McaArena *arena, McaError *error);
// Per iteration.
double mca_llvm_total_pressure(const McaLlvmRegion *region, unsigned resource);
// Whether the resource is one of those that limit the loop.
bool mca_llvm_is_saturated(const McaLlvmRegion *region, unsigned resource);
// The timeline's rows.
size_t mca_llvm_timeline_length(const McaLlvmReport *report, const McaLlvmRegion *region);

void mca_llvm_print_views(FILE *out, const McaLlvmReport *report, McaArena *arena);
void mca_llvm_print_json(FILE *out, const McaLlvmReport *report, McaArena *arena);

// Views of mca_llvm_print_views.
void mca_llvm_print_bottleneck(FILE *out, const McaLlvmReport *report, const McaLlvmRegion *region,
                               McaArena *arena);
void mca_llvm_print_statistics(FILE *out, const McaLlvmReport *report, const McaLlvmRegion *region,
                               McaArena *arena);
void mca_llvm_print_timeline(FILE *out, const McaLlvmReport *report, const McaLlvmRegion *region,
                             McaArena *arena);
// llvm-mca rounds halves up, and printf to even.
double mca_llvm_round(double value, int decimals);

#endif
