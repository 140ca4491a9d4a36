// What the values say of addresses: to the model of the caches, and to the model of the core.
#include <math.h>
#include <string.h>

#include "elf/elf_file.h"
#include "estimate/survey/surveyor.h"

static void add_term(McaSum *sum, McaSymbol symbol, int64_t factor) {
  McaSum term = mca_symbol_sum(symbol);
  mca_sum_add(sum, &term, factor);
}

static void add_product(int64_t *total, int64_t number, int64_t factor) {
  *total = (int64_t)((uint64_t)*total + (uint64_t)number * (uint64_t)factor);
}

static bool counts_as_number(const McaValues *values, McaSymbol symbol) {
  return mca_symbol_info(values, symbol)->nature.has_number &&
         !mca_is_made_up_pointer(values, symbol);
}

// In `a[i][j]` with a table of pointers to rows, or a vector of vectors, the row follows from the
// address of its pointer. So the rows are taken to lie in that order, far apart, and then `a[i +
// 1]` of one trip is `a[i]` of the next. False unless `*address` is such, and has been changed so.
static bool lay_out_rows(McaSurveyor *surveyor, McaSum *address) {
  enum { LARGEST_FIELD = 1 << 16 };
  const McaValues *values = &surveyor->machine.values;
  const McaSum *slot = NULL;
  McaSum laid_out = {.offset = address->offset};
  for (unsigned i = 0; i < mca_term_count(address); i++) {
    const McaSymbolInfo *term = mca_symbol_info(values, address->terms.symbols[i]);
    if (term->kind == MCA_SYMBOL_COUNTER)
      add_term(&laid_out, address->terms.symbols[i], address->terms.factors[i]);
    else if (!slot && term->loaded_from && address->terms.factors[i] == 1)
      slot = mca_sum_of(values, term->loaded_from);
    else
      return false;
  }
  if (!slot || mca_sum_is_constant(&laid_out) || address->offset > LARGEST_FIELD ||
      address->offset < -LARGEST_FIELD)
    return false;
  bool has_counter = false;
  for (unsigned i = 0; i < mca_term_count(slot); i++) {
    const McaSymbolInfo *term = mca_symbol_info(values, slot->terms.symbols[i]);
    has_counter |= term->kind == MCA_SYMBOL_COUNTER;
    if (term->nature.loops && term->kind != MCA_SYMBOL_COUNTER)
      return false;
  }
  if (!has_counter || !mca_sum_add(&laid_out, slot, MCA_ROW_SPACING))
    return false;
  *address = laid_out;
  return true;
}

// A cursor into a ring is masked too, but it is carried from trip to trip and moves little.
static void add_index(McaTouch *touch, const McaSymbolInfo *index, int64_t factor) {
  uint8_t kind = index->derivation.kind;
  touch->table_bytes = touch->is_indirect ? 0 : index->range * fabs((double)factor);
  touch->is_hashed = touch->table_bytes > 0 && !index->nature.is_carried &&
                     (kind == MCA_ARITHMETIC_AND || kind == MCA_ARITHMETIC_REMAINDER);
  touch->is_chased |= index->nature.is_carried && index->is_loaded && touch->loads;
  touch->is_indirect = true;
}

void mca_add_touch(McaSurveyor *surveyor, McaPass *pass, McaTouch touch, McaValue address) {
  // A table that a byte or a mask indexes is at most this large, and stays in L1.
  enum { SMALL_TABLE = 16 << 10 };
  // Nothing real is this far apart, and smaller numbers keep later sums from overflowing.
  const int64_t farthest = INT64_C(1) << 48;
  const McaValues *values = &surveyor->machine.values;
  McaSum base = {0}, place = *mca_sum_of(values, address);
  const McaSum *sum = &place;
  touch.has_loose_rows = lay_out_rows(surveyor, &place);
  // No other base has the frame with this factor, so the rows meet no variable.
  if (touch.has_loose_rows)
    add_term(&base, surveyor->machine.frame, -1);
  touch.offset = sum->offset;
  for (unsigned i = 0; i < mca_term_count(sum); i++) {
    const McaSymbolInfo *term = mca_symbol_info(values, sum->terms.symbols[i]);
    int64_t factor = sum->terms.factors[i];
    if (term->kind == MCA_SYMBOL_COUNTER && term->depth <= MCA_MAX_STRIDES) {
      touch.strides[term->depth - 1] = factor;
      touch.is_indirect |= factor > farthest || factor < -farthest;
    } else if (term->kind == MCA_SYMBOL_STRIDED || term->kind == MCA_SYMBOL_COUNTER) {
      touch.unknown_strides |= mca_depth_bit(term->depth);
    } else if (counts_as_number(values, sum->terms.symbols[i])) {
      add_product(&touch.offset, term->nature.number, factor);
    } else if (term->kind == MCA_SYMBOL_CHOICE ||
               (term->nature.loops && term->range &&
                (double)term->range * (double)factor <= SMALL_TABLE)) {
      continue;
    } else if (term->nature.from_data && (term->nature.loops & mca_depth_bit(surveyor->depth))) {
      add_index(&touch, term, factor);
      add_term(&base, sum->terms.symbols[i], factor);
    } else {
      touch.unknown_strides |= term->nature.loops;
      if (factor == 1 && !term->nature.loops && !touch.array)
        touch.array = sum->terms.symbols[i];
      add_term(&base, sum->terms.symbols[i], factor);
    }
  }
  // A constant table, as that of a switch, ends with its section at the latest.
  if (touch.is_indirect && touch.table_bytes == 0 && mca_term_count(sum) == 1)
    touch.table_bytes =
        (double)mca_image_constants(surveyor->machine.image, (uint64_t)touch.offset).size;
  if (touch.offset > farthest || touch.offset < -farthest) {
    touch.is_indirect = true;
    touch.offset = 0;
  }
  // Spills and saved registers are always in L1.
  bool is_slot = base.terms.symbols[0] == surveyor->machine.frame && mca_term_count(sum) == 1 &&
                 !touch.has_loose_rows && touch.offset < surveyor->machine.exposed;
  if (is_slot || !touch.size)
    return;
  touch.base = (uint32_t)mca_number_of_terms(surveyor->bases, &base);
  *MCA_PUSH(surveyor->arena, &pass->touches) = touch;
}

