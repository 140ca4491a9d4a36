// The verdict for a pull request or a job's summary.
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "gate/render.h"
#include "report/wording.h"

// Only in a code span does GitHub make no link, mention, emoji or formula of the user's text. Its
// fence is longer than any run of backticks in it, and a table needs its bars escaped even there.
static void write_span(FILE *out, const char *text, McaArena *arena) {
  text = mca_printable(arena, text);
  size_t longest = 0;
  for (const char *run = strchr(text, '`'); run; run = strchr(run + strspn(run, "`"), '`'))
    longest = strspn(run, "`") > longest ? strspn(run, "`") : longest;
  char *fence = memset(mca_alloc(arena, longest + 2, 1), '`', longest + 1);
  const char *padding = longest || !*text ? " " : "";
  fprintf(out, "%s%s", fence, padding);
  for (; *text; text++) {
    if (*text == '\\' && text[1] == '|')
      fputs("\\x5c", out);
    else
      fprintf(out, "%s%c", *text == '|' ? "\\" : "", *text);
  }
  fprintf(out, "%s%s", padding, fence);
}

static void write_figure(FILE *out, const McaComparison *comparison, double cycles,
                         McaArena *arena) {
  if (isnan(cycles))
    fputs(" |", out);
  else
    fprintf(out, " %s%s |", mca_figure_text(cycles, arena),
            comparison->per_iteration ? " an iteration" : "");
}

static void write_row(FILE *out, const McaComparison *comparison, McaArena *arena) {
  const McaLoopReport *loop = &comparison->loop;
  const McaRegion *region = loop->region;
  const char *label = region->name ? region->name : region->function;
  fputs("| ", out);
  write_span(out, label ? label : "?", arena);
  fputs(" | ", out);
  if (region->location.file && region->location.line)
    write_span(out, mca_format(arena, "%s:%u", region->location.file, region->location.line),
               arena);
  else if (region->location.file)
    write_span(out, region->location.file, arena);
  fputs(" | ", out);
  if (loop->core)
    write_span(out, loop->core->name, arena);
  fputs(" |", out);
  write_figure(out, comparison, comparison->before, arena);
  write_figure(out, comparison, comparison->after, arena);
  if (isfinite(mca_change_of(comparison)))
    fprintf(out, " %+.0f%%", mca_change_of(comparison));
  fputs(" |", out);
  const char *separator = " ";
  for (size_t i = 0; i < loop->findings.count; i++) {
    // The columns say all that these do.
    const char *rule = loop->findings.items[i].rule;
    bool is_of_run = !isnan(comparison->run_after);
    if ((!is_of_run && (!strcmp(rule, "regression") || !strcmp(rule, "improvement"))) ||
        (!strcmp(rule, "new-loop") && loop->has_figure))
      continue;
    fputs(separator, out);
    write_span(out, loop->findings.items[i].text, arena);
    separator = "; ";
  }
  fputs(" |\n", out);
}

void mca_render_verdict_markdown(FILE *out, const McaVerdict *verdict, McaArena *arena) {
  fprintf(out, "## Loop throughput %s\n\nFigures are cycles per element.\n",
          mca_verdict_summary(verdict, arena));
  for (size_t i = 0; i < verdict->findings.count; i++) {
    fputs(i ? "- " : "\n- ", out);
    write_span(out, verdict->findings.items[i].text, arena);
    fputc('\n', out);
  }
  const McaComparison *comparison = verdict->comparisons.items;
  for (McaOutcome outcome = 0; outcome < MCA_OUTCOME_COUNT; outcome++) {
    if (!verdict->counts[outcome])
      continue;
    fprintf(out,
            "\n### %s\n\n| Loop | Place | Core | Baseline | Now | Change | Notes |\n"
            "|---|---|---|--:|--:|--:|---|\n",
            mca_outcome_words[outcome].heading);
    for (size_t i = 0; i < verdict->counts[outcome]; i++)
      write_row(out, comparison++, arena);
  }
}
