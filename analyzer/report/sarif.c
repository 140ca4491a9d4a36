// Findings as SARIF 2.1.0, for code scanning services and editors.
#include <string.h>

#include "base/numbering.h"
#include "base/text.h"
#include "report/json.h"
#include "report/render.h"
#include "report/wording.h"

static const char schema[] =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

// In a message, braces hold placeholders and [text](target) is a link.
static json_t *message(const char *text, McaArena *arena) {
  text = mca_printable(arena, text);
  bool could_link = strstr(text, "](");
  char *escaped = mca_alloc(arena, strlen(text) + 1, 2), *end = escaped;
  for (; *text; text++) {
    if (*text == '{' || *text == '}')
      *end++ = *text;
    else if (could_link && strchr("[]\\", *text))
      *end++ = '\\';
    *end++ = *text;
  }
  return json_pack("{ss}", "text", escaped);
}

static const char *uri_of(const char *path, McaArena *arena) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
  char *uri = mca_alloc(arena, strlen(path) + sizeof "file://", 3);
  char *end = stpcpy(uri, *path == '/' ? "file://" : "");
  for (; *path; path++)
    end += sprintf(end, strchr(plain, *path) ? "%c" : "%%%02X", (unsigned char)*path);
  return uri;
}

static json_t *location_of(const McaDiagnostic *diagnostic, McaArena *arena) {
  McaLocation place = diagnostic->finding.location;
  if (!place.file && diagnostic->loop)
    place = (McaLocation){.file = diagnostic->loop->region->object};
  json_t *location = json_object();
  if (place.file && *place.file) {
    json_t *physical = json_pack("{s{ss}}", "artifactLocation", "uri", uri_of(place.file, arena));
    if (place.line)
      json_object_set_new(physical, "region",
                          json_pack("{sI so*}", "startLine", (json_int_t)place.line, "startColumn",
                                    place.column ? json_integer(place.column) : NULL));
    json_object_set_new(location, "physicalLocation", physical);
  }
  if (diagnostic->function)
    json_object_set_new(location, "logicalLocations",
                        json_pack("[{so ss}]", "fullyQualifiedName",
                                  mca_json_text(diagnostic->function, arena), "kind", "function"));
  return location;
}

// A result, with the `count` - 1 notes that explain it. Few viewers show related locations, so
// their text is in the message too.
static json_t *result_of(const McaDiagnostic *diagnostics, size_t count, size_t rule,
                         McaArena *arena) {
  const McaFinding *finding = &diagnostics->finding;
  const char *text = finding->text;
  json_t *related = count > 1 ? json_array() : NULL;
  for (size_t i = 1; i < count; i++) {
    json_t *location = location_of(&diagnostics[i], arena);
    json_object_set_new(location, "id", json_integer((json_int_t)i));
    json_object_set_new(location, "message", message(diagnostics[i].finding.text, arena));
    json_array_append_new(related, location);
    text = mca_format(arena, "%s; %s", text, diagnostics[i].finding.text);
  }
  return json_pack("{ss sI ss so s[o] so*}", "ruleId", finding->rule, "ruleIndex", (json_int_t)rule,
                   "level", mca_severity_name(finding->severity), "message", message(text, arena),
                   "locations", location_of(diagnostics, arena), "relatedLocations", related);
}

// A result at a time, so that a whole program's are never one tree in memory.
void mca_render_sarif(FILE *out, const McaReport *report, bool verbose, McaArena *arena) {
  McaDiagnosticList list =
      mca_report_diagnostics(report, verbose ? MCA_SHOW_ALL : MCA_SHOW_DEFAULT, arena);
  McaNumbering *rule_numbers = mca_numbering_new(arena);
  McaArena *scratch = mca_arena_child(arena);
  json_t *rules = json_array();
  fprintf(out, "{\"$schema\": \"%s\", \"version\": \"2.1.0\", \"runs\": [{\"results\": [", schema);
  for (size_t i = 0, count; i < list.count && !ferror(out); i += count) {
    count = mca_diagnostic_group(&list, i);
    const char *rule = list.items[i].finding.rule;
    size_t number = mca_number_of(rule_numbers, rule);
    if (number == json_array_size(rules))
      json_array_append_new(rules, json_pack("{ss}", "id", rule));
    fputs(i ? ",\n  " : "\n  ", out);
    mca_json_write(out, result_of(&list.items[i], count, number, scratch));
    mca_arena_reset(scratch);
  }
  fputs("\n], \"tool\": ", out);
  mca_json_write(out, json_pack("{s{ss ss so}}", "driver", "name", "gcc-mca", "version",
                                MCA_VERSION, "rules", rules));
  fputs("}]}\n", out);
  mca_arena_free(scratch);
}
