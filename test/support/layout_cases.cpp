#include "test/support/layout_cases.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "test/support/crs_oracle.h"

namespace warpsmith::test {
namespace {

using enum Column::Type;

Column at(std::size_t offset, Column::Type type, std::ptrdiff_t stride, double scale = 1, double origin = 0) {
  return {reinterpret_cast<const void*>(offset), type, stride, scale, origin};
}

/// Fields that follow each other in records of `stride` bytes.
std::vector<Column> fields(std::size_t offset, Column::Type type, int count, std::ptrdiff_t stride) {
  std::vector<Column> columns(count);
  for (std::size_t i = 0; i < columns.size(); ++i)
    columns[i] = at(offset + i * Column::size_of(type), type, stride);
  return columns;
}

std::byte* place(std::span<std::byte> arena, const Column& column, std::size_t point) {
  return &arena[reinterpret_cast<std::uintptr_t>(column.address) + point * column.stride];
}

template <class Number>
Number number_at(const std::byte* bytes) {
  Number number;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

double get(std::span<std::byte> arena, const Column& column, std::size_t point) {
  const std::byte* bytes = place(arena, column, point);
  if (column.type == i32 && number_at<std::int32_t>(bytes) == INT32_MIN) return NAN;
  const double number = column.type == f64   ? number_at<double>(bytes)
                        : column.type == f32 ? double{number_at<float>(bytes)}
                                             : number_at<std::int32_t>(bytes);
  return column.is_scaled() ? number * column.scale + column.offset : number;
}

void put(std::span<std::byte> arena, const Column& column, std::size_t point, double value) {
  const double number = std::isnan(value) ? NAN : (value - column.offset) / column.scale;
  const auto single = static_cast<float>(number);
  const double nearest = std::nearbyint(number);
  const std::int32_t integer =
      nearest >= -INT32_MAX && nearest <= INT32_MAX ? std::int32_t(nearest) : INT32_MIN;
  const void* source = column.type == f64   ? static_cast<const void*>(&number)
                       : column.type == f32 ? static_cast<const void*>(&single)
                                            : &integer;
  std::memcpy(place(arena, column, point), source, Column::size_of(column.type));
}

PointColumns rebased(const std::vector<Column>& columns, std::uintptr_t base) {
  const auto column = [&](std::size_t i) -> std::optional<Column> {
    if (i >= columns.size()) return {};
    Column moved = columns[i];
    moved.address = reinterpret_cast<const void*>(base + reinterpret_cast<std::uintptr_t>(moved.address));
    return moved;
  };
  return {*column(0), *column(1), column(2), column(3)};
}

}  // namespace

std::size_t arena_bytes(std::size_t count) { return std::size_t{4} * 48 * (count + 2); }

std::vector<LayoutCase> layout_cases(std::size_t count) {
  // Four regions, each aligned to 16 bytes.
  const std::size_t a = 16, b = a + arena_bytes(count) / 4, c = 2 * b - a, d = 3 * b - 2 * a;
  const std::vector<Column> plain = {at(c, f64, 8), at(d, f64, 8)};
  const std::vector<Column> swapped = {at(a + 8, f64, 16), at(a, f64, 16)};
  return {
      {"pairs", fields(a, f64, 2, 16), fields(c, f64, 2, 16)},
      {"pairs with y first, in place", swapped, swapped},
      {"pairs that trade places", fields(a + 8, f64, 2, 16), {at(a + 16, f64, 16), at(a + 8, f64, 16)}},
      {"triples in place", fields(a, f64, 3, 24), fields(a, f64, 3, 24)},
      {"quadruples", fields(a, f64, 4, 32), fields(c, f64, 4, 32)},
      {"two of three", fields(a, f64, 2, 24), plain},
      {"every other, and backwards",
       {at(a, f64, 16), at(b + 8 * count, f64, -8)},
       {at(c, f64, 40), at(d, f64, 8)}},
      {"float arrays", {at(a, f32, 4), at(b, f32, 4)}, plain},
      {"float arrays at odd places", {at(a + 4, f32, 4), at(b, f32, 4)}, {at(c, f32, 4), at(d + 4, f32, 4)}},
      {"float triples", fields(a, f32, 3, 12), fields(c, f32, 3, 12)},
      {"one height for all", {at(a, f64, 8), at(b, f32, 4), at(b - 8, f64, 0)}, fields(c, f64, 3, 24)},
      {"packed doubles at any address", fields(a + 5, f64, 2, 21), fields(a + 5, f64, 2, 21)},
      // The eastings past 515 km do not fit.
      {"scaled integer arrays",
       {at(a, i32, 4, 1e-7), at(b, i32, 4, 1e-7, 40)},
       {at(c, i32, 4, 1e-4, 3e5), at(d, f64, 8, 1000, 5e6)}},
      {"point cloud records",
       {at(a + 2, i32, 34, 1e-7, 3), at(a + 6, i32, 34, 1e-7), at(a + 10, i32, 34, 0.01)},
       {at(a + 2, i32, 34, 0.001, 5e5), at(a + 6, i32, 34, 0.01), at(a + 10, i32, 34, 0.001)}},
  };
}

void expect_bits_of_plain_columns(const Transformer& transformer, const TransformOptions& plain,
                                  std::size_t count, const RunInArena& run) {
  PointSet points = scatter({0, 40, 6, 60}, count);
  points.z = points.t = scatter({1990, 0, 2030, 0}, count, 2).x;
  // Some points fail, are missing, or leave the hot path.
  for (std::size_t i = 7; i + 2 < count; i += 101)
    points.y[i] = 100, points.x[i + 1] = NAN, points.x[i + 2] = 60;
  const std::array given = {&points.x, &points.y, &points.z, &points.t};

  for (const LayoutCase& layout : layout_cases(count)) {
    std::vector<std::byte> arena(arena_bytes(count), std::byte{0x5a});
    PointSet values;
    const std::array seen = {&values.x, &values.y, &values.z, &values.t};
    for (std::size_t axis = 0; axis < layout.inputs.size(); ++axis) {
      for (std::size_t i = 0; i < count; ++i) put(arena, layout.inputs[axis], i, (*given[axis])[i]);
      for (std::size_t i = 0; i < count; ++i) seen[axis]->push_back(get(arena, layout.inputs[axis], i));
    }
    values = transformed(transformer, values, plain);
    std::vector<std::byte> expected = arena;
    run(
        arena,
        [&](std::uintptr_t base) {
          return std::array{rebased(layout.inputs, base), rebased(layout.outputs, base)};
        },
        count);

    for (std::size_t axis = 0; axis < layout.outputs.size(); ++axis) {
      const Column& column = layout.outputs[axis];
      for (std::size_t i = 0; i < count; ++i) {
        put(expected, column, i, (*seen[axis])[i]);
        // Processors differ in the bits of a NaN.
        if (std::isnan(get(arena, column, i))) put(arena, column, i, NAN);
      }
    }
    EXPECT_EQ(std::ranges::mismatch(arena, expected).in1 - arena.begin(), std::ssize(arena))
        << layout.name << ", " << count << " points";
  }
}

}  // namespace warpsmith::test
