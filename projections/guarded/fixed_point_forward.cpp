// The forward strategies that take their sines and cosines from Q1.62. The rest of each is the native
// formula, in the same order, so that the two round alike.
#include "projections/datum/cart.h"
#include "projections/families/geos.h"
#include "projections/families/laea.h"
#include "projections/families/ortho.h"
#include "projections/families/sinu.h"
#include "projections/families/tmerc.h"
#include "projections/guarded/fixed_point.h"
#include "projections/guarded/guard.h"

namespace warpsmith::projections {
namespace {

using StepPointer = std::shared_ptr<const Step>;

/// More than the two kinds of sine can move a test of visibility. Within it, native decides.
constexpr double doubt = 1e-14;

class FixedPointCart : public Cart {
 public:
  explicit FixedPointCart(const Cart& native) : Cart(native) {}

  void forward(Point& point) const override {
    const Point input = point;
    const Real lam = lon_0 ? point.x - *lon_0 : point.x;
    // The way back divides by the distance from the axis to find the height.
    const Mask hot = within_half_turn(point.x) & within_half_turn(lam) & (abs(point.y) <= half_pi - 0.02) &
                     (abs(point.z) <= 100'000);
    const Vector3 position = to_geocentric(ellipsoid, sincos_q62(lam), sincos_q62(point.y), point.z);
    const Real unit = to_meter ? 1 / *to_meter : 1;
    point.x = position.x * unit;
    point.y = position.y * unit;
    point.z = position.z * unit;
    when_rarely(!hot, point.variables(), [&] {
      point = input;
      Cart::forward(point);
    });
  }
};

StepPointer cart(const Stage& stage) {
  const auto& native = *stage.formulas<Cart>();
  // The native inverse takes no sine or cosine.
  if (stage.direction == Direction::inverse || native.ellipsoid.a > max_guarded_scale) return stage.step;
  return std::make_shared<FixedPointCart>(native);
}

/// By its numbers, since PROJ writes some zones as tmerc.
bool is_utm(const Stage& stage) {
  const auto* core = stage.formulas<TransverseMercator>();
  if (!core) return false;
  const auto& step = *stage.step->projection();
  const Real k_0 = core->scale / MeridianArc(step.ellipsoid).radius;
  return static_cast<bool>((core->xi_0 == 0) & (step.frame.x_0 == 500'000) & (abs(k_0 - 0.9996) < 1e-12));
}

StepPointer utm(const Stage& stage) {
  const auto& native = *stage.formulas<TransverseMercator>();
  const Real e = native.ellipsoid.e;
  return with_guard(stage, e <= 0.2, [&native](const Real& lam, const Real& phi) -> Attempt {
    const Real conformal = phi + native.to_conformal.offset(sincos_q62(phi));
    const SinCos chi = sincos_q62(conformal), longitude = sincos_q62(lam);
    const Real across = chi.cos * longitude.cos;
    const Real cosh_eta = 1 / sqrt(fma(chi.sin, chi.sin, square(across)));
    const Real sinh_eta = chi.cos * longitude.sin * cosh_eta;
    const SinCos twice_xi = doubled({chi.sin * cosh_eta, across * cosh_eta});
    const Real sinh_twice = 2 * sinh_eta * cosh_eta, cosh_twice = fma(2 * sinh_eta, sinh_eta, 1);
    const Complex offset = sine_series({twice_xi.sin * cosh_twice, twice_xi.cos * sinh_twice},
                                       {twice_xi.cos * cosh_twice, -(twice_xi.sin * sinh_twice)},
                                       native.to_rectifying.coefficients);

    // tan(ξ − χ) is at most 9.01e-4 and sinh η at most 0.0601, so these series are cut below 2e-17.
    const Real tangent = chi.sin * chi.cos * (1 - longitude.cos) / fma(chi.sin, chi.sin, chi.cos * across);
    const Real xi_less_chi = tangent * polynomial(square(tangent), {1, -1. / 3, 1. / 5});
    const Real s2 = square(sinh_eta);
    const Real eta =
        fma(sinh_eta * s2, polynomial(s2, {-1. / 6, 3. / 40, -5. / 112, 35. / 1152, -63. / 2816}), sinh_eta);
    return {native.scale * (eta + offset.im), native.scale * (conformal + (xi_less_chi + offset.re)),
            abs(lam) <= 0.06};
  });
}

bool is_spherical_sinu(const Stage& stage) {
  const auto* core = stage.formulas<Sinusoidal>();
  return core && core->ellipsoid.is_sphere();
}

StepPointer sinu(const Stage& stage) {
  return with_guard(stage, true, [](const Real& lam, const Real& phi) -> Attempt {
    return {lam * sincos_q62(phi).cos, phi, within_half_turn(lam)};
  });
}

StepPointer ortho(const Stage& stage) {
  const auto& native = *stage.formulas<Orthographic>();
  const Real k_0 = native.turn ? hypot(native.turn->re, native.turn->im) : 1;
  const Mask ordinary =
      (k_0 * frame_of(stage).a <= max_guarded_scale * (1 + 1e-15)) & (native.ellipsoid.e <= 0.2);
  return with_guard(stage, ordinary, [&native](const Real& lam, const Real& phi) -> Attempt {
    const Ellipsoid& ellipsoid = native.ellipsoid;
    const SinCos latitude = sincos_q62(phi);
    const Local normal = native.aspect.to_local(sincos_q62(lam), latitude);
    Complex point = {normal.east, normal.north};
    if (!ellipsoid.is_sphere()) {
      const Real nu = ellipsoid.normal_radius(latitude.sin);
      const Real north = fma(-ellipsoid.es * native.aspect.origin.cos, latitude.sin, normal.north);
      point = {nu * normal.east, fma(nu, north, native.centre_y)};
    }
    if (native.turn) point = point * *native.turn;
    const Real above_horizon = normal.up + slack(1e-10);
    return {point.re, point.im, within_half_turn(lam) & (abs(above_horizon) > doubt), above_horizon < 0};
  });
}

/// The range is at least the satellite's height, so the height that scales the angles magnifies no error.
StepPointer geos(const Stage& stage) {
  const auto& native = *stage.formulas<Geostationary>();
  return with_guard(stage, native.ellipsoid.e <= 0.2, [&native](const Real& lam, const Real& phi) -> Attempt {
    const Ellipsoid& ellipsoid = native.ellipsoid;
    const SinCos longitude = sincos_q62(lam), latitude = sincos_q62(phi);
    const Real nu = ellipsoid.is_sphere() ? 1 : ellipsoid.normal_radius(latitude.sin);
    const Real parallel = nu * latitude.cos;
    const Global point = {parallel * longitude.cos, parallel * longitude.sin,
                          nu * ellipsoid.one_es * latitude.sin};
    const Real range = native.distance - point.x;
    Attempt attempt = {native.height * atan(point.y / (native.sweep_x ? hypot(point.z, range) : range)),
                       native.height * atan(point.z / (native.sweep_x ? range : hypot(point.y, range))),
                       within_half_turn(lam)};
    if (!ellipsoid.is_sphere()) {
      const Real past_limb = 1 / native.distance - point.x;
      attempt.hot &= abs(past_limb) > doubt;
      attempt.failed = past_limb > 0;
    }
    return attempt;
  });
}

bool is_spherical_polar_laea(const Stage& stage) {
  const auto* core = stage.formulas<LambertAzimuthalEqualArea>();
  return core && core->authalic.ellipsoid.is_sphere() && core->aspect.is_polar();
}

StepPointer laea(const Stage& stage) {
  const auto& native = *stage.formulas<LambertAzimuthalEqualArea>();
  return with_guard(stage, true, [&native](const Real& lam, const Real& phi) -> Attempt {
    const Local local = native.aspect.to_local(sincos_q62(lam), sincos(phi));
    const Real k = sqrt(2 / local.one_plus_up());
    return {native.x_scale * k * local.east, native.y_scale * k * local.north,
            within_half_turn(lam) & !native.aspect.at_opposite_pole(phi, 1e-10)};
  });
}

}  // namespace

std::vector<Strategy> fixed_point_strategies() {
  return {
      {.id = "helmert.fixed_q62",
       .family = "helmert",
       .operations = "Q1.62 sine and cosine of latitude and longitude",
       .domain = "the geocentric stages of a datum shift",
       .guard = "longitude within 180 degrees, latitude 0.02 rad or more from a pole, height within 100 km",
       .error_contract = "under 1e-8 m from native, and 2e-7 m in height",
       .example = datum_shift_example,
       .covers = has_formulas<Cart>,
       .step_for = cart},
      {.id = "tmerc.forward.fixed_q62",
       .family = "tmerc",
       .direction = Direction::forward,
       .operations = "Q1.62 sine and cosine; series for the atan2 correction and asinh",
       .domain = "UTM",
       .guard = "e <= 0.2, within 0.06 rad of the central meridian",
       .covers = is_utm,
       .step_for = utm},
      {.id = "sinu.forward.fixed_q62",
       .family = "sinu",
       .direction = Direction::forward,
       .operations = "Q1.62 cosine",
       .domain = "a sphere",
       .guard = "within 180 degrees of the central meridian",
       .example = {"+proj=sinu +R=6371007.181", most_of_world},
       .covers = is_spherical_sinu,
       .step_for = sinu},
      {.id = "ortho.forward.fixed_q62",
       .family = "ortho",
       .direction = Direction::forward,
       .operations = "Q1.62 sine and cosine of latitude and longitude",
       .domain = "every setup",
       .guard = "e <= 0.2, within 180 degrees of the central meridian, not on the horizon",
       .covers = has_formulas<Orthographic>,
       .step_for = ortho},
      {.id = "geos.forward.fixed_q62",
       .family = "geos",
       .direction = Direction::forward,
       .operations = "Q1.62 sine and cosine of latitude and longitude",
       .domain = "every setup",
       .guard = "e <= 0.2, within 180 degrees of the central meridian, not on the limb",
       .covers = has_formulas<Geostationary>,
       .step_for = geos},
      {.id = "laea.forward.polar.fixed_q62",
       .family = "laea",
       .direction = Direction::forward,
       .operations = "Q1.62 sine and cosine of longitude",
       .domain = "the polar aspects of a sphere",
       .guard = "within 180 degrees of the central meridian, not at the antipode",
       .example = {"+proj=laea +lat_0=90 +R=6371228", {-180, 0, 180, 89}},
       .covers = is_spherical_polar_laea,
       .step_for = laea},
  };
}

}  // namespace warpsmith::projections
