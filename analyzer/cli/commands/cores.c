// mca cores: the processors that there are models of.
#include <getopt.h>
#include <string.h>

#include "base/output.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/option_table.h"
#include "model/caches.h"
#include "model/parameters.h"
#include "report/json.h"

typedef enum Format { TEXT, JSON } Format;

typedef struct Request {
  McaNameList names;
  const char *cache_settings, *output;
  const char *form; // what the forms whose timings are asked for start with
  int format;
  bool lists_parameters;
} Request;

typedef struct Entry {
  const McaCore *core;
  const char *remark;
} Entry;

static bool parse_options(int argc, char **argv, McaArena *arena, Request *request,
                          McaError *error) {
  static const char *const formats[] = {"text", "json", NULL};
  const McaOptionRow rows[] = {{"arch", .items = &request->names},
                               {"cache", .cache_settings = &request->cache_settings},
                               {"format", .choice = &request->format, .choices = formats},
                               {"timings", .optional_text = &request->form},
                               {"parameters", .flag = &request->lists_parameters},
                               {"output", 'o', .text = &request->output},
                               {0}};
  if (!mca_read_options(&argc, argv, (McaOptionTable){.rows = rows}, arena, error))
    return false;
  for (; optind < argc; optind++)
    if (!mca_option_list("a core's name", argv[optind], arena, &request->names, error))
      return false;
  for (size_t i = 0; i < request->names.count; i++)
    if (!mca_option_spares(request->output, request->names.items[i], error))
      return false;
  if (!request->names.count && request->lists_parameters)
    return mca_fail(error, "--parameters needs a core");
  if (!request->names.count && (request->form || request->cache_settings))
    return mca_fail(error, "%s needs a core", request->form ? "--timings" : "--cache");
  return true;
}

// A mnemonic alone asks for its own forms, not for those of longer mnemonics.
static bool is_asked_for(const Request *request, const char *form) {
  size_t length = strlen(request->form);
  return strncasecmp(form, request->form, length) == 0 &&
         (!length || strchr(request->form, ' ') || form[length] == ' ' || !form[length]);
}

static bool has_asked_form(const Request *request, const McaCore *core) {
  for (size_t i = 0; i < mca_core_form_count(core); i++)
    if (is_asked_for(request, mca_core_form(core, i)))
      return true;
  return false;
}

// Of the pipeline's. One that no file gives, and that is 0, is a mechanism that the core lacks.
static bool is_in_use(const McaCore *core, const McaParameter *parameter) {
  return core->timings && parameter->of_pipeline &&
         (core->origin_lines[parameter - mca_parameters] ||
          mca_parameter_number(&core->parameters, parameter) != 0);
}

static const char *value_text(const McaCore *core, const McaParameter *parameter, McaArena *arena) {
  double number = mca_parameter_number(&core->parameters, parameter);
  return parameter->kind == MCA_PARAMETER_PORTS ? mca_port_keys_text(core, (McaPorts)number, arena)
                                                : mca_format(arena, "%g", number);
}

static void write_evidence(FILE *out, const McaCore *core, McaArena *arena) {
  unsigned counts[MCA_ORIGIN_KIND_COUNT] = {0};
  for (size_t i = 0; i < MCA_PARAMETER_COUNT; i++)
    counts[mca_parameter_origin(core, &mca_parameters[i], arena).kind] +=
        is_in_use(core, &mca_parameters[i]);
  fputs("  parameters  ", out);
  for (unsigned kind = MCA_ORIGIN_KIND_COUNT; kind--;)
    fprintf(out, "%u %s%s", counts[kind], mca_origin_words[kind], kind ? ", " : "\n");
}

// As a core file has them: under each origin, the best evidence first.
static void write_parameters(FILE *out, const McaCore *core, McaArena *arena) {
  for (unsigned kind = MCA_ORIGIN_KIND_COUNT; kind--;) {
    for (unsigned line = 0; line <= UINT8_MAX; line++) {
      bool is_first = true;
      for (size_t i = 0; i < MCA_PARAMETER_COUNT; i++) {
        const McaParameter *parameter = &mca_parameters[i];
        if (core->origin_lines[i] != line || !is_in_use(core, parameter))
          continue;
        McaOrigin origin = mca_parameter_origin(core, parameter, arena);
        if (origin.kind != kind)
          break;
        if (is_first)
          fprintf(out, "origin %s %s\n", mca_origin_words[kind], origin.text);
        fprintf(out, "  %s %s\n", parameter->name, value_text(core, parameter, arena));
        is_first = false;
      }
    }
  }
}

