// Each function reduces its argument, and sums a Taylor series in 128-bit fixed point.
#include "base/quad_functions.h"

#include <array>
#include <cmath>

#include "base/quad_arithmetic.h"

namespace warpsmith::quad {
namespace {

/// Each is split in two, so that a small multiple of the first part is exact.
constexpr std::array<Quad, 2> half_pi = {
    Quad(0x1.921fb54442d18p+0) + 0x1.1a62633145c07p-54,
    Quad(-0x1.f1976b7ed8fbcp-110) + 0x1.4cf98e804177dp-164 + 0x1.31d89cd9128a5p-218};
constexpr std::array<Quad, 2> log_two = {0x1.62e42fefa39efp-1,
                                         Quad(0x1.abc9e3b39803fp-56) + 0x1.7b57a079a1934p-111};
constexpr Quad right_angle = half_pi[0] + half_pi[1];

/// A series' coefficients, in units of 2^-126. The first is 1, and `next` gives each from the one before.
using Coefficients = std::array<Wide, 32>;
constexpr int fraction_bits = 126;
constexpr Wide one = Wide(1) << fraction_bits;

constexpr Coefficients coefficients(Wide (*next)(Wide last, unsigned k)) {
  Coefficients c = {one};
  for (unsigned k = 1; k < c.size(); ++k) c[k] = next(c[k - 1], k);
  return c;
}

constexpr Coefficients of_exp = coefficients([](Wide last, unsigned k) { return last / k; });
constexpr Coefficients of_cosh =
    coefficients([](Wide last, unsigned k) { return last / (2 * k - 1) / 2 / k; });
constexpr Coefficients of_sinh =
    coefficients([](Wide last, unsigned k) { return last / (2 * k + 1) / 2 / k; });
constexpr Coefficients of_atanh = coefficients([](Wide, unsigned k) { return one / (2 * k + 1); });

/// Σ c[k]·x^k for |x| < 1, up to the last term that may reach 2^-118.
Quad series(const Coefficients& c, Quad x) {
  const Parts parts(x);
  const int zeros = -parts.exponent - 1;
  if (zeros > fraction_bits) return 1;
  int count = 1;
  while (count < std::ssize(c) && count * zeros < fraction_bits && c[count] >> (count * zeros) >> 8) ++count;
  const Wide size = parts.significand >> zeros;
  Wide total = c[count - 1];
  for (int k = count - 2; k >= 0; --k) {
    const Wide rest = full_product(total, size).first;
    total = parts.negative ? c[k] - rest : c[k] + rest;
  }
  return rounded(false, 127 - fraction_bits, total);
}

/// x·Σ c[k]·x^2k, or with alternating signs for the circular function.
Quad odd_series(const Coefficients& c, Quad x, bool circular = false) {
  return product(x, series(c, product(x, circular ? -x : x)));
}

/// Whether x is ordinary, and |x| is below 2^exponent.
bool is_below(Quad x, int exponent) { return Parts(x).is_ordinary() && Parts(x).exponent < exponent; }
bool is_ordinary(Quad x) { return is_below(x, 1000); }

Quad magnitude(Quad x) { return Parts(x).negative ? -x : x; }
Quad with_sign_of(Quad sign, Quad x) { return Parts(sign).negative ? -x : x; }
/// For an ordinary number.
Quad scaled(Quad x, int exponent) {
  return std::bit_cast<Quad>(std::bit_cast<Wide>(x) + (static_cast<Wide>(exponent) << 112));
}

/// x as a whole number of steps, and what is left over.
struct Reduced {
  Reduced(Quad x, const std::array<Quad, 2>& step, double per_step)
      : steps(static_cast<int>(std::lround(static_cast<double>(x) * per_step))), rest(x) {
    if (steps == 0) return;
    const Quad back = -steps;
    rest = sum(sum(x, product(back, step[0])), product(back, step[1]));
  }

