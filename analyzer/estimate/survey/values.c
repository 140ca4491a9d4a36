#include "estimate/survey/values.h"

#include <string.h>

void mca_make_room(McaValues *values, size_t capacity) {
  McaValues old = *values;
  values->room = mca_arena_child(values->arena);
  values->sums.items = mca_alloc_unset(values->room, capacity, sizeof(McaSum));
  values->symbols.items = mca_alloc_unset(values->room, capacity, sizeof(McaSymbolInfo));
  values->sums.capacity = values->symbols.capacity = capacity;
  if (!old.room)
    return;
  memcpy(values->sums.items, old.sums.items, old.sums.count * sizeof(McaSum));
  memcpy(values->symbols.items, old.symbols.items, old.symbols.count * sizeof(McaSymbolInfo));
  mca_arena_free(old.room);
}

McaValues mca_values(McaArena *arena) {
  // Room that stays unused costs nothing, and moving the tables does.
  enum { FIRST_CAPACITY = 1 << 16 };
  McaValues values = {.arena = arena, .shortened_terms = mca_numbering_new(arena)};
  mca_make_room(&values, FIRST_CAPACITY);
  mca_value(&values, (McaSum){0});
  values.symbols.items[values.symbols.count++] = (McaSymbolInfo){0};
  return values;
}

bool mca_same_value(const McaValues *values, McaValue left, McaValue right) {
  const McaSum *one = mca_sum_of(values, left), *other = mca_sum_of(values, right);
  return left == right ||
         (one->offset == other->offset &&
          memcmp(one->terms.symbols, other->terms.symbols, sizeof one->terms.symbols) == 0 &&
          memcmp(one->terms.factors, other->terms.factors, sizeof one->terms.factors) == 0);
}

size_t mca_number_of_terms(McaNumbering *numbering, const McaSum *sum) {
  int64_t key[MCA_MAX_TERMS][2];
  for (unsigned i = 0; i < MCA_MAX_TERMS; i++) {
    key[i][0] = sum->terms.symbols[i];
    key[i][1] = sum->terms.factors[i];
  }
  return mca_number_of_bytes(numbering, key, sizeof key);
}

// An index into an array of run-time shape has more terms than a sum holds. Those that are fixed go
// into the constant if they have numbers, and else, the pointer aside, into one symbol.
static McaSum shortened(McaValues *values, McaSum sum) {
  McaSum kept = {.offset = sum.offset}, fixed = {0};
  for (unsigned i = 0; i < mca_term_count(&sum); i++) {
    McaNature nature = mca_symbol_info(values, sum.terms.symbols[i])->nature;
    McaSum term = mca_symbol_sum(sum.terms.symbols[i]);
    if (!nature.loops && nature.has_number &&
        !mca_is_made_up_pointer(values, term.terms.symbols[0]))
      term = (McaSum){.offset = nature.number};
    if (mca_symbol_info(values, sum.terms.symbols[i])->kind == MCA_SYMBOL_CHOICE)
      continue;
    bool is_scaled = !nature.loops && mca_term_count(&term) && sum.terms.factors[i] != 1;
    mca_sum_add(is_scaled ? &fixed : &kept, &term, sum.terms.factors[i]);
  }
  if (mca_term_count(&fixed) > 1) {
    size_t number = mca_number_of_terms(values->shortened_terms, &fixed);
    if (number == values->shortenings.count) {
      McaValue whole = mca_value(values, fixed);
      McaSymbolInfo info = {.nature = mca_nature(values, whole),
                            .kind = MCA_SYMBOL_DERIVED,
                            .derivation = {MCA_ARITHMETIC_ADD, 64, 64, .left = whole}};
      McaValue symbol = mca_new_symbol(values, info);
      *MCA_PUSH(values->arena, &values->shortenings) = symbol;
    }
    fixed = *mca_sum_of(values, values->shortenings.items[number]);
  }
  mca_sum_add(&kept, &fixed, 1);
  return kept;
}

