// The wording of what the estimate and the analysis have found about one loop. Each function
// appends to `loop->findings`.
#ifndef MCA_REPORT_NOTES_H
#define MCA_REPORT_NOTES_H

#include "report/report.h"

// An assumption is named if it could move the figure by this share.
#define MCA_NOTABLE_DOUBT 0.25

static inline bool mca_is_at_stake(const McaCost *cost, McaDoubtKind kind) {
  return cost->doubts[kind].stake > MCA_NOTABLE_DOUBT * mca_total(cost);
}

// What became of a loop that has no code of its own.
void mca_add_fate_note(McaLoopReport *loop, McaArena *arena);
// Warns that the loop has no figure.
void mca_add_failure_warning(McaLoopReport *loop, const char *cause, McaArena *arena);
// The figure, with every reason why it may not hold, or a warning that says why there is none. It
// is that of the whole loop if the report has one. `analysis` is NULL for an outer loop.
void mca_add_figure_note(McaLoopReport *loop, const McaAnalysis *analysis, McaArena *arena);
// "; from 1.00 to 10.30 by ...": what the figure of the whole loop is made of and has assumed.
const char *mca_whole_clauses(const McaLoopReport *loop, const McaAnalysis *analysis,
                              McaArena *arena);
// "; assuming small operands in ...": what that takes for granted about the core. The second is for
// any `cost` in the loop's file and on its core.
const char *mca_loop_premise_clauses(const McaLoopReport *loop, const McaAnalysis *analysis,
                                     McaArena *arena);
const char *mca_premise_clauses(const McaLoopReport *loop, const McaCost *cost, McaArena *arena);
// The level that most of the wait for data is for.
size_t mca_most_awaited(const McaCaches *caches, const McaCost *cost);
// "; 38.0% of the run, ...": what a profile adds to that.
const char *mca_run_clauses(const McaLoopReport *loop, McaArena *arena);
// The advice that only a profile can give, on mispredictions and misses.
void mca_add_run_notes(McaLoopReport *loop, McaArena *arena);
// " at line 6", with its file if that is not the loop's; "" if it is unknown.
const char *mca_line_phrase(const McaLoopReport *loop, McaLocation location, McaArena *arena);

// The rest need a figure for the path. What limits it, and what would limit it next.
void mca_add_limit_notes(McaLoopReport *loop, const McaAnalysis *analysis, McaArena *arena);

// A limit in words, and the instruction that has the largest part in it.
typedef struct McaLimit {
  const char *text;
  const McaInstruction *culprit; // NULL for the loop as a whole
} McaLimit;

// The longest dependency chain, and the same line by line as verbose_only.
McaLimit mca_chain_limit(const McaLoopReport *loop, const McaAnalysis *analysis, McaArena *arena);
void mca_add_chain_notes(McaLoopReport *loop, const McaAnalysis *analysis, McaArena *arena);

// Each has a rule that starts with "advice-", and the cycles that it saves as its worth. GCC's
// reason for leaving a loop scalar is among them.
void mca_add_advice_notes(McaLoopReport *loop, const McaAnalysis *analysis, McaDecoders *decoders,
                          McaArena *arena);
// Warns of SSE code among AVX code, on a core that minds.
void mca_add_upper_halves_warning(McaLoopReport *loop, const McaAnalysis *analysis,
                                  McaArena *arena);
// Under the rules set-conflict and line-split, and as verbose_only: streams, cache-levels and
// flops.
void mca_add_memory_notes(McaLoopReport *loop, const McaAnalysis *analysis, McaArena *arena);

// The instructions with their source lines, as verbose_only. Needs no figure.
void mca_add_instruction_notes(McaLoopReport *loop, const McaAnalysis *analysis,
                               const McaDecoder *decoder, McaSyntax syntax, McaArena *arena);

#endif
