// The integers of a survey. Each is a constant plus multiples of symbols, and a symbol is whatever
// is not linear in others: an argument, a loaded value, a loop's counter, the result of a shift.
//
// A symbol may have a number as well. A counter has the number of the trip that is being looked
// at, so that one address is at once exact for this trip and a linear function of all trips.
#ifndef MCA_ESTIMATE_SURVEY_VALUES_H
#define MCA_ESTIMATE_SURVEY_VALUES_H

#include "analysis/symbolic.h"
#include "base/numbering.h"

// An index into McaValues.sums.
typedef uint32_t McaValue;
enum { MCA_ZERO = 0 };

// What is known of a symbol, and so of each value that has it.
typedef struct McaNature {
  int64_t number;
  bool has_number;
  bool from_data;   // it comes from what a loop loads
  bool from_float;  // by way of floating-point arithmetic or a comparison
  bool is_carried;  // it comes from a value that a loop hands from trip to trip, and is no counter
  bool is_supposed; // its number rests on the user's trip counts
  uint8_t loads, operations; // on the longest chain that leads to it within a trip
  uint32_t loops; // mca_depth_bit of each running loop in which it changes from trip to trip
} McaNature;

static inline uint32_t mca_depth_bit(unsigned depth) {
  return UINT32_C(1) << (depth < 31 ? depth : 31);
}

typedef enum McaSymbolKind {
  MCA_SYMBOL_OPAQUE,
  MCA_SYMBOL_INPUT,   // an argument, or a load that always gives the same
  MCA_SYMBOL_FRAME,   // the stack pointer on entry
  MCA_SYMBOL_COUNTER, // of the loop at `depth`: 0 in its first trip, then 1 and so on
  MCA_SYMBOL_STRIDED, // that counter times a step of unknown size
  MCA_SYMBOL_DERIVED, // the result of `derivation`
  MCA_SYMBOL_CHOICE,  // how far apart two values are that move alike, or zero: a branch decides
} McaSymbolKind;

// Two values that were compared, at a width.
typedef struct McaTest {
  McaValue left, right;
  uint8_t bits;        // 0 if the flags say nothing that can be worked out
  bool is_signed_only; // as after an addition, whose carry is not a comparison's
} McaTest;

typedef struct McaDerivation {
  uint8_t kind, bits, source_bits, condition; // as in McaArithmetic
  McaValue left, right;
  McaTest test; // of a select
} McaDerivation;

typedef struct McaSymbolInfo {
  McaNature nature;
  uint8_t kind, depth;
  bool is_pointer;
  bool is_loaded; // of a carried value: the trip before has loaded it, from where it pointed then
  uint32_t range; // it is below this, as after a mask or a narrow load; 0 if unknown
  McaDerivation derivation;
  McaValue loaded_from; // of data that a loop loads
} McaSymbolInfo;

typedef struct McaValues {
  McaArena *arena;
  // These two can grow large, so they are in an arena of their own, which goes when they move.
  // There are never more symbols than sums, and both have the same capacity.
  McaArena *room;
  MCA_LIST(McaSum) sums;
  MCA_LIST(McaSymbolInfo) symbols; // from 1
  McaNumbering *shortened_terms;
  MCA_LIST(McaValue) shortenings; // the symbol that stands for each of those
} McaValues;

McaValues mca_values(McaArena *arena);

// The pointers from these two hold until the next value is made.
static inline const McaSum *mca_sum_of(const McaValues *values, McaValue value) {
  return &values->sums.items[value];
}

static inline McaSymbolInfo *mca_symbol_info(const McaValues *values, McaSymbol symbol) {
  return &values->symbols.items[symbol];
}

// A pointer's supposed number only gives its distance from another, and not where it points.
static inline bool mca_is_made_up_pointer(const McaValues *values, McaSymbol symbol) {
  const McaSymbolInfo *info = mca_symbol_info(values, symbol);
  return info->kind == MCA_SYMBOL_INPUT && info->nature.number >> 32;
}

void mca_make_room(McaValues *values, size_t capacity);