McaValue mca_add_values(McaValues *values, McaValue left, McaValue right, int64_t factor) {
  if (right == MCA_ZERO || !factor)
    return left;
  if (left == MCA_ZERO && factor == 1)
    return right;
  McaSum sum = *mca_sum_of(values, left);
  if (mca_sum_add(&sum, mca_sum_of(values, right), factor))
    return mca_value(values, sum);
  McaSum added = {0};
  mca_sum_add(&added, mca_sum_of(values, right), factor);
  added = shortened(values, added);
  sum = shortened(values, *mca_sum_of(values, left));
  if (mca_sum_add(&sum, &added, 1))
    return mca_value(values, sum);
  // It still has too many terms, and is still an addition for whoever works it out again.
  McaValue scaled = mca_add_values(values, MCA_ZERO, right, factor);
  McaNature one = mca_nature(values, left), other = mca_nature(values, scaled);
  McaSymbolInfo info = {.nature = mca_join_natures(one, other),
                        .kind = MCA_SYMBOL_DERIVED,
                        .derivation = {MCA_ARITHMETIC_ADD, 64, 64, .left = left, .right = scaled}};
  info.nature.has_number = one.has_number && other.has_number;
  info.nature.number = (int64_t)((uint64_t)one.number + (uint64_t)other.number);
  return mca_new_symbol(values, info);
}

static uint64_t low_bits(int64_t number, unsigned bits) {
  return bits < 64 ? (uint64_t)number & ((UINT64_C(1) << bits) - 1) : (uint64_t)number;
}

int64_t mca_sign_extend(int64_t number, unsigned bits) {
  uint64_t sign = UINT64_C(1) << (bits - 1);
  return (int64_t)((low_bits(number, bits) ^ sign) - sign);
}

static bool compute_wide(McaDerivation how, int64_t left, int64_t right, uint64_t *result) {
  uint64_t a = low_bits(left, how.bits), b = low_bits(right, how.bits);
  int64_t signed_a = mca_sign_extend(left, how.bits), signed_b = mca_sign_extend(right, how.bits);
  unsigned shift = (unsigned)b & (how.bits == 64 ? 63 : 31);
  switch ((McaArithmeticKind)how.kind) {
  case MCA_ARITHMETIC_MOVE:
    return *result = low_bits(left, how.source_bits), true;
  case MCA_ARITHMETIC_MOVE_SIGNED:
    return *result = (uint64_t)mca_sign_extend(left, how.source_bits), true;
  case MCA_ARITHMETIC_ADD:
    return *result = a + b, true;
  case MCA_ARITHMETIC_SUBTRACT:
    return *result = a - b, true;
  case MCA_ARITHMETIC_MULTIPLY:
    return *result = a * b, true;
  case MCA_ARITHMETIC_MULTIPLY_HIGH:
    return *result = (uint64_t)((unsigned __int128)a * b >> how.bits), true;
  case MCA_ARITHMETIC_MULTIPLY_HIGH_SIGNED:
    return *result = (uint64_t)((__int128)signed_a * signed_b >> how.bits), true;
  case MCA_ARITHMETIC_DIVIDE:
  case MCA_ARITHMETIC_REMAINDER:
    // Signed and unsigned division agree on these.
    if (signed_a < 0 || signed_b <= 0)
      return false;
    return *result = how.kind == MCA_ARITHMETIC_DIVIDE ? a / b : a % b, true;
  case MCA_ARITHMETIC_AND:
    return *result = a & b, true;
  case MCA_ARITHMETIC_OR:
    return *result = a | b, true;
  case MCA_ARITHMETIC_XOR:
    return *result = a ^ b, true;
  case MCA_ARITHMETIC_SHIFT_LEFT:
    return *result = a << shift, true;
  case MCA_ARITHMETIC_SHIFT_RIGHT:
    return *result = a >> shift, true;
  case MCA_ARITHMETIC_SHIFT_RIGHT_SIGNED:
    return *result = (uint64_t)(signed_a >> shift), true;
  default:
    return false;
  }
}

bool mca_compute(McaDerivation derivation, int64_t left, int64_t right, int64_t *result) {
  uint64_t wide;
  if (!compute_wide(derivation, left, right, &wide))
    return false;
  *result = (int64_t)low_bits((int64_t)wide, derivation.bits);
  return true;
}

