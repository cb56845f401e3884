// Transverse Mercator and UTM. On the ellipsoid it is Krüger's series to sixth order (Karney 2011), good to
// 5 nm within 3900 km of the central meridian; +approx selects the older series of Snyder (1987), chapter 8.
// Error: 3 nm forward and 4 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "emit/trace/tracer.h"
#include "projections/math/polynomials.h"
#include "projections/step/family.h"
#include "projections/step/longitude.h"

namespace warpsmith::projections {

class TransverseMercator : public FastProjection {
 public:
  using Kind = LatitudeSeries::Kind;

  explicit TransverseMercator(const Definition& definition)
      : ellipsoid(definition.ellipsoid),
        to_conformal(Kind::geodetic_to_conformal, definition.ellipsoid),
        from_conformal(Kind::conformal_to_geodetic, definition.ellipsoid),
        to_rectifying(Kind::conformal_to_rectifying, definition.ellipsoid),
        from_rectifying(Kind::rectifying_to_conformal, definition.ellipsoid),
        scale(definition.k_0 * MeridianArc(definition.ellipsoid).radius),
        xi_0(to_rectifying(to_conformal(definition.lat_0))) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    const SinCos chi = sincos(to_conformal(phi)), longitude = sincos(lam);
    // The spherical projection of the conformal sphere: ξ + iη.
    const Real across = chi.cos * longitude.cos;
    const Real cosh_eta = 1 / sqrt(fma(chi.sin, chi.sin, square(across)));
    const Real sinh_eta = chi.cos * longitude.sin * cosh_eta;
    const Complex offset = series(doubled({chi.sin * cosh_eta, across * cosh_eta}), 2 * sinh_eta * cosh_eta,
                                  fma(2 * sinh_eta, sinh_eta, 1), to_rectifying);
    const Real eta = asinh(sinh_eta) + offset.im;
    return {scale * eta, scale * (atan2(chi.sin, across) - xi_0 + offset.re), !(abs(eta) <= eta_limit)};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real xi = fma(y, 1 / scale, xi_0), eta = x * (1 / scale);
    const Real growth = exp(2 * eta), decay = 1 / growth;
    const Complex offset =
        series(sincos(2 * xi), 0.5 * (growth - decay), 0.5 * (growth + decay), from_rectifying);
    const SinCos along = sincos(xi + offset.re);
    const Real sinh_eta = sinh(eta + offset.im), parallel = hypot(sinh_eta, along.cos);
    const Real sech_eta = 1 / sqrt(fma(sinh_eta, sinh_eta, 1));
    const Real phi =
        atan2(along.sin, parallel) + from_conformal.offset({along.sin * sech_eta, parallel * sech_eta});
    return {atan2(sinh_eta, along.cos), phi, abs(eta) > eta_limit};
  }

  /// On the conformal sphere tanh η = cos χ·sin λ and tan ξ = tan χ / cos λ. With cosh²η = 1 / (1 − tanh²η),
  /// the functions of 2ξ and 2η that the series needs are rational in these, so one division replaces the
  /// root and the hyperbolic functions.
  Projected fast_forward(HotPath& path, const Angle& lam, const Angle& phi) const override {
    const SinCos chi = by_series::conformal(ellipsoid, phi.sincos()), longitude = lam.sincos();
    const Real tanh_eta = chi.cos * longitude.sin, across = chi.cos * longitude.cos;
    path.require((abs(tanh_eta) < widest_tanh_eta) & (across > 0));
    Real eta = fast::atanh_fifth(tanh_eta);
    region(Frequency::fallback, abs(tanh_eta) > 0.2, {eta},
           [&] { eta = fast::log_ratio(1 + tanh_eta, 1 - tanh_eta) / 2; });

    const Real twice_cosh2 = 1 / fma(-0.5 * tanh_eta, tanh_eta, 0.5), scaled_sin = chi.sin * twice_cosh2;
    const Complex offset = krueger_sum(to_rectifying, {scaled_sin * across, fma(-scaled_sin, chi.sin, 1)},
                                       {tanh_eta * twice_cosh2, twice_cosh2 - 1});
    const Real xi = (fast::atan2_right(chi.sin, across) - xi_0) + offset.re;
    return {{eta + offset.im, scale}, {xi, scale}};
  }

