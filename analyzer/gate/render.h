// The ways to write a verdict. Write errors are left on the stream.
#ifndef MCA_GATE_RENDER_H
#define MCA_GATE_RENDER_H

#include <stdio.h>

#include "gate/gate.h"

// For the renderers of reports.
McaReport mca_verdict_report(const McaVerdict *verdict, McaArena *arena);
// "failed: 1 slower, 12 fine". A loop counts once for each core.
const char *mca_verdict_summary(const McaVerdict *verdict, McaArena *arena);

// Names each file from the current folder, where that has it.
void mca_relate_to_checkout(McaVerdict *verdict, McaArena *arena);

void mca_render_verdict_json(FILE *out, const McaVerdict *verdict, McaArena *arena);
void mca_render_verdict_markdown(FILE *out, const McaVerdict *verdict, McaArena *arena);

#endif