static bool lie_in_one_row(const McaTouch *one, const McaTouch *other, unsigned depth) {
  return one->base == other->base && !one->is_indirect && !other->is_indirect &&
         !one->unknown_strides && !other->unknown_strides &&
         memcmp(one->strides, other->strides, (depth - 1) * sizeof *one->strides) == 0;
}

// Each row of a triangular solve ends by loading the result of the row before. Once GCC has
// unrolled the row, that load has a fixed address or a rounded index, and only the numbers show the
// chain.
McaHandovers mca_handovers(McaSurveyor *surveyor, const McaPass *pass, int64_t trip) {
  enum { MOST_TOUCHES = 256 }; // the search is quadratic
  unsigned depth = surveyor->depth;
  McaHandovers handovers = {0};
  if (!trip || depth > MCA_MAX_STRIDES || pass->touches.count > MOST_TOUCHES)
    return handovers;
  for (const McaTouch *store = pass->touches.items; store < MCA_END(&pass->touches); store++) {
    double step = (double)store->strides[depth - 1];
    for (const McaTouch *load = pass->touches.items;
         store->stores && step != 0 && load < MCA_END(&pass->touches); load++) {
      double own_step = (double)load->strides[depth - 1];
      double apart =
          (double)(store->offset - load->offset) + (step - own_step) * (double)trip - step;
      if (load->loads && own_step != step && lie_in_one_row(store, load, depth) &&
          apart < (double)load->size && -apart < (double)store->size)
        *MCA_PUSH(surveyor->arena, &handovers) =
            (McaKnownOverlap){store->instruction, load->instruction, 1};
    }
  }
  return handovers;
}

McaEntryFacts mca_entry_facts(McaSurveyor *surveyor, McaLevel *level, const McaState *state) {
  const McaValues *values = &surveyor->machine.values;
  McaTerms origins[MCA_REAL_REGISTERS];
  MCA_LIST(McaEntryFact) facts = {0};
  unsigned origin_count = 0;
  for (unsigned reg = 0; level->loop && (reg = mca_set_next(&level->read, reg));) {
    const McaSum *sum = mca_sum_of(values, state->registers[reg]);
    McaSum first = {.offset = sum->offset};
    for (unsigned i = 0; i < mca_term_count(sum); i++) {
      const McaSymbolInfo *term = mca_symbol_info(values, sum->terms.symbols[i]);
      bool counts_trips = term->kind == MCA_SYMBOL_COUNTER || term->kind == MCA_SYMBOL_STRIDED;
      if (counts_as_number(values, sum->terms.symbols[i]) && !term->nature.loops)
        add_product(&first.offset, term->nature.number, sum->terms.factors[i]);
      else if (!counts_trips || term->depth != surveyor->depth)
        add_term(&first, sum->terms.symbols[i], sum->terms.factors[i]);
    }
    unsigned origin = 0;
    while (origin < origin_count &&
           (memcmp(origins[origin].symbols, first.terms.symbols, sizeof first.terms.symbols) != 0 ||
            memcmp(origins[origin].factors, first.terms.factors, sizeof first.terms.factors) != 0))
      origin++;
    if (origin == origin_count)
      origins[origin_count++] = first.terms;
    *MCA_PUSH(surveyor->arena, &facts) = (McaEntryFact){
        (McaRegister)reg, (uint16_t)(mca_sum_is_constant(&first) ? 0 : origin + 1), first.offset};
  }
  McaEntryFacts all = {facts.items, facts.count};
  if (level->prelude.fact_count)
    mca_add_kinds_of_value(&level->prelude, &all.items, &all.count, surveyor->arena);
  return all;
}
