// The verdict for scripts.
#include <math.h>

#include "gate/entry.h"
#include "gate/render.h"
#include "report/json.h"

void mca_render_verdict_json(FILE *out, const McaVerdict *verdict, McaArena *arena) {
  McaArena *scratch = mca_arena_child(arena);
  fprintf(out, "{\"version\": 1, \"passed\": %s, \"loops\": [", verdict->failed ? "false" : "true");
  for (size_t i = 0; i < verdict->comparisons.count; i++) {
    const McaComparison *comparison = &verdict->comparisons.items[i];
    double budget = comparison->loop.region->budget, before = comparison->before;
    json_t *loop = mca_json_loop(&comparison->loop, scratch);
    json_object_update_new(
        loop, json_pack("{ss so so so so so}", "outcome",
                        mca_outcome_words[comparison->outcome].name, "baseline_cycles_per_element",
                        mca_json_number(comparison->per_iteration ? NAN : before),
                        "baseline_cycles_per_iteration",
                        mca_json_number(comparison->per_iteration ? before : NAN), "change_percent",
                        mca_json_number(mca_change_of(comparison)), "threshold_percent",
                        mca_json_number(comparison->threshold), "budget",
                        mca_json_number(budget > 0 ? budget : NAN)));
    const McaEntry *earlier = comparison->earlier;
    json_object_update_new(
        loop, json_pack("{sb so so so}", "fails", comparison->fails, "baseline_loop",
                        mca_json_text(earlier ? mca_entry_label(earlier, scratch) : NULL, scratch),
                        "baseline_run_cycles", mca_json_number(comparison->run_before),
                        "run_cycles", mca_json_number(comparison->run_after)));
    fputs(i ? ",\n  " : "\n  ", out);
    mca_json_write(out, loop);
    mca_arena_reset(scratch);
  }
  fputs("\n], \"run\": ", out);
  if (isnan(verdict->run_after))
    fputs("null", out);
  else
    mca_json_write(out,
                   json_pack("{so so sb}", "baseline_cycles", mca_json_number(verdict->run_before),
                             "cycles", mca_json_number(verdict->run_after), "fails",
                             verdict->is_run_slower));
  json_t *notes = json_array();
  for (size_t i = 0; i < verdict->findings.count; i++)
    json_array_append_new(notes, mca_json_text(verdict->findings.items[i].text, scratch));
  fputs(", \"notes\": ", out);
  mca_json_write(out, notes);
  fputs("}\n", out);
  mca_arena_free(scratch);
}
