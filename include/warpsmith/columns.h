// Coordinates as they lie in memory: separate arrays, interleaved ones, or the fields of records.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

#pragma GCC visibility push(default)
namespace warpsmith {

/// One coordinate of every point, in host or device memory. It needs no alignment. A stored number n stands
/// for the coordinate n·scale + offset, rounded after each operation; a coordinate c is stored as
/// (c − offset)/scale, rounded to the nearest number of the type.
struct Column {
  enum class Type : std::uint8_t { f64, f32, i32 };

  /// In an i32 column, what is stored for a point that failed or does not fit. It is read as NaN.
  static constexpr std::int32_t no_value = std::numeric_limits<std::int32_t>::min();

  /// The first point's number. An output's memory must be writable.
  const void* address = nullptr;
  Type type = Type::f64;
  /// The bytes from one point's number to the next. It may be negative and, in an input, zero.
  std::ptrdiff_t stride = sizeof(double);
  double scale = 1, offset = 0;

  /// Takes the type from the pointer: `Column::of(&points[0].x, sizeof points[0])`.
  template <class Number>
    requires std::same_as<Number, double> || std::same_as<Number, float> || std::same_as<Number, std::int32_t>
  static Column of(const Number* first, std::ptrdiff_t stride = sizeof(Number), double scale = 1,
                   double offset = 0) {
    const Type type = std::integral<Number> ? Type::i32 : sizeof(Number) == 8 ? Type::f64 : Type::f32;
    return {first, type, stride, scale, offset};
  }

  /// The bytes of one number.
  static constexpr int size_of(Type type) { return type == Type::f64 ? 8 : 4; }
  bool is_scaled() const { return scale != 1 || offset != 0; }
  /// Whether it is an ordinary array of doubles.
  bool is_plain() const {
    return type == Type::f64 && stride == sizeof(double) && !is_scaled() &&
           reinterpret_cast<std::uintptr_t>(address) % sizeof(double) == 0;
  }
  /// The same column from a later point on.
  Column from(std::size_t point) const {
    Column rest = *this;
    rest.address = static_cast<const std::byte*>(address) + static_cast<std::ptrdiff_t>(point) * stride;
    return rest;
  }
};

/// The input or the output of a call. A missing input z is 0, and a missing output is not written.
struct PointColumns {
  Column x, y;
  std::optional<Column> z = {}, t = {};
};

}  // namespace warpsmith
#pragma GCC visibility pop
