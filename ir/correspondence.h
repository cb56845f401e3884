// Which function and which symbol of one listing stands for which of another.
#pragma once

#include "ir/listing.h"

namespace warpsmith::ptx {

using LineIndices = std::vector<std::uint32_t>;

/// Two functions that are compared, either of which may be null.
struct FunctionPair {
  const Function* old_function;
  const Function* new_function;
};

struct Correspondence {
  /// Every function with a body: the old ones in order, then those that only the new side has.
  std::vector<FunctionPair> pairs;
  /// For each new symbol the old one, or no_symbol. No two share an old one, so lines that are equal under
  /// this map are the same apart from names, however well or badly the map was guessed.
  std::vector<SymbolId> old_symbol;
};

Correspondence correspond(const Listing& old_listing, const Listing& new_listing);

/// The lines of a function; none for null.
LineIndices lines_of(const Function* function);
/// The lines outside the functions with a body, and the first line of each function that `include` accepts.
LineIndices outer_lines(const Listing& listing, const std::function<bool(const Function&)>& include);

}  // namespace warpsmith::ptx