  /// sinh η and cosh η are series, and tan λ = sinh η / cos ξ, tan χ = sin ξ / hypot(sinh η, cos ξ). The
  /// sines and cosines of λ and φ are ratios of the same lengths, and are handed on to the next stage.
  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    const Real xi = fma(y.value, y.scale / scale, xi_0), eta = x.times(1 / scale);
    path.require((abs(eta) < widest_eta) & (abs(xi) < half_pi - 1e-6));
    const SinCos circular = fast::sincos(xi);
    const Real sinh_eta = Series::excess([](const Real& v) { return sinh(v); }, widest_eta).odd(eta);
    const Real cosh_eta = Series::even([](const Real& v) { return cosh(v); }, widest_eta, 1e-16)(eta);
    const Real twice_sin = circular.sin + circular.sin, twice_sinh = sinh_eta + sinh_eta;
    const auto [d_xi, d_eta] =
        krueger_sum(from_rectifying, {twice_sin * circular.cos, fma(-twice_sin, circular.sin, 1)},
                    {twice_sinh * cosh_eta, fma(twice_sinh, sinh_eta, 1)});

    // The series moves ζ by less than 0.004, so the functions of the new one follow by small rotations.
    const auto sine = [](const Real& d, const Real& u) { return fma(d * u, fma(u, 1. / 120, 1. / 6), d); };
    const auto versine = [](const Real& u) { return u * fma(u, 1. / 24, 0.5); };
    const Real u_xi = -d_xi * d_xi, u_eta = d_eta * d_eta;
    const Real sin_d = sine(d_xi, u_xi), sinh_d = sine(d_eta, u_eta);
    const Real sin_xi = circular.sin + fma(circular.cos, sin_d, circular.sin * versine(u_xi));
    const Real cos_xi = circular.cos + fma(-circular.sin, sin_d, circular.cos * versine(u_xi));
    const Real east = sinh_eta + fma(cosh_eta, sinh_d, sinh_eta * versine(u_eta));
    const Real length = cosh_eta + fma(sinh_eta, sinh_d, cosh_eta * versine(u_eta));

    const Real parallel = sqrt(fma(east, east, square(cos_xi)));
    const Real reciprocal = 1 / (parallel * length), per_parallel = reciprocal * length,
               per_length = reciprocal * parallel;
    return {
        fast::atan2_right(east, cos_xi),
        by_series::from_conformal(ellipsoid, fast::atan2_right(sin_xi, parallel)),
        std::array{SinCos{east * per_parallel, cos_xi * per_parallel},
                   by_series::from_conformal(ellipsoid, SinCos{sin_xi * per_length, parallel * per_length})}};
  }

  Known known() const override { return this; }

  /// PROJ refuses points farther than this from the central meridian, where the series diverge.
  static constexpr double eta_limit = 2.623395162778;

  Ellipsoid ellipsoid;
  LatitudeSeries to_conformal, from_conformal;
  LatitudeSeries to_rectifying, from_rectifying;  ///< Krüger's α and −β.
  Real scale;                                     ///< k_0 times the rectifying radius.
  Real xi_0;                                      ///< The rectifying latitude of the origin.

 private:
  /// A series at the complex latitude ξ + iη, given the functions of 2ξ and 2η.
  static Complex series(const SinCos& xi, const Real& sinh_eta, const Real& cosh_eta,
                        const LatitudeSeries& terms) {
    return sine_series({xi.sin * cosh_eta, xi.cos * sinh_eta}, {xi.cos * cosh_eta, -(xi.sin * sinh_eta)},
                       terms.coefficients);
  }

  /// Σ c[k]·sin(2(k + 1)ζ) at ζ = ξ + iη, from the functions of 2ξ and 2η. It is sin 2ζ times a real
  /// polynomial in cos 2ζ, and that takes two instructions a term where Clenshaw's sum
  /// takes four.
  static Complex krueger_sum(const LatitudeSeries& series, const SinCos& xi, const fast::SinhCosh& eta) {
    const auto& c = series.coefficients;
    const std::array<Real, 6> powers = {c[0] - c[2] + c[4],
                                        2 * c[1] - 4 * c[3] + 6 * c[5],
                                        4 * c[2] - 12 * c[4],
                                        8 * c[3] - 32 * c[5],
                                        16 * c[4],
                                        32 * c[5]};
    const Complex cosine = {xi.cos * eta.cosh, -xi.sin * eta.sinh};
    return Complex{xi.sin * eta.cosh, xi.cos * eta.sinh} * real_polynomial(cosine, powers);
  }

  /// The fast path reaches about 4,400 km from the central meridian.
  static constexpr double widest_eta = 0.69, widest_tanh_eta = 0.6;
};

