#include "tune/edits.h"

#include <string.h>

#include "base/growing_text.h"
#include "base/sorted.h"

static const double TOLERANCE = 1.05;

static size_t start_of_text(const McaInput *source) {
  return source->size >= 3 && memcmp(source->data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

size_t mca_source_offset(const McaInput *source, McaLocation location) {
  if (!location.file || !location.column ||
      strcmp(basename(location.file), basename(source->name)) != 0)
    return SIZE_MAX;
  size_t start = start_of_text(source);
  for (uint32_t line = 1; line < location.line && start < source->size; start++)
    line += source->data[start] == '\n';
  size_t offset = start + location.column - 1;
  return offset < source->size ? offset : SIZE_MAX;
}

bool mca_gains_as_much(const McaTuneTrial *trial, size_t subject, const McaOption *option) {
  const McaTrialScore *score = &trial->scores[subject];
  return score->ratio * option->speedup <= TOLERANCE &&
         !(mca_keeps_results(option) && score->effects & MCA_EFFECTS_ON_RESULTS);
}

static int by_offset(const void *left, const void *right) {
  const McaSourceEdit *a = left, *b = right;
  return a->offset != b->offset ? MCA_ORDER(a->offset, b->offset) : strcmp(a->text, b->text);
}

// Fortran reads this form even without a preprocessor, but takes no escapes in the name.
static const char *line_marker(const char *path, size_t line, McaArena *arena) {
  const char *name = mca_is_fortran(path) ? path : "";
  for (const char *next = path; name != path && *next; next++)
    name = mca_format(arena, "%s\\%03o", name, (uint8_t)*next);
  return mca_format(arena, "%s %zu \"%s\"\n", name == path ? "#" : "#line", line, name);
}

// Each edit is a line of its own, after which a marker and blanks put the rest back in its place.
static const McaInput *edited_source(const McaTuner *tuner, McaSourceEdits edits) {
  const McaInput *source = &tuner->source;
  McaArena *arena = tuner->arena;
  McaText text = {0};
  MCA_SORT(&edits, by_offset);
  mca_append(arena, &text, line_marker(source->name, 1, arena), SIZE_MAX);
  const McaSourceEdit *edit = edits.items;
  for (size_t at = start_of_text(source), line = 1, column = 0; at < source->size; at++) {
    // The inlined copies of a loop each ask for the same edit.
    for (; edit < MCA_END(&edits) && edit->offset == at; edit++)
      if (edit == edits.items || by_offset(edit - 1, edit) != 0)
        mca_append(arena, &text,
                   mca_format(arena, "\n%s\n%s%*s", edit->text,
                              line_marker(source->name, line, arena), (int)column, ""),
                   SIZE_MAX);
    *MCA_PUSH(arena, &text) = (char)source->data[at];
    line += source->data[at] == '\n';
    column = source->data[at] == '\n' ? 0 : column + 1;
  }
  return mca_copy(tuner->arena,
                  &(McaInput){.name = source->name,
                              .data = (uint8_t *)text.items,
                              .size = text.count,
                              .is_stream = true},
                  sizeof(McaInput));
}

bool mca_check_edits(McaTuner *tuner, McaError *error) {
  const struct {
    McaSourceEdits edits;
    void (*confirm)(McaTuner *, McaSourceEdits, const McaTuneTrial *);
  } checks[MCA_EDITED_COMPILES] = {{mca_attribute_edits(tuner, false), mca_confirm_attributes},
                                   {mca_attribute_edits(tuner, true), mca_confirm_attributes},
                                   {mca_pragma_edits(tuner), mca_confirm_pragmas}};
  McaTuneTrial trials[MCA_EDITED_COMPILES];
  size_t count = 0;
  for (size_t i = 0; i < MCA_EDITED_COMPILES; i++)
    if (checks[i].edits.count)
      trials[count++] = (McaTuneTrial){.edited = edited_source(tuner, checks[i].edits)};
  if (!mca_run_trials(tuner, trials, count, error))
    return false;
  const McaTuneTrial *trial = trials;
  for (size_t i = 0; i < MCA_EDITED_COMPILES; i++) {
    if (checks[i].edits.count && !trial->failure)
      checks[i].confirm(tuner, checks[i].edits, trial);
    trial += checks[i].edits.count > 0;
  }
  return true;
}
