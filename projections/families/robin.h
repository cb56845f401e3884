// Robinson, on a sphere. Its definition is a table, so the contract is PROJ's interpolation: one cubic in
// single-precision coefficients for every 5°. The cubics miss each other by up to 2 m at their knots.
// Error: 6 nm forward and 6 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "emit/trace/table.h"
#include "projections/step/family.h"

namespace warpsmith::projections {

class Robinson : public FastProjection {
 public:
  explicit Robinson(Definition& definition)
      : widths(std::vector<float>(std::begin(width_cubics), std::end(width_cubics))),
        heights(std::vector<float>(std::begin(height_cubics), std::end(height_cubics))),
        lowest_bands(tabulate_bands()),
        over(definition.frame.over) {
    definition.use_sphere();
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    const Real band = min(floor(abs(phi) * (36 / pi) + 1e-15), last_band);
    const Real degrees = fma(band, -pi / 36, abs(phi)) * (1 / degree);
    const Real y = y_scale * polynomial(degrees, cubic(heights, band));
    return {x_scale * lam * polynomial(degrees, cubic(widths, band)), select(phi < 0, -y, y)};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real height = abs(y) / y_scale;
    const Real band = band_of(height);
    const std::array<Real, 4> rise = cubic(heights, band);
    const Real target = min(height, 1);
    Real degrees = (target - rise[0]) / rise[1];
    const Mask failed = solve_polynomial(rise, target, degrees);
    const Real lam = x / (x_scale * polynomial(degrees, cubic(widths, band)));
    const Mask outside = over ? false : (abs(lam) > pi + 4 * slack(1e-14)) & (height < 1);
    const Real phi = fma(band, 5, degrees) * degree;
    return {lam, select(y < 0, -phi, phi), failed | outside | (height > 1.000001)};
  }

  /// Three steps of Halley's method from the middle of the band solve its cubic, with no loop for lanes to
  /// wait in. Only the last needs more than single precision.
  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    const Real height = abs(y.times(1 / Real(y_scale))), band = band_of(height);
    const std::array<Real, 4> rise = cubic(heights, band);
    const Real shortfall = rise[0] - height;
    const auto step_from = [&](const Real& at) {
      const Real miss = polynomial(at, {shortfall, rise[1], rise[2], rise[3]});
      const Real half_curvature = fma(3 * at, rise[3], rise[2]),
                 rate = fma(at, half_curvature + rise[2], rise[1]);
      return miss * rate / fma(rate, rate, -miss * half_curvature);
    };
    Real degrees = 2.5;
    for (int round = 0; round < 2; ++round) {
      const UseFormat format(Format::fp32);
      degrees -= step_from(degrees);
    }
    const Real step = step_from(degrees);
    degrees -= step;
    path.require((height < 0.9999) & (abs(step) < 1e-4));
    const Real phi = fma(band, 5, degrees) * degree;
    return {x.times(1 / Real(x_scale)) / polynomial(degrees, cubic(widths, band)),
            select(y.value < 0, -phi, phi)};
  }

  /// No band is as low as a step of `lowest_bands`, so a height is in its step's lowest band or the next.
  Real band_of(const Real& height) const {
    const Real lowest = lowest_bands.real(to_word(min(height, 1) * steps));
    return lowest + select(height >= cubic(heights, lowest + 1)[0] - rounding_error(), 1, 0);
  }

  static std::array<Real, 4> cubic(const Table& table, const Real& band) {
    const Word first = to_word(band) << 1;
    const auto [a, b] = table.pair(first);
    const auto [c, d] = table.pair(first + 1);
    return {a, b, c, d};
  }

  static constexpr int last_band = 18;
  static constexpr double x_scale = 0.8487, y_scale = 1.3523;

  Table widths, heights, lowest_bands;
  bool over;

 private:
  static constexpr int steps = 64;

  static std::vector<double> tabulate_bands() {
    std::vector<double> bands(steps);
    for (int step = 0, band = 0; step < steps; ++step) {
      if (height_cubics[4 * (band + 1)] * steps <= static_cast<float>(step)) ++band;
      bands[step] = band;
    }
    return bands;
  }

