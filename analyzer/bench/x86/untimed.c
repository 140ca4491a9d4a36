// The forms that a sweep leaves alone. The sandbox would survive most of them, but some reach the
// hypervisor or a device, and the others have no time of their own.
#include <string.h>

#include "bench/x86/encode.h"
#include "bench/x86/host.h"

static const char asks_system[] = "its time is the kernel's, the hypervisor's or a device's";
static const char changes_state[] = "it changes the processor's mode or saved state";
static const char waits[] = "it waits for an event";

static const char *const by_category[ZYDIS_CATEGORY_MAX_VALUE + 1] = {
    [ZYDIS_CATEGORY_AMX_TILE] = changes_state, [ZYDIS_CATEGORY_CET] = changes_state,
    [ZYDIS_CATEGORY_ENQCMD] = asks_system,     [ZYDIS_CATEGORY_HRESET] = asks_system,
    [ZYDIS_CATEGORY_INTERRUPT] = asks_system,  [ZYDIS_CATEGORY_IO] = asks_system,
    [ZYDIS_CATEGORY_IOSTRINGOP] = asks_system, [ZYDIS_CATEGORY_PADLOCK] = asks_system,
    [ZYDIS_CATEGORY_PCONFIG] = asks_system,    [ZYDIS_CATEGORY_PKU] = changes_state,
    [ZYDIS_CATEGORY_PT] = asks_system,         [ZYDIS_CATEGORY_RDPRU] = asks_system,
    [ZYDIS_CATEGORY_RDRAND] = asks_system,     [ZYDIS_CATEGORY_RDSEED] = asks_system,
    [ZYDIS_CATEGORY_RDWRFSGS] = changes_state, [ZYDIS_CATEGORY_SEGOP] = changes_state,
    [ZYDIS_CATEGORY_SGX] = asks_system,        [ZYDIS_CATEGORY_SMAP] = asks_system,
    [ZYDIS_CATEGORY_SYSCALL] = asks_system,    [ZYDIS_CATEGORY_SYSRET] = asks_system,
    [ZYDIS_CATEGORY_SYSTEM] = asks_system,     [ZYDIS_CATEGORY_TSX_LDTRK] = changes_state,
    [ZYDIS_CATEGORY_UINTR] = asks_system,      [ZYDIS_CATEGORY_VTX] = asks_system,
    [ZYDIS_CATEGORY_WAITPKG] = waits,          [ZYDIS_CATEGORY_XSAVE] = changes_state,
    [ZYDIS_CATEGORY_XSAVEOPT] = changes_state,
};

// By the start of the mnemonic.
static const struct {
  const char *reason, *stems[16];
} by_name[] = {
    {asks_system, {"cpuid", "cli", "sti", "mcommit", "vmmcall", "vmgexit", "llwp", "slwp", "lwp"}},
    {waits, {"monitor", "mwait", "pause"}},
    {changes_state,
     {"popf", "ldmxcsr", "vldmxcsr", "fldcw", "fldenv", "fnstenv", "fnsave", "frstor", "fxsave",
      "fxrstor", "fninit", "xabort", "xend", "enter", "std"}},
    {"it moves the x87 stack", {"ffree", "fincstp", "fdecstp"}},
    {"it takes its line out of the cache",
     {"clflush", "clwb", "clzero", "cldemote", "movnti", "movntq", "movntdq ", "movntp", "movnts",
      "vmovntdq ", "vmovntp", "movdir", "maskmov", "vmaskmovdqu"}},
};

const char *mca_x86_why_untimed(const McaInstruction *example) {
  McaX86Parts parts;
  mca_x86_take_apart(example, &parts);
  // Compilers put these in every function, and they do nothing where the feature is off.
  if (parts.info.mnemonic == ZYDIS_MNEMONIC_ENDBR64)
    return NULL;
  if (by_category[parts.info.meta.category])
    return by_category[parts.info.meta.category];
  for (size_t i = 0; i < MCA_COUNT(by_name); i++)
    for (const char *const *stem = by_name[i].stems; *stem; stem++)
      if (strncmp(example->form, *stem, strlen(*stem)) == 0)
        return by_name[i].reason;
  if (example->flow.kind != MCA_FLOW_NEXT)
    return "a branch's time depends on where it goes";
  if (strstr(example->form, "sreg") || strstr(example->form, " reg") ||
      strstr(example->form, ",reg"))
    return changes_state;
  if (strstr(example->form, "/rep"))
    return "its time depends on the count";
  return example->pushes || example->pops ? "it moves the x87 stack" : NULL;
}
