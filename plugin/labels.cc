#include "labels.h"

// clang-format off
#include <target.h>
#include <rtl.h>
#include <memmodel.h>
#include <emit-rtl.h>
#include <output.h>
// clang-format on

#include "cores.h"
#include "support.h"
#include "variables.h"

namespace mca {
namespace {

// Far above the numbers of GCC's own labels, which we must not use up.
constexpr unsigned long first_number = 1UL << 30;

Label label_count;
Label anchor;
std::string anchor_section;
std::vector<rtx_note *> notes;
std::unordered_map<Label, std::string> comments;
void (*gcc_internal_label)(FILE *, const char *, unsigned long);

void print_label(FILE *file, const char *prefix, unsigned long number) {
  if (number < first_number || strcmp(prefix, "L") != 0) {
    gcc_internal_label(file, prefix, number);
    return;
  }
  Label label = number - first_number;
  fputs((label_name(label) + ":\n").c_str(), file);
  if (auto comment = comments.find(label); comment != comments.end())
    fprintf(file, "\t%s %s\n", ASM_COMMENT_START, comment->second.c_str());
  if (label == anchor)
    anchor_section = SECTION_STYLE(in_section) == SECTION_NAMED ? in_section->named.name : ".text";
}

// A deleted label is the one kind of note that GCC prints; it refuses to emit one as such.
Label label_after(rtx_insn *previous) {
  rtx_note *note = emit_note_after(NOTE_INSN_DELETED, previous);
  NOTE_KIND(note) = NOTE_INSN_DELETED_LABEL;
  CODE_LABEL_NUMBER(note) = first_number + ++label_count;
  notes.push_back(note);
  return label_count;
}

// The user would rather see the line of the loop than the inside of an intrinsic that it calls.
location_t location_in(const SourceLoop *source, location_t location) {
  for (const Frame &frame : frames_of(location))
    if (const SourceLoop *around = loop_written_around(frame.location);
        around && around->is_within(source))
      return frame.location;
  return location;
}

const char *variable_of(rtx_insn *instruction, location_t location) {
  rtx set = single_set(instruction);
  if (!set || GET_MODE_CLASS(GET_MODE(SET_DEST(set))) == MODE_CC || JUMP_P(instruction))
    return nullptr;
  if (const char *name = variable_assigned_at(location))
    return name;
  return REG_P(SET_DEST(set)) ? variable_name(REG_EXPR(SET_DEST(set))) : nullptr;
}

bool takes_bytes(rtx_insn *instruction) {
  return NONDEBUG_INSN_P(instruction) && GET_CODE(PATTERN(instruction)) != USE &&
         GET_CODE(PATTERN(instruction)) != CLOBBER;
}

// The vectorizer gives many statements no location. One that updates a register is a step in
// computing the variable that a later one leaves there.
rtx_insn *speaker_for(rtx_insn *instruction) {
  rtx set = single_set(instruction);
  if (INSN_HAS_LOCATION(instruction) || !set || !REG_P(SET_DEST(set)))
    return instruction;
  rtx target = SET_DEST(set);
  unsigned reach = 128; // instructions, so that a huge block does not cost its square
  for (rtx_insn *at = instruction; at && !LABEL_P(at) && !JUMP_P(at) && reach; at = NEXT_INSN(at)) {
    reach -= NONDEBUG_INSN_P(at);
    if (!NONDEBUG_INSN_P(at) || !reg_set_p(target, at))
      continue;
    if (!reg_referenced_p(target, PATTERN(at)))
      break;
    if (variable_of(at, INSN_LOCATION(at)))
      return at;
  }
  return instruction;
}

void label_run(RunRecord &run, rtx_insn *first, const LoopCopy &copy) {
  run.start = label_after(first);
  rtx_insn *last = NEXT_INSN(first);
  bool in_last_block = run.first_block == run.last_block;
  for (rtx_insn *at = NEXT_INSN(last); at; at = NEXT_INSN(at)) {
    if (NOTE_INSN_BASIC_BLOCK_P(at)) {
      if (in_last_block)
        break;
      in_last_block = INSN_UID(at) == run.last_block;
    }
    if (in_last_block && BARRIER_P(at))
      break;
    // A function's body is measured as if it repeated, which its return would not let it.
    if (!takes_bytes(at) ||
        (copy.role == MCA_ROLE_REGION && returnjump_p(at) && !run.lines.empty()))
      continue;
    last = at;
    rtx_insn *speaker = speaker_for(at);
    location_t location = location_in(copy.instance->source, INSN_LOCATION(speaker));
    LineRecord line = {run.start, position_of(location), variable_of(speaker, location)};
    if (!line.position.file) // as with much of the vectorizer's work
      line.position = assignment_of(line.variable, copy.instance->source);
    if (!run.lines.empty() && run.lines.back().position == line.position && !line.variable)
      continue;
    if (!run.lines.empty())
      line.label = label_after(PREV_INSN(at));
    run.lines.push_back(line);
  }
  run.end = label_after(last);
}

// llvm-mca takes one range, and wants the names of regions that overlap to differ.
void add_comments(const LoopRecord &loop, const std::unordered_map<int, size_t> &places) {
  const RunRecord *last = &loop.path.front();
  for (const RunRecord &run : loop.path)
    if (places.at(run.first_block) > places.at(last->first_block))
      last = &run;
  const Instance &instance = *loop.copy.instance;
  std::string name = instance.source->clauses.name;
  if (name.empty())
    name = instance.source_function + (':' + std::to_string(instance.source->position.line));
  if (loop.copy.role != MCA_ROLE_MAIN)
    name += std::string(".") + mca_role_name(loop.copy.role);
  static std::unordered_map<std::string, unsigned> uses;
  if (unsigned count = ++uses[name]; count > 1)
    name += '.' + std::to_string(count);
  comments[loop.path.front().start] = "LLVM-MCA-BEGIN " + name;
  comments[last->end] = "LLVM-MCA-END " + name;
}

std::string without_marker(tree identifier) {
  return targetm.strip_name_encoding(IDENTIFIER_POINTER(identifier));
}

} // namespace

std::string label_name(Label label) { return ".Lmca" + std::to_string(label); }

void place_labels(FunctionRecord &record) {
  gcc_internal_label = targetm.asm_out.internal_label;
  targetm.asm_out.internal_label = print_label;
  std::vector<rtx_insn *> blocks;
  std::unordered_map<int, size_t> places;
  for (rtx_insn *at = get_insns(); at; at = NEXT_INSN(at)) {
    if (NOTE_INSN_BASIC_BLOCK_P(at)) {
      places[INSN_UID(at)] = blocks.size();
      blocks.push_back(at);
    }
  }
  anchor = label_after(get_insns());
  for (LoopRecord &loop : record.loops) {
    if (std::any_of(loop.path.begin(), loop.path.end(), [&](const RunRecord &run) {
          return !places.count(run.first_block) || !places.count(run.last_block);
        })) {
      loop.path.clear();
      loop.copy.role = MCA_ROLE_GONE;
      loop.fate = "was rearranged by the target's last passes, where it cannot be followed";
    }
    for (RunRecord &run : loop.path)
      label_run(run, blocks[places[run.first_block]], loop.copy);
    if (!loop.path.empty())
      add_comments(loop, places);
  }
}

void finish_labels(FunctionRecord &record) {
  targetm.asm_out.internal_label = gcc_internal_label;
  // -fcompare-debug looks at the instructions once more.
  for (rtx_note *note : notes)
    remove_insn(note);
  notes.clear();
  comments.clear();

  tree function = current_function_decl;
  record.symbol = without_marker(DECL_ASSEMBLER_NAME(function));
  if (tree group = DECL_COMDAT_GROUP(function))
    record.group = without_marker(DECL_P(group) ? DECL_ASSEMBLER_NAME(group) : group);
  // gold resolves an address in a dropped section to its offset, which only for the section's start
  // cannot be taken for a live one.
  bool can_name_section = record.group.empty() && starts_with(anchor_section, ".text") &&
                          std::all_of(anchor_section.begin(), anchor_section.end(),
                                      [](char c) { return ISIDNUM(c) || c == '.'; });
  record.anchor = can_name_section ? anchor_section : label_name(anchor);
  record.cores = core_of_attribute(function);
  record.may_reorder_floats = flag_associative_math;
}

} // namespace mca