  /// Four coefficients a band, in the degrees past its lower edge.
  // clang-format off
  static constexpr float width_cubics[4 * (last_band + 1)] = {
      1.0f, 2.2199e-17f, -7.15515e-05f, 3.1103e-06f,
      0.9986f, -0.000482243f, -2.4897e-05f, -1.3309e-06f,
      0.9954f, -0.00083103f, -4.48605e-05f, -9.86701e-07f,
      0.99f, -0.00135364f, -5.9661e-05f, 3.6777e-06f,
      0.9822f, -0.00167442f, -4.49547e-06f, -5.72411e-06f,
      0.973f, -0.00214868f, -9.03571e-05f, 1.8736e-08f,
      0.96f, -0.00305085f, -9.00761e-05f, 1.64917e-06f,
      0.9427f, -0.00382792f, -6.53386e-05f, -2.6154e-06f,
      0.9216f, -0.00467746f, -0.00010457f, 4.81243e-06f,
      0.8962f, -0.00536223f, -3.23831e-05f, -5.43432e-06f,
      0.8679f, -0.00609363f, -0.000113898f, 3.32484e-06f,
      0.835f, -0.00698325f, -6.40253e-05f, 9.34959e-07f,
      0.7986f, -0.00755338f, -5.00009e-05f, 9.35324e-07f,
      0.7597f, -0.00798324f, -3.5971e-05f, -2.27626e-06f,
      0.7186f, -0.00851367f, -7.01149e-05f, -8.6303e-06f,
      0.6732f, -0.00986209f, -0.000199569f, 1.91974e-05f,
      0.6213f, -0.010418f, 8.83923e-05f, 6.24051e-06f,
      0.5722f, -0.00906601f, 0.000182f, 6.24051e-06f,
      0.5322f, -0.00677797f, 0.000275608f, 6.24051e-06f,
  };
  static constexpr float height_cubics[4 * (last_band + 1)] = {
      -5.20417e-18f, 0.0124f, 1.21431e-18f, -8.45284e-11f,
      0.062f, 0.0124f, -1.26793e-09f, 4.22642e-10f,
      0.124f, 0.0124f, 5.07171e-09f, -1.60604e-09f,
      0.186f, 0.0123999f, -1.90189e-08f, 6.00152e-09f,
      0.248f, 0.0124002f, 7.10039e-08f, -2.24e-08f,
      0.31f, 0.0123992f, -2.64997e-07f, 8.35986e-08f,
      0.372f, 0.0124029f, 9.88983e-07f, -3.11994e-07f,
      0.434f, 0.0123893f, -3.69093e-06f, -4.35621e-07f,
      0.4958f, 0.0123198f, -1.02252e-05f, -3.45523e-07f,
      0.5571f, 0.0121916f, -1.54081e-05f, -5.82288e-07f,
      0.6176f, 0.0119938f, -2.41424e-05f, -5.25327e-07f,
      0.6769f, 0.011713f, -3.20223e-05f, -5.16405e-07f,
      0.7346f, 0.0113541f, -3.97684e-05f, -6.09052e-07f,
      0.7903f, 0.0109107f, -4.89042e-05f, -1.04739e-06f,
      0.8435f, 0.0103431f, -6.4615e-05f, -1.40374e-09f,
      0.8936f, 0.00969686f, -6.4636e-05f, -8.547e-06f,
      0.9394f, 0.00840947f, -0.000192841f, -4.2106e-06f,
      0.9761f, 0.00616527f, -0.000256f, -4.2106e-06f,
      1.0f, 0.00328947f, -0.000319159f, -4.2106e-06f,
  };
  // clang-format on
};

inline Family robin_family() {
  return {.name = "robin",
          .title = "Robinson",
          .make = make_core<Robinson>,
          .fast_path = {.inverse = "on the map, below 0.9999 of the pole's height"},
          .example = {"+proj=robin +ellps=WGS84", most_of_world}};
}

}  // namespace warpsmith::projections