class SphericalTransverseMercator : public Projection {
 public:
  explicit SphericalTransverseMercator(const Definition& definition)
      : k_0(definition.k_0), lat_0(definition.lat_0) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    const SinCos longitude = sincos(lam), latitude = sincos(phi);
    const Real east = latitude.cos * longitude.sin, across = latitude.cos * longitude.cos;
    return {k_0 * asinh(east / hypot(latitude.sin, across)), k_0 * (atan2(latitude.sin, across) - lat_0),
            1 - abs(east) <= 1e-10};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real sinh_eta = sinh(x / k_0), xi = y / k_0 + lat_0;
    const SinCos along = sincos(xi);
    return {atan2(sinh_eta, along.cos), copysign(atan2(along.sin, hypot(sinh_eta, along.cos)), xi),
            !is_finite(sinh_eta)};
  }

  Real k_0, lat_0;
};

/// Series in the longitude. Their truncation, a millimetre 6° from the central meridian, is the contract.
class ApproximateTransverseMercator : public Projection {
 public:
  explicit ApproximateTransverseMercator(const Definition& definition)
      : ellipsoid(definition.ellipsoid),
        meridian(ellipsoid),
        k_0(definition.k_0),
        origin_distance(meridian.distance(definition.lat_0)) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    const SinCos latitude = sincos(phi);
    const auto [t, c] = shape_terms(latitude);
    const Real a2 = square(lam * latitude.cos), arc = lam * ellipsoid.parallel_radius(latitude);
    const Real easting =
        polynomial(a2, {1, (1 - t + c) / 6, (polynomial(t, {5, -18, 1}) + c * (14 - 58 * t)) / 120,
                        polynomial(t, {61, -479, 179, -1}) / 5040});
    const Real northing = polynomial(
        a2, {0.5, (5 - t + c * (9 + 4 * c)) / 24, (polynomial(t, {61, -58, 1}) + c * (270 - 330 * t)) / 720,
             polynomial(t, {1385, -3111, 543, -1}) / 40320});
    return {k_0 * arc * easting,
            k_0 * (meridian.distance(phi, latitude) - origin_distance + arc * lam * latitude.sin * northing),
            abs(lam) > half_pi};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real footpoint = meridian.latitude(origin_distance + y / k_0);
    const SinCos latitude = sincos(footpoint);
    const auto [t, c] = shape_terms(latitude);
    const Real d = x / (k_0 * ellipsoid.normal_radius(latitude.sin)), d2 = square(d);
    const Real drop = polynomial(-d2, {0.5, (5 + t * (3 - 9 * c) + c * (1 - 4 * c)) / 24,
                                       (61 + t * (90 - 252 * c + 45 * t) + 46 * c) / 720,
                                       polynomial(t, {1385, 3633, 4095, 1575}) / 40320});
    const Real sweep = polynomial(-d2, {1, (1 + 2 * t + c) / 6, (5 + t * (28 + 24 * t + 8 * c) + 6 * c) / 120,
                                        polynomial(t, {61, 662, 1320, 720}) / 5040});
    const Mask polar = abs(footpoint) >= half_pi;
    return {
        select(polar, 0, d * sweep / latitude.cos),
        select(polar, copysign(half_pi, y), footpoint - (1 + c) * latitude.sin / latitude.cos * d2 * drop)};
  }

  Ellipsoid ellipsoid;
  MeridianArc meridian;
  Real k_0, origin_distance;

 private:
  /// Snyder's T and C.
  std::array<Real, 2> shape_terms(const SinCos& phi) const {
    return {select(abs(phi.cos) > 1e-10, square(phi.sin / phi.cos), 0),
            ellipsoid.es / ellipsoid.one_es * square(phi.cos)};
  }
};

