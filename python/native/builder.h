// How the builder's operands and results cross into Python.
#pragma once

#include <nanobind/stl/pair.h>

#include "python/native/bindings.h"
#include "warpsmith/wrappers.h"

namespace warpsmith::python {

/// An operand that Python holds as such: an address, a pair, a special register.
struct CompositeOperand {
  builder::Operand operand;
};

/// Nothing unless it is a Value, a Variable, an Operand, a number, or a list or tuple of those.
std::optional<builder::Operand> to_operand(nb::handle object) noexcept;

/// None, the one Value, or a tuple.
nb::object from_results(const std::vector<builder::Value>& results);

void bind_wrappers(nb::module_& module);

}  // namespace warpsmith::python

template <>
struct nanobind::detail::type_caster<warpsmith::builder::Operand> {
  using Value = warpsmith::builder::Operand;
  // NOLINTBEGIN(readability-identifier-naming): these names are nanobind's.
  static constexpr auto Name = const_name("Value | Variable | Operand | int | float | list");
  template <class T>
  using Cast = movable_cast_t<T>;
  // NOLINTEND(readability-identifier-naming)
  template <class T>
  static constexpr bool can_cast() {
    return true;
  }

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    operand = warpsmith::python::to_operand(source);
    return operand.has_value();
  }
  explicit operator Value&() { return *operand; }
  explicit operator Value&&() { return *std::move(operand); }

  std::optional<Value> operand;
};
