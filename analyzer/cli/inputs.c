#include "cli/inputs.h"

#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <limits.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "base/numbering.h"
#include "base/output.h"
#include "flow/flow_graph.h"
#include "load/profiled.h"
#include "model/core.h"
#include "report/wording.h"

unsigned mca_default_threads(void) {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

const char *mca_find_own_file(const char *name, McaArena *arena) {
  static const char *const places[] = {"",
#ifdef MCA_PLUGIN_FROM_PROGRAM
                                       "/" MCA_PLUGIN_FROM_PROGRAM
#endif
  };
  char program[PATH_MAX + 1] = "";
  if (readlink("/proc/self/exe", program, PATH_MAX) < 0)
    return NULL;
  const char *folder = dirname(program);
  for (size_t i = 0; i < MCA_COUNT(places); i++) {
    const char *path = mca_format(arena, "%s%s/%s", folder, places[i], name);
    if (access(path, R_OK) == 0)
      return path;
  }
  return NULL;
}

void mca_inputs_take_flags(McaInputs *inputs, int *argc, char **argv) {
  for (int i = 1; i < *argc; i++) {
    if (strcmp(argv[i], "--") == 0) {
      inputs->load.compiler_flags = (const char *const *)argv + i + 1;
      inputs->load.compiler_flag_count = (size_t)(*argc - i - 1);
      *argc = i;
    }
  }
}

bool mca_inputs_option(McaInputs *inputs, int option, McaArena *arena, McaError *error) {
  switch (option) {
  case 'A':
    return mca_option_list("--arch", optarg, arena, &inputs->cores, error);
  case 'F':
    inputs->load.function =
        inputs->load.function ? mca_format(arena, "%s\n%s", inputs->load.function, optarg) : optarg;
    return true;
  case 'p':
    inputs->build = optarg;
    return true;
  case 'C':
    inputs->load.compiler = optarg;
    return true;
  case 'P':
    // GCC hands a name without a slash to dlopen, which does not look in the current folder.
    inputs->load.plugin_path = strchr(optarg, '/') ? optarg : mca_format(arena, "./%s", optarg);
    return true;
  case 'D':
    inputs->load.debug_folder = optarg;
    return access(mca_format(arena, "%s/", optarg), X_OK) == 0 ||
           mca_fail(error, "--debug-dir: %s: %s", optarg, strerror(errno));
  case 'N':
    inputs->without_plugin = true;
    return true;
  default:
    return false;
  }
}

bool mca_inputs_finish(McaInputs *inputs, int argc, char **argv, McaArena *arena, McaError *error) {
  McaLoadOptions *load = &inputs->load;
  bool has_source = false;
  for (int i = optind; i < argc; i++) {
    *MCA_PUSH(arena, &inputs->files) = argv[i];
    has_source |= mca_source_kind(argv[i], load) != MCA_NOT_SOURCE;
  }
  if (inputs->profile) {
    const McaProfile *profile = mca_profile_read(inputs->profile, arena, error);
    if (!profile)
      return false;
    if (has_source)
      return mca_fail(
          error,
          "a profile only fits the linked program or library that ran, and not a source file");
    load->profiled = mca_profiled(profile, arena);
  }
  if (!inputs->files.count && !inputs->profile)
    return mca_fail(error, "no input files%s; see '%s --help'",
                    load->compiler_flag_count ? " (what follows '--' goes to the compiler)" : "",
                    argv[0]);
  if (load->compiler_flag_count && !has_source)
    return mca_fail(error, "the flags after '--' are for compiling, and no input is a source file");
  if (inputs->build && !has_source)
    return mca_fail(error, "-p gives the flags for compiling, and no input is a source file");
  if (inputs->build && !mca_read_build_commands(inputs->build, arena, &inputs->commands, error))
    return false;
  // A misspelt core is found before the work, not after.
  for (size_t i = 0; i < inputs->cores.count; i++) {
    const char *remark;
    if (!mca_core_resolve(inputs->cores.items[i], arena, &remark, error))
      return false;
  }
  load->core = inputs->cores.count ? inputs->cores.items[0] : NULL;
  if (inputs->without_plugin)
    load->plugin_path = NULL;
  else if (has_source && !load->plugin_path && !load->compiler &&
           !(load->plugin_path = mca_find_own_file("mca.so", arena)))
    return mca_fail(error, "cannot find mca.so; name it with --plugin, or use --no-plugin");
  return true;
}

bool mca_inputs_spare(const McaInputs *inputs, const char *output, McaError *error) {
  bool spares = mca_option_spares(output, inputs->profile, error);
  for (size_t i = 0; i < inputs->files.count; i++)
    spares = spares && mca_option_spares(output, inputs->files.items[i], error);
  for (size_t i = 0; i < inputs->cores.count; i++)
    spares = spares && mca_option_spares(output, inputs->cores.items[i], error);
  return spares;
}

// With a profile, a function has a figure even if it has no loop.
static bool has_function(const McaLoadOptions *load, McaArena *arena) {
  for (size_t i = 0; load->profiled && i < load->profiled->profile->binaries.count; i++) {
    const McaBinary *binary = load->profiled->binaries[i];
    for (size_t j = 0; binary && j < binary->program->functions.count; j++)
      if (mca_function_matches(binary->program, &binary->program->functions.items[j],
                               load->function, arena))
        return true;
  }
  return false;
}

// The plugin fits one compiler, and a program that a file names is not run unasked.
static void note_other_compiler(const char *compiler, const char *path, McaArena *arena) {
  if (fnmatch("?(*/)@(cc|c++|gcc|g++|gfortran|f95)", compiler, FNM_EXTMATCH) != 0 &&
      !mca_is_same_file(compiler, MCA_COMPILER))
    mca_print_note(mca_format(arena,
                              "the build compiles %s with '%s', but '%s' is used here; choose "
                              "another with --compiler",
                              path, compiler, MCA_COMPILER),
                   arena);
}

bool mca_inputs_options_for(const McaInputs *inputs, const char *path, McaArena *arena,
                            McaLoadOptions *options, McaError *error) {
  *options = inputs->load;
  if (!inputs->build || mca_source_kind(path, options) == MCA_NOT_SOURCE)
    return true;
  const McaBuildCommand *command = mca_build_command(&inputs->commands, path);
  if (!command)
    return mca_fail(
        error, "%s: %s", path,
        access(path, R_OK) != 0
            ? strerror(errno)
            : mca_format(arena, "the build in %s has no command for it", inputs->build));
  if (access(command->folder, X_OK) != 0)
    return mca_fail(error, "%s: its build's folder %s: %s", path, command->folder, strerror(errno));
  if (!options->compiler)
    note_other_compiler(command->words.items[0], path, arena);
  McaWords flags = mca_build_flags(command, arena);
  for (size_t i = 0; i < options->compiler_flag_count; i++)
    *MCA_PUSH(arena, &flags) = options->compiler_flags[i];
  options->compiler_flags = flags.items;
  options->compiler_flag_count = flags.count;
  options->compiler_folder = command->folder;
  options->spares_modules = true;
  return true;
}

bool mca_inputs_fail_to_match(const McaInputs *inputs, McaNameList files, McaArena *arena,
                              McaError *error) {
  char *rest = mca_strdup(arena, inputs->load.function);
  const char *globs = strsep(&rest, "\n");
  while (rest)
    globs = mca_format(arena, "%s' or '%s", globs, strsep(&rest, "\n"));
  return mca_fail(error, "no function matches '%s' in %s", globs,
                  files.count == 1 ? files.items[0] : "these files");
}

bool mca_inputs_load(const McaInputs *inputs, McaNameList files, McaArena *arena,
                     McaRegionList *regions, McaError *error) {
  if (!files.count)
    return mca_load_hot_binaries(&inputs->load, arena, regions, error);
  for (size_t i = 0; i < files.count; i++) {
    McaLoadOptions options;
    if (!mca_inputs_options_for(inputs, files.items[i], arena, &options, error) ||
        !mca_load_regions(files.items[i], &options, arena, regions, error))
      return false;
  }
  return regions->count || !inputs->load.function || has_function(&inputs->load, arena) ||
         mca_inputs_fail_to_match(inputs, files, arena, error);
}

bool mca_inputs_load_gated(const McaInputs *inputs, McaArena *arena, McaRegionList *regions,
                           McaError *error) {
  McaInputs gated = *inputs;
  gated.load.marked_only = !inputs->load.function;
  return inputs->files.count
             ? mca_inputs_load(&gated, gated.files, arena, regions, error)
             : mca_fail(error, "name the program or the libraries that hold the loops");
}

// A tail call through a pointer has no targets either, but it leaves no code without a way to it.
static bool lacks_table(const McaFlowGraph *graph) {
  bool has_blind_jump = false, has_orphan = false;
  for (uint32_t i = 0; i < graph->block_count; i++) {
    const McaFlowBlock *block = &graph->blocks[i];
    has_blind_jump |= block->ending == MCA_FLOW_JUMP && block->indirect && !block->successor_count;
    McaInstruction instruction;
    for (McaBytes rest = mca_block_bytes(graph, i);
         i != graph->entry && !block->predecessor_count && block->ending != MCA_FLOW_STOP &&
         mca_next_instruction(graph->decoder, &rest, &instruction);)
      has_orphan |= instruction.operation != MCA_OP_NOP;
  }
  return has_blind_jump && has_orphan;
}

void mca_inputs_note_lost_tables(const McaInputs *inputs, McaArena *arena) {
  enum { MOST_NAMED = 4 };
  McaDecoders decoders = {.arena = arena};
  McaArena *scratch = mca_arena_child(arena);
  McaNameList names = {0};
  McaError ignored;
  for (const McaOpened *opened = inputs->load.opened->items; opened < MCA_END(inputs->load.opened);
       opened++) {
    const McaProgram *program = opened->program;
    for (size_t i = 0; opened->is_from_text && i < program->functions.count;
         i++, mca_arena_reset(scratch)) {
      const McaFunction *function = &program->functions.items[i];
      McaFlowSource source = {.program = program,
                              .decoder = mca_decoder(&decoders, program->image->isa->id, &ignored),
                              .code = function->code};
      if (source.decoder &&
          mca_function_matches(program, function, inputs->load.function, scratch) &&
          lacks_table(mca_flow_graph(&source, scratch)))
        *MCA_PUSH(arena, &names) =
            mca_format(arena, "'%s'", mca_function_symbol(program, function, arena));
    }
  }
  if (names.count)
    mca_print_note(mca_format(arena,
                              "the targets of a jump in %s are not in the text, so a loop through "
                              "its 'switch' is missed; give the object or the program",
                              mca_list_text(names.items, names.count, MOST_NAMED, arena)),
                   arena);
}

void mca_inputs_note_level(const McaInputs *inputs, McaArena *arena) {
  bool has_source = false;
  for (size_t i = 0; i < inputs->files.count; i++)
    has_source |= mca_source_kind(inputs->files.items[i], &inputs->load) == MCA_SOURCE;
  if (has_source && !inputs->build && !mca_last_flag(&inputs->load, "-O") &&
      !mca_last_flag(&inputs->load, "@"))
    mca_print_note("this is unoptimized code, since no -O option was given; add your flags, as in "
                   "'-- -O2'",
                   arena);
}

void mca_inputs_note_stand_ins(const McaInputs *inputs, const McaRegionList *regions,
                               McaArena *arena) {
  McaNumbering *names = mca_numbering_new(arena);
  for (size_t i = 0; i < inputs->cores.count; i++)
    mca_number_of(names, inputs->cores.items[i]);
  for (size_t i = 0; !inputs->cores.count && i < regions->count; i++)
    for (size_t j = 0; j < regions->items[i].core_count; j++)
      mca_number_of(names, regions->items[i].cores[j]);
  McaError reported_later;
  for (size_t i = 0; i < mca_numbering_count(names); i++)
    mca_option_core(mca_numbered_key(names, i), arena, &reported_later);
}
