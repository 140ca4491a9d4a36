// A processor core: parameters and timings, from the text under cores/.
//
// A core is only data. Each mechanism that the analysis models is a parameter (parameters.def), and
// the analysis never asks which core it has. The text comes in layers, so that what was imported
// from LLVM, what we corrected and what a user has measured stay apart and keep their origins. The
// build reads the built-in cores with the reader that users' files go through, and puts the
// finished tables into the program, which therefore parses nothing when it starts.
#ifndef MCA_MODEL_CORE_H
#define MCA_MODEL_CORE_H

#include "base/arena.h"
#include "base/error.h"
#include "isa/isa.h"
#include "model/timing.h"

typedef struct McaParameters {
#define MCA_INTEGER(name, fallback) int name;
#define MCA_REAL(name, fallback) double name;
#define MCA_PORTS(name, fallback) McaPorts name;
#include "model/cache_parameters.def"
#include "model/parameters.def"
#undef MCA_INTEGER
#undef MCA_REAL
#undef MCA_PORTS
} McaParameters;

// The position of each parameter.
enum {
#define MCA_INTEGER(name, fallback) MCA_PARAMETER_##name,
#define MCA_REAL MCA_INTEGER
#define MCA_PORTS MCA_INTEGER
#include "model/cache_parameters.def"
#include "model/parameters.def"
#undef MCA_INTEGER
#undef MCA_REAL
#undef MCA_PORTS
  MCA_PARAMETER_COUNT
};

typedef struct McaTimingTable McaTimingTable;

typedef struct McaCore {
  const char *name;        // SKX
  const char *description; // Intel Skylake server
  const char *validation;  // what the model was checked against
  McaIsaId isa;
  McaParameters parameters;
  // Where each parameter's value comes from: the number, from 1, of a line of `origins`, or 0 if no
  // file says. See mca_parameter_origin.
  uint8_t origin_lines[MCA_PARAMETER_COUNT];
  const char *origins;
  unsigned port_count;
  const char *port_names[MCA_MAX_PORTS]; // LLVM's, where it has a model
  const char *port_keys[MCA_MAX_PORTS];  // as core files name them
  int year;
  bool is_default;
  // Separated by blanks: other names of the core; processors for which it stands in; the resources
  // of LLVM's model in its order; and the processors of its `cpuid` lines.
  const char *aliases, *relatives, *llvm_resources, *cpuids;
  const char *const *files;      // that it was read from, and then NULL; NULL for a built-in core
  const McaTimingTable *timings; // NULL where only the geometry is known
} McaCore;

// Whether the processor of that name has no model, and this core is its nearest relative.
bool mca_core_stands_in_for(const McaCore *core, const char *name);

// The built-in cores: by ISA, then oldest first.
size_t mca_builtin_core_count(void);
const McaCore *mca_builtin_core(size_t index);

// The core for one of our names or GCC's, in any letter case, for `native`, or for the path of a
// core file. When it stands in for a relative that has no model, `*remark` says so; else it is
// NULL. An unknown name gives NULL and an error that lists the valid ones. The core has timings.
const McaCore *mca_core_resolve(const char *name, McaArena *arena, const char **remark,
                                McaError *error);
// The same, but a core of which only the geometry is known stands for itself.
const McaCore *mca_core_resolve_geometry(const char *name, McaArena *arena, const char **remark,
                                         McaError *error);
// Fails for a core of which only the geometry is known.
bool mca_core_check_timed(const McaCore *core, McaError *error);

// The elements of an iteration on `core`, which may be NULL, from those at the least vector length.
enum { MCA_LEAST_SCALABLE_BITS = 128 };
uint32_t mca_core_elements(const McaCore *core, uint32_t elements, bool scalable);

// The core when nothing names one: the ISA's usual core, or else the oldest later one that has all
// of `instructions`.
const McaCore *mca_core_default(McaIsaId isa, const McaInstruction *instructions, size_t count);

// NULL when the core has no timing for the form.
const McaTiming *mca_core_timing(const McaCore *core, const char *form);
// Tells a form without a timing from one that the core cannot run.
bool mca_core_has_extension(const McaCore *core, const char *extension);

// What llvm-mca's instruction tables say of a form.
typedef struct McaLlvmRow {
  float pressure[MCA_MAX_PORTS]; // by position in McaCore.llvm_resources
  float throughput;
  uint16_t uops, latency;
  bool may_load, may_store, has_side_effects;
} McaLlvmRow;

// NULL if the form was not imported from LLVM.
const McaLlvmRow *mca_core_llvm_row(const McaCore *core, const char *form);

// The forms that have a timing of their own, in strcmp's order.
size_t mca_core_form_count(const McaCore *core);
const char *mca_core_form(const McaCore *core, size_t index);

// The fields of a `timing` line in a core file, and a set of ports as those write it.
const char *mca_timing_text(const McaCore *core, const McaTiming *timing, McaArena *arena);
// Those of an `amend` line that makes `timing` of `old`, with any that were measured before.
const char *mca_amendment_text(const McaCore *core, const McaTiming *old, const McaTiming *timing,
                               McaArena *arena);
const char *mca_port_keys_text(const McaCore *core, McaPorts ports, McaArena *arena);

#endif
