// The general variants of the projections with straight parallels: x = λ·width(φ) and y = height(φ). The two
// functions are fitted to the family's own formulas, in a variable in which they are analytic up to the pole.
#include "projections/families/cea.h"
#include "projections/families/eck4.h"
#include "projections/families/eck6.h"
#include "projections/families/eqc.h"
#include "projections/families/eqearth.h"
#include "projections/families/moll.h"
#include "projections/families/natearth.h"
#include "projections/families/robin.h"
#include "projections/families/sinu.h"
#include "projections/general/variant.h"

namespace warpsmith::projections {
namespace {

/// The two functions, from the equator and with the scales there divided out. Call them with uniforms.
struct Profile {
  explicit Profile(const Projection& projection) : map(projection) {
    const Untraced untraced;
    const Planar equator = map.forward(Real::uniform(1), Real::uniform(0));
    equator_width = equator.x;
    equator_y = equator.y;
    pole_height = map.forward(0, half_pi).y - equator_y;
    equator_slope = (map.forward(0, 1e-10).y - equator_y) * 1e10;
  }

  Real width(const Real& phi) const { return map.forward(1, phi).x / equator_width; }
  Real height(const Real& phi) const { return (map.forward(0, phi).y - equator_y) / equator_slope; }
  Real latitude(const Real& y_from_equator) const { return map.inverse(0, y_from_equator + equator_y).phi; }
  Series width_excess() const {
    return Series::even([&](const Real& phi) { return width(phi) - 1; }, half_pi);
  }

  const Projection& map;
  Real equator_width, equator_y, equator_slope, pole_height;
};

/// y as a fraction of the pole's, and what it lacks of 1, which decides the latitude near the pole.
struct Height {
  Height(HotPath& path, const Scaled& y, const Real& pole_height) {
    const Real exact = y.scale / pole_height, rounded = Real::uniform(exact.value());
    fraction = y.value * rounded;
    gap = fma(abs(y.value), rounded - exact, fma(abs(y.value), -rounded, 1));
    angle = fast::asin(fraction, gap);
    path.require(gap > 1e-9);
  }

