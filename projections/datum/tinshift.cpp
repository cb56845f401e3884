// A point's weights in a triangle are its barycentric coordinates, and the same weights mix the shifts of the
// three vertices. The inverse does the same on the shifted triangles, so it is exact. To find the triangle,
// the plane is cut into equal cells, each with a list of the triangles that touch it.
#include "projections/datum/tinshift.h"

#include <algorithm>
#include <cmath>

#include "emit/trace/table.h"
#include "projections/grids/grid_files.h"

namespace warpsmith::projections {
namespace {

using Corners = std::array<std::array<double, 2>, 3>;

/// A point belongs to a triangle down to this weight, so that rounding leaves no gap along a side.
constexpr double least_weight = -1e-10;
/// No loop over triangles is longer, as a file of the largest size cannot hold more.
constexpr int most_triangles = 1 << 24;
/// Triangles that overlap everywhere would make the lists grow with the square of their number.
constexpr std::size_t most_cells_visited = std::size_t{1} << 26;

/// The numbers of a triangle. Its corners 1 and 2, and their shifts, count from those of its corner 0.
enum Field {
  x0,
  y0,
  x1,
  y1,
  x2,
  y2,
  per_area,
  shift0,
  shift1 = shift0 + 3,
  shift2 = shift1 + 3,
  field_count = shift2 + 3
};

Bounds box_around(const Corners& corners) {
  const auto [west, east] = std::minmax({corners[0][0], corners[1][0], corners[2][0]});
  const auto [south, north] = std::minmax({corners[0][1], corners[1][1], corners[2][1]});
  return {west, south, east, north};
}

double twice_area(const Corners& c) {
  return (c[1][0] - c[0][0]) * (c[2][1] - c[0][1]) - (c[2][0] - c[0][0]) * (c[1][1] - c[0][1]);
}

/// False where the cell lies wholly outside one side.
bool touches(const Corners& corners, const Bounds& cell) {
  const double orientation = twice_area(corners) > 0 ? 1 : -1;
  for (int side = 0; side < 3; ++side) {
    const auto &from = corners[side], &to = corners[(side + 1) % 3];
    const double inward_x = orientation * (from[1] - to[1]), inward_y = orientation * (to[0] - from[0]);
    const double x = inward_x > 0 ? cell.xmax : cell.xmin, y = inward_y > 0 ? cell.ymax : cell.ymin;
    if (inward_x * (x - from[0]) + inward_y * (y - from[1]) < 0) return false;
  }
  return true;
}

}  // namespace

/// The triangles on the side that points come from.
class TinShift::Mesh {
 public:
  Mesh(const Triangulation& file, Direction direction, const std::string& name) {
    const bool forward = direction == Direction::forward;
    std::vector<Corners> triangles;
    std::vector<double> fields;
    for (const auto& indices : file.triangles) {
      Corners corners;
      std::array<std::array<double, 3>, 3> shifts;
      for (int i = 0; i < 3; ++i) {
        const auto& [source, target, rise] = file.vertices[indices[i]];
        const double sign = forward ? 1 : -1;
        corners[i] = forward ? source : target;
        shifts[i] = {sign * (target[0] - source[0]), sign * (target[1] - source[1]), sign * rise};
      }
      if (!std::isnormal(twice_area(corners))) continue;
      triangles.push_back(corners);
      for (int i = 0; i < 3; ++i) {
        for (int axis = 0; axis < 2; ++axis)
          fields.push_back(corners[i][axis] - (i > 0 ? corners[0][axis] : 0));
      }
      fields.push_back(1 / twice_area(corners));
      for (int i = 0; i < 3; ++i) {
        for (int axis = 0; axis < 3; ++axis)
          fields.push_back(shifts[i][axis] - (i > 0 ? shifts[0][axis] : 0));
      }
    }
    if (triangles.empty()) refuse_grid(name, "has no triangle with an area");
    count_ = triangles.size();
    fields_.emplace(std::move(fields));
    list_by_cell(triangles, name);
  }

  /// Where the fields of the triangle that holds the point start, or -1.
  Word find(const Real& x, const Real& y) const {
    const Real side = Real::uniform(side_);
    const auto cell_of = [&](const Real& value, double low, double size) {
      const Real cells = floor((value - Real::uniform(low)) * Real::uniform(1 / size));
      return select(cells > 0, min(cells, side - 1), 0);
    };
    Word entry =
        lists_->word(to_word(fma(cell_of(y, south_, cell_height_), side, cell_of(x, west_, cell_width_))));
    Word found = -1;
    iterate(most_triangles, {entry, found}, [&] {
      const Word triangle = lists_->word(entry);
      const auto [first, second] = weights(triangle, x, y);
      const Mask inside = (triangle >= 0) & (first >= least_weight) & (second >= least_weight) &
                          (1 - first - second >= least_weight);
      found = select_word(inside, triangle, found);
      entry = entry + 1;
      return (triangle >= 0) & !inside;
    });
    return found;
  }

