// Places in the source, as GCC numbers them and as users name them.
#ifndef MCA_PLUGIN_POSITION_H
#define MCA_PLUGIN_POSITION_H

#include "gcc.h"

namespace mca {

// A copy that lasts, and is the same pointer for the same text.
const char *intern(const std::string &text);

struct Position {
  const char *file = nullptr; // interned; null if unknown
  unsigned line = 0, column = 0;

  auto key() const { return std::make_tuple(file, line, column); }
  bool operator==(const Position &other) const { return key() == other.key(); }
  // Between files the order is arbitrary, so no output may depend on it.
  bool operator<(const Position &other) const { return key() < other.key(); }
};

// Inside a macro, that of its outermost use.
Position position_of(location_t location);
// The name that records give to an interned file, after -ffile-prefix-map.
const char *recorded_file(const char *file);
// The way back to where GCC can draw a caret, from a position and from what a record says.
location_t location_of(const Position &position);
location_t location_of_recorded(const McaLocation &recorded);

// `location` without its range and its lexical block.
location_t caret_of(location_t location);
location_t outermost_use(location_t location);

inline bool is_known(location_t location) { return caret_of(location) > BUILTINS_LOCATION; }

// Sorts as the tokens were written: an ordinary location, then an index into each nested macro.
using TokenOrder = std::vector<location_t>;
TokenOrder order_of(location_t location);

// One function of those that a statement was inlined through.
struct Frame {
  location_t location;
  tree function;
};
// Innermost first; the last is the function being compiled.
std::vector<Frame> frames_of(location_t location);

// The mangled name, without the suffix of a clone. Asking the front end for a readable one could
// instantiate templates, and so change the code.
const char *name_of(tree function);

} // namespace mca

#endif
