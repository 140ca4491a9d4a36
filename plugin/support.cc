#include "support.h"

namespace mca {

locale_t InCLocale::c_locale() {
  static locale_t locale = newlocale(LC_ALL_MASK, "C", nullptr);
  return locale;
}

std::vector<std::string> split(const std::string &text, char separator) {
  std::vector<std::string> parts;
  for (size_t start = 0; start < text.size();) {
    size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string demangled(const char *symbol) {
  Arena arena(mca_arena_new(nullptr));
  return mca_demangle(arena.get(), symbol);
}

} // namespace mca
