// The guarded strategies of the conformal projections. Going forward a polynomial replaces the eccentricity's
// atanh, and going back a series replaces Newton's method.
#include "projections/families/krovak.h"
#include "projections/families/lcc.h"
#include "projections/families/merc.h"
#include "projections/families/stere.h"
#include "projections/guarded/fixed_point.h"
#include "projections/guarded/guard.h"

namespace warpsmith::projections {
namespace {

using StepPointer = std::shared_ptr<const Step>;

/// Up to this eccentricity the polynomial is cut below 1e-20, and the series at about 1e-16 radians. The
/// margin admits an ellipsoid given as +e=0.1 or +es=0.01, however that rounds.
Mask is_nearly_round(const Ellipsoid& ellipsoid) { return ellipsoid.e <= 0.1 + 1e-15; }

/// The isometric latitude, from that on the sphere: less e·atanh(e·sin φ), to degree 8 in (e·sin φ)².
Real less_eccentricity_term(const Real& spherical, const Ellipsoid& ellipsoid, const Real& sine) {
  if (ellipsoid.is_sphere()) return spherical;
  std::array<Real, 9> terms;
  Real power = 1;
  for (std::size_t k = 0; k < terms.size(); ++k) {
    power *= ellipsoid.es;
    terms[k] = power / static_cast<double>(2 * k + 1);
  }
  return fma(-sine, polynomial(square(sine), terms), spherical);
}

/// The geodetic latitude without iteration, and with one exp and one atan.
class FromIsometric {
 public:
  explicit FromIsometric(const Ellipsoid& ellipsoid)
      : sphere_(ellipsoid.is_sphere()), series_(LatitudeSeries::Kind::conformal_to_geodetic, ellipsoid) {}

  Real operator()(const Real& psi) const {
    // Working in the north keeps the arc tangent, and so its rounding, small.
    const Real t = exp(-abs(psi));
    Real phi = fma(-2, atan(t), half_pi);
    if (!sphere_) {
      const Real scale = 1 / fma(t, t, 1);
      phi += series_.offset({fma(-t, t, 1) * scale, 2 * t * scale});
    }
    return copysign(phi, psi);
  }

