// Sums, products and square roots in quadruple precision, rounded to nearest as IEEE 754 asks. Planning is
// mostly made of these. The compiler's and the C library's give the same bits, but take 3 to 20 times as
// long, because they serve every rounding mode and raise its flags. They get the zeros, infinities and NaNs,
// and whatever might overflow or underflow.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>

#include "base/quad.h"

namespace warpsmith::quad {

using Wide = unsigned __int128;

/// A number as ±significand·2^(exponent − 127), where the significand's highest bit is set.
struct Parts {
  explicit Parts(Quad x) {
    const auto bits = std::bit_cast<Wide>(x);
    negative = bits >> 127;
    exponent = static_cast<int>(bits >> 112 & 0x7fff) - bias;
    significand = bits << spare_bits | Wide(1) << 127;
  }

  /// Whether it is so far from zero and infinity that a product of two such is a normal number.
  bool is_ordinary() const { return exponent > -8000 && exponent < 8000; }

  static constexpr int bias = 16383, spare_bits = 15;
  bool negative;
  int exponent;
  Wide significand;
};

/// The nearest number to ±significand·2^(exponent − 127). The significand is not zero. If it was cut short,
/// its lowest bit must be set, and at most its first two bits may be clear.
inline Quad rounded(bool negative, int exponent, Wide significand) {
  const auto high = static_cast<std::uint64_t>(significand >> 64);
  const int zeros = high ? std::countl_zero(high) : 64 + std::countl_zero(std::uint64_t(significand));
  significand <<= zeros;
  const Wide kept = significand >> Parts::spare_bits;
  constexpr unsigned half = 1 << (Parts::spare_bits - 1);
  const bool rounds_up = unsigned(significand) % (2 * half) + unsigned(kept) % 2 > half;
  // The leading bit adds one to the exponent's field, and so does a carry out of the fraction.
  const std::uint64_t head = std::uint64_t(negative) << 15 | (exponent - zeros + Parts::bias - 1);
  return std::bit_cast<Quad>((Wide(head) << 112) + kept + rounds_up);
}

/// The upper and the lower half of the product.
inline std::pair<Wide, Wide> full_product(Wide a, Wide b) {
  const std::uint64_t a1 = a >> 64, a0 = a, b1 = b >> 64, b0 = b;
  const Wide lowest = Wide(a0) * b0, first = Wide(a1) * b0 + (lowest >> 64);
  const Wide second = Wide(a0) * b1 + std::uint64_t(first);
  return {Wide(a1) * b1 + (first >> 64) + (second >> 64), second << 64 | std::uint64_t(lowest)};
}

inline Quad product(Quad x, Quad y) {
  const Parts a(x), b(y);
  if (!a.is_ordinary() || !b.is_ordinary()) return x * y;
  const auto [high, low] = full_product(a.significand, b.significand);
  return rounded(a.negative != b.negative, a.exponent + b.exponent + 1, high | (low != 0));
}

inline Quad sum(Quad x, Quad y) {
  if (std::bit_cast<Wide>(x) << 1 < std::bit_cast<Wide>(y) << 1) std::swap(x, y);
  const Parts large(x), small(y);
  if (!large.is_ordinary()) return x + y;
  // One bit stays free for the carry.
  const int shift = large.exponent - small.exponent + 1;
  if (shift > 127) return x;
  const Wide first = large.significand >> 1;
  const Wide second = small.significand >> shift | (small.significand << (128 - shift) != 0);
  const Wide total = large.negative == small.negative ? first + second : first - second;
  return total == 0 ? 0 : rounded(large.negative, large.exponent + 1, total);
}

Quad sqrt(Quad x);

}  // namespace warpsmith::quad
