// What one instruction form costs on one core. It holds no pointers, so that the built-in tables
// need no relocation at start-up.
#ifndef MCA_MODEL_TIMING_H
#define MCA_MODEL_TIMING_H

#include <stdbool.h>
#include <stdint.h>

// A set of a core's execution resources, dividers included: bit i is McaCore.port_names[i].
typedef uint32_t McaPorts;
enum { MCA_MAX_PORTS = 32 };

typedef enum McaLayer { MCA_LAYER_IMPORTED, MCA_LAYER_CORRECTED, MCA_LAYER_MEASURED } McaLayer;
// As core files spell them.
extern const char *const mca_layer_words[MCA_LAYER_MEASURED + 1];

typedef enum McaUopRole {
  MCA_UOP_COMPUTE,
  MCA_UOP_LOAD,
  MCA_UOP_STORE_ADDRESS, // also a store that is a single uop
  MCA_UOP_STORE_DATA,
  MCA_UOP_DIVIDER, // not a uop of its own: the unit that the first compute uop keeps busy
} McaUopRole;

// `count` uops, each of which holds one of `ports` for `cycles`: 1 unless the unit is not
// pipelined.
typedef struct McaPortUse {
  McaPorts ports;
  float cycles;
  uint16_t count;
  uint8_t role; // McaUopRole
} McaPortUse;

// One end of a latency rule: an operand's position in the form, or one of these.
enum {
  MCA_OPERAND_ANY = 0xff,
  MCA_OPERAND_FLAGS = 0xfe,
  MCA_OPERAND_ACCUMULATOR = 0xfd,
  MCA_OPERAND_MASK = 0xfc,
  MCA_OPERAND_MEMORY = 0xfb,    // as an input, the loaded value
  MCA_OPERAND_INDEX = 0xfa,     // of an address that is only computed
  MCA_OPERAND_WRITEBACK = 0xf9, // the updated base register; 1 cycle without a rule
};

typedef struct McaLatencyRule {
  uint8_t from, to;
  uint16_t cycles;
} McaLatencyRule;

// The bypass network that an instruction takes vector inputs from and gives its result to. What a
// crossing costs is among the core's parameters.
typedef enum McaDomain {
  MCA_DOMAIN_DEFAULT, // told from the instruction's operation
  MCA_DOMAIN_VECTOR_INTEGER,
  MCA_DOMAIN_FLOAT,
  MCA_DOMAIN_FAST_ADDER,
} McaDomain;

// What a line of a core file can give, besides the uops of each McaUopRole.
typedef enum McaTimingField {
  MCA_FIELD_SLOTS,
  MCA_FIELD_LATENCY,
  MCA_FIELD_RULES,
  MCA_FIELD_LOAD_LATENCY,
  MCA_FIELD_MIN_CYCLES,
  MCA_FIELD_PACE_GROUP,
  MCA_FIELD_RESULT_PORTS,
  MCA_FIELD_FORWARDING_GROUP,
  MCA_FIELD_BYPASS_DOMAIN,
  MCA_FIELD_FALSE_DEPENDENCY,
  MCA_FIELD_COMPLEX_DECODER,
  MCA_FIELD_HOLD,
  MCA_FIELD_MOVE,
} McaTimingField;
// In a set of fields, the roles have the lowest bits.
#define MCA_FIELD_BIT(field) (1U << (MCA_UOP_DIVIDER + 1 + (field)))

enum { MCA_MAX_PORT_USES = 8, MCA_MAX_LATENCY_RULES = 6 };

typedef struct McaTiming {
  McaPortUse uses[MCA_MAX_PORT_USES];
  McaLatencyRule rules[MCA_MAX_LATENCY_RULES]; // exceptions to `latency`; the last match wins
  uint8_t use_count, rule_count;
  // Issue slots: fused uops on Intel, macro-ops on AMD and Arm, with a plain address. The analysis
  // applies un-lamination, idioms and move elimination.
  uint16_t slots;
  // From the inputs, a loaded value among them, to the results. The load's own time is not in it:
  // a plain load or store has 0.
  uint16_t latency;
  uint8_t load_latency; // from the address to the loaded value; 0 for the core's usual one
  // Cycles per instruction in an independent stream, where the ports alone would allow fewer.
  float min_cycles;
  uint8_t pace_group; // if not 0, the forms of a group share the unit behind their `min_cycles`
  // The result comes back over the buses of these ports, which run no uop of one cycle meanwhile.
  McaPorts result_ports;
  // If not 0, a rule from the accumulator holds only when its producer is of the same group.
  uint8_t forwarding_group;
  uint8_t domain;        // McaDomain
  bool false_dependency; // waits for the old value of a register that it only writes
  bool complex_decoder;  // needs the first decoder although it is one slot
  uint8_t layer;         // McaLayer
  uint32_t measured;     // the fields that the measured layer gave: see MCA_FIELD_BIT
} McaTiming;

// The cycles that each of many independent instructions takes: at the busiest ports of its uops
// whose role is a bit of `roles`, and in all.
double mca_timing_port_cycles(const McaTiming *timing, unsigned roles);
double mca_timing_cycles(const McaTiming *timing, int issue_width);

#endif
