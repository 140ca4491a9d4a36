#include "position.h"

#include <file-prefix-map.h>

namespace mca {
namespace {

std::map<Position, location_t> known_locations;
std::unordered_map<const char *, const char *> recorded_files, real_files;

location_t invent_location(const Position &position) {
  linemap_add(line_table, LC_ENTER, 0, position.file, position.line);
  linemap_line_start(line_table, position.line, position.column + 1);
  location_t location = linemap_position_for_column(line_table, position.column);
  // Diagnostics would otherwise say that it was included from whichever file came last.
  const_cast<line_map_ordinary *>(linemap_check_ordinary(linemap_lookup(line_table, location)))
      ->included_from = UNKNOWN_LOCATION;
  return location;
}

} // namespace

const char *intern(const std::string &text) {
  static std::unordered_set<std::string> texts;
  return texts.insert(text).first->c_str();
}

location_t caret_of(location_t location) { return get_pure_location(location); }

location_t outermost_use(location_t location) {
  return linemap_resolve_location(line_table, location, LRK_MACRO_EXPANSION_POINT, nullptr);
}

Position position_of(location_t location) {
  if (!is_known(location))
    return {};
  location = outermost_use(location);
  expanded_location expanded = expand_location(location);
  if (!expanded.file)
    return {};
  Position position{intern(expanded.file), unsigned(expanded.line), unsigned(expanded.column)};
  known_locations.emplace(position, location);
  return position;
}

const char *recorded_file(const char *file) {
  if (!file)
    return nullptr;
  const char *&recorded = recorded_files[file];
  if (!recorded) {
    recorded = intern(remap_debug_filename(file));
    real_files.emplace(recorded, file);
  }
  return recorded;
}

location_t location_of_recorded(const McaLocation &recorded) {
  const char *file = recorded.file ? intern(recorded.file) : nullptr;
  auto real = real_files.find(file);
  return location_of(
      {real == real_files.end() ? file : real->second, recorded.line, recorded.column});
}

location_t location_of(const Position &position) {
  if (!position.file || !position.line)
    return UNKNOWN_LOCATION;
  location_t &location = known_locations[position];
  if (!location)
    location = invent_location(position);
  // The lexical block may be gone by now.
  return IS_ADHOC_LOC(location)
             ? make_location(caret_of(location), get_start(location), get_finish(location))
             : location;
}

TokenOrder order_of(location_t location) {
  TokenOrder order;
  location = caret_of(location);
  while (linemap_location_from_macro_expansion_p(line_table, location)) {
    const line_map_macro *map = linemap_check_macro(linemap_lookup(line_table, location));
    location_t index = location - map->start_location;
    location_t spelt = map->macro_locations[2 * index];
    bool from_argument = spelt != map->macro_locations[2 * index + 1];
    if (!from_argument)
      order.push_back(index);
    location = caret_of(from_argument ? spelt : expansion_of(map));
  }
  order.push_back(location);
  std::reverse(order.begin(), order.end());
  return order;
}

std::vector<Frame> frames_of(location_t location) {
  enum { USUAL_DEPTH = 8 };
  std::vector<Frame> frames;
  frames.reserve(USUAL_DEPTH);
  for (tree block = LOCATION_BLOCK(location); block && TREE_CODE(block) == BLOCK;
       block = BLOCK_SUPERCONTEXT(block)) {
    tree origin = inlined_function_outer_scope_p(block) ? block_ultimate_origin(block) : NULL_TREE;
    if (origin && TREE_CODE(origin) == FUNCTION_DECL) {
      frames.push_back({location, origin});
      location = BLOCK_SOURCE_LOCATION(block);
    }
  }
  frames.push_back({location, current_function_decl});
  return frames;
}

const char *name_of(tree function) {
  tree name = DECL_NAME(function);
  if (DECL_ASSEMBLER_NAME_SET_P(function))
    name = DECL_ASSEMBLER_NAME_RAW(function);
  else if (tree type = DECL_CONTEXT(function); DECL_CXX_CONSTRUCTOR_P(function) && TYPE_P(type))
    name = TYPE_IDENTIFIER(type);
  std::string text = name ? IDENTIFIER_POINTER(name) : "";
  size_t start = text[0] == '*', suffix = text.find('.');
  // The type of a coroutine's frame has a dot in its name.
  while (suffix != std::string::npos && text.compare(suffix, strlen(".Frame"), ".Frame") == 0)
    suffix = text.find('.', suffix + 1);
  return intern(text.substr(start, suffix - start));
}

} // namespace mca
