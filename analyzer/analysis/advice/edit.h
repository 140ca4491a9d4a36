// A copy of a loop to change and time. Instructions keep their numbers, and since only the model
// reads them, an edit may use registers that the ISA does not have.
#ifndef MCA_ANALYSIS_ADVICE_EDIT_H
#define MCA_ANALYSIS_ADVICE_EDIT_H

#include "analysis/advice/uses.h"

typedef struct McaEditEntry {
  McaInstruction instruction;
  MCA_LIST(McaInstruction) inserted; // before it
  bool removed;
  bool jumps;      // the next instruction lies elsewhere
  McaRegister tap; // from mca_edit_tap
} McaEditEntry;

typedef struct McaEdit {
  const McaUses *uses;
  McaArena *arena;
  McaEditEntry *entries; // [copy * count + instruction]
  uint32_t count, copies;
  unsigned last_fresh;
  bool failed; // a change could not be made
} McaEdit;

// Of the loop's body `copies` times over.
McaEdit mca_edit_new(const McaUses *uses, uint32_t copies, McaArena *arena);
// Per iteration; NAN if a change failed, or the core cannot time the result.
double mca_edit_cycles(const McaEdit *edit);

// A register that nothing uses.
McaRegister mca_edit_fresh(McaEdit *edit);
// A fresh register that gets the result of `producer` too, and that nothing else overwrites; for
// MCA_NO_INSTRUCTION, one that nothing writes.
McaRegister mca_edit_tap(McaEdit *edit, uint32_t producer);
// Makes every reader of the result of `producer` read `reg`.
void mca_edit_redirect(McaEdit *edit, uint32_t producer, McaRegister reg);
// Removes instructions whose results only removed ones needed.
void mca_edit_sweep(McaEdit *edit);
void mca_edit_add_read(McaEdit *edit, McaInstruction *instruction, McaRegisterUse read);
void mca_edit_add_write(McaEdit *edit, McaInstruction *instruction, McaRegisterUse write);

// Changes the reads of a register, and the addresses and updates that name it.
void mca_rename_reads(McaInstruction *instruction, McaRegister from, McaRegister to);
void mca_rename_writes(McaInstruction *instruction, McaRegister from, McaRegister to);
// Leaves an instruction that steps no counter as it is.
void mca_scale_counter_step(McaInstruction *instruction, unsigned factor);

#endif
