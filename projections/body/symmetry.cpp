#include "projections/body/symmetry.h"

namespace warpsmith::projections {
namespace {

/// The differences in quadruple precision are a hundred times as good.
constexpr double tolerance = 1e-14;

bool agree(const Complex& a, const Complex& b) {
  return static_cast<bool>(hypot(a.re - b.re, a.im - b.im) < tolerance * hypot(a.re, a.im));
}

}  // namespace

Slopes Slopes::of(const std::vector<Dual>& image) {
  const std::vector<Real>&x = image[0].slopes, &y = image[1].slopes;
  return {{x[0], y[0]}, x.size() > 1 ? Complex{x[1], y[1]} : Complex{}};
}

Symmetry::Symmetry(const PointFunction& core, const Ellipsoid& ellipsoid, bool over) {
  const auto slopes_at = [&](double lam, double phi) -> std::optional<Slopes> {
    const std::vector<Dual> image = differences(core, std::array<Real, 2>{lam, phi}, 2).outputs;
    if (!is_finite(image[0].value)) return std::nullopt;
    return Slopes::of(image);
  };
  bool conic = true;
  int confirmed = 0;
  for (const double phi : {0.7, -0.2, 1.3, -1.1}) {
    const SinCos latitude = sincos(Real(phi));
    const Real aspect = ellipsoid.parallel_radius(latitude) / ellipsoid.meridional_radius(latitude.sin);
    const std::optional<Slopes> central = conic ? slopes_at(0, phi) : std::nullopt;
    for (const double lam : {0.3, -0.9, over ? 7 : 3.1}) {
      if (!conformal && !conic) break;
      const std::optional<Slopes> here = slopes_at(lam, phi);
      conic &= here.has_value() == central.has_value();
      if (!here) continue;
      ++confirmed;
      conformal &= agree(here->by_lam, {aspect * here->by_phi.im, -aspect * here->by_phi.re});
      if (!conic || !central) continue;
      if (!cone) cone = Real::uniform((atan2(here->by_lam.im, here->by_lam.re) / lam).quad());
      const SinCos turn = sincos(*cone * lam);
      const Real east = abs(central->by_lam.re), north = abs(central->by_phi.im);
      conic = agree(here->by_lam, {east * turn.cos, east * turn.sin}) &&
              agree(here->by_phi, {-north * turn.sin, north * turn.cos});
    }
  }
  conformal &= confirmed >= 4;
  if (!conic || confirmed < 4) cone.reset();
  if (cone && abs(*cone) < tolerance) cone = 0;
}

}  // namespace warpsmith::projections
