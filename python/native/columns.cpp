#include "python/native/columns.h"

#include <algorithm>
#include <numeric>

namespace warpsmith::python {
namespace {

/// The order in which the points of all arrays are counted: the first `rank` axes, innermost first, as they
/// lie in the memory of the output. Empty stands for C's order.
std::vector<std::size_t> counting_order(const Array& output, std::size_t rank) {
  if (rank < 2 || output.strides.empty()) return {};
  std::vector<std::size_t> axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::sort(axes, {}, [&](std::size_t axis) { return std::abs(output.strides[axis]); });
  return axes;
}

/// The array's first `rank` axes as one column.
Column to_column(const Array& array, std::size_t rank, std::span<const std::size_t> order, bool is_output) {
  Column column{.address = reinterpret_cast<const void*>(array.address), .stride = array.item_bytes};
  if (array.kind == 'f' && (array.item_bytes == 8 || array.item_bytes == 4)) {
    column.type = array.item_bytes == 8 ? Column::Type::f64 : Column::Type::f32;
  } else if (array.kind == 'i' && array.item_bytes == 4) {
    column.type = Column::Type::i32;
    if (is_output && !array.scale_and_offset) {
      fail("{0} is int32, which would round the result: give it as Scaled({0}, scale, offset)", array.name);
    }
  } else {
    fail("{} must be float64, float32 or int32, but is {}", array.name, array.type_name());
  }
  if (array.scale_and_offset) {
    column.scale = (*array.scale_and_offset)[0];
    column.offset = (*array.scale_and_offset)[1];
  }

  std::int64_t points = 1;
  for (std::size_t i = 0; i < rank && array.size > 0; ++i) {
    const std::size_t axis = order.empty() ? rank - 1 - i : order[i];
    if (array.shape[axis] == 1) continue;
    if (points == 1) column.stride = array.stride(axis);
    if (array.stride(axis) % points != 0 || array.stride(axis) / points != column.stride) {
      fail(
          "the points of {} are not evenly spaced in memory, in the order of the output's, so it cannot be "
          "used "
          "without a copy",
          array.name);
    }
    points *= array.shape[axis];
  }
  return column;
}

PointColumns gather(const auto& column_of) {
  return {*column_of(0), *column_of(1), column_of(2), column_of(3)};
}

}  // namespace

BorrowedColumns separate_columns(Borrowed& arrays) {
  constexpr std::size_t first_output = 4;
  const std::size_t rank = arrays[0]->shape.size();
  const std::vector<std::size_t> order = counting_order(*arrays[first_output], rank);
  const auto side = [&](std::size_t first) {
    return gather([&](std::size_t axis) -> std::optional<Column> {
      if (!arrays[first + axis]) return {};
      return to_column(*arrays[first + axis], rank, order, first == first_output);
    });
  };
  return {side(0), side(first_output), static_cast<std::size_t>(arrays[0]->size)};
}

BorrowedColumns columns_of_rows(Borrowed& arrays) {
  const std::vector<std::int64_t>& shape = arrays[0]->shape;
  if (shape.empty() || shape.back() < 2 || shape.back() > 4)
    fail("without y, the last axis must hold the 2 to 4 coordinates");
  const std::size_t rank = shape.size() - 1;
  const std::vector<std::size_t> order = counting_order(*arrays[1], rank);
  const auto side = [&](std::size_t index) {
    const Column first = to_column(*arrays[index], rank, order, index == 1);
    return gather([&](std::int64_t axis) -> std::optional<Column> {
      if (axis >= shape.back()) return {};
      Column column = first;
      column.address =
          reinterpret_cast<const void*>(arrays[index]->address + axis * arrays[index]->stride(rank));
      return column;
    });
  };
  return {side(0), side(1), static_cast<std::size_t>(arrays[0]->size / shape.back())};
}

std::vector<Column> each_column(Borrowed& arrays, std::size_t first_output) {
  const std::size_t rank = arrays[0]->shape.size();
  const std::vector<std::size_t> order = counting_order(*arrays[first_output], rank);
  std::vector<Column> columns(arrays.size());
  for (std::size_t i = 0; i < columns.size(); ++i)
    columns[i] = to_column(*arrays[i], rank, order, i >= first_output);
  return columns;
}

}  // namespace warpsmith::python
