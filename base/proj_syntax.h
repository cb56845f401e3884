// Numbers and angles as PROJ spells them, in pipelines and in its files of test vectors.
#pragma once

#include <optional>
#include <string_view>

#include "base/quad.h"

namespace warpsmith {

/// Takes the prefix off the text, if it is there.
inline bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// A finite decimal number, or nothing.
std::optional<double> parse_number(std::string_view text);
/// Degrees of "-12.5", "12d30'15\"W", "12°30'" or "0.2r" (radians), or nothing.
std::optional<Quad> parse_degrees(std::string_view text);

}  // namespace warpsmith