bool mca_condition_holds(McaCondition condition, int64_t left, int64_t right, unsigned bits) {
  if (!(condition & 1))
    return !mca_condition_holds(mca_opposite(condition), left, right, bits);
  switch (condition) {
  case MCA_IF_LESS:
    return mca_sign_extend(left, bits) < mca_sign_extend(right, bits);
  case MCA_IF_GREATER:
    return mca_sign_extend(left, bits) > mca_sign_extend(right, bits);
  case MCA_IF_BELOW:
    return low_bits(left, bits) < low_bits(right, bits);
  case MCA_IF_ABOVE:
    return low_bits(left, bits) > low_bits(right, bits);
  case MCA_IF_NEGATIVE:
    return mca_sign_extend((int64_t)((uint64_t)left - (uint64_t)right), bits) < 0;
  default:
    return low_bits(left, bits) == low_bits(right, bits);
  }
}

// A 32-bit sum is kept as if it could not wrap, which is how compilers use counters.
static McaValue narrowed(McaValues *values, McaValue value, unsigned bits) {
  McaSum sum = *mca_sum_of(values, value);
  int64_t offset = mca_sum_is_constant(&sum) ? (int64_t)low_bits(sum.offset, bits)
                                             : mca_sign_extend(sum.offset, bits);
  if (offset == sum.offset)
    return value;
  sum.offset = offset;
  return mca_value(values, sum);
}

McaAnswer mca_decide(McaValues *values, McaTest test, McaCondition condition,
                     McaValue *difference) {
  bool is_unsigned = condition >= MCA_IF_BELOW && condition <= MCA_IF_NOT_ABOVE;
  if (!test.bits || !condition || (is_unsigned && test.is_signed_only))
    return MCA_ANSWER_OPEN;
  *difference = narrowed(values, mca_add_values(values, test.left, test.right, -1), test.bits);
  McaNature left = mca_nature(values, test.left), right = mca_nature(values, test.right);
  if (left.has_number && right.has_number)
    return mca_condition_holds(condition, left.number, right.number, test.bits) ? MCA_ANSWER_YES
                                                                                : MCA_ANSWER_NO;
  McaNature apart = mca_nature(values, *difference);
  if (!apart.has_number)
    return MCA_ANSWER_OPEN;
  // Two pointers into one array, say, which do not wrap.
  condition = is_unsigned ? (McaCondition)(condition - MCA_IF_BELOW + MCA_IF_LESS) : condition;
  return mca_condition_holds(condition, apart.number, 0, test.bits) ? MCA_ANSWER_YES
                                                                    : MCA_ANSWER_NO;
}

// The sum that an operation gives, where it is linear.
static bool as_sum(McaValues *values, McaDerivation how, McaValue *result) {
  McaNature left = mca_nature(values, how.left), right = mca_nature(values, how.right);
  // A factor that stays the same is as good as a constant, once it has a number.
  bool by_left = left.has_number && !left.loops, by_right = right.has_number && !right.loops;
  bool is_fixed = mca_sum_is_constant(mca_sum_of(values, how.right));
  int64_t factor = mca_sign_extend(right.number, how.bits);
  if (how.bits < 32 || how.source_bits < 32)
    return false;
  if (how.kind <= MCA_ARITHMETIC_MOVE_SIGNED ||
      (how.kind == MCA_ARITHMETIC_AND && (how.left == how.right || (is_fixed && factor == -1))))
    *result = how.left;
  else if (how.kind <= MCA_ARITHMETIC_SUBTRACT)
    *result = mca_add_values(values, how.left, how.right, how.kind == MCA_ARITHMETIC_ADD ? 1 : -1);
  else if (how.kind == MCA_ARITHMETIC_MULTIPLY && (is_fixed || (by_right && !by_left)))
    *result = mca_add_values(values, MCA_ZERO, how.left, factor);
  else if (how.kind == MCA_ARITHMETIC_MULTIPLY && by_left && !by_right)
    *result = mca_add_values(values, MCA_ZERO, how.right, mca_sign_extend(left.number, how.bits));
  else if (how.kind == MCA_ARITHMETIC_SHIFT_LEFT && is_fixed && factor >= 0 && factor < 31)
    *result = mca_add_values(values, MCA_ZERO, how.left, INT64_C(1) << factor);
  else if (how.kind == MCA_ARITHMETIC_XOR && is_fixed && factor == -1)
    *result = mca_add_values(values, mca_constant(values, -1), how.left, -1);
  else
    return false;
  *result = narrowed(values, *result, how.source_bits);
  return true;
}

