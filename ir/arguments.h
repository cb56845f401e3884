// The operands of a parsed instruction, as the registry sees them.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "registry/binding.h"
#include "warpsmith/ptx.h"

namespace warpsmith::ptx {

/// What a name stands for: a value, a vector of values, or something unknown. Nothing if it is not declared.
using Declared = std::function<std::optional<registry::Argument>(std::string_view name)>;

std::vector<registry::Argument> arguments_of(Node instruction, const Declared& declared);

/// A register of a type, or with more than one lane a vector of them.
registry::Argument register_argument(PtxType type, std::size_t lanes = 1);

/// 0 to 3 for the components of a vector register, "x" to "w" or "r" to "a".
std::optional<std::size_t> lane_named(std::string_view component);

}  // namespace warpsmith::ptx
