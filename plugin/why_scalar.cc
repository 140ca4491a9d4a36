// GCC's reasons for leaving a loop scalar exist only as the text of -fopt-info, so the plugin lends
// the vectorizer a stream for that text and reads it line by line.
//
// The vectorizer tries one vector size after another, and sums up with why the last one failed.
// That is often just that the vectors have become too small, so the reason to keep is that of the
// first attempt.
#include "why_scalar.h"

#include <context.h>

#include "load/flag_hint.h"
#include "support.h"

namespace mca {
namespace {

constexpr std::string_view note_kind = ": note: ", missed = ": missed: ",
                           optimized = ": optimized: ";

const dump_flags_t everything = MSG_ALL_KINDS | MSG_ALL_PRIORITIES;
const dump_flags_t no_notes = MSG_MISSED_OPTIMIZATION | MSG_OPTIMIZED_LOCATIONS;

struct Listener {
  dump_file_info *borrowed, as_it_was;
  int pass;
  std::multimap<std::string, AskedLoop, std::less<>> asked; // by the start of a line about it
  std::string unread, reason;
  bool in_first_attempt;
  std::string retried; // the start of the lines about a loop whose first attempt has failed
  std::map<const LoopCopy *, const char *> reasons;
} listener;

// Without the statements that it quotes: they are in GCC's terms, and their numbers vary with -g.
std::string sentence_of(std::string reason) {
  reason.erase(0, reason.find_first_not_of(' '));
  for (const char *prefix : {"not vectorized: ", "not vectorized, "})
    if (starts_with(reason, prefix))
      reason.erase(0, strlen(prefix));
  std::string sentence;
  for (const std::string &word : split(reason.substr(0, reason.find(':')), ' ')) {
    if (word.find_first_of("_*[(=") != std::string::npos || word.find("D.") != std::string::npos)
      break;
    sentence += word + ' ';
    if (word == "data-refs")
      break;
  }
  sentence.erase(sentence.find_last_not_of(" .") + 1);
  // The word that led up to what was cut.
  for (std::string last : {" between", " in", " for", " of"})
    if (sentence.size() > last.size() && sentence.substr(sentence.size() - last.size()) == last)
      sentence.resize(sentence.size() - last.size());
  if (sentence.size() > 1 && ISLOWER(sentence[1]))
    sentence[0] = TOLOWER(sentence[0]);
  return sentence;
}

// What the callers of a failed step add to its own message.
bool only_repeats(const std::string &sentence) {
  for (const char *start : {"bad ", "loop costings", "unexpected pattern", "vectorization not prof",
                            "SLP ", "build SLP"})
    if (starts_with(sentence, start))
      return true;
  return false;
}

std::string with_cost_model(const std::string &reason) {
  bool is_about_cost = flag_vect_cost_model == VECT_COST_MODEL_VERY_CHEAP &&
                       reason.find("would ") != std::string::npos;
  return is_about_cost ? reason + ", which the cost model of '-O2' rules out" : reason;
}

std::string with_flags(const std::string &reason, const std::string &flags) {
  if (flags.empty())
    return with_cost_model(reason);
  bool needs_level = flag_vect_cost_model == VECT_COST_MODEL_VERY_CHEAP;
  return reason + MCA_FLAG_HINT + (needs_level ? "-O3 " : "") + flags +
         "', which changes no result";
}

// Printing all the text costs 2% of a compile, and little of it is needed: the notes only where a
// loop starts and where its first attempt ends, and after that only the outcome. GCC reads the
// filter when it starts a dump, which would also open a file of the user's once more.
void set_filter(dump_flags_t filter) {
  if (listener.borrowed->pstate || listener.borrowed->alt_flags == filter)
    return;
  listener.borrowed->alt_flags = filter;
  g->get_dumps()->dump_start(listener.pass, nullptr);
}

void finish_loop() {
  set_filter(everything);
  listener.in_first_attempt = false;
  listener.retried.clear();
  listener.reason.clear();
}

// The FILE:LINE:COLUMN that the line starts with; all of it if it has none.
std::string_view place_of(std::string_view line) {
  for (size_t end = 0; (end = line.find(": ", end)) != line.npos; end++)
    for (std::string_view kind : {note_kind, missed, optimized})
      if (starts_with(line.substr(end), kind))
        return line.substr(0, end);
  return line;
}

void read_line(std::string_view line) {
  if (starts_with(line, "Analyzing loop at")) {
    finish_loop();
    listener.in_first_attempt = true;
    set_filter(no_notes | MSG_ALL_PRIORITIES);
  }
  std::string_view place = place_of(line), message = line.substr(place.size());
  if (starts_with(message, note_kind)) {
    size_t text = message.find_first_not_of(' ', note_kind.size());
    if (text != message.npos && starts_with(message.substr(text), "***** Analysis") &&
        listener.in_first_attempt) {
      listener.in_first_attempt = false;
      listener.retried = place;
      set_filter(no_notes | MSG_PRIORITY_USER_FACING);
    }
  } else if (starts_with(message, optimized)) {
    finish_loop();
  } else if (starts_with(message, ": missed: couldn't vectorize loop")) {
    auto [first, last] = listener.asked.equal_range(place);
    bool is_own = listener.retried.empty() || listener.retried == place;
    for (; first != last && is_own && !listener.reason.empty(); ++first)
      listener.reasons.emplace(first->second.copy,
                               intern(with_flags(listener.reason, first->second.flags)));
    finish_loop();
  } else if (starts_with(message, missed) && listener.in_first_attempt) {
    set_filter(everything); // an attempt cannot fail without such a line
    std::string sentence = sentence_of(std::string(message.substr(missed.size())));
    if (!sentence.empty() && (listener.reason.empty() || !only_repeats(sentence)))
      listener.reason = sentence;
  }
}

ssize_t read_text(void *, const char *data, size_t size) {
  std::string_view rest = listener.unread.append(data, size);
  for (size_t end; (end = rest.find('\n')) != rest.npos; rest.remove_prefix(end + 1))
    read_line(rest.substr(0, end));
  listener.unread.erase(0, listener.unread.size() - rest.size());
  return size;
}

} // namespace

void listen_to_vectorizer(opt_pass *pass, const std::vector<AskedLoop> &loops) {
  dump_file_info *dump = g->get_dumps()->get_dump_file_info(pass->static_pass_number);
  // With -fopt-info the stream is the user's, who then reads the reasons there.
  if (loops.empty() || dump->alt_state)
    return;
  FILE *stream = fopencookie(nullptr, "w", {nullptr, read_text, nullptr, nullptr});
  if (!stream)
    return;
  setlinebuf(stream);
  listener = {dump, *dump, pass->static_pass_number, {}, {}, {}, false, {}, {}};
  for (const AskedLoop &loop : loops)
    if (expanded_location at = expand_location(loop.location); at.file)
      listener.asked.emplace(std::string(at.file) + ':' + std::to_string(at.line) + ':' +
                                 std::to_string(at.column),
                             loop);
  dump->alt_state = 1;
  dump->alt_filename = "";
  dump->alt_stream = stream; // which GCC closes after the pass
  dump->alt_flags = everything;
}

std::map<const LoopCopy *, const char *> reasons_for_scalar_loops() {
  if (dump_file_info *dump = listener.borrowed) {
    dump->alt_state = listener.as_it_was.alt_state;
    dump->alt_filename = listener.as_it_was.alt_filename;
    dump->alt_flags = listener.as_it_was.alt_flags;
  }
  return std::exchange(listener, {}).reasons;
}

} // namespace mca
