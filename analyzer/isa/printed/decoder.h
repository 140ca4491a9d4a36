// The state of a decoder that works from a disassembler's text.
#ifndef MCA_ISA_PRINTED_DECODER_H
#define MCA_ISA_PRINTED_DECODER_H

#include "isa/printed/family.h"
#include "isa/printed/llvm.h"

typedef struct McaPrintedDecoder {
  McaLlvm *llvm;
  McaFamilies *families;
} McaPrintedDecoder;

// NULL on failure.
McaPrintedDecoder *mca_printed_decoder_open(const char *triple, const char *features,
                                            const McaFamily *rows, McaArena *arena,
                                            McaError *error);

#endif
