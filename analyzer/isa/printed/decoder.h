// The state of a decoder that works from a disassembler's text.
#ifndef MCA_ISA_PRINTED_DECODER_H
#define MCA_ISA_PRINTED_DECODER_H

#include "isa/printed/family.h"
#include "isa/printed/llvm.h"

typedef struct McaRecentInstruction McaRecentInstruction;

typedef struct McaPrintedDecoder {
  McaLlvm *llvm;
  McaFamilies *families;
  McaRecentInstruction *recent; // by address
} McaPrintedDecoder;

// NULL on failure.
McaPrintedDecoder *mca_printed_decoder_open(const char *triple, const char *features,
                                            const McaFamily *rows, McaArena *arena,
                                            McaError *error);

// Going through text is slow, and the code before a loop is decoded several times for each loop
// after it. An instruction that is remembered with `vector_bits` 0 holds for any length.
void mca_remember_instruction(McaPrintedDecoder *decoder, const McaInstruction *instruction,
                              unsigned vector_bits);
// False unless the first instruction of `code` was remembered lately.
bool mca_recall_instruction(const McaPrintedDecoder *decoder, McaBytes code, unsigned vector_bits,
                            McaInstruction *instruction);

#endif
