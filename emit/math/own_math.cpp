#include "emit/math/own_math.h"

#include <numbers>

#include "base/fail.h"
#include "emit/math/math_coefficients.h"
#include "emit/math/whole_functions.h"
#include "emit/trace/control.h"

namespace warpsmith::emit {
namespace {

namespace c = coefficients;

/// Adding this leaves an integer below 2^51 in the low bits of the sum.
constexpr double shifter = 0x1.8p52;
constexpr std::uint64_t sign_bit = 1ULL << 63;
constexpr double tan_eighth = std::numbers::sqrt2 - 1;

/// Whether a fast function leaves these arguments to its namesake in math.h.
bool is_general(const Real& x, const Real& y = 0) {
  return WholeFunctions::in_force() || !(x.is_varying() || y.is_varying());
}

struct Rounded {
  Real real;
  Word low_bits;
};

Rounded round_product(const Real& x, const Real& factor) {
  const UseFormat format(Format::fp64);
  const Real shifted = fma(x, factor, shifter);
  return {shifted - shifter, to_bits(shifted)};
}

/// Cheaper than a conversion instruction on GPUs, and AVX2 has none.
Real small_to_real(const Word& n) {
  const UseFormat format(Format::fp64);
  return from_bits(n + to_bits(shifter)) - shifter;
}

/// x·2^n, while that is a normal number. Only the low 12 bits of n count.
Real scale(const Real& x, const Word& n) { return from_bits(to_bits(x) + (n << 52)); }

/// x + x³·P(x²).
Real odd_series(const Real& x, std::span<const Real> tail) {
  const Real u = x * x;
  return fma(x * u, polynomial(u, tail), x);
}

/// 1 + x²·P(x²).
Real even_series(const Real& x, std::span<const Real> tail) { return fma(x * x, polynomial(x * x, tail), 1); }

/// x = k·ln 2 + r.
struct Binades {
  Rounded k;
  Real r;

  explicit Binades(const Real& x)
      : k(round_product(x, std::numbers::log2e)),
        r(fma(k.real, -c::ln2_pieces[1], fma(k.real, -c::ln2_pieces[0], x))) {}
};

Real expm1_reduced(const Real& r) { return fma(r * r, polynomial(r, c::exp_reduced), r); }

/// The angle of (x, y) from the positive x axis, for y ≥ 0 and x = ±along: the nearest multiple of π/4 plus
/// an angle under π/8.
Real upper_angle(const Real& y, const Real& along, const Mask& leftward) {
  const Mask low = y <= tan_eighth * along;
  const Mask high = along < tan_eighth * y;
  // Turned back by 0, π/4 or π/2. Products with 0 and 1 are exact, and cheaper than selecting whole numbers.
  const Real keep = select(high, 0, 1), swap = select(low, 0, 1);
  const Real rise = fma(-along, swap, keep * y), run = fma(keep, along, swap * y);
  const Real rest = odd_series(rise / run, c::atan_eighth);
  // Half of π/2 is counted, so that one pair of constants serves.
  const Real quadrants = select(low, select(leftward, -2, 0),
                                select(high, select(leftward, -1, 1), select(leftward, -1.5, 0.5)));
  return abs(fma(quadrants, c::half_pi_pieces[0], fma(quadrants, c::half_pi_pieces[1], rest)));
}

/// asin|x| is `core` for a small x, and π/2 − 2·core otherwise.
struct Arcsine {
  Mask small;
  Real core;

  /// `folded` is (1 − |x|)/2.
  Arcsine(const Real& x, const Real& folded) : small(abs(x) <= 0.5) {
    const Real u = select(small, x * x, folded);
    const Real s = select(small, abs(x), sqrt(folded));
    core = fma(s * u, polynomial(u, c::asin_half), s);
  }
  explicit Arcsine(const Real& x) : Arcsine(x, fma(abs(x), -0.5, 0.5)) {}