  /// By looking at every triangle.
  Word nearest(Triangulation::Fallback fallback, const Real& x, const Real& y) const {
    Word triangle = 0, best = -1;
    Real least = infinity;
    iterate(most_triangles, {triangle, best, least}, [&] {
      const Real east = x - field(triangle, x0), north = y - field(triangle, y0);
      const Real ax = field(triangle, x1), ay = field(triangle, y1), bx = field(triangle, x2),
                 by = field(triangle, y2);
      const Real distance = fallback == Triangulation::Fallback::nearest_centroid
                                ? square(east - (ax + bx) / 3) + square(north - (ay + by) / 3)
                                : min(min(to_side(east, north, ax, ay), to_side(east, north, bx, by)),
                                      to_side(east - ax, north - ay, bx - ax, by - ay));
      best = select_word(distance < least, triangle, best);
      least = min(least, distance);
      triangle = triangle + int{field_count};
      return triangle < Word::uniform(count_ * field_count);
    });
    return best;
  }

  std::array<Real, 3> shift(const Word& triangle, const Real& x, const Real& y) const {
    const auto [first, second] = weights(triangle, x, y);
    std::array<Real, 3> result;
    for (int axis = 0; axis < 3; ++axis) {
      result[axis] = fma(first, field(triangle, shift1 + axis),
                         fma(second, field(triangle, shift2 + axis), field(triangle, shift0 + axis)));
    }
    return result;
  }

 private:
  Real field(const Word& triangle, int which) const { return fields_->real(triangle + which); }

  /// Those of the corners 1 and 2.
  std::array<Real, 2> weights(const Word& triangle, const Real& x, const Real& y) const {
    const Real east = x - field(triangle, x0), north = y - field(triangle, y0),
               scale = field(triangle, per_area);
    return {fma(east, field(triangle, y2), -north * field(triangle, x2)) * scale,
            fma(north, field(triangle, x1), -east * field(triangle, y1)) * scale};
  }

  /// The squared distance of a point from the segment between the origin and (end_x, end_y).
  static Real to_side(const Real& x, const Real& y, const Real& end_x, const Real& end_y) {
    const Real along = clamp((x * end_x + y * end_y) / (square(end_x) + square(end_y)), 0, 1);
    return square(x - along * end_x) + square(y - along * end_y);
  }

  /// The table has the start of each cell's list, and then the lists, each ended by -1.
  void list_by_cell(const std::vector<Corners>& triangles, const std::string& name) {
    Bounds all = box_around(triangles[0]);
    for (const Corners& corners : triangles) {
      const Bounds box = box_around(corners);
      all = {std::min(all.xmin, box.xmin), std::min(all.ymin, box.ymin), std::max(all.xmax, box.xmax),
             std::max(all.ymax, box.ymax)};
    }
    side_ = static_cast<int>(std::ceil(2 * std::sqrt(triangles.size())));
    west_ = all.xmin, south_ = all.ymin;
    cell_width_ = (all.xmax - all.xmin) / side_, cell_height_ = (all.ymax - all.ymin) / side_;

    // The cells overlap by this share of their size, which covers the rounding in `find`.
    constexpr double rim = 1e-3;
    const auto cell_of = [&](double cells) { return static_cast<int>(std::clamp(cells, 0.0, side_ - 1.0)); };
    std::vector<std::vector<std::int64_t>> cells(std::size_t(side_) * side_);
    std::size_t visited = 0;
    for (std::size_t i = 0; i < triangles.size(); ++i) {
      const Bounds box = box_around(triangles[i]);
      const int left = cell_of((box.xmin - west_) / cell_width_ - rim),
                right = cell_of((box.xmax - west_) / cell_width_ + rim);
      const int top = cell_of((box.ymax - south_) / cell_height_ + rim);
      for (int row = cell_of((box.ymin - south_) / cell_height_ - rim); row <= top; ++row) {
        for (int column = left; column <= right; ++column) {
          if (++visited > most_cells_visited) refuse_grid(name, "has too many long or overlapping triangles");
          const Bounds cell = {west_ + (column - rim) * cell_width_, south_ + (row - rim) * cell_height_,
                               west_ + (column + 1 + rim) * cell_width_,
                               south_ + (row + 1 + rim) * cell_height_};
          if (touches(triangles[i], cell))
            cells[row * side_ + column].push_back(std::int64_t(i) * field_count);
        }
      }
    }
    std::vector<std::int64_t> table(cells.size());
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      table[cell] = std::ssize(table);
      table.insert(table.end(), cells[cell].begin(), cells[cell].end());
      table.push_back(-1);
    }
    lists_.emplace(std::move(table));
  }

  std::size_t count_ = 0;
  std::optional<Table> fields_, lists_;
  /// The cells along each axis.
  int side_ = 0;
  double west_ = 0, south_ = 0, cell_width_ = 0, cell_height_ = 0;
};

TinShift::TinShift(StepParameters& parameters, const Environment& environment)
    : path_(require_grid(parameters.text("file"), environment)), file_(read_triangulation(GridFile(path_))) {}

void TinShift::apply(Direction direction, Point& point) const {
  const int side = direction == Direction::forward ? 0 : 1;
  std::call_once(made_[side], [&] { meshes_[side] = std::make_shared<Mesh>(file_, direction, path_); });
  const Mesh& mesh = *meshes_[side];
  Word triangle = mesh.find(point.x, point.y);
  if (file_.fallback != Triangulation::Fallback::none) {
    when_rarely((triangle < 0) & is_finite(point.x + point.y), {triangle},
                [&] { triangle = mesh.nearest(file_.fallback, point.x, point.y); });
  }
  point.failed |= triangle < 0;
  const auto [east, north, up] = mesh.shift(triangle, point.x, point.y);
  if (file_.horizontal) point.x += east, point.y += north;
  if (file_.vertical) point.z += up;
}

}  // namespace warpsmith::projections
