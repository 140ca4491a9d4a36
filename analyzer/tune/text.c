// A tuning for people: for each nest a short table, with the options that keep the results first.
#include <math.h>
#include <string.h>

#include "report/grid.h"
#include "report/wording.h"
#include "tune/tune.h"

#include "base/text.h"

enum { MOST_OF_A_KIND = 3, COLUMNS = 3 };
static const double WORTH_OTHER_RESULTS = 1.1, NOTABLE_EXPOSURE = 0.1, NOTABLE_DOUBT = 1.25;

static const char *effects_text(const McaOption *option, McaArena *arena) {
  const char *text = mca_keeps_results(option) ? "same results" : "results may change";
  unsigned effects = option->effects;
  if (effects & MCA_EFFECT_ROUNDING)
    effects &= ~(unsigned)MCA_EFFECT_FUSING;
  for (unsigned effect = 1U << (MCA_EFFECT_COUNT - 1); effect; effect >>= 1)
    if (effects & effect)
      text = mca_format(arena, "%s; %s", text, mca_effect_text(effect));
  return text;
}

// A C++ name's can fill several lines, and the location tells overloads apart.
static const char *without_parameters(const char *name, McaArena *arena) {
  const char *at = strrchr(name, ')');
  if (!at || strstr(at, "::"))
    return name;
  for (int depth = 0; at > name && (depth += (*at == ')') - (*at == '(')) > 0;)
    at--;
  return at > name ? mca_strndup(arena, name, (size_t)(at - name)) : name;
}

// The function that holds the code, which need not be the one that it is written in.
static const char *holder_text(const McaSubject *subject, McaArena *arena) {
  const McaRegion *region = subject->figure->region;
  if (subject->figure->is_function || !region->inline_depth)
    return "the function";
  const char *caller = region->inlined_at[region->inline_depth - 1].caller;
  return mca_format(arena, "'%s'", mca_printable(arena, without_parameters(caller, arena)));
}

static const char *subject_name(const McaTuneFigure *figure, McaArena *arena) {
  const McaRegion *region = figure->region;
  bool is_inlined = !figure->is_function && region->inline_depth && region->source_function;
  const char *name = is_inlined ? region->source_function : mca_or_empty(mca_function_name(region));
  return mca_printable(arena, figure->is_function ? name : without_parameters(name, arena));
}

static void add_option(McaGrid *grid, const McaSubject *subject, const McaOption *option) {
  McaArena *arena = grid->arena;
  const char **cells = mca_grid_row(grid);
  cells[0] = mca_format(arena, "%.2fx", option->speedup);
  if (!isnan(option->run_speedup))
    cells[0] = mca_format(arena, "%s (the run %.2fx)", cells[0], option->run_speedup);
  cells[1] = subject->is_total              ? ""
             : subject->figure->is_function ? mca_format(arena, "%.0f", option->cycles)
                                            : mca_figure_text(option->cycles, arena);
  cells[2] = option->flags;
  mca_grid_row(grid)[2] = mca_format(arena, "  %s", effects_text(option, arena));
  if (option->least_speedup * NOTABLE_DOUBT < option->speedup)
    mca_grid_row(grid)[2] =
        isnan(subject->share)
            ? mca_format(arena, "  from %.2fx to %.2fx by the data, which --profile would show",
                         option->least_speedup, option->most_speedup)
            : "  time it: this rests on GCC's guess of the new code's paths";
  if (option->unjudged_share > 0)
    mca_grid_row(grid)[2] = mca_format(
        arena, "  if loops with %.1f%% of the run, which then have no figure, stay as fast",
        100 * option->unjudged_share);
  if (option->attribute)
    mca_grid_row(grid)[2] =
        mca_format(arena, "  or on %s: %s", holder_text(subject, arena), option->attribute);
  for (const McaPragma *pragma = option->pragmas.items; pragma < MCA_END(&option->pragmas);
       pragma++)
    mca_grid_row(grid)[2] =
        mca_format(arena, "  %s before the loop at line %u%s: %s",
                   pragma == option->pragmas.items ? "or" : "and", pragma->location.line,
                   pragma->asserts_independence ? ", if no iteration needs another's store" : "",
                   pragma->text);
}

