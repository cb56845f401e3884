// Krovak and modified Krovak, EPSG methods 9819, 1041, 1042 and 1043: an oblique conformal cone on Gauss's
// sphere. As in PROJ, the ellipsoid is always Bessel's, and the cone's axis and standard parallel are fixed.
#pragma once

#include "projections/math/geometry.h"
#include "projections/math/latitude.h"

namespace warpsmith::projections {

class Krovak : public Projection {
 public:
  explicit Krovak(Definition& definition)
      : inverse_stretch(bessel_a / definition.ellipsoid.a),
        gauss(fill_defaults(definition).ellipsoid, definition.lat_0),
        aspect(sincos(Real::uniform(axis_latitude))),
        n(sin(Real::uniform(standard_parallel))),
        equator_radius(definition.k_0 * gauss.radius / tan(Real(standard_parallel)) *
                       exp(n * asinh(tan(Real(standard_parallel))))),
        sign(Real::uniform(definition.parameters.flag("czech") ? 1 : -1)),
        modified(definition.parameters.step() == "mod_krovak") {
    // The false origin is given as a westing and a southing.
    definition.frame.x_0 *= sign;
    definition.frame.y_0 *= sign;
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    const Local local = aspect.to_local(sincos(gauss.exponent * lam), gauss.to_sphere(phi));
    const Real off_axis = hypot(local.east, local.north);
    const Real radius = select(off_axis < 1e-12, 0, equator_radius * pow(off_axis / local.one_plus_up(), n));
    const SinCos angle = sincos(n * atan2(-local.east, abs(local.north)));
    Complex grid = {radius * angle.cos, radius * angle.sin};  // southing + i·westing
    if (modified) grid = grid - correction(grid);
    return {sign * grid.im, sign * grid.re};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    Complex grid = {sign * inverse_stretch * y, sign * inverse_stretch * x};
    if (modified) grid = grid + correction(grid);
    const Real t = pow(hypot(grid.re, grid.im) / equator_radius, 1 / n);
    const SinCos bearing = sincos(atan2(grid.im, grid.re) / n);
    const Global point = aspect.to_global({-2 * t * bearing.sin, -2 * t * bearing.cos, fma(-t, t, 1)});
    return {atan2(point.y, abs(point.x)) / gauss.exponent, gauss.from_tangent(point.latitude_tangent())};
  }

  /// The polynomial of the modified method, whose published coefficients are for metres.
  static Complex correction(const Complex& grid) {
    const auto term = [](int power, double re, double im) {
      const Real unit = pow(Real(bessel_a), power - 1);
      return Complex{re * unit, im * unit};
    };
    const Complex z = grid - term(0, 1089000, 654000), z2 = z * z, z4 = z2 * z2;
    const std::array cubic = {
        term(0, 2.946529277e-2, 2.515965696e-2), term(1, 1.193845912e-7, -4.668270147e-7),
        term(2, 9.233980362e-12, 1.523735715e-12), term(3, 1.696780024e-18, 4.408314235e-18)};
    return complex_polynomial(z, cubic) +
           term(4, -3.689471323e-24, -8.331083518e-24) * Complex{z4.re, -z4.im};
  }

  /// PROJ's roundings of 59°42'42.69689" and 78°30', in radians, and of Bessel's ellipsoid.
  static constexpr double axis_latitude = 1.04216856380474, standard_parallel = 1.37008346281555;
  static constexpr double bessel_a = 6377397.155, bessel_es = 0.006674372230614;

  /// 1, unless the definition names another ellipsoid: PROJ's inverse then divides by that one's axis.
  Real inverse_stretch;
  GaussSphere gauss;
  Aspect aspect;        ///< Has the cone's axis on top.
  Real n;               ///< The cone's constant.
  Real equator_radius;  ///< The radius on the map is this times tan(c/2)ⁿ, at the distance c from the axis.
  Real sign;            ///< 1 for westing and southing (+czech), −1 for easting and northing.
  bool modified;

 private:
  static Definition& fill_defaults(Definition& definition) {
    StepParameters& parameters = definition.parameters;
    definition.ellipsoid = Ellipsoid(bessel_a, bessel_es);
    definition.frame.a = definition.ellipsoid.a;
    definition.lat_0 = parameters.latitude("lat_0", 49.5 * degree);
    parameters.require(definition.lat_0 > 1e-10 - half_pi, "lat_0", "must not be the south pole");
    definition.set_central_meridian(parameters.angle("lon_0", 0.7417649320975901 - 0.308341501185665));
    if (!parameters.has("k") && !parameters.has("k_0")) definition.k_0 = Real::uniform(0.9999);
    const Real colatitude = half_pi - axis_latitude;
    parameters.require(abs(parameters.angle("alpha", colatitude) - colatitude) < 1e-6, "alpha",
                       "can only be 30.28813975, the colatitude of the cone's axis");
    return definition;
  }
};

}  // namespace warpsmith::projections
