#include "projections/math/series.h"

#include <map>
#include <mutex>

#include "base/fail.h"
#include "emit/math/own_math.h"

namespace warpsmith::projections {
namespace {

constexpr std::size_t most_remembered = 4096;

Curve shortest_curve(const RealFunction& f, double low, double high, double tolerance) {
  for (const int most_terms : {16, 48}) {
    if (std::optional<Curve> curve = fit_curve(f, low, high, tolerance, most_terms)) return std::move(*curve);
  }
  fail<InternalError>("a series of a fast path does not converge");
}

/// The change of latitude that `convert` makes, applied to a sine and cosine by scaling each.
SinCos convert_pair(const std::function<SinCos(const Real&)>& convert, const SinCos& from) {
  const Series sine = Series::excess([&](const Real& s) { return convert(asin(s)).sin; }, 1);
  const Series cosine =
      Series::even([&](const Real& s) { return convert(asin(s)).cos / sqrt(1 - s * s) - 1; }, 1);
  return {sine.odd(from.sin), cosine.stretch(from.cos, from.sin)};
}

}  // namespace

Series::Series(const RealFunction& f, const Real& low, const Real& high, double tolerance, bool in_square)
    : in_square_(in_square) {
  const Untraced untraced;
  // A value of 113 bits tells one analytic function from any other that we meet.
  const Quad probe = f(low + (high - low) * Real::uniform(0.879)).quad();
  std::array<Quad, 5> key = {low.quad(), high.quad(), tolerance, Quad(in_square), probe};

  static std::mutex mutex;
  static auto& remembered = *new std::map<decltype(key), Series>;
  std::unique_lock lock(mutex);
  if (const auto found = remembered.find(key); found != remembered.end()) {
    *this = found->second;
    return;
  }
  lock.unlock();
  const Curve curve = shortest_curve(f, low.value(), high.value(), tolerance);
  // A literal centre is the same node in every series on that interval, so x − centre is computed once for
  // all.
  centre_ = (low + high).kind() == Value::Kind::literal ? curve.centre : Real::uniform(curve.centre);
  coefficients_ = as_uniforms(curve.coefficients);
  lock.lock();
  if (remembered.size() == most_remembered) remembered.clear();
  remembered.emplace(key, *this);
}

Series Series::of(const RealFunction& f, const Real& low, const Real& high, double tolerance) {
  return {f, low, high, tolerance, false};
}

Series Series::even(const RealFunction& f, const Real& reach, double tolerance) {
  return {[&](const Real& u) { return f(sqrt(u)); }, 0, square(reach), tolerance, true};
}

Series Series::excess(const RealFunction& f, const Real& reach, double tolerance) {
  return even([&](const Real& x) { return f(x) / x - 1; }, reach, tolerance);
}

Real Series::operator()(const Real& x) const {
  return polynomial(in_square_ ? fma(x, x, -centre_) : x - centre_, coefficients_);
}

Real Series::stretch(const Real& value, const Real& x) const {
  return coefficients_.empty() ? value : fma(value, (*this)(x), value);
}

Real asinh_of_slope(const Real& rise, const Real& run, const Real& length) {
  return copysign(fast::log_ratio(length + abs(rise), run), rise);
}

namespace by_series {

SinCos conformal(const Ellipsoid& ellipsoid, const SinCos& phi) {
  return convert_pair([&](const Real& angle) { return ConformalLatitude(ellipsoid).conformal(angle); }, phi);
}

SinCos from_conformal(const Ellipsoid& ellipsoid, const SinCos& chi) {
  return convert_pair(
      [&](const Real& angle) { return sincos(ConformalLatitude(ellipsoid).from_tangent(tan(angle))); }, chi);
}

Real from_conformal(const Ellipsoid& ellipsoid, const Real& chi) {
  const auto geodetic = [&](const Real& angle) {
    return ConformalLatitude(ellipsoid).from_tangent(tan(angle));
  };
  return Series::excess(geodetic, half_pi).odd(chi);
}

Real isometric(const Ellipsoid& ellipsoid, const SinCos& phi) {
  const Real spherical = asinh_of_slope(phi.sin, phi.cos, 1);
  if (ellipsoid.is_sphere()) return spherical;
  const Series deficit =
      Series::even([&](const Real& s) { return -ellipsoid.e * atanh(ellipsoid.e * s) / s; }, 1);
  return fma(phi.sin, deficit(phi.sin), spherical);
}

Real from_isometric(const Ellipsoid& ellipsoid, const Real& psi) {
  // tan(χ/2) = tanh(ψ/2) = m / (m + 2), with m = exp|ψ| − 1.
  const Real m = fast::expm1(abs(psi));
  return from_conformal(ellipsoid, copysign(2 * fast::atan2_right(m, m + 2), psi));
}

Real authalic_sine(const AuthalicLatitude& authalic, const Real& sin_phi) {
  return Series::excess([&](const Real& s) { return authalic.q(s) / authalic.q_pole; }, 1).odd(sin_phi);
}

SinCos authalic(const AuthalicLatitude& authalic, const SinCos& phi) {
  return convert_pair([&](const Real& angle) { return authalic.authalic(angle); }, phi);
}

Real from_authalic(const AuthalicLatitude& authalic, const Real& xi) {
  return Series::excess([&](const Real& angle) { return authalic.geodetic(angle); }, half_pi).odd(xi);
}

Real times_normal_radius(const Ellipsoid& ellipsoid, const Real& value, const Real& sin_phi) {
  return Series::even([&](const Real& s) { return ellipsoid.normal_radius(s) - 1; }, 1)
      .stretch(value, sin_phi);
}

}  // namespace by_series
}  // namespace warpsmith::projections
