// The verdict for scripts.
#include <math.h>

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
        loop, json_pack("{ss so so so so so}", "outcome", mca_outcome_name(comparison->outcome),
                        "baseline_cycles_per_element",
                        mca_json_number(comparison->per_iteration ? NAN : before),
                        "baseline_cycles_per_iteration",
                        mca_json_number(comparison->per_iteration ? before : NAN), "change_percent",
                        mca_json_number(mca_change_of(comparison)), "threshold_percent",
                        mca_json_number(comparison->threshold), "budget",
                        mca_json_number(budget > 0 ? budget : NAN)));
    fputs(i ? ",\n  " : "\n  ", out);
    mca_json_write(out, loop);
    mca_arena_reset(scratch);
  }
  fputs("\n]}\n", out);
  mca_arena_free(scratch);
}
