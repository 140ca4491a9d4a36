// POWER's branches, read from their encoding: it has a few fields where the text has hundreds of
// mnemonics.
#include "isa/power/power.h"

enum { OPCODE_PREFIX = 1, OPCODE_BC = 16, OPCODE_SC = 17, OPCODE_B = 18, OPCODE_XL = 19 };
enum { XL_TO_LR = 16, XL_TO_CTR = 528, XL_TO_TAR = 560 };
enum { TRAP = 0x7fe00008 };

typedef struct Branch {
  bool exists, links, tests_condition, counts_down;
  unsigned through; // XL_TO_LR and so on; 0 if it is direct
  int64_t offset;
} Branch;

static Branch read_branch(uint32_t word) {
  unsigned opcode = word >> 26, extended = word >> 1 & 0x3ff, options = word >> 21 & 31;
  Branch branch = {.exists = true, .links = word & 1};
  if (opcode == OPCODE_B) {
    branch.offset = 4 * mca_signed_field(word, 2, 24);
    return branch;
  }
  if (opcode == OPCODE_BC)
    branch.offset = 4 * mca_signed_field(word, 2, 14);
  else if (opcode == OPCODE_XL &&
           (extended == XL_TO_LR || extended == XL_TO_CTR || extended == XL_TO_TAR))
    branch.through = extended;
  else
    return (Branch){0};
  branch.tests_condition = !(options & 16);
  branch.counts_down = !(options & 4);
  return branch;
}

bool mca_power_starts_traceback(McaBytes code) { return code.size >= 4 && !mca_word_at(code.data); }

size_t mca_power_scan(void *state, McaBytes code, McaFlow *flow) {
  (void)state;
  if (code.size < 4)
    return 0;
  uint32_t word = mca_word_at(code.data);
  *flow = (McaFlow){0};
  if (word >> 26 == OPCODE_PREFIX)
    return code.size < 8 ? 0 : 8;
  if (mca_power_starts_traceback(code) || word == TRAP)
    flow->kind = MCA_FLOW_STOP;
  if (word >> 26 == OPCODE_SC)
    *flow = (McaFlow){.kind = MCA_FLOW_CALL, .indirect = true};
  Branch branch = read_branch(word);
  // Linking to the next instruction only reads the program counter.
  if (!branch.exists || (branch.links && branch.offset == 4 && word >> 26 == OPCODE_BC))
    return 4;
  flow->kind = branch.links                                   ? MCA_FLOW_CALL
               : branch.tests_condition || branch.counts_down ? MCA_FLOW_BRANCH
               : branch.through == XL_TO_LR                   ? MCA_FLOW_RETURN
                                                              : MCA_FLOW_JUMP;
  flow->indirect = branch.through;
  if (!branch.through)
    flow->target = (word & 2 ? 0 : code.address) + branch.offset;
  return 4;
}

void mca_power_add_branch_registers(McaInstruction *instruction, unsigned position) {
  uint32_t word = mca_word_at(instruction->bytes);
  Branch branch = read_branch(word);
  McaRegisterUse field = {MCA_POWER_CR0 + (word >> 18 & 7), position, .file = MCA_FILE_FLAGS,
                          .bits = 4};
  McaRegisterUse count = {MCA_POWER_CTR, position + 1, .bits = 64};
  McaRegisterUse link = {MCA_POWER_LR, position + 2, .bits = 64};
  if (branch.tests_condition)
    mca_add_read(instruction, field);
  if (branch.counts_down || branch.through == XL_TO_CTR)
    mca_add_read(instruction, count);
  if (branch.counts_down) {
    mca_add_write(instruction, count);
    mca_add_update(instruction, MCA_POWER_CTR, (McaLinear){.base = MCA_POWER_CTR, .offset = -1});
  }
  if (branch.through == XL_TO_LR)
    mca_add_read(instruction, link);
  if (branch.links)
    mca_add_write(instruction, link);
}
