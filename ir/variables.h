// The sizes of types and of declared variables.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "warpsmith/ptx.h"

namespace warpsmith::ptx {

/// The width of "u32", "f16x2" or "pred" (1); 0 for any other word.
int type_bits(std::string_view type);

struct Layout {
  std::string_view type;  ///< Of one element, without its dot.
  std::uint64_t alignment = 1;
  std::uint64_t lanes = 1;
  /// Unknown for `[]` and for an extent that is no constant.
  std::optional<std::uint64_t> bytes;
};

Layout layout_of(Node variable, Node declarator);

}  // namespace warpsmith::ptx
