#include "isa/printed/decoder.h"

McaPrintedDecoder *mca_printed_decoder_open(const char *triple, const char *features,
                                            const McaFamily *rows, McaArena *arena,
                                            McaError *error) {
  McaPrintedDecoder *decoder = MCA_NEW(arena, McaPrintedDecoder, 1);
  decoder->llvm = mca_llvm_open(triple, features, arena, error);
  decoder->families = mca_families_new(rows, arena);
  return decoder->llvm ? decoder : NULL;
}
