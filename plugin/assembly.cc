#include "assembly.h"

// clang-format off
#include <target.h>
#include <output.h>
// clang-format on

#include "support.h"

namespace mca {
namespace {

FILE *original;
std::string copy;
void (*gcc_file_start)();

// GCC checks its stream for errors at the end, and finds a full disk on the original.
ssize_t write_both(void *, const char *data, size_t size) {
  copy.append(data, size);
  return fwrite(data, 1, size, original);
}

// After an error GCC closes its stream without finishing the unit.
int close_original(void *) { return original ? fclose(original) : 0; }

// The plugin's first event comes after the directives that choose the syntax and the processor.
void start_file() {
  if (FILE *both = fopencookie(nullptr, "w", {nullptr, write_both, nullptr, close_original}))
    original = std::exchange(asm_out_file, both);
  gcc_file_start();
}

// Where a variable moves, and where a scope or an inlined call begins and ends.
bool is_debug_label(std::string_view line) {
  for (const char *start : {".LVL", ".LBB", ".LBE", ".LBI"})
    if (starts_with(line, start))
      return true;
  return false;
}

// It is most of the assembler's work, and the records have all that the analyzer needs of it.
std::string without_debug_information(std::string_view text) {
  // An asm statement may have directives for unwinding too, which need GCC's around them.
  bool keeps_unwinding = text.find(ASM_APP_ON) != text.npos;
  std::string kept;
  bool in_users_asm = false, in_debug_section = false;
  for (size_t end; !text.empty(); text.remove_prefix(end)) {
    end = std::min(text.find('\n'), text.size() - 1) + 1;
    std::string_view line = text.substr(0, end);
    if (line == ASM_APP_ON || line == ASM_APP_OFF)
      in_users_asm = line == ASM_APP_ON;
    if (starts_with(line, "\t.section") || line == "\t.text\n" || line == "\t.data\n" ||
        line == "\t.bss\n")
      in_debug_section = !in_users_asm && (starts_with(line, "\t.section\t.debug_") ||
                                           starts_with(line, "\t.section\t.gnu.lto_") ||
                                           starts_with(line, "\t.section\t.gnu.debuglto_"));
    if (!in_debug_section && !starts_with(line, "\t.loc ") &&
        (keeps_unwinding || !starts_with(line, "\t.cfi_")) &&
        (in_users_asm || !is_debug_label(line)))
      kept += line;
  }
  return kept;
}

// The driver quotes its options for a shell: 'one' 'it'\''s'.
std::vector<std::string> words_of(const char *variable) {
  std::vector<std::string> words;
  char **vector = buildargv(getenv(variable));
  for (char **word = vector; word && *word; word++)
    if (**word)
      words.emplace_back(*word);
  freeargv(vector);
  return words;
}

} // namespace

void copy_assembly() { gcc_file_start = std::exchange(targetm.asm_out.file_start, start_file); }

std::string finish_assembly(const std::string &ending) {
  if (original) {
    fflush(asm_out_file);
    FILE *restored = std::exchange(original, nullptr);
    fclose(std::exchange(asm_out_file, restored));
  }
  if (ending.empty())
    return "";
  fputs(ending.c_str(), asm_out_file);
  return without_debug_information(std::exchange(copy, {})) + ending;
}

std::vector<std::string> assembler_command() {
  const char *driver = getenv("COLLECT_GCC");
  std::vector<std::string> command = {driver ? driver : MCA_GCC_TARGET "-gcc", "-c", "-w"};
  std::vector<std::string> options = words_of("COLLECT_GCC_OPTIONS");
  for (size_t i = 0; i < options.size(); i++) {
    const std::string &option = options[i];
    if (starts_with(option, "-m") || starts_with(option, "-B") || starts_with(option, "-I"))
      command.push_back(option);
    if ((option == "-B" || option == "-I") && i + 1 < options.size())
      command.push_back(options[++i]);
  }
  options = words_of("COLLECT_AS_OPTIONS");
  for (size_t i = 0; i < options.size(); i++) {
    // Listings and dependency files are the real assembler's to write.
    bool is_listing = starts_with(options[i], "-a") && !ISDIGIT(options[i].c_str()[2]);
    if (options[i] == "--MD" || options[i] == "-MD")
      i++;
    else if (!is_listing && !starts_with(options[i], "--MD="))
      command.insert(command.end(), {"-Xassembler", options[i]});
  }
  command.insert(command.end(), {"-x", "assembler"});
  return command;
}

} // namespace mca
