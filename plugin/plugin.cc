// The entry point: which of GCC's events lead where.
//
// The plugin must not change the code, so it leaves nothing in the program that an optimizer could
// see. The front end notes where the marked loops are written. tracking.h tags them in GCC's own
// loop structures, and passes.cc looks at the tags between passes to learn what has become of each.
// Just before the assembly is printed, labels go in, and records that point at them follow the
// code. All figures come from the analyzer, which reads those records from an object as the `mca`
// command does, in a process of its own (analysis.h).
#include "analysis.h"

#include "gcc.h"

// clang-format off
#include <plugin-version.h>
#include <langhooks.h>
// clang-format on

#include "assembly.h"
#include "carriers.h"
#include "cores.h"
#include "dependency.h"
#include "diagnostics.h"
#include "fates.h"
#include "front_end.h"
#include "measure.h"
#include "options.h"
#include "passes.h"
#include "record_writer.h"
#include "setting.h"

int plugin_is_GPL_compatible;

namespace mca {
namespace {

// The processor in GCC's configuration; the rest of it differs where a package was relocated.
std::string target_of(const plugin_gcc_version &version) {
  std::string configuration = version.configuration_arguments;
  for (const char *option : {"--target=", "--host=", "--build="}) {
    if (size_t start = configuration.find(option); start != std::string::npos) {
      start += strlen(option);
      return configuration.substr(start, configuration.find_first_of("- ", start) - start);
    }
  }
  return "its own host";
}

// Nothing of GCC's may be called before this has passed.
bool is_built_for(const plugin_gcc_version &running, const char *path) {
  if (strcmp(running.basever, gcc_version.basever) == 0 &&
      target_of(running) == target_of(gcc_version))
    return true;
  const char *driver = getenv("COLLECT_GCC");
  fprintf(stderr,
          "%s: error: built for GCC %s for %s, but loaded into GCC %s for %s; rebuild it with "
          "'cmake -DMCA_GCC=%s'\n",
          path, gcc_version.basever, target_of(gcc_version).c_str(), running.basever,
          target_of(running).c_str(), driver ? driver : "COMPILER");
  return false;
}

void on_pragmas(void *, void *) {
  stamp_precompiled();
  track_dependencies();
  // -E passes on the pragmas that it does not know.
  if (!flag_preprocess_only)
    listen_for_pragmas();
}

void on_start_unit(void *, void *) {
  if (McaError fault; !resolve_cores(options.cores, &fault))
    fail(UNKNOWN_LOCATION, std::string("'-fplugin-arg-mca-arch': ") + fault.message);
}

Job make_job(std::string assembly) {
  Job job{};
  job.assembly = std::move(assembly);
  job.assembler = assembler_command();
  job.report.backend = options.backend;
  job.report.cache_settings = options.cache;
  job.report.verbose = options.verbose;
  job.report.no_advice = options.quiet;
  job.verbosity = options.quiet     ? MCA_SHOW_WARNINGS
                  : options.verbose ? MCA_SHOW_ALL
                                    : MCA_SHOW_DEFAULT;
  job.baseline = options.baseline;
  job.gate.threshold = options.threshold;
  job.gate.severity = options.werror == Werror::always ? MCA_ERROR : MCA_WARNING;
  job.gate.unit = recorded_file(intern(main_input_filename ? main_input_filename : ""));
  return job;
}

void report_unit() {
  record_remaining_loops();
  if (std::string missing = missing_passes(); !missing.empty())
    warn_of_loss("this GCC lacks the passes " + missing +
                 ", so loops may be lost or have wrong element counts");
  if (std::string remark = native_remark(); !remark.empty())
    note(UNKNOWN_LOCATION, remark);
  if (flag_generate_lto && !flag_fat_lto_objects) {
    show_records_without_code();
    if (!in_lto_p)
      note(UNKNOWN_LOCATION, "mca: with '-flto' the marked loops are reported by the link, which "
                             "needs the same '-fplugin' option");
    return;
  }
  std::string assembly = finish_assembly(records_as_assembly());
  if (!assembly.empty() || !options.functions.empty())
    write_setting(gcc_version.basever);
  if (options.measure && !assembly.empty())
    assembly.insert(0, std::string(unprobed_symbol) + " = 1\n");
  Outcome outcome = assembly.empty() ? Outcome() : analyze(make_job(std::move(assembly)));
  show(outcome);
  if (options.measure)
    finish_measure(outcome.predictions);
}

void on_finish_unit(void *, void *) {
  if (seen_error() || is_precompiling())
    return;
  report_unused_pragmas();
  if (has_work() && target_isa())
    report_unit();
  else if (has_work())
    note(UNKNOWN_LOCATION, "mca: no loop is reported, because this target has no model; those that "
                           "have are x86-64, AArch64, ppc64le and LoongArch64");
}

// With -fsyntax-only the unit is never finished.
void on_finish(void *, void *) {
  if (flag_syntax_only && !seen_error())
    report_unused_pragmas();
}

void register_events(const char *name) {
  const std::pair<plugin_event, plugin_callback_func> events[] = {
      {PLUGIN_PRAGMAS, on_pragmas},
      {PLUGIN_ATTRIBUTES, [](void *, void *) { register_mark_attribute(); }},
      {PLUGIN_START_UNIT, on_start_unit},
      {PLUGIN_PRE_GENERICIZE, [](void *function, void *) { read_function(tree(function)); }},
      {PLUGIN_PASS_EXECUTION, [](void *pass, void *) { on_pass(static_cast<opt_pass *>(pass)); }},
      {PLUGIN_ALL_PASSES_START, [](void *, void *) { on_late_passes(); }},
      {PLUGIN_FINISH_UNIT, on_finish_unit},
      {PLUGIN_FINISH, on_finish},
  };
  for (auto [event, callback] : events)
    register_callback(name, event, callback, nullptr);
  static plugin_info information = {MCA_VERSION, argument_help};
  register_callback(name, PLUGIN_INFO, nullptr, &information);
}

} // namespace
} // namespace mca

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version) {
  using namespace mca;
  if (!is_built_for(*version, plugin->full_name))
    return 1;
  parse_options(*plugin);
  register_events(plugin->base_name);
  register_heading_roots(plugin->base_name);
  if (strcmp(lang_hooks.name, "GNU GIMPLE") == 0)
    register_unpacking(plugin->base_name);
  copy_assembly();
  return 0;
}
