// Q1.62 sine and cosine. The reduction to ±π/4 is in integers too, which leaves three fp64 products and three
// conversions. Qn below means a word with n fraction bits.
#include "projections/guarded/fixed_point.h"

namespace warpsmith::projections {
namespace {

using namespace emit;

#include "projections/guarded/fixed_point_coefficients.inc"

/// The argument is in Q64, so that each product's upper half is in Q62 without a shift.
Word horner(const Word& argument, std::span<const std::int64_t> coefficients) {
  Word sum = coefficients.front();
  for (const std::int64_t coefficient : coefficients.subspan(1))
    sum = multiply_high(argument, sum) + coefficient;
  return sum;
}

}  // namespace

SinCos sincos_q62(const Real& angle) {
  const Word angle_q61 = to_word(angle * 0x1p61);
  const Word quadrants_q60 = multiply_high(angle_q61, two_over_pi_q63);
  const Word quadrant = shift_right_signed(quadrants_q60 + (std::int64_t{1} << 59), 60);
  // Both terms may wrap around, but their difference is small and so comes out right.
  const Word rest_q63 = ((angle_q61 << 1) - quadrant * half_pi_q62) << 1;

  const Word half_square_q64 = multiply_high(rest_q63, rest_q63) << 1;
  const Word sine = multiply_high(rest_q63, horner(half_square_q64, sine_over_angle_q62)) << 1;
  const Word cosine = horner(half_square_q64, cosine_q62);

  const Mask odd = (quadrant & 1) != 0;
  const auto finish = [](const Word& magnitude, const Word& quarter_turns) {
    return to_real(select_word((quarter_turns & 2) != 0, 0 - magnitude, magnitude)) * 0x1p-62;
  };
  return {finish(select_word(odd, cosine, sine), quadrant),
          finish(select_word(odd, sine, cosine), quadrant + 1)};
}

}  // namespace warpsmith::projections
