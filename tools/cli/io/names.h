// What the names of a header say about its columns.
#pragma once

#include <span>

#include "tools/cli/io/points.h"

namespace warpsmith::cli::io {

/// A column's name as lower-case words. In the arguments, a list of words has spaces between them.
struct Name {
  explicit Name(std::string_view text);

  /// Whether a word of the list stands anywhere in the name.
  bool mentions(std::string_view list) const;
  /// Whether the name is a word of the list, with no more than words of `qualifiers` around it.
  bool is(std::string_view list, std::string_view qualifiers = {}) const;

  /// Those before the first bracket, and those after it, which are usually a unit.
  std::vector<std::string> words, unit;
};

struct NamedPair {
  std::size_t x, y;
  /// The names tell east from north, which "x" and "y" do not.
  bool compass;
  /// The other words that both names have, such as the "stop" of "stop_lon" and "stop_lat".
  std::string qualifiers;
};

/// The columns that are named as x and y, in any case. Bare names hide those with other words.
std::vector<NamedPair> find_named_pairs(std::span<const std::string_view> names);

/// The columns that the value of --columns stands for; nothing if it has a name that is not among `names`.
std::optional<Columns> resolve_columns(std::string_view option, std::span<const std::string_view> names = {});

}  // namespace warpsmith::cli::io
