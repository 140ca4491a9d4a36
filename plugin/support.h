// Text, the locale and arenas, as C++ likes them.
#ifndef MCA_PLUGIN_SUPPORT_H
#define MCA_PLUGIN_SUPPORT_H

#include "gcc.h"

namespace mca {

inline bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

std::vector<std::string> split(const std::string &text, char separator);

// GCC takes on the user's locale, in which 'i' need not be the lower case of 'I'.
class InCLocale {
public:
  InCLocale() : users(uselocale(c_locale())) {}
  ~InCLocale() { uselocale(users); }

private:
  locale_t users;
  static locale_t c_locale();
};

struct ArenaDeleter {
  void operator()(McaArena *arena) const { mca_arena_free(arena); }
};
using Arena = std::unique_ptr<McaArena, ArenaDeleter>;

// Mangled names as people read them.
std::string demangled(const char *symbol);

} // namespace mca

#endif
