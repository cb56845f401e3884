// Two-point equidistant, on a sphere: Snyder and Voxland (1989). A point and the two centres make a triangle,
// which has the same sides on the map as on the sphere. Where the centres lie across the antimeridian, PROJ
// moves both by 180°, and this does not.
// Error: 7 nm forward and 4 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/math/sphere.h"
#include "projections/step/family.h"
#include "projections/step/longitude.h"

namespace warpsmith::projections {

class TwoPointEquidistant : public Projection {
 public:
  explicit TwoPointEquidistant(Definition& definition) {
    definition.use_sphere();
    StepParameters& parameters = definition.parameters;
    const Real lon_1 = parameters.angle("lon_1", 0),
               half_span = wrap_longitude(parameters.angle("lon_2", 0) - lon_1) / 2;
    definition.set_central_meridian(wrap_longitude(lon_1 + half_span));
    const Global first = direction(-half_span, parameters.latitude("lat_1", 0)),
                 second = direction(half_span, parameters.latitude("lat_2", 0));
    const Global sum = {second.x + first.x, second.y + first.y, second.z + first.z};
    const Global difference = {second.x - first.x, second.y - first.y, second.z - first.z};
    half = {sqrt(dot(difference, difference)) / 2, sqrt(dot(sum, sum)) / 2};
    parameters.require((half.sin > 1e-12) & (half.cos > 1e-12), "lat_1",
                       "and +lon_1 must be neither the point of +lat_2 and +lon_2 nor its antipode");
    base = 2 * atan2(half.sin, half.cos);
    const Global middle = scaled(sum, 0.5 / half.cos), along = scaled(difference, 0.5 / half.sin);
    axes = {middle, along,
            Global{middle.y * along.z - middle.z * along.y, middle.z * along.x - middle.x * along.z,
                   middle.x * along.y - middle.y * along.x}};
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    const Global point = direction(lam, phi);
    const Real middle = dot(point, axes[0]), along = dot(point, axes[1]), across = dot(point, axes[2]);
    const auto distance = [&](const Real& sine) {
      return atan2(hypot(across, fma(along, half.cos, -middle * sine)), fma(middle, half.cos, along * sine));
    };
    const Triangle triangle(base, distance(-half.sin), distance(half.sin));
    const auto& [s, to_base, to_first, to_second] = triangle.terms;
    // Heron's formula loses its digits near the base line, and the ratio does on the rim of the map.
    const Mask near_rim = pi - s < min(to_base, min(to_first, to_second));
    const Real y =
        select(near_rim, copysign(2 / base * sqrt(max(s * to_base * to_first * to_second, 0)), across),
               across * doubled(half).sin / (base * triangle.ratio()));
    return {(to_second - to_first) * (s + to_base) / (2 * base), y};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real first = hypot(x + base / 2, y), second = hypot(x - base / 2, y), mean = 0.5 * (first + second);
    const Triangle triangle(base, first, second);
    // The cosines of the two distances, as a sum and as a difference, place the point along the base line.
    const SinCos sum = sincos(mean), difference = sincos(x * (base / 2) / mean);
    const Real middle = sum.cos * difference.cos / half.cos, along = sum.sin * difference.sin / half.sin;
    const Real across = y * triangle.ratio() * (base / doubled(half).sin);
    const auto component = [&](Real Global::* axis) {
      return fma(middle, axes[0].*axis, fma(along, axes[1].*axis, across * axes[2].*axis));
    };
    const Global point = {component(&Global::x), component(&Global::y), component(&Global::z)};
    return {point.longitude(), point.latitude(), triangle.terms[0] > pi + slack(1e-10)};
  }

  Real base;    ///< The distance between the centres.
  SinCos half;  ///< Of half of it.
  /// Towards the point between the centres, along the line that joins them, and to its left.
  std::array<Global, 3> axes;

 private:
  /// With s half its perimeter, a plane triangle's area is √(s(s − a)(s − b)(s − c)). With a sine around each
  /// of the four terms, that is half the triple product of the spherical triangle's corners.
  struct Triangle {
    Triangle(const Real& a, const Real& b, const Real& c) {
      const Real s = 0.5 * (a + b + c);
      terms = {s, s - a, s - b, s - c};
    }

    /// The second of those over the first.
    Real ratio() const {
      Real product = 1;
      for (const Real& term : terms) product *= select(term == 0, 1, sin(term) / term);
      return sqrt(max(product, 0));
    }

    std::array<Real, 4> terms;
  };

  static Global direction(const Real& lam, const Real& phi) {
    const SinCos longitude = sincos(lam), latitude = sincos(phi);
    return {latitude.cos * longitude.cos, latitude.cos * longitude.sin, latitude.sin};
  }
  static Real dot(const Global& a, const Global& b) { return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z)); }
  static Global scaled(const Global& a, const Real& factor) {
    return {a.x * factor, a.y * factor, a.z * factor};
  }
};

inline Family tpeqd_family() {
  return {.name = "tpeqd",
          .title = "Two-point equidistant",
          .parameters = "lat_1 lon_1 lat_2 lon_2",
          .make = make_core<TwoPointEquidistant>,
          .example = {"+proj=tpeqd +lat_2=60 +lon_2=60 +R=6371000", {-30, -20, 90, 80}},
          .setups = {{"+lat_2=60 +lon_2=60"}, {"+lat_1=38.9 +lon_1=-77 +lat_2=-33.9 +lon_2=-120 +R=6371000"}},
          .picture = {"+lon_1=-40 +lat_1=30 +lon_2=40 +lat_2=30"}};
}

}  // namespace warpsmith::projections