static inline McaValue mca_value(McaValues *values, McaSum sum) {
  if (values->sums.count == values->sums.capacity)
    mca_make_room(values, 4 * values->sums.capacity);
  values->sums.items[values->sums.count] = sum;
  return (McaValue)values->sums.count++;
}

static inline McaValue mca_constant(McaValues *values, int64_t number) {
  return number ? mca_value(values, (McaSum){.offset = number}) : MCA_ZERO;
}

// Always inline, so that `info` is written straight to its place.
static inline __attribute__((always_inline)) McaValue mca_new_symbol(McaValues *values,
                                                                     McaSymbolInfo info) {
  McaValue value = mca_value(values, (McaSum){.terms.factors = {1}});
  values->sums.items[value].terms.symbols[0] = (McaSymbol)values->symbols.count;
  values->symbols.items[values->symbols.count++] = info;
  return value;
}

// A new symbol with `nature`, but without a number.
static inline McaValue mca_unknown(McaValues *values, McaNature nature) {
  nature.has_number = false;
  return mca_new_symbol(values, (McaSymbolInfo){.nature = nature});
}

// `left` plus `factor` times `right`.
McaValue mca_add_values(McaValues *values, McaValue left, McaValue right, int64_t factor);
McaValue mca_derive(McaValues *values, McaDerivation how);
// The left or the right of `how`, as something of the nature `choice` decides.
McaValue mca_either(McaValues *values, McaDerivation how, McaNature choice);
bool mca_same_value(const McaValues *values, McaValue left, McaValue right);

// That of something which is computed from both. It has no number.
static inline McaNature mca_join_natures(McaNature left, McaNature right) {
  McaNature longer =
      right.loads * 4 + right.operations > left.loads * 4 + left.operations ? right : left;
  return (McaNature){.from_data = left.from_data || right.from_data,
                     .from_float = left.from_float || right.from_float,
                     .is_carried = left.is_carried || right.is_carried,
                     .is_supposed = left.is_supposed || right.is_supposed,
                     .loads = longer.loads,
                     .operations = longer.operations,
                     .loops = left.loops | right.loops};
}

static inline McaNature mca_nature(const McaValues *values, McaValue value) {
  const McaSum *sum = mca_sum_of(values, value);
  McaNature nature = {0};
  uint64_t number = (uint64_t)sum->offset;
  bool has_number = true;
  for (unsigned i = 0; i < MCA_MAX_TERMS && sum->terms.symbols[i]; i++) {
    const McaNature *term = &mca_symbol_info(values, sum->terms.symbols[i])->nature;
    nature = mca_join_natures(nature, *term);
    number += (uint64_t)term->number * (uint64_t)sum->terms.factors[i];
    has_number &= term->has_number;
  }
  nature.has_number = has_number;
  nature.number = has_number ? (int64_t)number : 0;
  return nature;
}

// The same for all sums with the same terms.
size_t mca_number_of_terms(McaNumbering *numbering, const McaSum *sum);
// The multiple of `symbol` in `sum`.
static inline int64_t mca_factor_of(const McaSum *sum, McaSymbol symbol) {
  for (unsigned i = 0; i < MCA_MAX_TERMS; i++)
    if (sum->terms.symbols[i] == symbol)
      return sum->terms.factors[i];
  return 0;
}

static inline unsigned mca_term_count(const McaSum *sum) {
  unsigned count = 0;
  while (count < MCA_MAX_TERMS && sum->terms.symbols[count])
    count++;
  return count;
}

// The low `bits` of `number`, as a signed number.
int64_t mca_sign_extend(int64_t number, unsigned bits);
// What the machine computes. False for a division that would trap.
bool mca_compute(McaDerivation derivation, int64_t left, int64_t right, int64_t *result);
bool mca_condition_holds(McaCondition condition, int64_t left, int64_t right, unsigned bits);

typedef enum McaAnswer { MCA_ANSWER_OPEN, MCA_ANSWER_NO, MCA_ANSWER_YES } McaAnswer;
// Whether `condition` holds after `test`. Sets `*difference` to left less right, if there is a
// test.
McaAnswer mca_decide(McaValues *values, McaTest test, McaCondition condition, McaValue *difference);

#endif
