#include "estimate/cost.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const char *mca_part_name(McaPart part) {
  static const char *const names[MCA_PART_COUNT] = {"core",          "branches", "memory",
                                                    "start_and_end", "calls",    "inner_loops"};
  return names[part];
}

double mca_total(const McaCost *cost) {
  double total = 0;
  for (McaPart part = 0; part < MCA_PART_COUNT; part++)
    total += cost->parts[part];
  return total;
}

void mca_add_doubt(McaCost *cost, McaDoubtKind kind, McaDoubt doubt) {
  McaDoubt *own = &cost->doubts[kind];
  double stake = own->stake + doubt.stake;
  doubt.largest = doubt.largest > 0 ? doubt.largest : doubt.stake;
  if (doubt.largest > own->largest)
    *own = doubt;
  own->stake = stake;
}

void mca_add_cost(McaCost *cost, const McaCost *other, double factor, McaPart part) {
  for (McaPart own = 0; own < MCA_PART_COUNT; own++)
    cost->parts[part == MCA_PART_COUNT ? own : part] += factor * other->parts[own];
  cost->least += factor * other->least;
  cost->most += factor * other->most;
  cost->from_memory += factor * other->from_memory;
  cost->transfers += factor * other->transfers;
  for (size_t level = 0; level < MCA_MAX_LEVELS; level++)
    cost->waits[level] += factor * other->waits[level];
  for (McaDoubtKind kind = 0; kind < MCA_DOUBT_KIND_COUNT; kind++) {
    if (other->doubts[kind].largest == 0)
      continue;
    McaDoubt doubt = other->doubts[kind];
    doubt.stake *= factor;
    doubt.largest *= factor;
    mca_add_doubt(cost, kind, doubt);
  }
}

void mca_add_cycles(McaCost *cost, McaPart part, double cycles) {
  cost->parts[part] += cycles;
  cost->least += cycles;
  cost->most += cycles;
  cost->from_memory += cycles;
}

double mca_save_cycles(McaCost *cost, double cycles) {
  static const McaPart order[] = {MCA_PART_INNER_LOOPS, MCA_PART_CALLS, MCA_PART_START_AND_END,
                                  MCA_PART_CORE};
  double before = mca_total(cost), saved = 0;
  for (size_t i = 0; i < MCA_COUNT(order); i++) {
    double taken = fmax(fmin(cycles - saved, cost->parts[order[i]]), 0);
    cost->parts[order[i]] -= taken;
    saved += taken;
  }
  cost->least -= saved > 0 ? cost->least * saved / before : 0;
  cost->most -= saved;
  cost->from_memory -= saved;
  return saved;
}

McaOmission mca_omission(McaOmissionKind kind, const McaInstruction *instruction) {
  McaOmission omission = {
      .kind = kind, .address = instruction->address, .extension = instruction->extension};
  snprintf(omission.mnemonic, sizeof omission.mnemonic, "%.*s",
           (int)strcspn(instruction->form, " "), instruction->form);
  return omission;
}

void mca_add_omission(McaOmissionList *list, McaOmission omission, McaArena *arena) {
  for (size_t i = 0; i < list->count; i++) {
    const McaOmission *known = &list->items[i];
    if (known->address == omission.address ||
        (omission.kind != MCA_OMITS_CALL && known->kind == omission.kind &&
         strcmp(known->mnemonic, omission.mnemonic) == 0))
      return;
  }
  if (list->count < MCA_MAX_OMISSIONS)
    *MCA_PUSH(arena, list) = omission;
  else if (omission.kind == MCA_OMITS_UNSUPPORTED)
    list->items[list->count - 1] = omission;
}
