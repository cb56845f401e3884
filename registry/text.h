// Splitting and matching the dotted names of instructions and intrinsics.
#pragma once

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

namespace warpsmith::registry {

/// The non-empty pieces between separators.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    if (end > 0) pieces.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

inline std::string_view opcode_of(std::string_view spelling) {
  return spelling.substr(0, spelling.find('.'));
}

/// Whether `prefix` ends between two modifiers of `spelling`, or before a `::` qualifier.
inline bool has_prefix(std::string_view spelling, std::string_view prefix) {
  return spelling.starts_with(prefix) && (spelling.size() == prefix.size() ||
                                          spelling[prefix.size()] == '.' || spelling[prefix.size()] == ':');
}

inline bool has_modifier(std::string_view spelling, std::string_view modifier) {
  for (std::size_t at = spelling.find('.'); at != std::string_view::npos; at = spelling.find('.', at + 1)) {
    const std::string_view rest = spelling.substr(at + 1);
    if (rest.starts_with(modifier) && (rest.size() == modifier.size() || rest[modifier.size()] == '.'))
      return true;
  }
  return false;
}

}  // namespace warpsmith::registry
