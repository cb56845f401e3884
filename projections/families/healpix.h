// HEALPix: Calabretta and Roukema (2007), on the authalic sphere. It is the cylindrical equal-area projection
// while |sin ξ| ≤ 2/3, and beyond that four triangles about each pole. rHEALPix only moves the triangles.
// Error: 6 nm forward and 4 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

class Healpix : public FastProjection {
 public:
  explicit Healpix(Definition& definition) : authalic(definition.ellipsoid) {
    definition.frame.a *= authalic.radius;
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    return to_plane(lam, authalic.authalic(phi));
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Place place = from_plane(x, y);
    const Real xi = atan2(place.sine, sqrt(max(place.gap * (2 - place.gap), 0)));
    return {select(place.gap <= 0, -pi, clamp(place.lam, -pi, pi)), authalic.geodetic(xi),
            place.outside > slack(1e-14)};
  }

  /// The sine and cosine of the authalic latitude are series in sin φ, and φ is one in that latitude.
  Projected fast_forward(HotPath& /*path*/, const Angle& lam, const Angle& phi) const override {
    const Planar point = to_plane(lam.radians(), by_series::authalic(authalic, phi.sincos()));
    return {{point.x}, {point.y}};
  }

  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    const Place place = from_plane(x.get(), y.get());
    path.require((place.outside < 0) & (place.gap > 1e-12));
    return {place.lam, by_series::from_authalic(authalic, fast::asin(place.sine, place.gap))};
  }

  AuthalicLatitude authalic;
  std::optional<Complex> turn;  ///< Multiplies x + iy, when +rot_xy is given.

 protected:
  /// A point of a polar triangle, from its tip.
  struct InTriangle {
    Real quadrant;  ///< 0 to 3, from the west.
    Real offset;    ///< Eastwards from the triangle's axis.
    Real depth;     ///< Towards the equator.
  };

  static Real middle_of(const Real& quadrant) { return (quadrant - 1.5) * half_pi; }
  /// A longitude on a boundary belongs to the quadrant in the east, however it was rounded.
  static Real quadrant_of(const Real& lam) {
    return clamp(floor(fma(lam, 1 / half_pi, 2 + rounding_error())), 0, 3);
  }

  /// Where the triangles lie on the map: as x and |y|, and back. `north` tells the two poles apart.
  virtual Complex place(const InTriangle& point, const Mask& /*north*/) const {
    return {middle_of(point.quadrant) + point.offset, half_pi - point.depth};
  }
  virtual InTriangle find(const Complex& point, const Mask& /*north*/) const {
    const Real quadrant = quadrant_of(point.re);
    return {quadrant, point.re - middle_of(quadrant), half_pi - point.im};
  }

 private:
  struct Place {
    Real lam;
    Real sine, gap;  ///< sin ξ, and 1 − |sin ξ|.
    Real outside;    ///< How far the point is off the map; negative on it.
  };

  Planar to_plane(const Real& lam, const SinCos& xi) const {
    // A triangle's width falls with σ = √(3(1 − |sin ξ|)), which keeps its digits when taken from the cosine.
    const Real sigma = xi.cos * sqrt(3 / (1 + abs(xi.sin))), quadrant = quadrant_of(lam);
    const Complex cap =
        place({quadrant, (lam - middle_of(quadrant)) * sigma, quarter_pi * sigma}, xi.sin > 0);
    const Mask polar = abs(xi.sin) > Real(2) / 3;
    Complex point = {select(polar, cap.re, lam),
                     select(polar, copysign(cap.im, xi.sin), 3 * pi / 8 * xi.sin)};
    if (turn) point = point * *turn;
    return {point.re, point.im};
  }

  Place from_plane(const Real& easting, const Real& northing) const {
    const auto [x, y] =
        turn ? Complex{easting, northing} * Complex{turn->re, -turn->im} : Complex{easting, northing};
    const InTriangle cap = find({x, abs(y)}, y > 0);
    const Real sigma = cap.depth * (1 / quarter_pi), cap_gap = square(sigma) * (Real(1) / 3),
               band_sine = y * (8 / (3 * pi));
    const Mask polar = abs(y) > quarter_pi;
    return {select(polar, middle_of(cap.quadrant) + cap.offset / sigma, x),
            select(polar, copysign(1 - cap_gap, y), band_sine), select(polar, cap_gap, 1 - abs(band_sine)),
            select(polar, off_triangle(cap), abs(x) - pi)};
  }

  static Real off_triangle(const InTriangle& point) {
    return max(abs(point.offset) - point.depth, point.depth - quarter_pi);
  }
};

inline std::unique_ptr<const Projection> make_healpix(Definition& definition) {
  auto core = std::make_unique<Healpix>(definition);
  definition.parameters.ignore({"lat_1", "lat_2"});  // PROJ's test vectors give them.
  const Real angle = definition.parameters.angle("rot_xy", 0);
  if (angle != 0) core->turn = Complex{cos(angle), -sin(angle)};
  return core;
}

inline Family healpix_family() {
  return {.name = "healpix",
          .title = "HEALPix",
          .parameters = "rot_xy",
          .make = make_healpix,
          .fast_path = {.forward = any_point, .inverse = "on the map"},
          .example = {"+proj=healpix +ellps=WGS84", most_of_world},
          .setups = {{""}, {"+rot_xy=42 +lon_0=20 +R=6371000"}}};
}

}  // namespace warpsmith::projections
