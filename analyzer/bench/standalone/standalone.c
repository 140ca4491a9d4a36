#include "bench/standalone/standalone.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "bench/forms.h"
#include "bench/standalone/kernels.h"
#include "isa/platform.h"
#include "isa/printed/family.h"
#include "isa/printed/sweep.h"

// The table of forms takes the place of its line "// FORMS".
static const unsigned char program[] = {
#include "program.c.in.inc"
};

typedef struct Row {
  const McaInstruction *example;
  const McaTiming *timing;
  McaKernels kernels;
  double cpi; // as the model has it
} Row;

// Leaves out what needs special operands or state, and what takes a time that depends on them.
static bool can_be_timed(const McaInstruction *example) {
  const uint32_t unsuited = MCA_TRAIT_SERIALIZING | MCA_TRAIT_PREFETCH | MCA_TRAIT_COPY;
  static const char stateful[] =
      "mrs sys* aut* movprfx ldra? irg ldg* st*g stgp st*gm ld*xr* ld*xp "
      "*ffr* ld[fn]f1* *ldgt.? *ldle.? *stgt.? *stle.? asrt*";
  char mnemonic[MCA_MAX_FORM_NAME];
  snprintf(mnemonic, sizeof mnemonic, "%.*s", (int)strcspn(example->form, " "), example->form);
  if (example->flow.kind != MCA_FLOW_NEXT || example->traits & unsuited ||
      example->operation == MCA_OP_DIVIDE || example->operation == MCA_OP_SQUARE_ROOT ||
      strchr(example->form, '/') || strstr(example->form, "name") ||
      mca_is_among(mnemonic, stateful))
    return false;
  for (unsigned i = 0; i < example->write_count; i++)
    if (example->writes[i].role == MCA_USE_ADDRESS)
      return false;
  const McaAccess *access = &example->accesses[0];
  return example->access_count == 0 || (access->address.base && !access->scattered);
}

static unsigned accumulator_latency(const McaTiming *timing) {
  for (unsigned i = 0; i < timing->rule_count; i++)
    if (timing->rules[i].from == MCA_OPERAND_ACCUMULATOR)
      return timing->rules[i].cycles;
  return timing->latency;
}

static bool make_row(const McaCore *core, const McaDecoder *decoder, const McaInstruction *example,
                     Row *row) {
  *row = (Row){.example = example, .timing = mca_core_timing(core, example->form)};
  if (!row->timing || !can_be_timed(example))
    return false;
  McaKernels *kernels = &row->kernels;
  *kernels = mca_make_kernels(decoder, example, core->parameters.scalable_vector_bits);
  row->cpi = mca_timing_cycles(row->timing, core->parameters.issue_width);
  // Too few chains would show their latency, not the throughput.
  unsigned carried =
      kernels->accumulator_chain ? accumulator_latency(row->timing) : row->timing->latency;
  if (kernels->stream_has_chains && carried > kernels->stream_length * row->cpi)
    kernels->stream_length = 0;
  return kernels->chain || kernels->accumulator_chain || kernels->stream_length;
}

static void write_row(FILE *out, const Row *row) {
  const McaKernels *kernels = &row->kernels;
  bool is_scalable = strncmp(row->example->extension, "sve", 3) == 0;
  fprintf(out, "    {\"%s\", %u, %d, %u, %u, %ld, %#x, %#x, {", row->example->form,
          row->example->vector_bits, is_scalable, row->timing->latency,
          accumulator_latency(row->timing), lround(100 * row->cpi), kernels->chain,
          kernels->accumulator_chain);
  for (unsigned i = 0; i < kernels->stream_length; i++)
    fprintf(out, "%#x, ", kernels->stream[i]);
  fputs("0}},\n", out);
}

// A core file may give any name.
static void write_as_string(FILE *out, const char *text) {
  fputc('"', out);
  for (; *text; text++)
    fputc(*text >= ' ' && *text <= '~' && !strchr("\"\\?#", *text) ? *text : '_', out);
  fputs("\"\n", out);
}

static void write_program(FILE *out, const McaCore *core, const Row *rows, size_t count) {
  const char *marker = "// FORMS\n";
  const char *text = (const char *)program, *table = strstr(text, marker);
  fprintf(out, "#ifndef %s\n#error \"build this for %s\"\n#endif\n#define CORE ",
          mca_platform(core->isa)->tools->macro, mca_isa(core->isa)->name);
  write_as_string(out, core->name);
  fprintf(out, "#define FLOAT_ADDITION_LATENCY %u\n\n",
          mca_core_timing(core, mca_platform(core->isa)->tools->float_addition)->latency);
  fwrite(text, 1, table - text, out);
  for (size_t i = 0; i < count; i++)
    write_row(out, &rows[i]);
  fputs(table + strlen(marker), out);
}

bool mca_write_standalone_bench(FILE *out, const McaCore *core, const char *const *mnemonics,
                                size_t mnemonic_count, McaArena *arena, McaError *error) {
  if (!mca_platform(core->isa)->tools->macro)
    return mca_fail(error, "a standalone benchmark is for AArch64 or LoongArch, and %s is %s",
                    core->name, mca_isa(core->isa)->name);
  if (!mca_core_timing(core, mca_platform(core->isa)->tools->float_addition))
    return mca_fail(error, "%s has no timings to start from", core->name);
  McaDecoders decoders = {.arena = arena};
  const McaDecoder *decoder = mca_decoder(&decoders, core->isa, error);
  if (!decoder)
    return false;
  size_t form_count, count = 0;
  const McaInstruction *examples =
      mca_sweep_forms(decoder, core->parameters.scalable_vector_bits, arena, &form_count);
  Row *rows = MCA_NEW(arena, Row, form_count);
  for (size_t i = 0; i < form_count; i++) {
    bool wanted = mnemonic_count == 0;
    for (size_t m = 0; m < mnemonic_count; m++)
      wanted |= mca_form_is_named(examples[i].form, mnemonics[m]);
    count += wanted && make_row(core, decoder, &examples[i], &rows[count]);
  }
  for (size_t m = 0; m < mnemonic_count; m++) {
    size_t i = 0;
    while (i < count && !mca_form_is_named(rows[i].example->form, mnemonics[m]))
      i++;
    if (i == count)
      return mca_fail(error, "%s has no form of '%s' that the program can time", core->name,
                      mca_printable(arena, mnemonics[m]));
  }
  write_program(out, core, rows, count);
  return true;
}