  Real with_sign_of(const Real& x) const {
    return copysign(select(small, core, c::half_pi_pieces[0] + fma(core, -2, c::half_pi_pieces[1])), x);
  }
};

/// A logarithm as an exact multiple of the first piece of ln 2, and the rest.
struct Logarithm {
  Real head, tail;
};

/// The nearest integer to log2(n/d), to within 0.586, from the bits alone.
Word binades_between(const Real& n, const Real& d) {
  return shift_right_signed(to_bits(n) - to_bits(d) + (1ULL << 51), 52);
}

/// binades·ln 2 + 2·atanh s.
Real log_from_ratio(const Word& binades, const Real& s) {
  const Real k = small_to_real(binades);
  return fma(k, c::ln2_pieces[0], fma(odd_series(s, c::atanh_fifth), 2, k * c::ln2_pieces[1]));
}

/// For positive finite x.
Logarithm split_log(const Real& x) {
  const UseFormat format(Format::fp64);
  const Mask subnormal = x < 0x1p-1000;
  const Real normal = select(subnormal, x * 0x1p64, x);
  const Word binades = binades_between(normal, 1);
  const Real k = small_to_real(binades) - select(subnormal, 64, 0);
  // log(1 + f) = 2·atanh s = f − s·(f − 2s²·P(s²)), which keeps the rounding of s out of the leading term.
  const Real f = scale(normal, 0 - binades) - 1;
  const Real s = f / (2 + f);
  const Real u = s * s;
  const Real near_one = fma(-s, fma(-2 * u, polynomial(u, c::atanh_fifth), f), f);
  return {k * c::ln2_pieces[0], fma(k, c::ln2_pieces[1], near_one)};
}

/// Replaces a logarithm's value where x is not positive and finite.
Real log_or_special(const Real& x, const Real& value) {
  return select((x > 0) & (x < infinity), value, select(x == 0, -infinity, select(x > 0, x, not_a_number)));
}

Real own_log(const Real& x) {
  const Logarithm parts = split_log(x);
  return log_or_special(x, parts.head + parts.tail);
}

Real own_log1p(const Real& x) {
  const Real sum = 1 + x;
  const Logarithm parts = split_log(sum);
  return log_or_special(sum, parts.head + (parts.tail + (x - (sum - 1)) / sum));
}

/// exp(x + small), scaled in two steps so that it overflows and underflows gradually.
Real own_exp(const Real& x, const Real& small = 0) {
  const Binades split(clamp(x, -1000, 1000));
  const Real near_one = 1 + expm1_reduced(split.r + small);
  const Word k = split.k.low_bits - to_bits(shifter);
  const Word half = shift_right_signed(k, 1);
  const UseFormat format(Format::fp64);
  return near_one * scale(1, half) * scale(1, k - half);
}

Real own_expm1(const Real& x) {
  Real result = fast::expm1(clamp(x, -50, 50));
  when_rarely(x > 50, {result}, [&] { result = own_exp(x); });
  return result;
}

Real own_pow(const Real& x, const Real& y) {
  const Logarithm parts = split_log(x);
  const Real sum = parts.head + parts.tail;
  const Real product = y * log_or_special(x, sum);
  const Real lost = fma(y, parts.tail - (sum - parts.head), fma(y, sum, -product));
  return select(y == 0, 1, own_exp(product, select(abs(product) < 1000, lost, 0)));
}

fast::SinhCosh own_sinhcosh(const Real& x) {
  fast::SinhCosh result = fast::sinhcosh(x);
  // Near the end of the format's range, the powers of two overflow before the result does.
  const double reach = epsilon() < 1e-15 ? 700 : 40;
  when_rarely(!(abs(x) < reach), {result.sinh, result.cosh}, [&] {
    const Real root = own_exp(abs(x) / 2);
    result.cosh = root * (root / 2);
    result.sinh = copysign(result.cosh, x);
  });
  return result;
}

Real own_atan2(const Real& y, const Real& x) {
  // Zeros, subnormals, infinities and numbers whose sum overflows become others in the same direction.
  const Real size = abs(x) + abs(y);
  const Real factor = select(size == infinity, 0x1p-1000, select(size < 0x1p-900, 0x1p100, 1));
  const auto tame = [&](const Real& v) { return select(abs(v) == infinity, 0x1p100, abs(v) * factor); };
  return copysign(upper_angle(tame(y), select(size == 0, 1, tame(x)), to_bits(x) < 0), y);
}

Real own_acos(const Real& x) {
  const Arcsine arc(x);
  const Real quadrants = select(arc.small, 1, select(x < 0, 2, 0));
  const Real rest = copysign(arc.core, x) * select(arc.small, -1, 2);
  return fma(quadrants, c::half_pi_pieces[0], fma(quadrants, c::half_pi_pieces[1], rest));
}

Real own_asinh(const Real& x) {
  const Real a = abs(x);
  const Mask large = a > 0x1p28;
  const Real excess = select(large, a, a + a * a / (1 + sqrt(fma(a, a, 1))));
  return copysign(own_log1p(excess - select(large, 1, 0)) + select(large, std::numbers::ln2, 0), x);
}

Real own_cbrt(const Real& x) {
  const Real a = abs(x);
  const Real guess = own_exp(own_log(a) * (1.0 / 3));
  const Real refined = fma(a / (guess * guess) - guess, 1.0 / 3, guess);
  return select((a > 0) & (a < infinity), copysign(refined, x), x);
}

}  // namespace

SinCos own_sincos(const Real& x) {
  const SinCos value = fast::sincos(x);
  const Mask reducible = abs(x) < 0x1p45;
  return {select(reducible, value.sin, not_a_number), select(reducible, value.cos, not_a_number)};
}

Real own_function(Function function, const Real& x, const Real& y) {
  switch (function) {
    case Function::sincos:
    case Function::sin:
      return own_sincos(x).sin;
    case Function::cos:
      return own_sincos(x).cos;
    case Function::tan: {
      const SinCos value = own_sincos(x);
      return value.sin / value.cos;
    }
    case Function::asin:
      return fast::asin(x);
    case Function::acos:
      return own_acos(x);
    case Function::atan:
      return copysign(upper_angle(min(abs(x), 0x1p100), 1, false), x);
    case Function::atan2:
      return own_atan2(x, y);
    case Function::sinh:
      return own_sinhcosh(x).sinh;
    case Function::cosh:
      return own_sinhcosh(x).cosh;
    case Function::tanh: {
      const Real excess = own_expm1(2 * min(abs(x), 20));
      return copysign(excess / (excess + 2), x);
    }
    case Function::asinh:
      return own_asinh(x);
    case Function::atanh:
      return copysign(own_log1p(2 * abs(x) / (1 - abs(x))) / 2, x);
    case Function::exp:
      return own_exp(x);
    case Function::expm1:
      return own_expm1(x);
    case Function::log:
      return own_log(x);
    case Function::log1p:
      return own_log1p(x);
    case Function::pow:
      return own_pow(x, y);
    case Function::cbrt:
      return own_cbrt(x);
    case Function::hypot:
      return sqrt(fma(x, x, y * y));
  }
  fail<InternalError>("unknown special function");
}

namespace fast {

SinCos sincos_quarter(const Real& x) {
  if (!x.is_varying()) return emit::sincos(x);
  return {odd_series(x, c::sin_quarter), even_series(x, c::cos_quarter)};
}

SinCos sincos(const Real& x) {
  if (is_general(x)) return emit::sincos(x);
  const Rounded k = round_product(x, 2 / std::numbers::pi);
  const SinCos r = sincos_quarter(fma(k.real, -c::half_pi_pieces[1], fma(k.real, -c::half_pi_pieces[0], x)));
  const Mask even = (k.low_bits & 1) == 0;
  const auto negate_if_bit_1 = [](const Real& value, const Word& n) {
    return from_bits(to_bits(value) ^ ((n << 62) & sign_bit));
  };
  return {negate_if_bit_1(select(even, r.sin, r.cos), k.low_bits),
          negate_if_bit_1(select(even, r.cos, r.sin), k.low_bits + 1)};
}

Real sin_half(const Real& x) { return is_general(x) ? emit::sin(x) : odd_series(x, c::sin_half); }

Real atan2(const Real& y, const Real& x) {
  if (is_general(x, y)) return emit::atan2(y, x);
  return copysign(upper_angle(abs(y), abs(x), x < 0), y);
}

Real atan2_right(const Real& y, const Real& x) {
  if (is_general(x, y)) return emit::atan2(y, x);
  return copysign(upper_angle(abs(y), x, false), y);
}

Real atanh_fifth(const Real& x) { return x.is_varying() ? odd_series(x, c::atanh_fifth) : emit::atanh(x); }

Real asin(const Real& x) { return x.is_varying() ? Arcsine(x).with_sign_of(x) : emit::asin(x); }

Real asin(const Real& x, const Real& gap) {
  return x.is_varying() ? Arcsine(x, gap / 2).with_sign_of(x) : emit::asin(x);
}

Real expm1(const Real& x) {
  if (is_general(x)) return emit::expm1(x);
  const Binades split(x);
  const Real power = scale(1, split.k.low_bits);
  return fma(power, expm1_reduced(split.r), power - 1);
}

SinhCosh sinhcosh(const Real& x) {
  if (is_general(x)) return {emit::sinh(x), emit::cosh(x)};
  const Binades split(x);
  const Real up = scale(0.5, split.k.low_bits), down = scale(0.5, 0 - split.k.low_bits);
  const Real sinh_k = up - down, cosh_k = up + down;
  const Real u = split.r * split.r;
  // What sinh r and cosh r have beyond r and 1.
  const Real odd = split.r * u * polynomial(u, c::sinh_reduced), even = u * polynomial(u, c::cosh_reduced);
  return {fma(cosh_k, split.r, sinh_k) + fma(cosh_k, odd, sinh_k * even),
          cosh_k + fma(sinh_k, split.r + odd, cosh_k * even)};
}

Real log_ratio(const Real& n, const Real& d) {
  if (is_general(n, d)) return emit::log(n / d);
  const Word binades = binades_between(n, d);
  const Real near = scale(d, binades);
  return log_from_ratio(binades, (n - near) / (n + near));
}

Real log(const Real& x, const Real& excess) {
  if (is_general(x)) return emit::log(x);
  const Word binades = binades_between(x, 1);
  const Real near = scale(1, binades);
  return log_from_ratio(binades, select(binades == 0, excess, x - near) / (x + near));
}

Real reciprocal_cbrt(const Real& x) {
  if (is_general(x)) return 1 / emit::cbrt(x);
  // A third of the exponent, from the bits, is within 3.5%. Each round raises that error to the fourth power.
  Real root = from_bits(0x553ef0ff00000000 - (to_bits(x) >> 32) * 0x55555555);
  for (int round = 0; round < 2; ++round) {
    const Real miss = fma(-x * root, root * root, 1);
    root = fma(root * miss, polynomial(miss, {1. / 3, 2. / 9, 14. / 81}), root);
  }
  return root;
}

}  // namespace fast
}  // namespace warpsmith::emit
