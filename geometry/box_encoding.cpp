// GeoArrow's boxes. Each becomes the box around its image, which its corners alone would not give.
#include <algorithm>
#include <array>

#include "base/fail.h"
#include "geometry/buffers.h"
#include "geometry/encoding.h"

namespace warpsmith::geometry {
namespace {

/// The children that hold xmin, ymin, xmax and ymax.
using Sides = std::array<std::size_t, 4>;

class BoxEncoding : public Encoding {
 public:
  BoxEncoding(const Sides& sides, const ArrowField& field)
      : sides_(sides), children_(field.children.size()), has_z_(find_child(field, "zmin")) {}

  Transformed transform(const VertexJob& job, const ArrowValues& values) const override {
    if (has_z_ && job.description().changes_z)
      fail<Unsupported>("the heights of boxes cannot be transformed");
    if (job.options().boxes) fail("the array holds boxes, so it has no others to give");
    check_shape(values, 1, children_);
    const ArrowValues source = flattened(values);
    Transformed result{source};
    std::array<double*, 4> written{};
    for (std::size_t side = 0; side < sides_.size(); ++side) {
      ArrowValues& child = result.values.children[sides_[side]];
      check_shape(child, 2, 0);
      const auto buffer = allocate(child.length * sizeof(double));
      written[side] = reinterpret_cast<double*>(buffer.get());
      std::copy_n(elements<double>(child, 1), child.length, written[side]);
      child = with_validity_of(child);
      child.buffers.push_back(buffer);
    }
    const auto [xmin, ymin, xmax, ymax] = written;
    const Validity valid(source);
    for (std::int64_t row = 0; row < values.length; ++row) {
      // An empty box is NaN, or runs from infinity down to its negative.
      if (!valid[row] || !(ymin[row] <= ymax[row])) continue;
      const Bounds image = job.image_of({xmin[row], ymin[row], xmax[row], ymax[row]});
      std::tie(xmin[row], ymin[row], xmax[row], ymax[row]) =
          std::tie(image.xmin, image.ymin, image.xmax, image.ymax);
      result.any_failed |= std::isinf(image.xmin);
    }
    return result;
  }

  /// The lower corner of each box that is not empty.
  PathReader paths(const ArrowValues& values) const override {
    return [this, &values](std::size_t row, std::vector<Path>& paths) {
      const auto at = [&](int side) {
        return elements<double>(values.children[sides_[side]], 1) + values.offset + row;
      };
      if (!Validity(values)[row] || !(*at(1) <= *at(3))) return;
      paths.push_back({reinterpret_cast<const std::byte*>(at(0)), reinterpret_cast<const std::byte*>(at(1)),
                       nullptr, 0, 1});
    };
  }

 private:
  Sides sides_;
  std::size_t children_;
  bool has_z_;
};

}  // namespace

std::unique_ptr<Encoding> box_encoding(const ArrowField& field) {
  constexpr std::array names = {"xmin", "ymin", "xmax", "ymax"};
  Sides sides{};
  for (std::size_t side = 0; side < sides.size(); ++side) {
    const std::optional<std::size_t> child = find_child(field, names[side]);
    if (field.format != "+s" || !child || field.children[*child].format != "g") return nullptr;
    sides[side] = *child;
  }
  return std::make_unique<BoxEncoding>(sides, field);
}

}  // namespace warpsmith::geometry
