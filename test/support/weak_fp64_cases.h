// What a GPU with weak fp64 does with integer instructions, and the numbers on which that could go wrong.
#pragma once

#include <cfloat>
#include <cmath>

#include "test/support/portable_cases.h"

namespace warpsmith::test {

/// Of two inputs: every comparison, both changes of sign, and both conversions.
inline std::vector<emit::Real> weak_fp64_sampler(std::span<const emit::Real> inputs) {
  const emit::Real &a = inputs[0], &b = inputs[1];
  std::vector<emit::Real> outputs = {abs(a), -a};
  for (const emit::Mask& mask : {a < b, a <= b, a == b, a != b, abs(a) <= b, a < 0, is_finite(a), is_nan(a)})
    outputs.push_back(select(mask, 1, 0));
  const emit::UseFormat format(emit::Format::fp32);
  outputs.insert(outputs.end(), {-a, a * b});
  return outputs;
}

/// Two columns, of a multiple of 32 rows: all pairs of special values, and numbers at and beside the ties of
/// rounding in every binade of the floats and some beyond.
inline Columns awkward_doubles() {
  std::vector<double> special = {0,       DBL_TRUE_MIN,   DBL_MIN, FLT_TRUE_MIN, FLT_MIN, 1, 1 + DBL_EPSILON,
                                 FLT_MAX, 0x1.ffffffp127, DBL_MAX, INFINITY,     NAN};
  for (std::size_t i = special.size(); i-- > 0;) special.push_back(-special[i]);
  Columns columns(2);
  const auto add = [&](double a, double b) { columns[0].push_back(a), columns[1].push_back(b); };
  for (const double a : special) {
    for (const double b : special) add(a, b);
  }
  const std::vector<double> fractions = random_columns(1, 26, 1, 2)[0];
  for (int exponent = -160; exponent < 140; ++exponent) {
    for (int digits = 0; digits < 26; ++digits) {
      for (const double fraction : {fractions[digits], -fractions[digits], 2 - DBL_EPSILON}) {
        const double tie = std::ldexp(std::trunc(std::ldexp(fraction, digits)), exponent - digits);
        for (const double a : {tie, std::nextafter(tie, 0), std::nextafter(tie, 2 * tie)}) add(a, tie);
        add(std::ldexp(fraction, exponent), 0.75);
      }
    }
  }
  while (columns[0].size() % 32 != 0) add(0, 0);
  return columns;
}

}  // namespace warpsmith::test
