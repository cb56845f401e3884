// Distances, azimuths and areas on an ellipsoid, for arrays of points on the CPU or the GPU.
#pragma once

#include "warpsmith/column_function.h"

#pragma GCC visibility push(default)
namespace warpsmith {

struct GeodOptions {
  /// Longitudes, latitudes and azimuths are in radians instead of degrees.
  bool radians = false;
  /// The azimuth at the second point looks back at the first. Otherwise it looks ahead.
  bool back_azimuth = true;
};

/// The vertices of lines or of rings, in host memory. Part i has those from offsets[i] up to offsets[i + 1];
/// with no offsets they are all one part.
struct Vertices {
  std::span<const double> lon, lat;
  std::span<const std::int64_t> offsets = {};
};

struct RingMeasure {
  double area = 0;  ///< Positive if the ring runs counter-clockwise, and at most half the ellipsoid's.
  double perimeter = 0;
};

/// Lengths are in the unit of the equatorial radius, and azimuths run clockwise from north. A point that is
/// not finite, or whose latitude is beyond 90°, gives NaN. Copies are cheap and share their compiled kernels.
/// Every member may be called from many threads at once.
///
///     Geod("WGS84").inv().run({lon1, lat1, lon2, lat2}, {azimuth, back_azimuth, distance});
class Geod {
 public:
  /// By one of PROJ's names for an ellipsoid.
  explicit Geod(const std::string& ellipsoid = "WGS84");
  /// The polar radius a·(1 − f) must lie between a/2 and 2a.
  Geod(double a, double f);

  double a() const;
  double f() const;
  double total_area() const;

  /// (lon, lat, azimuth, distance) to (lon, lat, azimuth) at the end.
  ColumnFunction fwd(const GeodOptions& options = {}) const;
  /// (lon1, lat1, lon2, lat2) to the azimuths at both ends of the shortest path, and its length.
  ColumnFunction inv(const GeodOptions& options = {}) const;
  /// (lon1, lat1, lon2, lat2) to the length alone.
  ColumnFunction distance(const GeodOptions& options = {}) const;
  /// (lon1, lat1, lon2, lat2) to the length, the area between the path and the equator, and the turns of
  /// longitude that it spans. ring_area takes the sums of the last two over a ring.
  ColumnFunction edge(const GeodOptions& options = {}) const;
  double ring_area(long double edge_areas, double turns) const;

  /// These three take `radians`, `backend` and what follows it from the options.
  /// Fills `points` with equally spaced points of the shortest path, from its start to its end.
  void intermediate(double lon1, double lat1, double lon2, double lat2, const Coordinates<double>& points,
                    const TransformOptions& options = {}) const;
  std::vector<double> line_lengths(const Vertices& lines, const TransformOptions& options = {}) const;
  /// A ring need not repeat its first vertex.
  std::vector<RingMeasure> ring_measures(const Vertices& rings, const TransformOptions& options = {}) const;

 private:
  struct [[gnu::visibility("hidden")]] State;
  std::shared_ptr<State> state_;
};

}  // namespace warpsmith
#pragma GCC visibility pop