 private:
  bool sphere_;
  LatitudeSeries series_;
};

template <bool sphere>
bool is_merc_on(const Stage& stage) {
  const auto* core = stage.formulas<Mercator>();
  return core && core->conformal.ellipsoid.is_sphere() == sphere;
}

/// The northing grows to 7 radii, whose last bit is 7.5 nm, so its main term has to be native's own. On a
/// sphere that is all there is.
StepPointer merc_forward(const Stage& stage) {
  const auto& native = *stage.formulas<Mercator>();
  const Ellipsoid& ellipsoid = native.conformal.ellipsoid;
  const Mask setup = ellipsoid.is_sphere() ? true : is_nearly_round(ellipsoid) & (native.k_0 <= 1);
  return with_guard(stage, setup, [&native, &ellipsoid](const Real& lam, const Real& phi) -> Attempt {
    const auto [sine, cosine] = sincos(phi);
    return {native.k_0 * lam, native.k_0 * less_eccentricity_term(asinh(sine / cosine), ellipsoid, sine),
            abs(phi) <= (ellipsoid.is_sphere() ? half_pi - 1e-15 : 89.9 * degree)};
  });
}

StepPointer merc_inverse(const Stage& stage) {
  const auto& native = *stage.formulas<Mercator>();
  const Ellipsoid& ellipsoid = native.conformal.ellipsoid;
  return with_guard(stage, is_nearly_round(ellipsoid),
                    [&native, latitude = FromIsometric(ellipsoid)](const Real& x, const Real& y) -> Attempt {
                      const Real lam = x * (1 / native.k_0), psi = y * (1 / native.k_0);
                      return {lam, latitude(psi), is_finite(lam) & is_finite(psi)};
                    });
}

bool is_steep_cone(const Stage& stage) {
  const auto* core = stage.formulas<LambertConformalConic>();
  return core && abs(core->n) >= 0.2;
}

Mask is_ordinary_cone(const LambertConformalConic& cone) {
  const Ellipsoid& ellipsoid = cone.conformal.ellipsoid;
  const Real first_parallel = ellipsoid.parallel_radius(sincos(cone.conformal.from_isometric(cone.psi_1)));
  const Real k_0 = cone.cone.reference_radius * cone.n / first_parallel;
  return is_nearly_round(ellipsoid) & (abs(k_0 - 1) < 1e-20);
}

StepPointer lcc_forward(const Stage& stage) {
  const auto& native = *stage.formulas<LambertConformalConic>();
  return with_guard(stage, is_ordinary_cone(native), [&native](const Real& lam, const Real& phi) -> Attempt {
    const auto [sine, cosine] = sincos(phi);
    const Real spherical = copysign(log((1 + abs(sine)) / cosine), sine);
    const Real psi = less_eccentricity_term(spherical, native.conformal.ellipsoid, sine);
    const Real rise = -native.cone.reference_radius * expm1(native.n * (native.psi_1 - psi));
    const Planar point = native.cone.to_plane(rise, native.n * lam);
    // Further out, a few roundings of the coordinates alone would add up to the bound.
    const Mask near = (abs(rise) <= 1) & (abs(point.x) <= 1.5) & (abs(point.y) <= 1.5);
    return {point.x, point.y, near & (abs(phi) <= 89.9 * degree) & within_half_turn(lam)};
  });
}

StepPointer lcc_inverse(const Stage& stage) {
  const auto& native = *stage.formulas<LambertConformalConic>();
  const FromIsometric latitude(native.conformal.ellipsoid);
  return with_guard(
      stage, is_ordinary_cone(native), [&native, latitude](const Real& x, const Real& y) -> Attempt {
        const Cone::Polar polar = native.cone.to_polar(x, y);
        const Real psi = native.psi_1 - log1p(-polar.rise / native.cone.reference_radius) / native.n;
        return {polar.angle / native.n, latitude(psi), is_finite(psi)};
      });
}

bool is_ellipsoidal_polar_stere(const Stage& stage) {
  const auto* core = stage.formulas<Stereographic>();
  return core && core->aspect.is_polar() && !core->conformal.ellipsoid.is_sphere();
}

StepPointer stere_inverse(const Stage& stage) {
  const auto& native = *stage.formulas<Stereographic>();
  const Ellipsoid& ellipsoid = native.conformal.ellipsoid;
  const LatitudeSeries series(LatitudeSeries::Kind::conformal_to_geodetic, ellipsoid);
  const auto formula = [&native, &ellipsoid, series](const Real& x, const Real& y) -> Attempt {
    const Local local = inverse_stereographic(x, y, native.scale);
    const Real t = 0.5 * sqrt(fma(local.east, local.east, square(local.north)));
    const auto latitude = [](const Real& half_colatitude_tangent) {
      return fma(-2, atan(half_colatitude_tangent), half_pi);
    };
    const Real chi = latitude(t);
    Real phi = chi + series.offset(sincos_q62(chi));
    // Each round of Snyder's iteration gains a factor of e². The series leaves the Earth nothing to gain.
    if (!is_nearly_round(ellipsoid)) {
      iterate(15, {phi}, [&] {
        const Real previous = phi;
        phi = latitude(t * exp(-ellipsoid.e * atanh(ellipsoid.e * sincos_q62(phi).sin)));
        return abs(phi - previous) >= 2e-15;
      });
    }
    return {native.aspect.to_global(local).longitude(), native.aspect.origin.sin * phi,
            (t > 1e-100) & (t <= 1.5)};
  };
  return with_guard(stage, (ellipsoid.e >= 0.05 - 1e-15) & (ellipsoid.e <= 0.2 + 1e-15), formula);
}

bool is_standard_krovak(const Stage& stage) {
  const auto* core = stage.formulas<Krovak>();
  if (!core || core->modified) return false;
  const Real tangent = tan(Real(Krovak::standard_parallel));
  const Real k_0 = core->equator_radius * tangent / (core->gauss.radius * exp(core->n * asinh(tangent)));
  const Real sin_lat_0 = core->gauss.origin.sin * core->gauss.exponent;
  return static_cast<bool>((abs(k_0 - 0.9999) < 1e-12) & (abs(sin_lat_0 - sin(49.5 * degree)) < 1e-12));
}

StepPointer krovak_inverse(const Stage& stage) {
  const auto& native = *stage.formulas<Krovak>();
  const FromIsometric latitude(native.gauss.conformal.ellipsoid);
  return with_guard(stage, true, [&native, latitude](const Real& x, const Real& y) -> Attempt {
    const Real to_grid = native.sign * native.inverse_stretch, southing = to_grid * y, westing = to_grid * x;
    const Real t = pow(hypot(southing, westing) / native.equator_radius, 1 / native.n);
    const SinCos bearing = sincos(atan2(westing, southing) / native.n);
    // This vector is 1 + t² long.
    const Global point = native.aspect.to_global({-2 * t * bearing.sin, -2 * t * bearing.cos, fma(-t, t, 1)});
    const Real ratio = (fma(t, t, 1) + abs(point.z)) / sqrt(fma(point.x, point.x, square(point.y)));
    const Real phi =
        latitude((copysign(log(ratio), point.z) - native.gauss.shift) * (1 / native.gauss.exponent));
    return {atan2(point.y, abs(point.x)) / native.gauss.exponent, phi,
            (t > 0) & (t < 1e50) & (abs(phi) <= 80 * degree)};
  });
}

}  // namespace

std::vector<Strategy> conformal_strategies() {
  return {
      {.id = "merc.forward.spherical.product_poly",
       .family = "merc",
       .direction = Direction::forward,
       .operations = "the isometric latitude with no eccentricity term",
       .domain = "a sphere",
       .guard = "not at a pole",
       .error_contract = "native's bits",
       .example = {"+proj=merc +R=6371000", most_of_world},
       .covers = is_merc_on<true>,
       .step_for = merc_forward},
      {.id = "merc.forward.ellipsoidal.product_poly",
       .family = "merc",
       .direction = Direction::forward,
       .operations = "a polynomial of degree 8 for the eccentricity term",
       .domain = "an ellipsoid",
       .guard = "e <= 0.1, k0 <= 1, latitude within 89.9 degrees",
       .covers = is_merc_on<false>,
       .step_for = merc_forward},
      {.id = "merc.inverse.exp_series",
       .family = "merc",
       .direction = Direction::inverse,
       .operations = "exp and atan, then a sixth-order series from the conformal latitude",
       .domain = "every setup",
       .guard = "e <= 0.1, finite coordinates",
       .covers = has_formulas<Mercator>,
       .step_for = merc_inverse},
      {.id = "lcc.forward.conformal_reframe",
       .family = "lcc",
       .direction = Direction::forward,
       .operations = "log in place of asinh, and a polynomial for the eccentricity term",
       .domain = "a cone whose constant is at least 0.2 in size",
       .guard = "e <= 0.1, k0 = 1, latitude within 89.9 degrees, within 1 radius of the first parallel and "
                "1.5 of the origin",
       .covers = is_steep_cone,
       .step_for = lcc_forward},
      {.id = "lcc.inverse.conformal_reframe",
       .family = "lcc",
       .direction = Direction::inverse,
       .operations = "exp and atan, then a sixth-order series from the conformal latitude",
       .domain = "every setup",
       .guard = "e <= 0.1, k0 = 1, finite coordinates off the apex",
       .covers = has_formulas<LambertConformalConic>,
       .step_for = lcc_inverse},
      {.id = "stere.inverse.fixed_q62",
       .family = "stere",
       .direction = Direction::inverse,
       .operations = "Q1.62 sine in the conformal series, and above e = 0.1 in the iteration after it",
       .domain = "the polar aspects of an ellipsoid",
       .guard = "0.05 <= e <= 0.2, off the pole and at most 112 degrees from it",
       .covers = is_ellipsoidal_polar_stere,
       .step_for = stere_inverse},
      {.id = "krovak.inverse.guarded_log_ratio",
       .family = "krovak",
       .direction = Direction::inverse,
       .operations = "a log ratio for the isometric latitude, then a sixth-order series",
       .domain = "the standard setup, in either orientation",
       .guard = "off the apex, latitude within 80 degrees",
       .covers = is_standard_krovak,
       .step_for = krovak_inverse},
  };
}

}  // namespace warpsmith::projections
