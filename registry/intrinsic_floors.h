// The probed floor of one particular call of an intrinsic.
#pragma once

#include <vector>

#include "warpsmith/registry.h"

namespace warpsmith::registry {

/// The mangling suffixes that can be selected, such as "p3" or "f32.p1"; one empty text if it has no slots.
std::vector<std::string_view> selectable_overloads(const Intrinsic& record);
/// Empty if that overload cannot be selected.
Floor overload_floor(const Intrinsic& record, std::string_view suffix);
/// What this value of an immediate asks for beyond the overload's floor. Empty if no instruction has it.
Floor immediate_floor(const Intrinsic& record, int position, std::int64_t value);

}  // namespace warpsmith::registry