  Real fraction, gap, angle;
};

Projected smooth_forward(const Projection& map, HotPath& /*path*/, const Angle& lam, const Angle& phi) {
  const Profile profile(map);
  const Series height = Series::excess([&](const Real& angle) { return profile.height(angle); }, half_pi);
  return {{profile.width_excess().stretch(lam.radians(), phi.radians()), profile.equator_width},
          {height.odd(phi.radians()), profile.equator_slope, profile.equator_y}};
}

/// Where y is the length of the meridian.
Located meridional_inverse(const Projection& map, HotPath& path, const Scaled& x, const Scaled& y) {
  const Profile profile(map);
  const Real distance = fma(y.value, y.scale, -profile.equator_y);
  path.require(abs(distance) < profile.pole_height - 1e-3);
  const Real phi = Series::excess([&](const Real& arc) { return profile.latitude(arc); }, profile.pole_height)
                       .odd(distance);
  const Real width = profile.width_excess().stretch(1, phi), lam = x.times(1 / profile.equator_width);
  return {width.kind() == Value::Kind::literal ? lam : lam / width, phi};
}

/// Where the map is equal-area and the pole is a line, so that y has a maximum there as a sine has.
Located pole_line_inverse(const Projection& map, HotPath& path, const Scaled& x, const Scaled& y) {
  const Profile profile(map);
  const Height height(path, y, profile.pole_height);
  const auto latitude = [&](const Real& angle) { return profile.latitude(profile.pole_height * sin(angle)); };
  const Series narrowing =
      Series::even([&](const Real& angle) { return 1 / profile.width(latitude(angle)) - 1; }, half_pi);
  return {narrowing.stretch(x.times(1 / profile.equator_width), height.angle),
          Series::excess(latitude, half_pi).odd(height.angle)};
}

/// Mollweide's functions are analytic in the colatitude to the power 2/3.
Projected mollweide_forward(const Mollweide& map, HotPath& /*path*/, const Angle& lam, const Angle& phi) {
  const Profile profile(map);
  const Real rounded_half_pi = half_pi.value(), reach = pow(half_pi, Real(2) / 3);
  const Real colatitude = (rounded_half_pi - abs(phi.radians())) + (half_pi - rounded_half_pi);
  const Real v = colatitude * fast::reciprocal_cbrt(colatitude);
  const auto latitude = [](const Real& power) { return half_pi - power * sqrt(power); };
  const Series width =
      Series::of([&](const Real& w) { return profile.width(latitude(w)) / w - 1; }, 0, reach);
  const Series height =
      Series::of([&](const Real& w) { return profile.height(latitude(w)) / sin(latitude(w)) - 1; }, 0, reach);
  return {{width.stretch(v, v) * lam.radians(), profile.equator_width},
          {height.stretch(phi.sin(), v), profile.equator_slope}};
}

Located mollweide_inverse(const Mollweide& map, HotPath& path, const Scaled& x, const Scaled& y) {
  const Height height(path, y, map.y_scale);
  const Real cosine = sqrt(height.gap * (2 - height.gap)), delta = half_pi - abs(height.angle);
  const Series cap =
      Series::even([](const Real& d) { return (2 * d - sin(2 * d)) / (pi * d * d * d); }, half_pi);
  const Real sin_phi = fma(height.fraction, cosine, height.angle) * (2 / pi);
  return {x.times(1 / map.x_scale) / cosine, fast::asin(sin_phi, delta * square(delta) * cap(delta))};
}

/// The height is nearly stationary at the pole, so a fitted first guess is followed by Newton's method: one
/// round of it up to 82°.
Located natural_earth_inverse(const NaturalEarth& map, HotPath& path, const Scaled& x, const Scaled& y) {
  const Profile profile(map);
  const Real target = y.get();
  path.require(abs(target) < profile.pole_height - 1e-3);
  const Real reach = polynomial(82 * degree, map.height);
  Real phi = Series::excess([&](const Real& h) { return profile.latitude(h); }, reach, 3e-10)
                 .odd(clamp(target, -reach, reach));
  std::array<Real, 6> odd, slope;
  for (std::size_t k = 0; k < odd.size(); ++k)
    slope[k] = (2.0 * double(k) + 1) * (odd[k] = map.height[2 * k + 1]);
  odd[0] -= 1;
  path.require(!iterate(8, {phi}, [&] {
    const Real step = fma(phi, polynomial(square(phi), odd), phi - target) / polynomial(square(phi), slope);
    phi -= step;
    return abs(step) > 1e-9;
  }));
  return {x.get() / polynomial(square(phi), map.width), phi};
}

/// Three steps of Halley's method from the middle of the band solve its cubic, with no loop for lanes to wait
/// in.
Located robinson_inverse(const Robinson& map, HotPath& path, const Scaled& x, const Scaled& y) {
  const Real height = abs(y.get()) / Robinson::y_scale, band = Robinson::band_of(height);
  const auto [base, slope, bend, twist] = Robinson::cubic(map.heights, band);
  Real degrees = 2.5, step;
  for (int round = 0; round < 3; ++round) {
    const Real miss = polynomial(degrees, {base - height, slope, bend, twist});
    const Real half_curvature = fma(degrees, 3 * twist, bend),
               rate = fma(degrees, half_curvature + bend, slope);
    step = miss * rate / fma(rate, rate, -miss * half_curvature);
    degrees -= step;
  }
  path.require((height < 0.9999) & (abs(step) < 1e-4));
  const Real phi = fma(band, 5, degrees) * degree;
  return {x.times(1 / Real(Robinson::x_scale)) / polynomial(degrees, Robinson::cubic(map.widths, band)),
          select(y.value < 0, -phi, phi)};
}

}  // namespace

std::vector<GeneralVariant> pseudocylindrical_variants() {
  return {general_variant<EquidistantCylindrical, smooth_forward, meridional_inverse>(),
          general_variant<Sinusoidal, smooth_forward, meridional_inverse>(),
          general_variant<CylindricalEqualArea, smooth_forward, pole_line_inverse>(),
          general_variant<EqualEarth, smooth_forward, pole_line_inverse>(),
          general_variant<EckertIV, smooth_forward, pole_line_inverse>(),
          general_variant<EckertVI, smooth_forward, pole_line_inverse>(),
          general_variant<Mollweide, mollweide_forward, mollweide_inverse>(),
          general_variant<NaturalEarth, nullptr, natural_earth_inverse>(),
          general_variant<Robinson, nullptr, robinson_inverse>()};
}

}  // namespace warpsmith::projections
