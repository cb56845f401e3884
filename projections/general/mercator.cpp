// The general variants of the normal and the transverse Mercator projections.
#include "emit/trace/tracer.h"
#include "projections/families/merc.h"
#include "projections/families/tmerc.h"
#include "projections/general/variant.h"

namespace warpsmith::projections {
namespace {

Projected mercator_forward(const Mercator& map, HotPath& path, const Angle& lam, const Angle& phi) {
  const auto isometric = [&map](const SinCos& angle) {
    return by_series::isometric(map.conformal.ellipsoid, angle);
  };
  return {{lam.radians(), map.k_0}, {path.smooth(phi, isometric), map.k_0}};
}

Located mercator_inverse(const Mercator& map, HotPath& path, const Scaled& x, const Scaled& y) {
  const Real psi = y.times(1 / map.k_0);
  path.require(abs(psi) < 20);
  const auto latitude = [&map](const Real& value) {
    return by_series::from_isometric(map.conformal.ellipsoid, value);
  };
  return {x.times(1 / map.k_0), path.smooth(psi, latitude)};
}

/// Σ c[k]·sin(2(k + 1)ζ) at ζ = ξ + iη, from the functions of 2ξ and 2η. It is sin 2ζ times a real polynomial
/// in cos 2ζ, and that takes two instructions a term (Knuth, TAOCP 4.6.4) where Clenshaw's sum takes four.
Complex krueger_sum(const LatitudeSeries& series, const SinCos& xi, const fast::SinhCosh& eta) {
  const auto& c = series.coefficients;
  const std::array<Real, 6> powers = {c[0] - c[2] + c[4],
                                      2 * c[1] - 4 * c[3] + 6 * c[5],
                                      4 * c[2] - 12 * c[4],
                                      8 * c[3] - 32 * c[5],
                                      16 * c[4],
                                      32 * c[5]};
  const Complex cosine = {xi.cos * eta.cosh, -xi.sin * eta.sinh};
  const Real trace = cosine.re + cosine.re, norm = fma(cosine.re, cosine.re, square(cosine.im));
  Real upper = powers[5], lower = powers[4];
  for (int k = 3; k >= 0; --k) {
    const Real next = fma(trace, upper, lower);
    lower = fma(-norm, upper, powers[k]);
    upper = next;
  }
  return Complex{xi.sin * eta.cosh, xi.cos * eta.sinh} *
         Complex{fma(cosine.re, upper, lower), cosine.im * upper};
}

/// Both directions reach about 4,400 km from the central meridian.
constexpr double widest_eta = 0.69, widest_tanh_eta = 0.6;

Projected transverse_forward(const TransverseMercator& map, HotPath& path, const Angle& lam,
                             const Angle& phi) {
  const SinCos chi = by_series::conformal(map.ellipsoid, phi.sincos()), longitude = lam.sincos();
  const Real tanh_eta = chi.cos * longitude.sin, across = chi.cos * longitude.cos;
  path.require((abs(tanh_eta) < widest_tanh_eta) & (across > 0));
  Real eta = fast::atanh_fifth(tanh_eta);
  region(Frequency::fallback, abs(tanh_eta) > 0.2, {eta},
         [&] { eta = fast::log_ratio(1 + tanh_eta, 1 - tanh_eta) / 2; });

  const Real twice_cosh2 = 1 / fma(-0.5 * tanh_eta, tanh_eta, 0.5), scaled_sin = chi.sin * twice_cosh2;
  const Complex offset = krueger_sum(map.to_rectifying, {scaled_sin * across, fma(-scaled_sin, chi.sin, 1)},
                                     {tanh_eta * twice_cosh2, twice_cosh2 - 1});
  const Real xi = (fast::atan2_right(chi.sin, across) - map.xi_0) + offset.re;
  return {{eta + offset.im, map.scale}, {xi, map.scale}};
}

Located transverse_inverse(const TransverseMercator& map, HotPath& path, const Scaled& x, const Scaled& y) {
  const Real xi = fma(y.value, y.scale / map.scale, map.xi_0), eta = x.times(1 / map.scale);
  path.require((abs(eta) < widest_eta) & (abs(xi) < half_pi - 1e-6));
  const SinCos circular = fast::sincos(xi);
  const Real sinh_eta = Series::excess([](const Real& v) { return sinh(v); }, widest_eta).odd(eta);
  const Real cosh_eta = Series::even([](const Real& v) { return cosh(v); }, widest_eta, 1e-16)(eta);
  const Real twice_sin = circular.sin + circular.sin, twice_sinh = sinh_eta + sinh_eta;
  const auto [d_xi, d_eta] =
      krueger_sum(map.from_rectifying, {twice_sin * circular.cos, fma(-twice_sin, circular.sin, 1)},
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
  return {fast::atan2_right(east, cos_xi),
          by_series::from_conformal(map.ellipsoid, fast::atan2_right(sin_xi, parallel)),
          std::array{
              SinCos{east * per_parallel, cos_xi * per_parallel},
              by_series::from_conformal(map.ellipsoid, SinCos{sin_xi * per_length, parallel * per_length})}};
}

}  // namespace

std::vector<GeneralVariant> mercator_variants() {
  return {general_variant<Mercator, mercator_forward, mercator_inverse>(),
          general_variant<TransverseMercator, transverse_forward, transverse_inverse>()};
}

}  // namespace warpsmith::projections
