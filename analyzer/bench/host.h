// Timing on the host, and all that it needs from the host's instruction set.
//
// The timing is in layers. clock.h gives core cycles without a hardware counter. trial.h times
// machine code with it, in a sandbox, since the code may fault or never end. On that stand the two
// users: forms.h writes experiments for one instruction, and bytes.h finds registers and memory
// under which a stranger's loop can run.
//
// Only bench/ISA/ knows the host's encodings, so a new kind of host is one more McaHost.
#ifndef MCA_BENCH_HOST_H
#define MCA_BENCH_HOST_H

#include "bench/probe.h"
#include "bench/trial.h"

typedef struct McaGenerator McaGenerator;

typedef struct McaHost {
  McaIsaId isa;
  uint32_t audit_architecture; // as seccomp names it
  McaRegister first_integer_register, last_integer_register;
  const McaYardsticks *yardsticks;
  const McaGenerator *generator;
  const McaProbes *probes;

  // The processor's name, and the numbers that identify its model.
  const char *(*describe_processor)(McaArena *arena);
  // Fills in `code`, whose address is set, with an McaRepeat that runs one length of the trial.
  bool (*assemble)(const McaTrial *trial, const McaTrialLength *length, McaArena *arena,
                   McaBytes *code, McaError *error);
  // The constant that a comparison subtracts; 0 if it has none.
  int64_t (*compared_constant)(const McaInstruction *comparison);
} McaHost;

// NULL, with the reason, where the host's ISA has none yet.
const McaHost *mca_bench_host(McaError *error);

#endif