// By default, an option that changes the results must gain a tenth over any that does not.
static void write_options(FILE *out, const McaSubject *subject, bool verbose, McaArena *arena) {
  McaGrid grid = {.arena = arena, .columns = COLUMNS};
  double harmless = 0;
  for (int keeps_results = 1; keeps_results >= 0; keeps_results--) {
    size_t shown = 0;
    for (const McaOption *option = subject->options.items; option < MCA_END(&subject->options);
         option++) {
      if (!verbose && !keeps_results && option->speedup < WORTH_OTHER_RESULTS * harmless)
        break;
      harmless = mca_keeps_results(option) ? fmax(harmless, option->speedup) : harmless;
      if (mca_keeps_results(option) == keeps_results &&
          (verbose || shown++ < MOST_OF_A_KIND || option->pragmas.count))
        add_option(&grid, subject, option);
    }
  }
  mca_grid_write(out, &grid, "  ");
}

static void write_subject(FILE *out, const McaTuning *tuning, const McaSubject *subject,
                          bool verbose, McaArena *arena) {
  const McaTuneFigure *figure = subject->figure;
  if (subject->is_total) {
    fprintf(out, "%s: the loops with a figure together: %.1f%% of the run%s\n",
            mca_printable(arena, tuning->file), 100 * subject->share,
            subject->options.count ? "" : "; no flag gains a tenth");
    write_options(out, subject, verbose, arena);
    return;
  }
  const char *place =
      figure->is_function ? NULL : mca_location_text(figure->region->location, arena);
  fprintf(out, "%s: %s '%s'", mca_printable(arena, place ? place : tuning->file),
          figure->is_function ? "function" : "loop in", subject_name(figure, arena));
  if (figure->obstacle) {
    fprintf(out, ": not tuned, as %s\n", figure->obstacle);
    return;
  }
  if (figure->is_function)
    fprintf(out, ": %.0f cycles/call on %s", figure->cycles, tuning->core->name);
  else
    fprintf(out, ": %s cycles/element on %s", mca_figure_text(figure->cycles, arena),
            tuning->core->name);
  if (!isnan(subject->share))
    fprintf(out, ", %.1f%% of the run", 100 * subject->share);
  fputs(subject->options.count ? "\n" : "; no flag gains a tenth\n", out);
  write_options(out, subject, verbose, arena);
  if (figure->exposure > NOTABLE_EXPOSURE)
    fprintf(
        out,
        "  the linker may have put it where it takes %.0f%% longer, which --program would show%s\n",
        100 * figure->exposure,
        subject->alignment_secures ? "; '-falign-loops=64' rules that out" : "");
  if (subject->unjudged)
    fprintf(out, "  time '%s' yourself: with it the figure is only a lower bound\n",
            subject->unjudged);
}

// A nest speaks for the loops in it, and a function is shown if it is more than one nest.
static bool is_telling(const McaTuning *tuning, const McaSubject *subject) {
  if (subject->figure->is_function) {
    size_t nests = 0;
    for (size_t i = 0; i < tuning->subjects.count; i++)
      nests += tuning->subjects.items[i].outer == subject;
    return nests != 1;
  }
  bool is_inner = false;
  for (const McaSubject *outer = subject->outer; outer; outer = outer->outer) {
    if (!outer->is_wanted || outer->figure->is_function || outer->figure->obstacle)
      continue;
    if (outer->options.count)
      return subject->figure->region->has_mark;
    is_inner = true;
  }
  return !is_inner || subject->options.count || subject->figure->region->has_mark;
}

void mca_write_tuning(FILE *out, const McaTuning *tuning, bool verbose, McaArena *arena) {
  for (const McaSubject *subject = tuning->subjects.items; subject < MCA_END(&tuning->subjects);
       subject++)
    if (subject->is_wanted && (verbose || is_telling(tuning, subject)))
      write_subject(out, tuning, subject, verbose, arena);
  for (const McaFinding *finding = tuning->findings.items; finding < MCA_END(&tuning->findings);
       finding++)
    fprintf(out, "%s: %s: %s\n",
            mca_printable(arena, finding->location.file ? finding->location.file : "mca"),
            mca_severity_name(finding->severity), mca_printable(arena, finding->text));
}
