#include "runtime/executor/call_columns.h"

#include <cmath>
#include <cstring>
#include <numeric>

#include "base/fail.h"

namespace warpsmith::runtime {
namespace {

void check_column(const Column& column, std::size_t count, const char* name) {
  if (column.type > Column::Type::i32)
    fail("{} has the unknown type {}", name, static_cast<int>(column.type));
  if (!std::isfinite(column.scale) || column.scale == 0 || !std::isfinite(column.offset)) {
    fail("{} has scale {} and offset {}; both must be finite, and the scale not zero", name, column.scale,
         column.offset);
  }
  if (count == 0) return;
  if (!column.address) fail("{} has {} points and a null address", name, count);
  constexpr std::ptrdiff_t address_space = std::ptrdiff_t{1} << 57;
  std::ptrdiff_t reach = 0;
  if (__builtin_mul_overflow(column.stride, count - 1, &reach) || reach >= address_space ||
      reach < -static_cast<std::ptrdiff_t>(reinterpret_cast<std::uintptr_t>(column.address))) {
    fail("{} exceeds the address space with {} points of stride {}", name, count, column.stride);
  }
}

enum class Overlap { none, same_point, other_point };

/// Exact for equal strides. For others it errs on the side of an overlap.
Overlap find_overlap(const Column& a, const Column& b, std::size_t count) {
  if (count > 0 && a.address == b.address && a.stride == b.stride) return Overlap::same_point;
  const Extent first = extent_of(a, count), second = extent_of(b, count);
  if (first.address >= second.address + second.bytes || second.address >= first.address + first.bytes) {
    return Overlap::none;
  }
  // Any number of b starts this far from any number of a, give or take a multiple of the period.
  const std::ptrdiff_t distance =
      static_cast<const std::byte*>(b.address) - static_cast<const std::byte*>(a.address);
  const std::ptrdiff_t period = std::gcd(a.stride, b.stride);
  if (period == 0) return Overlap::same_point;
  const std::ptrdiff_t after = (distance % period + period) % period;
  Overlap overlap = Overlap::none;
  for (const std::ptrdiff_t gap : {after, after - period}) {
    if (gap >= Column::size_of(a.type) || gap <= -Column::size_of(b.type)) continue;
    if (count > 1 && (a.stride != b.stride || gap != distance)) return Overlap::other_point;
    overlap = Overlap::same_point;
  }
  return overlap;
}

template <class Visit>
void with_number_type(const Column& column, const Visit& visit) {
  if (column.type == Column::Type::f64) visit(double{});
  if (column.type == Column::Type::f32) visit(float{});
  if (column.type == Column::Type::i32) visit(std::int32_t{});
}

}  // namespace

CallColumns::CallColumns(const PointColumns& input, const PointColumns& output, std::size_t points)
    : present{input.z.has_value(), input.t.has_value(), output.z.has_value(), output.t.has_value()},
      count(points),
      input_count_(present.input_count()) {
  add(input, {"input x", "input y", "input z", "input t"});
  add(output, {"output x", "output y", "output z", "output t"});
  for (std::size_t column = inputs().size(); column < size_; ++column) check_output(column);
}

CallColumns::CallColumns(std::span<const Column> inputs, std::span<const std::string> input_names,
                         std::span<const Column> outputs, std::span<const std::string> output_names,
                         std::size_t points)
    : count(points), input_count_(inputs.size()) {
  for (std::size_t i = 0; i < inputs.size(); ++i) add(inputs[i], input_names[i].c_str());
  for (std::size_t i = 0; i < outputs.size(); ++i) add(outputs[i], output_names[i].c_str());
  for (std::size_t column = input_count_; column < size_; ++column) check_output(column);
}

void CallColumns::add(const PointColumns& side, const std::array<const char*, max_dimensions>& names) {
  const std::array<std::optional<Column>, max_dimensions> given = {side.x, side.y, side.z, side.t};
  for (std::size_t axis = 0; axis < given.size(); ++axis) {
    if (given[axis]) add(*given[axis], names[axis]);
  }
}

void CallColumns::add(const Column& given, const char* name) {
  check_column(given, count, name);
  names_.at(size_) = name;
  Column& column = columns_[size_++] = given;
  // A lone point has no stride, and needs no kernel of its own for one.
  if (count <= 1) column.stride = Column::size_of(column.type);
}

void CallColumns::check_output(std::size_t column) const {
  const Column& output = columns_[column];
  if (std::abs(output.stride) < Column::size_of(output.type)) {
    fail("{} overlaps itself: its numbers are {} bytes apart", name(column), output.stride);
  }
  for (std::size_t other = 0; other < column; ++other) {
    const Overlap overlap = find_overlap(output, columns_[other], count);
    if (overlap != Overlap::none && other >= inputs().size())
      fail("{} overlaps {}", name(column), name(other));
    if (overlap == Overlap::other_point) {
      fail("{} partly overlaps {}; an output must be an input exactly, or separate from it", name(column),
           name(other));
    }
  }
}

Extent extent_of(const Column& column, std::size_t count) {
  if (count == 0) return {};
  return {reinterpret_cast<std::uintptr_t>(column.from(column.stride < 0 ? count - 1 : 0).address),
          (count - 1) * std::abs(column.stride) + Column::size_of(column.type)};
}

void read_column(const Column& column, std::span<double> values) {
  if (column.is_plain()) return void(std::memcpy(values.data(), column.address, values.size_bytes()));
  with_number_type(column, [column, values]<class Number>(Number number) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::memcpy(&number, column.from(i).address, sizeof number);
      values[i] = column.is_scaled() ? number * column.scale + column.offset : number;
      if constexpr (std::integral<Number>) {
        if (number == Column::no_value) values[i] = std::numeric_limits<double>::quiet_NaN();
      }
    }
  });
}

void write_column(const Column& column, std::span<const double> values) {
  const auto place = [column](std::size_t i) { return const_cast<void*>(column.from(i).address); };
  if (column.is_plain()) return void(std::memcpy(place(0), values.data(), values.size_bytes()));
  with_number_type(column, [column, values, place]<class Number>(Number number) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      double value = column.is_scaled() ? (values[i] - column.offset) / column.scale : values[i];
      if constexpr (std::integral<Number>) {
        value = std::abs(value) < 0x1p31 - 0.5 ? std::rint(value) : Column::no_value;
      }
      number = static_cast<Number>(value);
      std::memcpy(place(i), &number, sizeof number);
    }
  });
}

}  // namespace warpsmith::runtime
