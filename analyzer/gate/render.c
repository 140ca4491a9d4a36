#include "gate/render.h"

McaReport mca_verdict_report(const McaVerdict *verdict, McaArena *arena) {
  McaReport report = {.findings = verdict->findings};
  for (size_t i = 0; i < verdict->comparisons.count; i++)
    *MCA_PUSH(arena, &report.loops) = verdict->comparisons.items[i].loop;
  return report;
}

const char *mca_verdict_summary(const McaVerdict *verdict, McaArena *arena) {
  const char *text = verdict->failed ? "failed" : "passed", *separator = ":";
  if (verdict->is_run_slower) {
    text = "failed: a slower run";
    separator = ",";
  }
  for (McaOutcome outcome = 0; outcome < MCA_OUTCOME_COUNT; outcome++) {
    if (verdict->counts[outcome]) {
      text = mca_format(arena, "%s%s %zu %s", text, separator, verdict->counts[outcome],
                        mca_outcome_words[outcome].counted);
      separator = ",";
    }
  }
  return text;
}
