// One machine loop, or a marked loop that left none: its code, and what is known of its source.
#ifndef MCA_LOAD_REGION_H
#define MCA_LOAD_REGION_H

#include "flow/facts.h"
#include "load/fate.h"

typedef enum McaPathChoice {
  MCA_PATH_ONLY,    // there is one way round the loop
  MCA_PATH_LIKELY,  // GCC's most likely one
  MCA_PATH_GUESSED, // chosen from the machine code alone
} McaPathChoice;

typedef struct McaInlineSite {
  const char *caller;
  McaLocation location;
} McaInlineSite;

// What DWARF declares volatile. It does not tell which instruction reaches a local variable or
// follows a pointer, and it has no trace of a cast.
typedef struct McaVolatiles {
  const uint64_t *addresses; // of the static variables in its translation unit
  uint32_t count;
  bool has_local, has_pointer; // among the variables of its function
} McaVolatiles;

typedef struct McaRegion {
  const char *object;          // the file that it was read from, with the member of an archive
  const char *symbol;          // of the function that holds the code
  const char *function;        // the same, demangled
  const char *source_function; // the one that the loop is written in; NULL if unknown
  McaLocation location;
  const McaInlineSite *inlined_at; // innermost first
  size_t inline_depth;
  const char *name; // from name() or a named marker
  uint32_t ordinal; // among the marked loops of `source_function`, in source order, from 1
  // Shared by the machine loops that came of one inlined copy, within a translation unit; or 0.
  uint32_t instance;
  bool marked;   // false when it was found in unmarked code
  bool has_mark; // of its own, and not only that of a loop or a function around it

  // Where the estimate finds its flow graph. Without a binary there is only `code` to go by.
  const McaBinary *binary;
  uint64_t entry;  // of its function
  uint64_t header; // of its machine loop; 0 if it is none
  // NULL unless the plugin has recorded them. Where the linker has folded identical functions,
  // each has facts of its own for the same code.
  const McaLoopFacts *facts;
  const McaFunctionFacts *function_facts;

  McaRole role;
  McaFate fate_kind;       // of a loop that is gone, or is straight code now
  const char *fate;        // the same as the end of "the loop ..."
  uint32_t elements;       // per iteration; 0 if unknown
  bool elements_scale;     // `elements` is for 128-bit vectors and grows with the core's SVE length
  uint32_t vector_factor;  // 1 for a scalar loop; 0 if unknown
  const char *why_scalar;  // GCC's reason for not vectorizing, or NULL
  bool may_reorder_floats; // compiled with -fassociative-math
  uint64_t trips;          // elements per run of the loop, from GCC or trips(); 0 if unknown
  double budget;           // most cycles per element; 0 for none
  double threshold;        // the loop's own, in percent; 0 for none

  const char *const *cores; // chosen at compile time; none means the default
  size_t core_count;

  McaCode code; // no path for MCA_ROLE_OUTER and MCA_ROLE_GONE
  McaPathChoice path_choice;
  // Of an unmarked loop that is more than its path: its own blocks, for looking up their lines.
  // The test that ends an outer loop comes last.
  const McaBytes *body;
  size_t body_count;
  const McaSourceLine *lines; // by address
  size_t line_count;
  const char *damaged_lines; // the debug section that would have had them; else NULL
  McaVolatiles volatiles;
} McaRegion;

typedef MCA_LIST(McaRegion) McaRegionList;

// Whether it is one of the JSON report's `loops`, which has an outer loop only for its mark.
static inline bool mca_region_is_listed(const McaRegion *region) {
  return region->role != MCA_ROLE_OUTER ||
         (region->has_mark && (!region->facts || region->facts->role == MCA_ROLE_MAIN));
}

// An address in its code; 0 if it has none.
static inline uint64_t mca_region_address(const McaRegion *region) {
  return region->code.path_count ? region->code.path[0].address : region->header;
}

// NULL if unknown.
const McaSourceLine *mca_region_line(const McaRegion *region, uint64_t address);

#endif
