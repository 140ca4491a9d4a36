// A child process with a time limit and no system calls, for code that nobody has vouched for.
#ifndef MCA_BENCH_SANDBOX_H
#define MCA_BENCH_SANDBOX_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct McaSandboxJob {
  // Both run in the child: `prepare` with system calls, and then `run` without.
  bool (*prepare)(void *context, McaError *error);
  void (*run)(void *context, void *result);
  void *context;
  void *result; // what `run` wrote is copied here
  size_t result_size;
  unsigned milliseconds; // of processor time
  bool reads_counter;    // lets libraries, but never generated code, call read()
} McaSandboxJob;

typedef struct McaFault {
  bool refused;     // the host gave no process or no sandbox, so nothing ran
  bool unmapped;    // the child touched `address`, where there is no memory
  uint64_t address; // of the data
} McaFault;

// The reason for code that the host lacks.
extern const char mca_illegal_instruction[];

// False, with the reason, unless `run` returned. Generated code must lie below 4 GiB, which is how
// the filter tells it from the C library.
bool mca_sandbox_run(const McaSandboxJob *job, McaFault *fault, McaError *error);

#endif
