// Calls that do not return. What follows one in memory is unrelated code, and taking it for the
// call's successor would close loops that do not exist.
#include <fnmatch.h>
#include <string.h>

#include "base/sorted.h"
#include "elf/functions.h"

enum { UNKNOWN, RETURNS, NEVER_RETURNS };

static bool is_known_dead_end(const char *name) {
  static const char *const names[] = {"abort",
                                      "exit",
                                      "_exit",
                                      "_Exit",
                                      "quick_exit",
                                      "err",
                                      "errx",
                                      "verr",
                                      "verrx",
                                      "pthread_exit",
                                      "thrd_exit",
                                      "longjmp",
                                      "_longjmp",
                                      "siglongjmp",
                                      "__longjmp_chk",
                                      "__assert",
                                      "__assert_fail",
                                      "__assert_perror_fail",
                                      "__stack_chk_fail",
                                      "__chk_fail",
                                      "__fortify_fail",
                                      "_Unwind_Resume",
                                      "__cxa_throw",
                                      "__cxa_rethrow",
                                      "__cxa_bad_cast",
                                      "__cxa_bad_typeid",
                                      "__cxa_call_unexpected",
                                      "__cxa_call_terminate",
                                      "__cxa_pure_virtual",
                                      "__cxa_throw_bad_array_new_length",
                                      "__clang_call_terminate",
                                      "_ZSt9terminatev",
                                      "_ZSt21__glibcxx_assert_failPKciS0_S0_",
                                      "_gfortran_runtime_error",
                                      "_gfortran_runtime_error_at",
                                      "_gfortran_os_error",
                                      "_gfortran_os_error_at",
                                      "_gfortran_stop_string",
                                      "_gfortran_stop_numeric",
                                      "_gfortran_error_stop_string",
                                      "_gfortran_error_stop_numeric"};
  size_t length = strcspn(name, "@");
  for (size_t i = 0; i < MCA_COUNT(names); i++)
    if (strncmp(names[i], name, length) == 0 && !names[i][length])
      return true;
  // A pasted listing has its names demangled.
  static const char *const starts[] = {"std::__throw_", "std::terminate(", "core::panicking::"};
  for (size_t i = 0; i < MCA_COUNT(starts); i++)
    if (strncmp(name, starts[i], strlen(starts[i])) == 0)
      return true;
  if (strncmp(name, "__asan_report_", strlen("__asan_report_")) == 0)
    return !strstr(name, "_noabort");
  return strncmp(name, "_ZSt", 4) == 0 && fnmatch("_ZSt[1-9][0-9]__throw_*", name, 0) == 0;
}

static int compare_dead_ends(const void *left, const void *right) {
  return MCA_ORDER(((const McaDeadEnd *)left)->address, ((const McaDeadEnd *)right)->address);
}

void mca_find_dead_ends(McaProgram *program, McaArena *arena) {
  const McaImage *image = program->image;
  for (size_t i = 0; i < image->symbol_count; i++) {
    const McaElfSymbol *symbol = &image->symbols[i];
    // A program may have an `err` of its own, so what it defines is judged by its code, unless the
    // name is reserved.
    if (symbol->in_code && *symbol->name == '_' && is_known_dead_end(symbol->name))
      MCA_PUSH(arena, &program->dead_ends)->address = symbol->address;
  }
  for (size_t i = 0; i < program->imports.count; i++)
    if (is_known_dead_end(program->imports.items[i].name))
      MCA_PUSH(arena, &program->dead_ends)->address = program->imports.items[i].address;
  MCA_SORT(&program->dead_ends, compare_dead_ends);
}

static bool is_listed(const McaProgram *program, uint64_t address) {
  size_t after =
      MCA_FIRST_ABOVE(program->dead_ends.items, program->dead_ends.count, address, address);
  return after && program->dead_ends.items[after - 1].address == address;
}

// Without a return or a jump to other code, a function can only end in a call or a trap.
static bool may_return(const McaProgram *program, const McaDecoder *decoder, McaBytes code) {
  bool is_closed = false;
  for (size_t offset = 0, length; offset < code.size; offset += length) {
    McaFlow flow;
    McaBytes rest = mca_bytes_after(code, offset);
    length = decoder->isa->scan(decoder->state, rest, &flow);
    if (!length || flow.kind == MCA_FLOW_RETURN)
      return true;
    bool jumps = mca_flow_jumps(flow);
    if (jumps && (flow.indirect ||
                  (flow.target - code.address >= code.size && !is_listed(program, flow.target))))
      return true;
    // Assembly may run on into the next function.
    if (flow.kind != MCA_FLOW_NEXT)
      is_closed = flow.kind != MCA_FLOW_BRANCH;
  }
  return !is_closed;
}

bool mca_call_returns(const McaProgram *program, const McaDecoder *decoder, uint64_t target) {
  if (is_listed(program, target))
    return false;
  McaFunction *function = mca_function_at(program, target);
  // The linker may put another function in the place of a weak one.
  if (!function || (program->image->relocatable && function->name_count &&
                    function->names[0]->binding == STB_WEAK))
    return true;
  if (atomic_load(&function->returns) == UNKNOWN)
    atomic_store(&function->returns,
                 may_return(program, decoder, function->code) ? RETURNS : NEVER_RETURNS);
  return atomic_load(&function->returns) == RETURNS;
}
