#include "geometry/boxes.h"

#include <algorithm>
#include <array>
#include <numbers>

#include "base/fail.h"
#include "geometry/buffers.h"

namespace warpsmith::geometry {
namespace {

bool is_finite(const Vertex& vertex) { return std::isfinite(vertex.x) && std::isfinite(vertex.y); }

[[gnu::always_inline]] inline GeometryBox box_around(const std::vector<Path>& paths) {
  constexpr double far = std::numeric_limits<double>::infinity();
  GeometryBox box{far, far, -far, -far, far, -far};
  for (const Path& path : paths) {
    if (path.curved) fail<Unsupported>("the box around a circular arc is not computed");
    for (std::size_t i = 0; i < path.count; ++i) {
      const Vertex vertex = path[i];
      if (!is_finite(vertex)) continue;
      // std::min and std::max keep their first argument when the second is NaN.
      box = {std::min(box.xmin, vertex.x), std::min(box.ymin, vertex.y), std::max(box.xmax, vertex.x),
             std::max(box.ymax, vertex.y), std::min(box.zmin, vertex.z), std::max(box.zmax, vertex.z)};
    }
  }
  if (box.zmin > box.zmax) box.zmin = box.zmax = GeometryBox::none;
  return box.xmin <= box.xmax ? box : GeometryBox{};
}

using Vector = std::array<double, 3>;

Vector cross(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

double dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/// A geometry in angles, whose box may be other than that of its numbers.
class AngularRow {
 public:
  AngularRow(const VertexJob& job, const std::vector<Path>& source, const std::vector<Path>& transformed,
             bool spherical)
      : job_(job), turn_(job.description().output.turn), spherical_(spherical) {
    for (std::size_t path = 0; path < source.size(); ++path) {
      for (std::size_t i = 0; i < source[path].count; ++i) {
        if (is_finite(transformed[path][i])) steps_.push_back({source[path][i], transformed[path][i], path});
      }
    }
  }

  void adjust(GeometryBox& box) {
    for (std::size_t i = 1; i < steps_.size() && spherical_; ++i) {
      if (steps_[i].path == steps_[i - 1].path) include_arc(steps_[i - 1].after, steps_[i].after, box);
    }
    if (!count_turns()) return;
    const auto unwound = [](const Step& step) { return std::pair(step.turns, step.after.x); };
    const auto [west, east] = std::ranges::minmax(steps_, {}, unwound);
    const bool all_round = unwound(east) >= std::pair(west.turns + 1, west.after.x);
    box.xmin = all_round ? -turn_ / 2 : west.after.x;
    box.xmax = all_round ? turn_ / 2 : east.after.x;
    include_poles(box);
  }

 private:
  struct Step {
    Vertex before, after;
    std::size_t path;
    /// How often the way here has crossed the antimeridian eastwards, less how often westwards.
    int turns = 0;
  };

  /// Follows the vertices in order, also from one path to the next. Returns whether the way crosses at all.
  bool count_turns() {
    bool crosses = false;
    for (std::size_t i = 1; i < steps_.size(); ++i) {
      const Step& previous = steps_[i - 1];
      Step& step = steps_[i];
      step.turns = previous.turns;
      if (std::abs(step.after.x - previous.after.x) <= turn_ / 2) continue;
      if (!spherical_ && !goes_round_the_back(previous, step)) continue;
      step.turns += step.after.x < previous.after.x ? 1 : -1;
      crosses = true;
    }
    return crosses;
  }

  /// The ends do not tell a short edge across the antimeridian from one that spans the map, but the image of
  /// its middle does.
  bool goes_round_the_back(const Step& from, const Step& to) const {
    const Vertex middle{(from.before.x + to.before.x) / 2, (from.before.y + to.before.y) / 2,
                        (from.before.z + to.before.z) / 2};
    Vertex image{};
    const bool with_z = job_.uses_z() && !std::isnan(middle.z);
    const auto columns = [&](const Vertex& vertex) {
      return PointColumns{Column::of(&vertex.x), Column::of(&vertex.y),
                          with_z ? std::optional(Column::of(&vertex.z)) : std::nullopt};
    };
    job_.run(columns(middle), columns(image), 1, 1);
    return image.x < std::min(from.after.x, to.after.x) || image.x > std::max(from.after.x, to.after.x);
  }

  /// A ring that goes once round the Earth encloses the pole that it lies nearer to.
  void include_poles(GeometryBox& box) const {
    for (auto first = steps_.begin(); first != steps_.end();) {
      const auto end =
          std::find_if(first, steps_.end(), [&](const Step& step) { return step.path != first->path; });
      const Step& last = end[-1];
      if (last.turns != first->turns && last.after.x == first->after.x && last.after.y == first->after.y) {
        const auto [south, north] =
            std::ranges::minmax_element(first, end, {}, [](auto& step) { return step.after.y; });
        if (south->after.y + north->after.y > 0) {
          box.ymax = turn_ / 4;
        } else {
          box.ymin = -turn_ / 4;
        }
      }
      first = end;
    }
  }

  /// An arc of a great circle may come nearer to a pole than either of its ends.
  void include_arc(const Vertex& from, const Vertex& to, GeometryBox& box) const {
    const double unit = 2 * std::numbers::pi / turn_;
    const auto direction = [&](const Vertex& vertex) {
      const double longitude = vertex.x * unit, latitude = vertex.y * unit;
      return Vector{std::cos(latitude) * std::cos(longitude), std::cos(latitude) * std::sin(longitude),
                    std::sin(latitude)};
    };
    const Vector a = direction(from), b = direction(to), normal = cross(a, b);
    // Travelling from a to b, the direction at a point p is normal × p.
    const Vector north = {0, 0, 1};
    const double rise_at_a = dot(cross(normal, a), north), rise_at_b = dot(cross(normal, b), north);
    const double highest = std::atan2(std::hypot(normal[0], normal[1]), std::abs(normal[2])) / unit;
    if (rise_at_a > 0 && rise_at_b < 0) box.ymax = std::max(box.ymax, highest);
    if (rise_at_a < 0 && rise_at_b > 0) box.ymin = std::min(box.ymin, -highest);
  }

  const VertexJob& job_;
  double turn_;
  bool spherical_;
  std::vector<Step> steps_;
};

}  // namespace

void count_failures(const VertexJob& job, std::size_t rows, const PathReader& transformed,
                    GeometryResult& result) {
  std::vector<Path> paths;
  for (std::size_t row = 0; row < rows; ++row) {
    paths.clear();
    transformed(row, paths);
    std::size_t failed = 0;
    for (const Path& path : paths) {
      for (std::size_t i = 0; i < path.count; ++i) failed += std::isinf(path[i].x);
    }
    if (failed == 0) continue;
    const std::size_t number = job.options().first_row + row;
    result.failed_vertices += failed;
    result.first_failed_row = std::min(result.first_failed_row.value_or(number), number);
  }
}

std::vector<GeometryBox> find_boxes(const VertexJob& job, std::size_t rows, const PathReader& source,
                                    const PathReader& transformed, bool spherical) {
  std::vector<GeometryBox> boxes;
  boxes.reserve(rows);
  prefer_huge_pages(boxes.data(), rows * sizeof(GeometryBox));
  boxes.resize(rows);
  const double turn = job.description().output.turn;
  job.in_parallel(rows, rows, [&](std::size_t row, std::size_t end) {
    std::vector<Path> before, after;
    for (; row < end; ++row) {
      after.clear();
      transformed(row, after);
      GeometryBox& box = boxes[row] = box_around(after);
      if (turn == 0 || !(box.xmax - box.xmin > (spherical ? 0 : turn / 2))) continue;
      before.clear();
      source(row, before);
      AngularRow(job, before, after, spherical).adjust(box);
    }
  });
  return boxes;
}

}  // namespace warpsmith::geometry
