#include "base/quad_arithmetic.h"

#include <cmath>

namespace warpsmith::quad {

/// The root of a 226-bit integer: that of its first bits in doubles, and two of Newton's steps. The square of
/// a root that is nearly right differs from the integer only in the last 128 bits, so those suffice.
Quad sqrt(Quad x) {
  const Parts parts(x);
  if (parts.negative || !parts.is_ordinary()) return binary128::sqrt(x);
  const int odd = parts.exponent & 1;
  const Wide head = parts.significand >> (23 - odd), tail = parts.significand << (97 + odd);
  const double guess = std::floor(std::sqrt(double(std::int64_t(head >> 44)) * 0x1p44));
  const auto rough = static_cast<std::uint64_t>(guess);
  Wide root = Wide(rough) << 60;
  root += std::int64_t(double(std::int64_t(head - Wide(rough) * rough)) / guess * 0x1p59);

  const auto remainder = [&] { return static_cast<__int128>(tail - root * root); };
  root += std::int64_t(double(std::int64_t(remainder() >> 64)) / guess * 8);
  // The nearest integer leaves a remainder between −root and root.
  while (remainder() > static_cast<__int128>(root)) ++root;
  while (remainder() <= -static_cast<__int128>(root)) --root;
  return rounded(false, (parts.exponent - odd) / 2 + Parts::spare_bits, root);
}

}  // namespace warpsmith::quad
