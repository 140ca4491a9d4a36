#include "input/units.h"

#include <stdlib.h>
#include <string.h>

#include "base/sorted.h"

typedef struct Opener {
  const McaLoadOptions *options;
  McaArena *arena;
  McaUnitList *units;
  McaError *error;
  bool is_at_text;
} Opener;

static bool has_only_lto_code(const McaImage *image) {
  for (size_t i = 0; i < image->symbol_count; i++)
    if (strcmp(image->symbols[i].name, "__gnu_lto_slim") == 0)
      return true;
  return false;
}

static int compare_latencies(const void *left, const void *right) {
  return MCA_ORDER(((const McaLatencyOverride *)left)->address,
                   ((const McaLatencyOverride *)right)->address);
}

static bool read_latencies(McaUnit *unit, McaArena *arena, McaError *error) {
  enum { MAX_LATENCY = 10000 };
  for (size_t i = 0; i < unit->comments.count; i++) {
    const McaComment *comment = &unit->comments.items[i];
    if (comment->kind != MCA_COMMENT_LATENCY)
      continue;
    char *end;
    unsigned long cycles = strtoul(comment->argument, &end, 10);
    if (end == comment->argument || *end || cycles > MAX_LATENCY)
      return mca_fail(error, "%s:%u: LLVM-MCA-LATENCY takes a number of cycles up to %d, not '%s'",
                      unit->program->image->name, comment->line, MAX_LATENCY, comment->argument);
    // Of two before one instruction, the later counts.
    size_t count = unit->latencies.count;
    unit->latencies.count -= count && unit->latencies.items[count - 1].address == comment->address;
    *MCA_PUSH(arena, &unit->latencies) = (McaLatencyOverride){comment->address, (uint16_t)cycles};
  }
  MCA_SORT(&unit->latencies, compare_latencies);
  return true;
}

static bool add_unit(Opener *opener, McaImage *image, McaCommentList comments) {
  if (!image)
    return false;
  if (has_only_lto_code(image))
    return mca_fail(opener->error,
                    "%s: it was compiled with -flto and has no machine code yet; use the linked "
                    "program, or add -ffat-lto-objects",
                    image->name);
  if (mca_is_debug_file(image))
    return mca_fail(opener->error,
                    "%s: it is a debug file, which has no machine code; give the program that it "
                    "belongs to",
                    image->name);
  mca_follow_debug_link(image);
  if (opener->options->debug_folder)
    mca_follow_build_id(image, opener->options->debug_folder);
  McaProgram *program = mca_program(image, opener->arena);
  for (size_t i = 0; i < program->functions.count; i++)
    if (program->functions.items[i].code.size > MCA_MAX_FUNCTION_BYTES)
      return mca_fail(opener->error, "%s: it has a function longer than the limit of 256 MiB",
                      image->name);
  if (opener->options->opened)
    *MCA_PUSH(opener->arena, opener->options->opened) = (McaOpened){program, opener->is_at_text};
  McaUnit *unit = MCA_PUSH(opener->arena, opener->units);
  *unit = (McaUnit){.program = program, .comments = comments};
  return read_latencies(unit, opener->arena, opener->error);
}

static bool add_elf(Opener *opener, const McaInput *input) {
  return add_unit(opener, mca_image_open(input, opener->arena, opener->error), (McaCommentList){0});
}

static bool refuse_binary(const McaInput *input, McaError *error) {
  static const struct {
    const char *magic, *kind;
  } formats[] = {{"BC\xc0\xde", "LLVM bitcode, which has no machine code yet"},
                 {"MZ", "a Windows program"},
                 {"\x64\x86", "a Windows object"},
                 {"\xcf\xfa\xed\xfe", "a Mach-O file"},
                 {"\x1f\x8b", "compressed with gzip"},
                 {"\xff\xfe", "UTF-16 text; save it as UTF-8"},
                 {"\xfe\xff", "UTF-16 text; save it as UTF-8"}};
  for (size_t i = 0; i < MCA_COUNT(formats); i++) {
    size_t length = strlen(formats[i].magic);
    if (input->size >= length && memcmp(input->data, formats[i].magic, length) == 0)
      return mca_fail(error, "%s: it is no ELF file, archive or assembly, but %s", input->name,
                      formats[i].kind);
  }
  return mca_fail(error, "%s: it is no ELF file, archive or assembly", input->name);
}

static bool add_assembly(Opener *opener, const McaInput *input, bool preprocessed) {
  // Clang shows a byte of DWARF in its comment as it is, a NUL too.
  for (uint8_t *nul = input->data;
       (nul = memchr(nul, 0, input->size - (size_t)(nul - input->data)));) {
    if (nul - input->data < 2 || nul[-1] != ' ' || (nul[-2] != '#' && nul[-2] != '/'))
      return refuse_binary(input, opener->error);
    *nul = ' ';
  }
  opener->is_at_text = true;
  McaCommentList comments = {0};
  McaImage *image =
      mca_assemble(input, preprocessed, opener->options, opener->arena, &comments, opener->error);
  return add_unit(opener, image, comments);
}

// Members that are no objects, such as Rust's metadata, hold no loops. An archive of nothing else
// is not what the user meant.
static bool add_archive(Opener *opener, const McaInput *input) {
  McaInputList members = {0};
  if (!mca_read_archive(input, opener->arena, &members, opener->error))
    return false;
  for (size_t i = 0; i < members.count; i++)
    if (mca_input_is_elf(&members.items[i]) && !add_elf(opener, &members.items[i]))
      return false;
  return opener->units->count || !members.count || refuse_binary(members.items, opener->error);
}

bool mca_open_units(const McaInput *input, bool preprocessed, const McaLoadOptions *options,
                    McaArena *arena, McaUnitList *units, McaError *error) {
  Opener *opener = &(Opener){options, arena, units, error, false};
  *units = (McaUnitList){0};
  if (preprocessed)
    return add_assembly(opener, input, true);
  if (!input->size)
    return mca_fail(opener->error, "%s: the file is empty", input->name);
  if (mca_input_is_elf(input))
    return add_elf(opener, input);
  if (mca_input_is_archive(input))
    return add_archive(opener, input);
  if (!opener->options->bare_code)
    return add_assembly(opener, input, false);
  McaBytes code = {0, input->data, input->size};
  return add_unit(opener, mca_image_of_code(input->name, code, MCA_ISA_X86, opener->arena),
                  (McaCommentList){0});
}