  int steps;
  Quad rest;
};

/// Up to 2^6, the multiples of π/2 are exact.
constexpr int largest_angle = 6, largest_exponent = 9;

Reduced in_quarter_turns(Quad x) { return {x, half_pi, 1 / static_cast<double>(right_angle)}; }

/// Of `rest` and so many quarter turns.
Quad sine_of(Quad rest, int quarters) {
  const Quad sine = quarters & 1 ? series(of_cosh, product(rest, -rest)) : odd_series(of_sinh, rest, true);
  return quarters & 2 ? -sine : sine;
}

/// The other side of a right triangle whose hypotenuse is 1.
Quad complement(Quad x) { return sqrt(product(sum(1, -x), sum(1, x))); }

}  // namespace

void sincos(Quad x, Quad* sine, Quad* cosine) {
  if (!is_below(x, largest_angle)) return binary128::sincos(x, sine, cosine);
  const auto [quarters, rest] = in_quarter_turns(x);
  *sine = sine_of(rest, quarters);
  *cosine = sine_of(rest, quarters + 1);
}

Quad sin(Quad x) {
  if (!is_below(x, largest_angle)) return binary128::sin(x);
  const auto [quarters, rest] = in_quarter_turns(x);
  return sine_of(rest, quarters);
}

Quad cos(Quad x) {
  if (!is_below(x, largest_angle)) return binary128::cos(x);
  const auto [quarters, rest] = in_quarter_turns(x);
  return sine_of(rest, quarters + 1);
}

Quad tan(Quad x) { return is_below(x, largest_angle) ? sin(x) / cos(x) : binary128::tan(x); }
Quad asin(Quad x) { return is_below(x, 0) ? atan2(x, complement(x)) : binary128::asin(x); }
Quad acos(Quad x) { return is_below(x, 0) ? atan2(complement(x), x) : binary128::acos(x); }

/// atan t = atan c + atan((t − c) / (1 + tc)), where c is the nearest eighth.
Quad atan(Quad x) {
  if (!is_ordinary(x)) return binary128::atan(x);
  static const std::array<Quad, 9> of_eighths = [] {
    std::array<Quad, 9> angles;
    for (int i = 0; i < std::ssize(angles); ++i) angles[i] = binary128::atan(i / 8.0);
    return angles;
  }();
  const bool is_steep = !is_below(x, 0);
  const Quad t = is_steep ? 1 / magnitude(x) : magnitude(x);
  const long eighths = std::lround(static_cast<double>(t) * 8);
  const Quad c = static_cast<double>(eighths) / 8, rest = eighths ? sum(t, -c) / sum(1, product(t, c)) : t;
  const Quad angle = sum(of_eighths[eighths], odd_series(of_atanh, rest, true));
  return with_sign_of(x, is_steep ? sum(right_angle, -angle) : angle);
}

Quad atan2(Quad y, Quad x) {
  if (!is_ordinary(x) || !is_ordinary(y)) return binary128::atan2(y, x);
  const Quad angle = atan(y / x);
  return Parts(x).negative ? sum(with_sign_of(y, 2 * right_angle), angle) : angle;
}

Quad exp(Quad x) {
  if (!is_below(x, largest_exponent)) return binary128::exp(x);
  const auto [doublings, rest] = Reduced(x, log_two, 1 / static_cast<double>(log_two[0]));
  return scaled(series(of_exp, rest), doublings);
}

Quad sinh(Quad x) {
  if (!is_below(x, largest_exponent)) return binary128::sinh(x);
  if (is_below(x, 0)) return odd_series(of_sinh, x);
  const Quad growth = exp(magnitude(x));
  return with_sign_of(x, scaled(sum(growth, -1 / growth), -1));
}

Quad cosh(Quad x) {
  if (!is_below(x, largest_exponent)) return binary128::cosh(x);
  if (is_below(x, 0)) return series(of_cosh, product(x, x));
  const Quad growth = exp(magnitude(x));
  return scaled(sum(growth, 1 / growth), -1);
}

/// log m = 2·atanh((m − 1) / (m + 1)), where m is within a factor √2 of 1.
Quad log(Quad x) {
  if (!is_ordinary(x) || Parts(x).negative) return binary128::log(x);
  const int doublings = Parts(product(x, 1.4142)).exponent;
  const Quad m = scaled(x, -doublings), half = odd_series(of_atanh, sum(m, -1) / sum(m, 1));
  return sum(product(doublings, log_two[0] + log_two[1]), sum(half, half));
}

Quad asinh(Quad x) {
  if (!is_ordinary(x)) return binary128::asinh(x);
  const Quad length = sqrt(sum(product(x, x), 1));
  return is_below(x, -2) ? atanh(x / length) : with_sign_of(x, log(sum(magnitude(x), length)));
}

Quad atanh(Quad x) {
  if (!is_below(x, 0)) return binary128::atanh(x);
  if (is_below(x, -2)) return odd_series(of_atanh, x);
  const Quad size = magnitude(x);
  return with_sign_of(x, scaled(log(sum(1, size) / sum(1, -size)), -1));
}

Quad hypot(Quad x, Quad y) {
  return is_ordinary(x) && is_ordinary(y) ? sqrt(sum(product(x, x), product(y, y))) : binary128::hypot(x, y);
}

}  // namespace warpsmith::quad
