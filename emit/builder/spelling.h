// What the typed wrappers share when they put a spelling together.
#pragma once

#include "base/fail.h"
#include "emit/builder/access.h"

namespace warpsmith::builder {

/// The modifier for an enumerator, from a list in the enumeration's order.
template <class Enum>
std::string_view word(Enum value, std::initializer_list<std::string_view> words) {
  const auto index = static_cast<std::size_t>(value);
  if (index >= words.size()) fail("{} is not a value of this enumeration", index);
  return words.begin()[index];
}

inline const Value& first_of(const std::vector<Value>& values) {
  if (values.empty()) fail("a vector or a fragment cannot be empty");
  return values.front();
}

}  // namespace warpsmith::builder