static json_t *json_parameters(const McaCore *core, McaArena *arena) {
  json_t *array = json_array();
  for (const McaParameter *parameter = mca_parameters;
       parameter < mca_parameters + MCA_PARAMETER_COUNT; parameter++) {
    if (!is_in_use(core, parameter))
      continue;
    McaOrigin origin = mca_parameter_origin(core, parameter, arena);
    json_t *value = parameter->kind == MCA_PARAMETER_PORTS
                        ? json_string(value_text(core, parameter, arena))
                        : json_real(mca_parameter_number(&core->parameters, parameter));
    json_array_append_new(array, json_pack("{ss so ss so}", "name", parameter->name, "value", value,
                                           "origin", mca_origin_words[origin.kind], "evidence",
                                           mca_json_text(origin.text, arena)));
  }
  return array;
}

static void write_core(FILE *out, Entry entry, McaArena *arena) {
  const McaCore *core = entry.core;
  const McaParameters *parameters = &core->parameters;
  fprintf(out, "%s: %s%s%s%s\n", core->name, core->description, *core->description ? ", " : "",
          mca_isa(core->isa)->name, core->is_default ? " (its default)" : "");
  if (entry.remark)
    fprintf(out, "  note        %s\n", mca_printable(arena, entry.remark));
  if (*core->aliases)
    fprintf(out, "  also named  %s\n", core->aliases);
  McaCaches caches = mca_caches(parameters);
  fputs("  caches      ", out);
  for (const McaCacheLevel *cache = caches.levels; cache < caches.levels + caches.count; cache++)
    fprintf(out, "%s %s %u-way, ", cache->name, mca_format_bytes(arena, (double)cache->size),
            cache->ways);
  fprintf(out, caches.count ? "%u-byte lines\n" : "unknown\n", caches.levels[0].line);
  fprintf(out, "  peak        %g float or %g double FLOPs/cycle, %d-bit vectors\n",
          mca_peak_flops_per_cycle(parameters, 32), mca_peak_flops_per_cycle(parameters, 64),
          parameters->vector_bits);
  fprintf(out, "  validation  %s\n", *core->validation ? core->validation : "none is stated");
  if (core->timings)
    write_evidence(out, core, arena);
}

// As a core file, so that it can be edited and read back.
static void write_timings(FILE *out, const Request *request, const McaCore *core, McaArena *arena) {
  fprintf(out, "source the model of %s\n", core->name);
  const McaTiming *previous = NULL;
  for (size_t i = 0; i < mca_core_form_count(core); i++) {
    const char *form = mca_core_form(core, i);
    const McaTiming *timing = mca_core_timing(core, form);
    if (!is_asked_for(request, form))
      continue;
    if (timing != previous)
      fprintf(out, "timing %s  # %s\n", mca_timing_text(core, timing, arena),
              mca_layer_words[timing->layer]);
    fprintf(out, "  for %s\n", mca_printable(arena, form));
    previous = timing;
  }
}

static json_t *json_words(const char *words, McaArena *arena) {
  json_t *array = json_array();
  char *rest = mca_strdup(arena, words);
  for (const char *word; (word = strtok_r(rest, " ", &rest));)
    json_array_append_new(array, mca_json_text(word, arena));
  return array;
}

static json_t *json_caches(const McaParameters *parameters) {
  json_t *array = json_array();
  McaCaches caches = mca_caches(parameters);
  for (const McaCacheLevel *cache = caches.levels; cache < caches.levels + caches.count; cache++)
    json_array_append_new(
        array,
        json_pack("{si sI si si so so}", "level", cache->level, "size", (json_int_t)cache->size,
                  "ways", cache->ways, "line", cache->line, "latency",
                  cache->latency ? json_integer(cache->latency) : json_null(), "bandwidth",
                  cache->bandwidth > 0 ? json_real(cache->bandwidth) : json_null()));
  return array;
}

static json_t *json_timings(const Request *request, const McaCore *core, McaArena *arena) {
  json_t *array = json_array();
  for (size_t i = 0; i < mca_core_form_count(core); i++) {
    const char *form = mca_core_form(core, i);
    const McaTiming *timing = mca_core_timing(core, form);
    if (is_asked_for(request, form))
      json_array_append_new(array, json_pack("{so ss si si ss}", "form", mca_json_text(form, arena),
                                             "layer", mca_layer_words[timing->layer], "slots",
                                             timing->slots, "latency", timing->latency, "timing",
                                             mca_timing_text(core, timing, arena)));
  }
  return array;
}

