// Usage: describe-forms ISA [VECTOR_BITS] [-]
// Prints what the decoder makes of an example of each form of AArch64, POWER or LoongArch, as a
// line of JSON each; with "-", of the instructions on standard input instead, one a line in hex.
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "isa/printed/sweep.h"
#include "model/core.h"
#include "tool_main.h"

static const char *name_of(const McaIsa *isa, McaRegister reg) { return isa->register_name(reg); }

static json_t *describe_uses(const McaIsa *isa, const McaRegisterUse *uses, size_t count) {
  static const char *const roles[] = {"value", "address", "stored", "accumulator", "merged"};
  json_t *list = json_array();
  for (size_t i = 0; i < count; i++)
    json_array_append_new(list, json_pack("{ss si ss}", "register", name_of(isa, uses[i].reg),
                                          "operand", uses[i].operand, "role", roles[uses[i].role]));
  return list;
}

static json_t *describe_linear(const McaIsa *isa, McaLinear value) {
  return json_pack("{ss? ss? si sI}", "base", name_of(isa, value.base), "index",
                   name_of(isa, value.index), "scale", value.scale, "offset",
                   (json_int_t)value.offset);
}

// Whether each core that can run the instruction has a timing for it.
static json_t *describe_timings(const McaIsa *isa, const McaInstruction *instruction) {
  json_t *timed = json_object();
  for (size_t i = 0; i < mca_builtin_core_count(); i++) {
    const McaCore *core = mca_builtin_core(i);
    if (core->isa == isa->id && mca_core_has_extension(core, instruction->extension))
      json_object_set_new(timed, core->name,
                          json_boolean(mca_core_timing(core, instruction->form)));
  }
  return timed;
}

static void describe(const McaDecoder *decoder, const McaInstruction *instruction,
                     McaArena *arena) {
  static const char *const flows[] = {"next", "branch", "jump", "call", "return", "stop"};
  const McaIsa *isa = decoder->isa;
  char hex[2 * MCA_MAX_INSTRUCTION_BYTES + 1];
  for (size_t i = 0; i < instruction->length; i++)
    snprintf(hex + 2 * i, 3, "%02x", instruction->bytes[i]);
  json_t *accesses = json_array(), *updates = json_object();
  for (size_t i = 0; i < instruction->access_count; i++) {
    const McaAccess *access = &instruction->accesses[i];
    json_array_append_new(accesses, json_pack("{so si sb sb sb}", "address",
                                              describe_linear(isa, access->address), "size",
                                              access->size, "loads", access->loads, "stores",
                                              access->stores, "scattered", access->scattered));
  }
  for (size_t i = 0; i < instruction->update_count; i++)
    json_object_set_new(updates, name_of(isa, instruction->updates[i].target),
                        describe_linear(isa, instruction->updates[i].value));
  json_t *line =
      json_pack("{ss ss ss ss so so so so ss sI sb sb si si si}", "form", instruction->form, "hex",
                hex, "text", isa->print(decoder->state, instruction, MCA_SYNTAX_GNU, arena),
                "extension", instruction->extension, "reads",
                describe_uses(isa, instruction->reads, instruction->read_count), "writes",
                describe_uses(isa, instruction->writes, instruction->write_count), "accesses",
                accesses, "updates", updates, "flow", flows[instruction->flow.kind], "target",
                (json_int_t)instruction->flow.target, "float",
                (instruction->traits & MCA_TRAIT_FLOAT) != 0, "serializing",
                (instruction->traits & MCA_TRAIT_SERIALIZING) != 0, "flops", instruction->flops,
                "element_bits", instruction->element_bits, "vector_bits", instruction->vector_bits);
  json_object_set_new(line, "timed", describe_timings(isa, instruction));
  json_dumpf(line, stdout, JSON_COMPACT);
  putchar('\n');
  json_decref(line);
}

static bool describe_input(const McaDecoder *decoder, unsigned vector_bits, McaArena *arena,
                           McaError *error) {
  McaLineReader reader = {.file = stdin, .name = "standard input", .arena = arena};
  for (const char *line; (line = mca_read_line(&reader, error));) {
    uint8_t *bytes;
    size_t size;
    McaInstruction instruction;
    if (!mca_parse_hex(line, arena, &bytes, &size, error))
      return false;
    if (decoder->isa->decode(decoder->state, (McaBytes){0, bytes, size}, vector_bits, &instruction))
      describe(decoder, &instruction, arena);
    else
      puts("null");
  }
  return !reader.failed;
}

bool mca_run_tool(int argc, char **argv, McaArena *arena, McaError *error) {
  bool from_input = strcmp(argv[argc - 1], "-") == 0;
  argc -= from_input;
  const McaIsa *isa = argc > 1 ? mca_isa_named(argv[1]) : NULL;
  if (!isa || isa->instruction_alignment != 4 || argc > 3)
    return mca_fail(error, "usage: describe-forms aarch64|ppc64le|loongarch64 [VECTOR_BITS] [-]");
  unsigned vector_bits = argc > 2 ? strtoul(argv[2], NULL, 10) : 0;
  McaDecoders decoders = {.arena = arena};
  const McaDecoder *decoder = mca_decoder(&decoders, isa->id, error);
  if (!decoder)
    return false;
  if (from_input)
    return describe_input(decoder, vector_bits, arena, error);
  size_t count;
  const McaInstruction *examples = mca_sweep_forms(decoder, vector_bits, arena, &count);
  for (size_t i = 0; i < count; i++)
    describe(decoder, &examples[i], arena);
  return true;
}
