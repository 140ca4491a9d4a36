// A number of cycles with its parts, its range, and what it had to assume.
#ifndef MCA_ESTIMATE_COST_H
#define MCA_ESTIMATE_COST_H

#include "flow/facts.h"
#include "model/caches.h"

typedef enum McaPart {
  MCA_PART_CORE,
  MCA_PART_BRANCHES, // mispredictions
  MCA_PART_MEMORY,   // waiting for data from beyond L1
  MCA_PART_START_AND_END,
  MCA_PART_CALLS,
  MCA_PART_INNER_LOOPS,
  MCA_PART_COUNT,
} McaPart;

// As JSON spells it.
const char *mca_part_name(McaPart part);

// What the code leaves open.
typedef enum McaDoubtKind {
  MCA_DOUBT_PATH,       // which way a branch goes
  MCA_DOUBT_PREDICTION, // how predictable a branch on data is
  MCA_DOUBT_OVERLAP,    // whether a load reads what a store of an earlier trip wrote
  MCA_DOUBT_SPREAD,     // whether the indexes into a large table go all over it
  MCA_DOUBT_COUNT,      // how many elements an inner loop does: `amount`
  MCA_DOUBT_BYTES,      // how many bytes a call of the library works on: `amount`
  // These are about the core's timings: see premises.h.
  MCA_DOUBT_OPERANDS,     // how large those of an integer division are
  MCA_DOUBT_MICROCODE,    // whether it makes gathers slow
  MCA_DOUBT_FMA_UNITS,    // whether the chip has the second of the widest
  MCA_DOUBT_PAIRED_PORTS, // how much wide and narrow vectors get in each other's way
  MCA_DOUBT_LIBRARY,      // what the C library costs on another core than it was timed on
  MCA_DOUBT_KIND_COUNT,
} McaDoubtKind;

typedef struct McaDoubt {
  double stake;   // the cycles that depend on all doubts of the kind; 0 if there are none
  double largest; // those that depend on the one that the rest describes
  uint64_t address;
  McaLocation location; // if it is known
  double amount;
} McaDoubt;

typedef struct McaCost {
  double parts[MCA_PART_COUNT];
  double least, most;
  double from_memory; // the total if all data of unknown size came from memory
  // These take in inner loops and callees.
  double waits[MCA_MAX_LEVELS]; // for data, by the level that it comes from
  double transfers;             // the time that the caches alone would need
  McaDoubt doubts[MCA_DOUBT_KIND_COUNT];
} McaCost;

double mca_total(const McaCost *cost);
// Adds `factor` times `other`: part by part, or all of it to `part` unless that is MCA_PART_COUNT.
void mca_add_cost(McaCost *cost, const McaCost *other, double factor, McaPart part);
// Adds cycles that are certain.
void mca_add_cycles(McaCost *cost, McaPart part, double cycles);
// Takes up to `cycles` off the parts that run in the core, and returns how many that was.
double mca_save_cycles(McaCost *cost, double cycles);
// Its `stake` is what it adds.
void mca_add_doubt(McaCost *cost, McaDoubtKind kind, McaDoubt doubt);

// Loads that follow a store to another address with the same low 12 bits.
typedef struct McaAliasing {
  double cycles;
  uint64_t load, distance; // one of them, and the bytes by which it trails the store
} McaAliasing;

// Work that the figure leaves out, which makes it a lower bound.
typedef enum McaOmissionKind {
  MCA_OMITS_CALL,
  MCA_OMITS_UNTIMED,       // an instruction without a timing
  MCA_OMITS_VARIABLE_COST, // a lock, a fence or a repeated string instruction
  MCA_OMITS_UNSUPPORTED,   // the core lacks the instruction, so there is no figure at all
} McaOmissionKind;

typedef struct McaOmission {
  McaOmissionKind kind;
  uint64_t address;
  McaLocation location;
  char mnemonic[24];
  const char *extension;
} McaOmission;

enum { MCA_MAX_OMISSIONS = 16 }; // no note names more

typedef MCA_LIST(McaOmission) McaOmissionList;

// Each is listed once. One that denies the figure is never left out.
void mca_add_omission(McaOmissionList *list, McaOmission omission, McaArena *arena);
McaOmission mca_omission(McaOmissionKind kind, const McaInstruction *instruction);

#endif
