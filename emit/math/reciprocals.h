// Reciprocals and roots by Newton's method, from a first guess that is made of the argument's bits. A vector
// unit finishes these few multiplications several times as soon as one division, and every processor gives
// the same bits. The error is within two units in the last place. Known arguments are evaluated in quadruple
// precision.
#pragma once

#include "emit/math/math.h"

namespace warpsmith::emit::fast {

/// 1/x, for 1e-300 < |x| < 1e300.
inline Real reciprocal(const Real& x) {
  if (!x.is_varying()) return 1 / x;
  // The guess is within 5.1%. Two rounds cube that error, and the last squares it.
  Real guess = from_bits(0x7fde623822fc16e6 - to_bits(x));
  for (int round = 0; round < 3; ++round) {
    const Real miss = fma(-x, guess, 1);
    guess = fma(guess, round < 2 ? fma(miss, miss, miss) : miss, guess);
  }
  return guess;
}

struct Root {
  Real value, reciprocal;
};

/// √x and 1/√x, for 1e-300 < x < 1e300. The root of zero is zero, and has some finite reciprocal.
inline Root root(const Real& x) {
  if (!x.is_varying()) return {sqrt(x), select(x == 0, 0, 1 / sqrt(x))};
  // The guess is within 3.5%. Each round raises that error to the fourth power.
  Real guess = from_bits(0x5fe6eb50c7b537a9 - (to_bits(x) >> 1));
  for (int round = 0; round < 2; ++round) {
    const Real miss = fma(-(x * guess), guess, 1);
    guess = fma(guess * miss, polynomial(miss, {0.5, 0.375, 0.3125}), guess);
  }
  return {x * guess, guess};
}

}  // namespace warpsmith::emit::fast
