// Sample points for an example job, and distances between the results of two implementations.
#pragma once

#include <array>
#include <cstdint>

#include "runtime/strategy/registry.h"

namespace warpsmith::runtime {

struct Points {
  std::vector<double> x, y;

  std::size_t size() const { return x.size(); }
  void add(double new_x, double new_y) {
    x.push_back(new_x);
    y.push_back(new_y);
  }
};

/// The same for a given seed on every platform.
Points random_points(const Bounds& box, std::size_t count, std::uint64_t seed);

/// `hot` with each point replaced by that of `cold` with the given probability.
Points mix(Points hot, const Points& cold, double cold_share);

/// The box's edges, the poles, the date line, the axes, and numbers that are no coordinates.
Points edge_points(const Bounds& box);

/// Runs on the back end of the options.
Points transformed(const Transformer& transformer, const Points& points, const TransformOptions& options);

/// The inputs of a direction that belong to these longitudes and latitudes: for the inverse, their images.
Points inputs_at(const Transformer& transformer, Direction direction, const Points& places);

/// Metres between the points of two results; angles count as arcs on a sphere of 6,400 km. Infinite where the
/// two disagree on whether the point failed or is NaN.
std::vector<double> distances(const Transformer& transformer, Direction direction, const Points& a,
                              const Points& b);

/// The worst distances, in metres, over one set of inputs.
struct Errors {
  std::string inputs;  ///< "normal", "edge" or "mixed".
  double from_native = 0, from_reference = 0, native_from_reference = 0;
  /// Only for normal inputs, and empty when the linked libproj lacks the projection.
  std::optional<double> from_proj, native_from_proj;
  /// The points that break the implementation's error contract, and the input of the first.
  int violations = 0;
  double first_x = 0, first_y = 0;
};

/// Compares the implementation with native, the reference and PROJ on its example.
std::vector<Errors> measure_errors(const Implementation& implementation, const Transformer& transformer,
                                   Backend backend);

/// The worst distances of native code from the reference over an example's box, in fp64, ds and fp32.
std::array<double, 3> measure_precisions(const Implementation& implementation, Backend backend);

}  // namespace warpsmith::runtime
