#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/growing_text.h"
#include "base/text.h"
#include "isa/platform.h"
#include "peers/export.h"

const char *mca_llvm_triple(McaIsaId isa, McaArena *arena) {
  return mca_format(arena, "%s-unknown-linux-gnu", mca_platform(isa)->tools->targets[0]);
}

// A core with a model in LLVM lists LLVM's name first.
const char *mca_llvm_cpu(const McaCore *core, McaArena *arena) {
  const char *aliases = core->aliases ? core->aliases + strspn(core->aliases, " ") : "";
  return *aliases ? mca_strndup(arena, aliases, strcspn(aliases, " ")) : core->name;
}

// On every ISA the target is the last operand.
static const char *with_target(const char *text, const char *label, McaArena *arena) {
  const char *last = text + strlen(text);
  while (last > text && !strchr(" \t,", last[-1]))
    last--;
  return mca_format(arena, "%.*s%s", (int)(last - text), text, label);
}

// A symbol for each address relative to rip keeps the same data the same wherever the code goes.
static const char *with_data_symbol(const char *text, const McaInstruction *instruction,
                                    McaArena *arena) {
  const char *base = strstr(text, "[rip");
  if (!base)
    return text;
  char *rest;
  base += strlen("[rip");
  uint64_t address = instruction->address + instruction->length + (uint64_t)strtoll(base, &rest, 0);
  return mca_format(arena, "%.*s+data_%" PRIx64 "%s", (int)(base - text), text, address, rest);
}

static const char *instruction_line(const McaListing *listing, size_t index,
                                    const McaDecoder *decoder, size_t number, McaArena *arena) {
  const McaInstruction *instruction = &listing->instructions[index];
  const char *text =
      with_data_symbol(listing->isa->print(decoder->state, instruction, MCA_SYNTAX_PORTABLE, arena),
                       instruction, arena);
  McaFlow flow = instruction->flow;
  bool jumps = mca_flow_jumps(flow);
  if (flow.indirect || (!jumps && flow.kind != MCA_FLOW_CALL))
    return text;
  if (!jumps)
    return with_target(text, "callee", arena);
  if (listing->shape == MCA_SHAPE_LOOP && index + 1 == listing->count)
    return with_target(text, mca_format(arena, ".Lloop%zu", number), arena);
  // Whichever way the path went, the next instruction follows it here.
  const char *label = mca_format(arena, ".Lnext%zu_%zu", number, index);
  return mca_format(arena, "%s\n%s:", with_target(text, label, arena), label);
}

const char *mca_export_assembly(const McaListing *listing, const McaDecoder *decoder,
                                const char *name, size_t number, McaArena *arena) {
  const McaTools *tools = mca_platform(listing->isa->id)->tools;
  const char *comment = tools->comment;
  McaText text = {0};
  mca_append(arena, &text,
             mca_format(arena, "%s%s LLVM-MCA-BEGIN%s%s\n.Lloop%zu:\n", tools->portable_header,
                        comment, name ? " " : "", name ? mca_printable(arena, name) : "", number),
             SIZE_MAX);
  for (size_t i = 0; i < listing->count; i++) {
    const char *line =
        mca_format(arena, "\t%s\n", instruction_line(listing, i, decoder, number, arena));
    if (listing->instructions[i].has_given_latency)
      line = mca_format(arena, "%s LLVM-MCA-LATENCY %u\n%s", comment,
                        listing->instructions[i].given_latency, line);
    mca_append(arena, &text, line, SIZE_MAX);
  }
  return mca_format(arena, "%s%s LLVM-MCA-END\n", mca_finish_text(arena, &text), comment);
}
