// Runs the compiler on a source file, with the user's flags.
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/output.h"
#include "base/process.h"
#include "base/scratch_folder.h"
#include "input/assembly.h"

typedef MCA_LIST(const char *) Arguments;

static void add(Arguments *arguments, const char *argument, McaArena *arena) {
  *MCA_PUSH(arena, arguments) = argument;
}

// Flags that are copied from a build also name its files. None of these changes the code.
static const struct {
  const char *glob;
  bool takes_next;
} file_flags[] = {
    {"-o", true},
    {"-M[FTQJ]", true},
    {"-o?*", false},
    {"-M*", false},
    {"-Wp,-M*", false},
    {"-[SE]", false},
    {"-save-temps*", false},
    {"-fdump-*", false},
    {"-fstack-usage", false},
    {"-ftest-coverage", false},
    {"-fcallgraph-info*", false},
    {"-fsave-optimization-record", false},
    {"-fopt-info*", false},
    {"-aux-info", true},
    {"-Wa,-a*=*", false},
};

// GCC refuses two paths for one plugin.
static bool loads_plugin_again(const char *flag, const McaLoadOptions *options) {
  return options->plugin_path && fnmatch("-fplugin=?(*/)mca?(.so)", flag, FNM_EXTMATCH) == 0;
}

// Leaves out those, and the source itself. Returns the object that they named, or NULL.
static const char *add_users_flags(Arguments *arguments, const char *source,
                                   const McaLoadOptions *options, McaArena *arena) {
  const char *object = NULL;
  for (size_t i = 0; i < options->compiler_flag_count; i++) {
    const char *flag = options->compiler_flags[i];
    size_t kind = 0;
    while (kind < MCA_COUNT(file_flags) && fnmatch(file_flags[kind].glob, flag, 0) != 0)
      kind++;
    if (kind == MCA_COUNT(file_flags)) {
      // Modules are still read from where the build writes them.
      if (options->spares_modules && strncmp(flag, "-J", 2) == 0)
        flag = mca_format(arena, "-I%s", flag + 2);
      if (!mca_is_same_file(flag, source) && !loads_plugin_again(flag, options))
        add(arguments, strcmp(flag, "--coverage") == 0 ? "-fprofile-arcs" : flag, arena);
      continue;
    }
    bool has_next = file_flags[kind].takes_next && ++i < options->compiler_flag_count;
    if (flag[1] == 'o')
      object = has_next ? options->compiler_flags[i] : flag + 2;
  }
  return object;
}

// GCC finds a profile by the name of its output, which here is a scratch file's.
static void name_profile(Arguments *arguments, const char *source, const char *object,
                         McaArena *arena) {
  bool reads_profile = false;
  for (size_t i = 0; i < arguments->count; i++)
    reads_profile |= fnmatch("-fprofile-use*", arguments->items[i], 0) == 0 ||
                     strcmp(arguments->items[i], "-fbranch-probabilities") == 0;
  if (!reads_profile)
    return;
  const char *name = basename(object ? object : source), *dot = strrchr(name, '.');
  const char *words[] = {
      "-dumpdir", object ? mca_strndup(arena, object, (size_t)(name - object)) : "", "-dumpbase",
      mca_strndup(arena, name, dot ? (size_t)(dot - name) : SIZE_MAX)};
  for (size_t i = 0; i < MCA_COUNT(words); i++)
    add(arguments, words[i], arena);
}

// As the compiler finds it from its own folder.
static const char *path_for_compiler(const char *path, const McaLoadOptions *options,
                                     McaArena *arena) {
  char *own = options->compiler_folder && path[0] != '/' ? getcwd(NULL, 0) : NULL;
  mca_arena_defer(arena, free, own);
  return own ? mca_format(arena, "%s/%s", own, path) : path;
}

