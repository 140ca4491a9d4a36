#include "analysis/moves.h"

void mca_moves_start(McaMoves *moves, unsigned slot_count) {
  *moves =
      (McaMoves){.slot_count = slot_count < MCA_MAX_MOVE_SLOTS ? slot_count : MCA_MAX_MOVE_SLOTS,
                 .pools = {{.cycle = -1}, {.cycle = -1}}};
}

void mca_moves_overwrite(McaMoves *moves, const McaInstruction *instruction, int32_t cycle) {
  for (unsigned i = 0; i < instruction->write_count; i++) {
    const McaRegisterUse *write = &instruction->writes[i];
    unsigned slot = moves->slot_of[write->reg];
    McaMovePool *pool = &moves->pools[write->file == MCA_FILE_VECTOR];
    moves->slot_of[write->reg] = 0;
    if (slot && --pool->holders[slot] == 0)
      pool->free_from[slot] = cycle + 1;
  }
}

static bool is_free(const McaMovePool *pool, unsigned slot) {
  return !pool->holders[slot] && pool->free_from[slot] <= pool->cycle;
}

// The eliminations of the cycle before are still in the pipeline, and count against the slots too.
static void enter_cycle(McaMovePool *pool, unsigned slot_count, int32_t cycle) {
  unsigned pending = cycle == pool->cycle + 1 ? pool->in_cycle : 0, free_slots = 0;
  pool->cycle = cycle;
  pool->in_cycle = 0;
  for (unsigned slot = 1; slot <= slot_count; slot++)
    free_slots += is_free(pool, slot);
  pool->available = free_slots > pending ? free_slots - pending : 0;
}

bool mca_moves_eliminate(McaMoves *moves, const McaInstruction *move, int32_t cycle) {
  McaMovePool *pool = &moves->pools[move->writes[0].file == MCA_FILE_VECTOR];
  if (cycle != pool->cycle)
    enter_cycle(pool, moves->slot_count, cycle);
  mca_moves_overwrite(moves, move, cycle);
  if (pool->in_cycle == pool->available)
    return false;
  pool->in_cycle++;
  uint8_t *shared = &moves->slot_of[move->reads[0].reg];
  if (!*shared) {
    for (*shared = 1; !is_free(pool, *shared);)
      ++*shared;
    pool->holders[*shared] = 1;
  }
  pool->holders[*shared]++;
  moves->slot_of[move->writes[0].reg] = *shared;
  return true;
}
