// The grid that GDAL suggests for a warp, wherever that holds the whole source at about its resolution. It
// does not where the image has a pole or a horizon, crosses the antimeridian, or is infinite.
#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "raster/mapping.h"
#include "raster/tiles.h"

namespace warpsmith::raster {
namespace {

Bounds box_around(const Points& points) {
  Bounds box = {INFINITY, INFINITY, -INFINITY, -INFINITY};
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double x = points.x[i], y = points.y[i];
    if (!std::isfinite(x)) continue;
    box = {std::min(box.xmin, x), std::min(box.ymin, y), std::max(box.xmax, x), std::max(box.ymax, y)};
  }
  return box;
}

double diagonal_of(const Bounds& box) { return std::hypot(box.xmax - box.xmin, box.ymax - box.ymin); }

class SourceImage {
 public:
  SourceImage(const Transformer& transformer, const Grid& source, std::optional<double> epoch)
      : transformer_(transformer),
        source_(source),
        options_(exact_options(Direction::forward, epoch)),
        turn_(transformer.describe().output.turn),
        pole_(transformer.describe().input.turn / 4) {}

  Grid grid() const {
    const double width = source_.width, height = source_.height;
    Points corners{{0, width, width, 0}, {0, height, 0, height}};
    const Points images = images_of(corners);
    apply_affine(source_.transform, corners);
    const Affine& own = source_.transform;
    const bool is_rotated = own.b != 0 || own.d != 0;
    if (!is_rotated && own.a > 0 && own.e < 0 && images.x == corners.x && images.y == corners.y)
      return source_;

    Bounds area = box_around(corners);
    // A grid whose first centres lie on a pole reaches half a pixel beyond it.
    if (pole_ != 0) area.ymin = std::max(area.ymin, -pole_), area.ymax = std::min(area.ymax, pole_);
    Bounds box = image_of(area, fine_steps);
    if (is_rotated) box = image_of_lattice(box);
    double pixel = diagonal(images, box) / std::hypot(width, height);
    if (const double typical = typical_pixel(); pixel > 4 * typical) {
      // The image is torn in two, or has a pole at infinity.
      pixel = typical;
      if (pole_ != 0 && std::max(-area.ymin, area.ymax) > 0.99 * pole_)
        box = image_of(short_of_poles(area), fine_steps);
    } else if (!is_rotated) {
      const int steps = std::clamp((std::min(source_.width, source_.height) + 25) / 50, 20, 100);
      const Bounds coarse = image_of(area, steps);
      if (std::max({coarse.xmin - box.xmin, coarse.ymin - box.ymin, box.xmax - coarse.xmax,
                    box.ymax - coarse.ymax}) < pixel / 2)
        box = coarse;
    }

    const auto count = [&](double extent) { return std::max(std::round(extent / pixel), 1.0); };
    const double columns = count(box.xmax - box.xmin), rows = count(box.ymax - box.ymin);
    if (!(pixel > 0 && std::isfinite(pixel) && std::max(columns, rows) <= largest_side))
      fail("the source's image has no usable size in the destination's CRS: give the destination's grid");
    // A grid that goes round the Earth must close.
    const double across =
        turn_ != 0 && box.xmax - box.xmin >= turn_ ? (box.xmax - box.xmin) / columns : pixel;
    return {{across, 0, box.xmin, 0, -pixel, box.ymax}, static_cast<int>(columns), static_cast<int>(rows)};
  }

 private:
  static constexpr int fine_steps = 720;

  Points images_of(Points pixels) const {
    apply_affine(source_.transform, pixels);
    transformer_.transform({pixels.x, pixels.y}, {pixels.x, pixels.y}, options_);
    return pixels;
  }

  Bounds image_of(const Bounds& area, int steps) const {
    Bounds box = transformer_.transform_bounds(area, steps - 1, options_);
    if (box.xmin > box.xmax) box.xmax += turn_;
    return box;
  }

  /// Ends where the destination's CRS is no longer used, and at the latest where Web Mercator's square does.
  Bounds short_of_poles(const Bounds& area) const {
    const double edge = pole_ / 90 * 85.0511287798066;
    const Bounds used = transformer_.area_of_use().value_or(area);
    const double south = std::max({area.ymin, used.ymin, -edge}),
                 north = std::min({area.ymax, used.ymax, edge});
    return south < north ? Bounds{area.xmin, south, area.xmax, north} : area;
  }

  /// A rotated grid is no box in its CRS, so a lattice that includes its edges stands for it.
  Bounds image_of_lattice(const Bounds& limits) const {
    constexpr int steps = 100;
    Points points;
    for (int row = 0; row <= steps; ++row) {
      for (int column = 0; column <= steps; ++column)
        points.add(source_.width * double(column) / steps, source_.height * double(row) / steps);
    }
    points = images_of(points);
    if (turn_ != 0 && limits.xmax - limits.xmin >= turn_) return limits;
    for (double& x : points.x) x += x < limits.xmin - turn_ / 360 ? turn_ : 0;
    return box_around(points);
  }

  /// The distance between the images of the first two corners. They say nothing of the image's size if they
  /// are missing, level or close together, and then it is the box's.
  double diagonal(const Points& corners, const Bounds& box) const {
    double across = corners.x[1] - corners.x[0];
    const double down = corners.y[1] - corners.y[0];
    if (box.xmax - box.xmin < turn_ / 2) across = std::remainder(across, turn_);
    const double length = std::hypot(across, down);
    const bool is_level = !(std::min(std::abs(across), std::abs(down)) > 1e-9 * length);
    return is_level || length < diagonal_of(box) / 8 ? diagonal_of(box) : length;
  }

  /// The median of the longer side of a source pixel's image.
  double typical_pixel() const {
    constexpr double step = 1.0 / 64;
    Points centres = lattice_over(source_, 11), right = centres, below = centres;
    for (std::size_t i = 0; i < centres.size(); ++i) right.x[i] += step, below.y[i] += step;
    centres = images_of(centres), right = images_of(right), below = images_of(below);
    std::vector<double> sides;
    for (std::size_t i = 0; i < centres.size(); ++i) {
      const auto side = [&](const Points& to) {
        return std::hypot(to.x[i] - centres.x[i], to.y[i] - centres.y[i]) / step;
      };
      if (std::isfinite(side(right) + side(below))) sides.push_back(std::max(side(right), side(below)));
    }
    std::ranges::sort(sides);
    return sides.empty() ? INFINITY : sides[sides.size() / 2];
  }

  const Transformer& transformer_;
  const Grid& source_;
  TransformOptions options_;
  double turn_, pole_;
};

}  // namespace

Grid default_grid(const Transformer& transformer, const Grid& source, std::optional<double> epoch) {
  check_grid(source, "source");
  check_axes(transformer);
  return SourceImage(transformer, source, epoch).grid();
}

}  // namespace warpsmith::raster