static uint32_t range_of(McaDerivation how, McaNature right) {
  uint64_t bound = low_bits(right.number, how.bits);
  if (how.kind == MCA_ARITHMETIC_MOVE && how.source_bits < 32)
    return UINT32_C(1) << how.source_bits;
  if (!right.has_number || bound >= UINT32_MAX)
    return 0;
  return how.kind == MCA_ARITHMETIC_AND         ? bound + 1
         : how.kind == MCA_ARITHMETIC_REMAINDER ? bound
                                                : 0;
}

static bool lie_a_number_apart(const McaValues *values, McaValue left, McaValue right) {
  McaSum apart = *mca_sum_of(values, left);
  bool has_number = mca_sum_add(&apart, mca_sum_of(values, right), -1);
  for (unsigned i = 0; has_number && i < mca_term_count(&apart); i++)
    has_number = mca_symbol_info(values, apart.terms.symbols[i])->nature.has_number;
  return has_number;
}

McaValue mca_either(McaValues *values, McaDerivation how, McaNature choice) {
  McaNature left = mca_nature(values, how.left), right = mca_nature(values, how.right);
  McaSymbolInfo info = {.nature = mca_join_natures(choice, mca_join_natures(left, right)),
                        .kind = how.test.bits ? MCA_SYMBOL_DERIVED : MCA_SYMBOL_OPAQUE,
                        .derivation = how};
  // As the upwind neighbour does, it still follows the counter.
  if (!choice.from_data || !(left.loops && right.loops) ||
      !lie_a_number_apart(values, how.left, how.right))
    return mca_new_symbol(values, info);
  info = (McaSymbolInfo){.nature = info.nature, .kind = MCA_SYMBOL_CHOICE};
  return mca_add_values(values, how.left, mca_new_symbol(values, info), 1);
}

static McaValue derive_select(McaValues *values, McaDerivation how) {
  McaValue difference = MCA_ZERO;
  McaAnswer answer = mca_decide(values, how.test, how.condition, &difference);
  McaNature tested =
      mca_join_natures(mca_nature(values, how.test.left), mca_nature(values, how.test.right));
  McaValue chosen = answer == MCA_ANSWER_YES ? how.left : how.right;
  if (answer != MCA_ANSWER_OPEN && !mca_nature(values, difference).loops)
    return chosen;
  if (answer == MCA_ANSWER_OPEN)
    return mca_either(values, how, tested);
  // The other trips may choose differently. A zero that changes with them says so, and leaves the
  // chosen sum linear.
  McaSymbolInfo info = {.nature = tested, .kind = MCA_SYMBOL_CHOICE};
  info.nature.has_number = true;
  return mca_add_values(values, chosen, mca_new_symbol(values, info), 1);
}

McaValue mca_derive(McaValues *values, McaDerivation how) {
  if (how.kind == MCA_ARITHMETIC_SELECT)
    return derive_select(values, how);
  if ((how.kind == MCA_ARITHMETIC_XOR || how.kind == MCA_ARITHMETIC_SUBTRACT) &&
      how.left == how.right)
    return MCA_ZERO;
  bool is_constant = mca_sum_is_constant(mca_sum_of(values, how.left)) &&
                     mca_sum_is_constant(mca_sum_of(values, how.right));
  McaValue result;
  if (!is_constant && as_sum(values, how, &result))
    return result;
  McaNature left = mca_nature(values, how.left), right = mca_nature(values, how.right);
  McaSymbolInfo info = {.nature = mca_join_natures(left, right),
                        .kind = MCA_SYMBOL_DERIVED,
                        .range = range_of(how, right),
                        .derivation = how};
  info.nature.has_number = left.has_number && right.has_number &&
                           mca_compute(how, left.number, right.number, &info.nature.number);
  if (is_constant && info.nature.has_number)
    return mca_constant(values, info.nature.number);
  // Sums take 32-bit values as signed.
  if (how.bits == 32)
    info.nature.number = mca_sign_extend(info.nature.number, 32);
  info.nature.operations += info.nature.operations < UINT8_MAX;
  return mca_new_symbol(values, info);
}
