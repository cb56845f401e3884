#include "warpsmith/geod.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include "base/fail.h"
#include "projections/math/geodesic_problems.h"
#include "projections/step/catalog.h"
#include "runtime/column_function.h"
#include "runtime/executor/executor.h"

namespace warpsmith {
namespace {

using emit::Real;
using projections::GeodesicProblems;

/// The edges that are held in memory at a time.
constexpr std::size_t edges_per_block = 1 << 18;

const std::vector<std::string>& two_points() {
  static const std::vector<std::string> names = {"lons1", "lats1", "lons2", "lats2"};
  return names;
}

Geod named(const std::string& name) {
  const projections::NamedEllipsoid* found = projections::find_ellipsoid(name);
  if (!found)
    fail("'{}' is not the name of an ellipsoid; PROJ's names are such as WGS84, GRS80 and clrk66", name);
  return {found->a, found->b == 0 ? 1 / found->rf : (found->a - found->b) / found->a};
}

std::vector<std::int64_t> checked_offsets(const Vertices& vertices) {
  const auto count = std::ssize(vertices.lon);
  if (std::ssize(vertices.lat) != count)
    fail("there are {} longitudes, but {} latitudes", count, vertices.lat.size());
  if (vertices.offsets.empty()) return {0, count};
  if (vertices.offsets.front() < 0 || vertices.offsets.back() > count ||
      !std::ranges::is_sorted(vertices.offsets))
    fail("the offsets must not decrease, and must lie between 0 and the number of vertices, {}", count);
  return {vertices.offsets.begin(), vertices.offsets.end()};
}

/// For each part, the sums of the function's outputs over its edges. The last vertex of a part leads back to
/// the first if the part is `closed`, and otherwise to itself.
std::vector<std::array<long double, 3>> sum_edges(const ColumnFunction& function, const Vertices& vertices,
                                                  bool closed, const TransformOptions& options) {
  const std::vector<std::int64_t> offsets = checked_offsets(vertices);
  const std::size_t begin = offsets.front(), total = offsets.back() - offsets.front();
  const std::size_t outputs = function.outputs().size(), room = std::min(total, edges_per_block);
  std::vector<std::array<long double, 3>> sums(offsets.size() - 1);
  // The outputs take the place of the edges' ends.
  std::vector<double> scratch(3 * room);
  const std::array results = {Column::of(scratch.data()), Column::of(scratch.data() + room),
                              Column::of(scratch.data() + 2 * room)};
  TransformOptions each_block = options;
  each_block.progress = nullptr;
  for (std::size_t first = begin; first < begin + total; first += room) {
    const std::size_t count = std::min(room, begin + total - first);
    const auto for_each_vertex = [&](const auto& visit) {
      std::size_t part = std::ranges::upper_bound(offsets, std::int64_t(first)) - offsets.begin() - 1;
      for (std::size_t i = 0; i < count; ++i) {
        while (std::size_t(offsets[part + 1]) <= first + i) ++part;
        visit(part, i);
      }
    };
    for_each_vertex([&](std::size_t part, std::size_t i) {
      std::size_t next = first + i + 1;
      if (next == std::size_t(offsets[part + 1])) next = closed ? offsets[part] : next - 1;
      scratch[i] = vertices.lon[next];
      scratch[room + i] = vertices.lat[next];
    });
    const std::array inputs = {Column::of(&vertices.lon[first]), Column::of(&vertices.lat[first]), results[0],
                               results[1]};
    function.run(inputs, std::span(results).first(outputs), count, each_block);
    for_each_vertex([&](std::size_t part, std::size_t i) {
      for (std::size_t output = 0; output < outputs; ++output)
        sums[part][output] += scratch[output * room + i];
    });
    runtime::report_progress(options, first + count - begin, total);
  }
  return sums;
}

}  // namespace

struct Geod::State {
  using Problem = std::vector<Real> (GeodesicProblems::*)(std::span<const Real>) const;

  State(double equatorial_radius, double flattening)
      : a(equatorial_radius), f(flattening), geodesics(Real::uniform(a), f) {}