// A source that comes through a pipe has lost its language and its neighbours.
static void stand_in_for_file(Arguments *arguments, const char *path, McaArena *arena) {
  const char *fortran = mca_fortran_language(path);
  const char *language = fortran ? fortran : mca_c_language(path);
  const char *words[] = {"-x", language, fortran ? "-I" : "-iquote",
                         mca_format(arena, "%.*s.", (int)(basename(path) - path), path)};
  for (size_t i = 0; language && i < MCA_COUNT(words); i++)
    add(arguments, words[i], arena);
}

// `before` may be overridden by the user's flags, and `after` overrides them.
static bool run_compiler(const McaInput *source, const McaLoadOptions *options, Arguments before,
                         const char *const *after, McaArena *arena, McaInput *result,
                         McaError *error) {
  McaArena *scratch = mca_arena_child(arena);
  Arguments arguments = {0};
  const char *compiler = options->compiler ? options->compiler : MCA_COMPILER;
  add(&arguments, strchr(compiler, '/') ? path_for_compiler(compiler, options, scratch) : compiler,
      scratch);
  const char *found = path_for_compiler(source->name, options, scratch);
  if (source->is_stream)
    stand_in_for_file(&arguments, found, scratch);
  if (options->spares_modules && mca_is_fortran(source->name)) {
    const char *modules = mca_scratch_folder(scratch, error);
    if (!modules)
      return false;
    add(&arguments, mca_format(scratch, "-J%s", modules), scratch);
  }
  for (size_t i = 0; i < before.count; i++)
    add(&arguments, before.items[i], scratch);
  const char *object = add_users_flags(&arguments, source->name, options, scratch);
  // Another compiler without a plugin need not be a GCC.
  if (!options->compiler || options->plugin_path)
    name_profile(&arguments, source->name, object, scratch);
  for (; *after; after++)
    add(&arguments, *after, scratch);
  const char *output = mca_scratch_file(NULL, 0, scratch, error);
  // A pipe has been read to its end already, so the compiler gets a copy.
  const char *piped =
      source->is_stream ? mca_scratch_file(source->data, source->size, scratch, error) : NULL;
  if (!output || (source->is_stream && !piped))
    return false;
  const char *path = source->name;
  const char *operand = strchr("-@", found[0]) ? mca_format(scratch, "./%s", found) : found;
  const char *ending[] = {"-o", output, piped ? "-" : operand, NULL};
  for (size_t i = 0; i < MCA_COUNT(ending); i++)
    add(&arguments, ending[i], scratch);
  McaProcess process = {.argv = arguments.items,
                        .input_path = piped,
                        .folder = options->compiler_folder,
                        .seconds = options->compile_seconds};
  if (!mca_process_run(&process, scratch, error))
    return mca_fail(error, "%s: cannot compile it: %s", path, error->message);
  if (!mca_read_input(output, arena, result, error))
    return false;
  result->name = mca_strdup(arena, path);
  mca_arena_free(scratch);
  return true;
}

bool mca_compile(const McaInput *source, const McaLoadOptions *options, bool every_loop,
                 McaArena *arena, McaInput *object, McaError *error) {
  // None of these changes a loop. The last three keep the code, and all else, in the one file.
  static const char *const after[] = {"-c", "-g", "-pipe", "-fno-lto", "-gno-split-dwarf", NULL};
  Arguments before = {0};
  if (options->plugin_path) {
    const char *plugin = path_for_compiler(options->plugin_path, options, arena);
    add(&before, mca_format(arena, "-fplugin=%s", plugin), arena);
    add(&before, "-fplugin-arg-mca-quiet", arena);
    add(&before, "-fplugin-arg-mca-no-werror", arena);
    if (every_loop)
      add(&before, "-fplugin-arg-mca-all", arena);
  }
  return run_compiler(source, options, before, after, arena, object, error);
}

bool mca_preprocess(const McaInput *source, const McaLoadOptions *options, McaArena *arena,
                    McaInput *text, McaError *error) {
  static const char *const after[] = {"-E", NULL};
  return run_compiler(source, options, (Arguments){0}, after, arena, text, error);
}
