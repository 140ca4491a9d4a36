// Finds a form's ports by timing it among instructions whose ports are known: it slows them down by
// just those of its uops that have nowhere else to go. The method is Abel and Reineke's (uops.info,
// ASPLOS 2019), with time in place of their counters.
#ifndef MCA_BENCH_PORTS_H
#define MCA_BENCH_PORTS_H

#include "bench/forms.h"

// One for each set of ports, from among the generator's: those that the model calls a single uop,
// and that run on the host at the rate that this implies. Gives the reason if the host was too
// noisy to tell, and else NULL: without one blocker, its uops would be put on a wider set of ports.
const char *mca_choose_blockers(McaBench *bench, const McaInstruction *examples, size_t count);
// For a form that has been measured. The uops of loads and stores are not looked for.
void mca_measure_ports(McaBench *bench, McaFormResult *result);
// As core files write it: 2*p015+p5, or none.
const char *mca_port_usage_text(const McaCore *core, const McaPortUsage *usage, McaArena *arena);

#endif
