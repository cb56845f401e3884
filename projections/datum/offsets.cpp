// Formulas: IOGP Guidance Note 7-2, and for the full Molodensky shift Deakin, "The standard and abridged
// Molodensky coordinate transformation formulae" (2004).
#include "projections/datum/offsets.h"

#include "projections/step/longitude.h"

namespace warpsmith::projections {
namespace {

Real read_arc_seconds(StepParameters& parameters, std::string_view name) {
  return parameters.number(name, 0) * degree / 3600;
}

/// Leaves out the terms that are zero: a component that is not involved may be infinite or absent.
void apply_sparse(const AffineMap& map, Point& point) {
  const std::array in = {point.x, point.y, point.z};
  const std::array out = {&point.x, &point.y, &point.z};
  for (int i = 0; i < 3; ++i) {
    Real sum = map.translation[i];
    bool identity = sum.quad() == 0;
    for (int j = 0; j < 3; ++j) identity &= map.matrix[i][j].quad() == (i == j);
    if (identity) continue;
    for (int j = 0; j < 3; ++j) {
      if (map.matrix[i][j] != 0) sum = fma(map.matrix[i][j], in[j], sum);
    }
    *out[i] = sum;
  }
}

std::optional<AffineMap> invert(const AffineMap& map) {
  const auto& m = map.matrix;
  const auto cofactor = [&](int i, int j) {
    const int i1 = (i + 1) % 3, i2 = (i + 2) % 3, j1 = (j + 1) % 3, j2 = (j + 2) % 3;
    return m[i1][j1] * m[i2][j2] - m[i1][j2] * m[i2][j1];
  };
  const Real determinant = m[0][0] * cofactor(0, 0) + m[0][1] * cofactor(0, 1) + m[0][2] * cofactor(0, 2);
  if (determinant == 0) return {};
  AffineMap inverse;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      inverse.matrix[i][j] = cofactor(j, i) / determinant;
      inverse.translation[i] -= inverse.matrix[i][j] * map.translation[j];
    }
  }
  return inverse;
}

}  // namespace

Affine::Affine(StepParameters& parameters)
    : time_scale(parameters.number("tscale", 1)), time_offset(parameters.number("toff", 0)) {
  for (int i = 0; i < 3; ++i) {
    map.translation[i] = parameters.number(std::string(1, "xyz"[i]) + "off", 0);
    for (int j = 0; j < 3; ++j) {
      map.matrix[i][j] = parameters.number(std::string{'s', "123"[i], "123"[j]}, i == j ? 1 : 0);
    }
  }
  if (time_scale != 0) inverse_map = invert(map);
}

void Affine::forward(Point& point) const {
  apply_sparse(map, point);
  if ((time_scale != 1) | (time_offset != 0)) {
    point.t = select(point.t == infinity, infinity, fma(time_scale, point.t, time_offset));
  }
}

void Affine::inverse(Point& point) const {
  if (!inverse_map) {
    point.failed = true;
    return;
  }
  apply_sparse(*inverse_map, point);
  if ((time_scale != 1) | (time_offset != 0)) {
    point.t = select(point.t == infinity, infinity, (point.t - time_offset) * (1 / time_scale));
  }
}

GeographicOffset::GeographicOffset(StepParameters& parameters)
    : GeographicStep(parameters),
      longitude(read_arc_seconds(parameters, "dlon")),
      latitude(read_arc_seconds(parameters, "dlat")),
      height(parameters.number("dh", 0)) {}

void GeographicOffset::forward(Point& point) const {
  admit_geographic(point, over);
  point.x += longitude;
  point.y += latitude;
  point.z += height;
}

void GeographicOffset::inverse(Point& point) const {
  point.x -= longitude;
  if (!over) point.x = wrap_longitude(point.x);
  point.y -= latitude;
  point.z -= height;
}

VerticalOffset::VerticalOffset(StepParameters& parameters)
    : GeographicStep(parameters),
      lon_0_(parameters.angle("lon_0", 0)),
      lat_0_(parameters.latitude("lat_0", 0)),
      offset_(parameters.number("dh", 0)) {
  const Ellipsoid ellipsoid = read_ellipsoid(parameters);
  per_latitude_ =
      read_arc_seconds(parameters, "slope_lat") * ellipsoid.a * ellipsoid.meridional_radius(sin(lat_0_));
  per_longitude_ =
      read_arc_seconds(parameters, "slope_lon") * ellipsoid.a * ellipsoid.normal_radius(sin(lat_0_));
}

Real VerticalOffset::offset_at(const Point& point) const {
  const Real eastward = wrap_longitude(point.x - lon_0_) * cos(point.y);
  return fma(per_longitude_, eastward, fma(per_latitude_, point.y - lat_0_, offset_));
}

void VerticalOffset::forward(Point& point) const {
  admit_geographic(point, over);
  point.z += offset_at(point);
}

void VerticalOffset::inverse(Point& point) const {
  point.z -= offset_at(point);
  if (!over) point.x = wrap_longitude(point.x);
}

Molodensky::Molodensky(StepParameters& parameters)
    : GeographicStep(parameters),
      ellipsoid_(read_ellipsoid(parameters)),
      centre_{parameters.number("dx"), parameters.number("dy"), parameters.number("dz")},
      da_(parameters.number("da")),
      df_(parameters.number("df")),
      abridged_(parameters.flag("abridged")) {}

void Molodensky::shift(Point& point, double sign) const {
  const Real &a = ellipsoid_.a, &f = ellipsoid_.f;
  const SinCos lam = sincos(point.x), phi = sincos(point.y);
  const Real normal = a * ellipsoid_.normal_radius(phi.sin);
  const Real meridional = a * ellipsoid_.meridional_radius(phi.sin);

  // The translation in the local frame, in metres.
  const Real outward = centre_.x * lam.cos + centre_.y * lam.sin;
  const Real east = centre_.y * lam.cos - centre_.x * lam.sin;
  Real north = centre_.z * phi.cos - outward * phi.sin;
  Real up = centre_.z * phi.sin + outward * phi.cos;
  Real height = 0;
  if (abridged_) {
    const Real change = a * df_ + f * da_;
    north += 2 * change * phi.sin * phi.cos;
    up += change * square(phi.sin) - da_;
  } else {
    north += phi.sin * phi.cos *
             (normal * (ellipsoid_.es * da_ / a) + df_ * (meridional / (1 - f) + normal * (1 - f)));
    up += normal * (1 - f) * df_ * square(phi.sin) - a * da_ / normal;
    height = point.z;
  }
  const Real parallel_radius = (normal + height) * phi.cos, meridian_radius = meridional + height;
  point.failed |= (parallel_radius == 0) | (meridian_radius == 0);
  point.x += sign * east / parallel_radius;
  point.y += sign * north / meridian_radius;
  point.z += sign * up;
}

void Molodensky::forward(Point& point) const {
  admit_geographic(point, over);
  shift(point, 1);
}

void Molodensky::inverse(Point& point) const {
  shift(point, -1);
  if (!over) point.x = wrap_longitude(point.x);
}

}  // namespace warpsmith::projections
