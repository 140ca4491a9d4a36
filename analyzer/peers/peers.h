// Figures from other analyzers: llvm-mca and IACA.
//
// This folder meets them in three ways. Here they are run, as back ends for a second opinion.
// export.h writes a loop as their input. llvm.h and iaca.h go the other way, and print our model's
// results in their layouts, for scripts that were written for them. They know only one repeating
// path, so all three deal in a path, and never in a whole loop.
#ifndef MCA_PEERS_PEERS_H
#define MCA_PEERS_PEERS_H

#include "analysis/block.h"

// Fails for an unknown name, with the known ones, and for a program that is not there.
bool mca_peer_check(const char *name, McaError *error);
// Cycles per iteration by the program of that name. Fails when it does not model the core, and when
// it is missing, fails, hangs or prints no figure. Threads may call it at once.
bool mca_peer_figure(const char *name, const McaListing *listing, const McaDecoder *decoder,
                     const McaCore *core, McaArena *arena, double *cycles, McaError *error);

#endif
