#include "geometry/covering.h"

#include <array>
#include <cmath>

#include "base/fail.h"
#include "geometry/buffers.h"

namespace warpsmith::geometry {
namespace {

struct Side {
  const char* name;
  double GeometryBox::* member;
  /// 1 for a maximum and -1 for a minimum.
  int outwards;
};

constexpr std::array<Side, 6> sides = {{{"xmin", &GeometryBox::xmin, -1},
                                        {"ymin", &GeometryBox::ymin, -1},
                                        {"zmin", &GeometryBox::zmin, -1},
                                        {"xmax", &GeometryBox::xmax, 1},
                                        {"ymax", &GeometryBox::ymax, 1},
                                        {"zmax", &GeometryBox::zmax, 1}}};

/// Floats are rounded outwards, so that the box still holds its geometry.
template <class Number>
std::shared_ptr<const void> numbers_of(const Side& side, std::span<const GeometryBox> boxes) {
  const auto buffer = allocate(boxes.size() * sizeof(Number));
  auto* next = reinterpret_cast<Number*>(buffer.get());
  for (const GeometryBox& box : boxes) {
    const auto number = static_cast<Number>(box.*side.member);
    const bool inside = (box.*side.member - number) * side.outwards > 0;
    *next++ =
        inside ? std::nextafter(number, side.outwards * std::numeric_limits<Number>::infinity()) : number;
  }
  return buffer;
}

void write_side(const Side& side, std::span<const GeometryBox> boxes, std::span<const std::string> names,
                const ArrowField& field, ArrowValues& values) {
  if (!names.empty()) {
    const std::optional<std::size_t> child = find_child(field, names.front());
    if (!child || field.format != "+s") return;
    check_shape(values, 1, field.children.size());
    values = flattened(values);
    return write_side(side, boxes, names.subspan(1), field.children[*child], values.children[*child]);
  }
  if (field.format != "g" && field.format != "f")
    fail("the covering's {} is neither double nor float", side.name);
  check_shape(values, 2, 0);
  values = with_validity_of(values);
  values.buffers.push_back(field.format == "g" ? numbers_of<double>(side, boxes)
                                               : numbers_of<float>(side, boxes));
}

}  // namespace

void write_covering(const GeoColumn& column, std::span<const GeometryBox> boxes, const ArrowField& table,
                    ArrowValues& values) {
  for (const Side& side : sides) {
    const auto names = column.covering.find(side.name);
    if (names != column.covering.end()) write_side(side, boxes, names->second, table, values);
  }
}

}  // namespace warpsmith::geometry
