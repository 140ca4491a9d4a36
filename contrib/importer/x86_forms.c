// What the importer and the comparison need to know from the decoder and the cores' tables.
//   x86-forms sweep          every form, its extension and an encoding
//   x86-forms name           for each line of hex, its instructions' forms and encodings
//   x86-forms roles          for each line of hex, r, w or rw for each operand in the form's name
//   x86-forms timings CORE   for each line that names a form, its timing
#include <string.h>

#include "base/text.h"
#include "isa/x86/form.h"
#include "isa/x86/form_sweep.h"
#include "model/core.h"
#include "tool_main.h"

static void print_example(const char *form, const char *extension, const uint8_t *bytes,
                          size_t length) {
  printf("%s\t%s\t", form, extension);
  for (size_t i = 0; i < length; i++)
    printf("%02x", bytes[i]);
  putchar('\n');
}

static void print_roles(const ZydisDecodedInstruction *decoded,
                        const ZydisDecodedOperand *operands) {
  const unsigned needs_value = ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE;
  for (unsigned i = 0; i < decoded->operand_count_visible; i++)
    if (operands[i].encoding != ZYDIS_OPERAND_ENCODING_MASK)
      printf("%s%s,", operands[i].actions & needs_value ? "r" : "",
             operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? "w" : "");
  putchar('\n');
}

static bool describe(const char *hex, bool roles, McaArena *arena, McaError *error) {
  uint8_t *bytes;
  size_t size;
  if (!mca_parse_hex(hex, arena, &bytes, &size, error))
    return false;
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecodedInstruction decoded;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  for (size_t at = 0; at < size; at += decoded.length) {
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes + at, size - at, &decoded, operands)))
      return mca_fail(error, "no instruction at byte %zu of %s", at, hex);
    McaInstruction named;
    mca_x86_name_form(&decoded, operands, &named);
    if (roles)
      print_roles(&decoded, operands);
    else
      print_example(named.form, named.extension, bytes + at, decoded.length);
  }
  return true;
}

static bool answer_lines(const McaCore *core, bool roles, McaArena *arena, McaError *error) {
  McaLineReader reader = {.file = stdin, .name = "standard input", .arena = arena};
  for (const char *line; (line = mca_read_line(&reader, error));) {
    if (core) {
      const McaTiming *timing = mca_core_timing(core, line);
      puts(timing ? mca_timing_text(core, timing, arena) : "");
    } else if (!describe(line, roles, arena, error)) {
      return false;
    }
  }
  return !reader.failed;
}

bool mca_run_tool(int argc, char **argv, McaArena *arena, McaError *error) {
  if (argc == 2 && strcmp(argv[1], "sweep") == 0) {
    size_t count;
    const McaFormExample *examples = mca_x86_sweep_forms(arena, &count);
    for (const McaFormExample *example = examples; example < examples + count; example++)
      print_example(example->form, example->extension, example->bytes, example->length);
    return true;
  }
  if (argc == 2 && (strcmp(argv[1], "name") == 0 || strcmp(argv[1], "roles") == 0))
    return answer_lines(NULL, *argv[1] == 'r', arena, error);
  if (argc == 3 && strcmp(argv[1], "timings") == 0) {
    const char *remark;
    const McaCore *core = mca_core_resolve(argv[2], arena, &remark, error);
    return core && answer_lines(core, false, arena, error);
  }
  return mca_fail(error, "usage: x86-forms sweep | name | roles | timings CORE");
}
