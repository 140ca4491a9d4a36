// x86-64, decoded by Zydis.
#ifndef MCA_ISA_X86_X86_H
#define MCA_ISA_X86_X86_H

#include "isa/isa.h"

extern const McaIsa mca_isa_x86;

// Writes `instruction` as it must be at `address` to name the same data, and to lead to `target` if
// it is a direct jump. Returns the length, which may have grown; 0 if the jump cannot reach.
size_t mca_x86_move(const McaDecoder *decoder, const McaInstruction *instruction, uint64_t address,
                    uint64_t target, uint8_t place[MCA_MAX_INSTRUCTION_BYTES]);

#endif
