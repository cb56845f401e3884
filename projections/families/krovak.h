// Krovak and modified Krovak, EPSG methods 9819, 1041, 1042 and 1043: an oblique conformal cone on Gauss's
// sphere. As in PROJ, the ellipsoid is always Bessel's, and the cone's axis and standard parallel are fixed.
// Error: 4 nm forward and 4 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/directions.h"

namespace warpsmith::projections {

class Krovak : public FastProjection {
 public:
  explicit Krovak(Definition& definition)
      : inverse_stretch(bessel_a / definition.ellipsoid.a),
        gauss(fill_defaults(definition).ellipsoid, definition.lat_0),
        aspect(sincos(Real::uniform(axis_latitude))),
        n(sin(Real::uniform(standard_parallel))),
        equator_radius(definition.k_0 * gauss.radius / tan(Real(standard_parallel)) *
                       exp(n * asinh(tan(Real(standard_parallel))))),
        sign(Real::uniform(definition.parameters.flag("czech") ? 1 : -1)),
        modified(definition.name == "mod_krovak") {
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

  Projected fast_forward(HotPath& path, const Angle& lam, const Angle& phi) const override {
    const OnSphere place(gauss, path, lam, phi);
    const Local local = place.seen_from(aspect);
    const Real off_axis = hypot(local.east, local.north);
    path.require((off_axis > 1e-6 * place.length) & (local.up > 0));
    // The radius is tan(c/2)ⁿ. With n near 1, it is the tangent itself times a factor near 1.
    const Real tangent = off_axis / (place.length + local.up);
    const Real radius = fma(tangent, fast::expm1((n - 1) * fast::log(tangent, tangent - 1)), tangent);
    const SinCos angle = fast::sincos(n * fast::atan2_right(-local.east, abs(local.north)));
    if (!modified) {
      return {{radius * angle.sin, sign * equator_radius}, {radius * angle.cos, sign * equator_radius}};
    }
    const Complex plain = {equator_radius * radius * angle.cos, equator_radius * radius * angle.sin};
    const Complex grid = plain - correction(plain);
    return {{grid.im, sign}, {grid.re, sign}};
  }

  /// tan(c/2) is the radius times a factor near 1, as going forward, and gives a vector of length 1 +
  /// tan²(c/2).
  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    Complex grid = {y.times(sign * inverse_stretch), x.times(sign * inverse_stretch)};
    if (modified) grid = grid + correction(grid);
    const Real radius = hypot(grid.re, grid.im) * (1 / equator_radius);
    path.require((radius > 1e-6) & (radius < 1e3));
    const Real tangent = fma(radius, fast::expm1((1 / n - 1) * fast::log(radius, radius - 1)), radius);
    const SinCos bearing = fast::sincos(fast::atan2(grid.im, grid.re) * (1 / n));
    const Real chord = -2 * tangent;
    const Global direction =
        aspect.to_global({chord * bearing.sin, chord * bearing.cos, fma(-tangent, tangent, 1)});
    return off_sphere(gauss, path, {abs(direction.x), direction.y, direction.z}, fma(tangent, tangent, 1));
  }

  Known known() const override { return this; }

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

inline Family krovak_family() {
  return {
      .name = "krovak",
      .title = "Krovak",
      .parameters = "czech alpha",
      .make = make_core<Krovak>,
      .fast_path = {.forward = "on the cone's hemisphere, off its axis",
                    .inverse = "off the apex, and within 1,000 times the radius of the equator"},
      .example =
          {"+proj=krovak +lat_0=49.5 +lon_0=24.8333333333333 +alpha=30.2881397527778 +k=0.9999 +ellps=bessel",
           {12, 47.7, 22, 51},
           Bounds{-20, 80.5, 0, 85}},
      .setups = {{"+ellps=bessel", {0, 30, 40, 58}},
                 {"+czech +ellps=bessel +lon_0=42.5 +pm=ferro +x_0=100 +y_0=200", {0, 30, 40, 58}}},
      .picture = {"", {5, 35, 35, 55}}};
}

inline Family mod_krovak_family() {
  return {
      .name = "mod_krovak",
      .title = "Modified Krovak",
      .parameters = "czech alpha",
      .make = make_core<Krovak>,
      .fast_path = krovak_family().fast_path,
      .example = {"+proj=mod_krovak +lat_0=49.5 +lon_0=24.8333333333333 +alpha=30.2881397222222 +k=0.9999 "
                  "+x_0=5000000 +y_0=5000000 +ellps=bessel",
                  {12, 48.5, 19, 51}},
      .setups = {{"+x_0=5000000 +y_0=5000000 +ellps=bessel", {12, 48, 19, 52}}},
      .picture = {"", {5, 35, 35, 55}}};
}

}  // namespace warpsmith::projections