inline void define_utm(Definition& definition) {
  StepParameters& parameters = definition.parameters;
  definition.require_ellipsoid();
  Real zone = clamp(floor((wrap_longitude(parameters.angle("lon_0", 0)) / degree + 186) / 6), 1, 60);
  if (parameters.has("zone")) zone = parameters.integer("zone");
  parameters.require((zone >= 1) & (zone <= 60), "zone", "must be from 1 to 60");
  definition.set_central_meridian((6 * zone - 183) * degree);
  definition.frame.x_0 = Real::uniform(500000);
  definition.frame.y_0 = Real::uniform(parameters.flag("south") ? 10000000 : 0);
  definition.k_0 = Real::uniform(0.9996);
  definition.lat_0 = Real::uniform(0);
}

inline std::unique_ptr<const Projection> make_tmerc(Definition& definition) {
  StepParameters& parameters = definition.parameters;
  if (definition.name == "utm") define_utm(definition);
  const std::string algorithm = parameters.text("algo", "poder_engsager");
  parameters.require(algorithm == "poder_engsager" || algorithm == "evenden_snyder" || algorithm == "auto",
                     "algo", "must be poder_engsager, evenden_snyder or auto");
  const bool approximate = parameters.flag("approx") || algorithm == "evenden_snyder";
  if (definition.ellipsoid.is_sphere()) return std::make_unique<SphericalTransverseMercator>(definition);
  if (approximate) return std::make_unique<ApproximateTransverseMercator>(definition);
  return std::make_unique<TransverseMercator>(definition);
}

inline Family tmerc_family() {
  return {.name = "tmerc",
          .other_names = {"etmerc", "utm"},
          .title = "Transverse Mercator, and UTM",
          .parameters = "approx algo zone south",
          .make = make_tmerc,
          .fast_path = {.forward = "within about 4,400 km and 90 degrees of the central meridian",
                        .inverse = "within about 4,400 km and 90 degrees of the central meridian",
                        .setups = "an ellipsoid, without +approx"},
          .example = {"+proj=utm +zone=31 +ellps=WGS84", {0, 0, 6, 84}, Bounds{7, 0, 30, 84}},
          .setups = {{"+lat_0=49 +lon_0=-2 +k=0.9996012717 +x_0=400000 +y_0=-100000"},
                     {"+approx +lat_0=20 +ellps=clrk66", {-10, -85, 10, 85}},
                     {"+axis=wsu +lon_0=29 +units=us-ft +ellps=WGS84", {20, -40, 40, -20}},
                     {"+proj=utm +zone=60 +south +ellps=intl", {150, -90, 210, 90}},
                     {"+proj=utm +lon_0=10d30'E +to_meter=0.3048/1 +ellps=GRS80", {0, -80, 20, 84}}},
          .picture = {"", {-60, -90, 60, 90}}};
}

}  // namespace warpsmith::projections
