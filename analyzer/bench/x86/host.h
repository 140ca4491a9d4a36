// Timing on an x86-64 host.
#ifndef MCA_BENCH_X86_HOST_H
#define MCA_BENCH_X86_HOST_H

#include "bench/generator.h"
#include "bench/host.h"

extern const McaHost mca_x86_host;

// Its parts.
extern const McaGenerator mca_x86_generator;
extern const McaProbes mca_x86_probes;
const char *mca_x86_why_untimed(const McaInstruction *example);
bool mca_x86_assemble_trial(const McaTrial *trial, const McaTrialLength *length, McaArena *arena,
                            McaBytes *code, McaError *error);

#endif