static json_t *json_core(const Request *request, Entry entry, McaArena *arena) {
  const McaCore *core = entry.core;
  const McaParameters *parameters = &core->parameters;
  json_t *object = json_pack("{ss ss ss sb sb}", "name", core->name, "description",
                             core->description, "isa", mca_isa(core->isa)->name, "default",
                             core->is_default, "has_timings", core->timings != NULL);
  json_object_set_new(object, "aliases", json_words(core->aliases, arena));
  json_object_set_new(object, "stands_in_for", json_words(core->relatives, arena));
  json_object_set_new(object, "remark", mca_json_text(entry.remark, arena));
  json_object_set_new(object, "validation",
                      mca_json_text(*core->validation ? core->validation : NULL, arena));
  json_object_set_new(object, "issue_width",
                      core->timings ? json_integer(parameters->issue_width) : json_null());
  json_object_set_new(object, "vector_bits", json_integer(parameters->vector_bits));
  json_object_set_new(object, "peak_flops_per_cycle",
                      json_pack("{sf sf}", "float", mca_peak_flops_per_cycle(parameters, 32),
                                "double", mca_peak_flops_per_cycle(parameters, 64)));
  json_object_set_new(object, "caches", json_caches(parameters));
  if (request->lists_parameters)
    json_object_set_new(object, "parameters", json_parameters(core, arena));
  if (request->form)
    json_object_set_new(object, "timings", json_timings(request, core, arena));
  return object;
}

static void write_all(FILE *out, const Request *request, const Entry *entries, size_t count,
                      McaArena *arena) {
  if (request->format == JSON) {
    json_t *cores = json_array();
    for (size_t i = 0; i < count; i++)
      json_array_append_new(cores, json_core(request, entries[i], arena));
    json_t *document = json_pack("{si so}", "version", 1, "cores", cores);
    mca_print_json(out, document, MCA_JSON_FLAGS | JSON_INDENT(2));
    return;
  }
  for (size_t i = 0; i < count; i++) {
    fputs(i ? "\n" : "", out);
    if (request->lists_parameters)
      write_parameters(out, entries[i].core, arena);
    if (request->form)
      write_timings(out, request, entries[i].core, arena);
    if (!request->form && !request->lists_parameters)
      write_core(out, entries[i], arena);
  }
}

static McaExit run(int argc, char **argv, McaArena *arena, McaError *error) {
  Request request = {0};
  if (!parse_options(argc, argv, arena, &request, error))
    return MCA_EXIT_ERROR;
  size_t count = request.names.count ? request.names.count : mca_builtin_core_count();
  Entry *entries = MCA_NEW(arena, Entry, count);
  for (size_t i = 0; i < count; i++) {
    const McaCore *core =
        request.names.count
            ? mca_core_resolve_geometry(request.names.items[i], arena, &entries[i].remark, error)
            : mca_builtin_core(i);
    if (!core || !(core = mca_core_with_caches(core, request.cache_settings, arena, error)))
      return MCA_EXIT_ERROR;
    if (request.form && !has_asked_form(&request, core)) {
      mca_fail(error, "%s has no timing for '%s'", core->name,
               *request.form ? request.form : "anything");
      return MCA_EXIT_ERROR;
    }
    entries[i].core = core;
  }
  McaOutput *output = mca_output_open(request.output, arena, error);
  if (!output)
    return MCA_EXIT_ERROR;
  write_all(mca_output_stream(output), &request, entries, count, arena);
  return mca_output_commit(output, error) ? MCA_EXIT_OK : MCA_EXIT_ERROR;
}

const McaCommand mca_command_cores = {
    .name = "cores",
    .summary = "list the cores, their caches and peak FLOPs, and how each was validated",
    .help =
        "Usage: mca cores [CORE...] [OPTION...]\n"
        "Describes those cores, or all that are built in. A core is one of our names or GCC's,\n"
        "native, or the path of a core file.\n\n"
        "  --arch=CORE[,CORE]    the same as naming them\n"
        "  --cache=SETTINGS      change their caches, as in L2=1M:16,line=64\n"
        "  --timings[=MNEMONIC]  print their timings instead, as a core file has them\n"
        "  --parameters          print their parameters instead, with the evidence for each\n"
        "  --format=FORMAT       text or json\n"
        "  -o, --output=FILE     write there, in whole or not at all\n",
    .run = run,
};
