// Tunings for scripts. What is unknown is null.
#include "report/json.h"

#include "report/wording.h"
#include "tune/tune.h"

static const char *figure_key(const McaTuneFigure *figure) {
  return figure->is_function ? "cycles_per_call" : "cycles_per_element";
}

static json_t *option_json(const McaTuneFigure *figure, const McaOption *option, McaArena *arena) {
  json_t *effects = json_array();
  for (unsigned effect = 1; effect < 1U << MCA_EFFECT_COUNT; effect <<= 1)
    if (option->effects & effect)
      json_array_append_new(effects, json_string(mca_effect_text(effect)));
  json_t *pragmas = json_array();
  for (size_t i = 0; i < option->pragmas.count; i++) {
    json_t *pragma = json_pack("{ss}", "text", option->pragmas.items[i].text);
    mca_json_set_location(pragma, option->pragmas.items[i].location, arena);
    json_array_append_new(pragmas, pragma);
  }
  return json_pack("{so so so so so sb so so so so}", "flags", mca_json_text(option->flags, arena),
                   figure_key(figure), mca_json_number(option->cycles), "speedup",
                   mca_json_number(option->speedup), "least_speedup",
                   mca_json_number(option->least_speedup), "most_speedup",
                   mca_json_number(option->most_speedup), "same_results", mca_keeps_results(option),
                   "effects", effects, "attribute", mca_json_text(option->attribute, arena),
                   "pragmas", pragmas, "run_speedup", mca_json_number(option->run_speedup));
}

static json_t *subject_json(const McaTuning *tuning, const McaSubject *subject, McaArena *arena) {
  const McaTuneFigure *figure = subject->figure;
  const McaRegion *region = figure->region;
  json_t *object = json_object(), *options = json_array();
  json_object_set_new(object, "function", mca_json_text(mca_function_name(region), arena));
  if (figure->is_function) {
    json_object_set_new(object, "file", mca_json_text(tuning->file, arena));
  } else {
    mca_json_set_location(object, region->location, arena);
    json_object_set_new(object, "name", mca_json_text(region->name, arena));
    json_object_set_new(object, "elements_per_run", mca_json_number(figure->elements));
    json_object_set_new(object, "cycles_per_run",
                        mca_json_number(figure->elements * figure->cycles));
  }
  json_object_set_new(object, "arch", mca_json_text(tuning->core->name, arena));
  json_object_set_new(object, figure_key(figure), mca_json_number(figure->cycles));
  json_object_set_new(object, "at_worst_place",
                      mca_json_number(figure->cycles * (1 + figure->exposure)));
  json_object_set_new(object, "share", mca_json_number(subject->share));
  json_object_set_new(object, "not_tuned", mca_json_text(figure->obstacle, arena));
  json_object_set_new(object, "unjudged", mca_json_text(subject->unjudged, arena));
  for (size_t i = 0; i < subject->options.count; i++)
    json_array_append_new(options, option_json(figure, &subject->options.items[i], arena));
  json_object_set_new(object, "options", options);
  return object;
}

static json_t *total_json(const McaTuning *tuning, const McaSubject *total, McaArena *arena) {
  json_t *options = json_array();
  for (size_t i = 0; i < total->options.count; i++) {
    json_t *option = option_json(total->figure, &total->options.items[i], arena);
    json_object_del(option, figure_key(total->figure));
    json_object_set_new(option, "unjudged_share",
                        mca_json_number(total->options.items[i].unjudged_share));
    json_array_append_new(options, option);
  }
  return json_pack("{so so so}", "file", mca_json_text(tuning->file, arena), "share",
                   mca_json_number(total->share), "options", options);
}

void mca_write_tunings_json(FILE *out, const McaTuning *tunings, size_t count, McaArena *arena) {
  json_t *loops = json_array(), *functions = json_array(), *files = json_array();
  McaFindingList findings = {0};
  json_int_t compiles = 0;
  for (size_t i = 0; i < count; i++) {
    const McaTuning *tuning = &tunings[i];
    for (const McaSubject *subject = tuning->subjects.items; subject < MCA_END(&tuning->subjects);
         subject++)
      if (subject->is_total)
        json_array_append_new(files, total_json(tuning, subject, arena));
      else if (subject->is_wanted)
        json_array_append_new(subject->figure->is_function ? functions : loops,
                              subject_json(tuning, subject, arena));
    for (size_t j = 0; j < tuning->findings.count; j++)
      *MCA_PUSH(arena, &findings) = tuning->findings.items[j];
    compiles += tuning->compiles;
  }
  mca_json_write(out, json_pack("{si so so so sI so}", "version", 1, "source_loops", loops,
                                "functions", functions, "files", files, "compiles", compiles,
                                "findings", mca_json_findings(&findings, arena)));
  fputc('\n', out);
}