  /// Traces on first use. The names of its outputs tell a problem from the others.
  ColumnFunction function(Problem problem, const GeodOptions& options, const std::vector<std::string>& inputs,
                          const std::vector<std::string>& outputs) {
    const std::lock_guard lock(mutex);
    const std::tuple key(outputs, options.radians, options.back_azimuth);
    if (const auto found = functions.find(key); found != functions.end()) return found->second;
    const Real unit = Real::uniform(options.radians ? (1 / emit::degree).quad() : 1);
    const GeodesicProblems problems{geodesics, unit, options.back_azimuth};
    return functions
        .emplace(key, runtime::column_function(inputs, outputs, std::bind_front(problem, problems)))
        .first->second;
  }

  const double a, f;
  const projections::Geodesics geodesics;
  const long double total_area = static_cast<long double>(geodesics.total_area().quad());
  std::mutex mutex;
  std::map<std::tuple<std::vector<std::string>, bool, bool>, ColumnFunction> functions;
};

Geod::Geod(const std::string& ellipsoid) : Geod(named(ellipsoid)) {}

Geod::Geod(double a, double f) {
  if (!(a > 1e-100 && a < 1e100)) fail("the equatorial radius is {}, but must be positive and finite", a);
  if (!(f >= -1 && f <= 0.5)) {
    fail("the flattening is {}, but must lie between -1 and 0.5{}", f,
         f > 1 ? "; is that the reciprocal flattening?" : "");
  }
  state_ = std::make_shared<State>(a, f);
}

double Geod::a() const { return state_->a; }
double Geod::f() const { return state_->f; }
double Geod::total_area() const { return static_cast<double>(state_->total_area); }

ColumnFunction Geod::fwd(const GeodOptions& options) const {
  return state_->function(&GeodesicProblems::fwd, options, {"lons", "lats", "az", "dist"},
                          {"the end's longitude", "the end's latitude", "the end's azimuth"});
}

ColumnFunction Geod::inv(const GeodOptions& options) const {
  return state_->function(&GeodesicProblems::inv, options, two_points(),
                          {"the first azimuth", "the second azimuth", "the distance"});
}

ColumnFunction Geod::distance(const GeodOptions& options) const {
  return state_->function(&GeodesicProblems::distance, {options.radians}, two_points(), {"the distance"});
}

ColumnFunction Geod::edge(const GeodOptions& options) const {
  return state_->function(&GeodesicProblems::edge, {options.radians}, two_points(),
                          {"the distance", "the area", "the turns"});
}

double Geod::ring_area(long double edge_areas, double turns) const {
  // The edges of a ring around a pole measure what lies between it and the equator.
  const long double total = state_->total_area;
  const long double area = std::remainder(std::rint(turns) * total / 2 - edge_areas, total);
  return static_cast<double>(area <= -total / 2 ? -area : area + 0);
}

void Geod::intermediate(double lon1, double lat1, double lon2, double lat2, const Coordinates<double>& points,
                        const TransformOptions& options) const {
  const std::size_t count = points.x.size();
  if (points.y.size() != count) fail("there are {} longitudes, but {} latitudes", count, points.y.size());
  double azimuth = 0, back_azimuth = 0, length = 0;
  inv({options.radians})
      .run({{&lon1, 1}, {&lat1, 1}, {&lon2, 1}, {&lat2, 1}},
           {{&azimuth, 1}, {&back_azimuth, 1}, {&length, 1}});
  std::vector<double> distances(count);
  for (std::size_t i = 1; i < count; ++i) distances[i] = length * (double(i) / double(count - 1));
  const std::array inputs = {Column::of(&lon1, 0), Column::of(&lat1, 0), Column::of(&azimuth, 0),
                             Column::of(distances.data())};
  const std::array outputs = {Column::of(points.x.data()), Column::of(points.y.data()), inputs.back()};
  fwd({options.radians}).run(inputs, outputs, count, options);
}

std::vector<double> Geod::line_lengths(const Vertices& lines, const TransformOptions& options) const {
  std::vector<double> lengths;
  for (const auto& sums : sum_edges(distance({options.radians}), lines, false, options))
    lengths.push_back(static_cast<double>(sums[0]));
  return lengths;
}

std::vector<RingMeasure> Geod::ring_measures(const Vertices& rings, const TransformOptions& options) const {
  std::vector<RingMeasure> measures;
  for (const auto& [length, area, turns] : sum_edges(edge({options.radians}), rings, true, options))
    measures.push_back({ring_area(area, static_cast<double>(turns)), static_cast<double>(length)});
  return measures;
}

}  // namespace warpsmith
