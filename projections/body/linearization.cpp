#include "projections/body/linearization.h"

#include <algorithm>

namespace warpsmith::projections {
namespace {

Variables numbers_of(std::initializer_list<std::vector<Dual>*> lists) {
  Variables variables;
  for (std::vector<Dual>* list : lists) {
    for (Dual& dual : *list) {
      variables.emplace_back(dual.value);
      variables.insert(variables.end(), dual.slopes.begin(), dual.slopes.end());
    }
  }
  return variables;
}

Mask are_finite(const std::vector<Dual>& outputs) {
  Real size = 0;
  for (const Dual& output : outputs) {
    for (const Real& slope : output.slopes) size += abs(slope);
  }
  return is_finite(size);
}

/// Replaces the slopes at a point by what those one and two steps away predict, where the function is smooth
/// and they differ from it by more than its own error.
void extrapolate(const std::vector<Dual>& one, const std::vector<Dual>& two, std::vector<Dual>& here) {
  Mask smooth = is_finite(one[0].value + two[0].value), confirmed = true;
  std::vector<Dual> predicted = one;
  for (std::size_t k = 0; k < here.size(); ++k) {
    Real size = 0, change = 0, miss = 0;
    for (std::size_t i = 0; i < here[k].slopes.size(); ++i) {
      predicted[k].slopes[i] = fma(2, one[k].slopes[i], -two[k].slopes[i]);
      change += abs(two[k].slopes[i] - one[k].slopes[i]);
      miss += abs(predicted[k].slopes[i] - here[k].slopes[i]);
      size += abs(one[k].slopes[i]);
    }
    smooth &= change <= 0x1p-14 * size;
    confirmed &= miss * size <= fma(0x1p-32 * size, size, 8 * square(change));
  }
  for (std::size_t k = 0; k < here.size(); ++k) {
    for (std::size_t i = 0; i < here[k].slopes.size(); ++i)
      here[k].slopes[i] = select(smooth & !confirmed, predicted[k].slopes[i], here[k].slopes[i]);
  }
}

}  // namespace

Linearization::Linearization(Body body, PointFunction function, int directions, const Real& radian)
    : body_(std::move(body)), function_(std::move(function)), directions_(directions), radian_(radian) {}

// A formula can be singular where its function is smooth, as one in polar coordinates is at the centre of a
// map. There its slopes are NaN, or a special case makes them zero, or rounding spoils them. So they are also
// taken one and two steps away, and if those agree as a smooth function's do, they are extrapolated back.
std::vector<Dual> Linearization::at(std::span<const Real> inputs) const {
  const auto evaluate = [&](std::span<const Real> point) {
    return tracing() ? differentiate(body_, point, directions_, radian_)
                     : differences(function_, point, directions_);
  };
  const Derivatives direct = evaluate(inputs);
  std::vector<Dual> here = direct.outputs;
  const std::vector<Real>&x = here[0].slopes, &y = here[1].slopes;
  const Mask flat = directions_ == 1 ? (x[0] == 0) & (y[0] == 0) : x[0] * y[1] == x[1] * y[0];
  when_rarely(is_finite(here[0].value) & (direct.doubtful | flat | !are_finite(here)), numbers_of({&here}),
              [&] {
                const Real step = radian_ * 0x1p-18;
                Real steps = 1;
                std::vector<Dual> one = here, two = here;
                Variables variables = numbers_of({&one, &two});
                variables.emplace_back(steps);
                // A loop, so that the body is compiled once for both.
                iterate(2, variables, [&] {
                  std::vector<Real> near(inputs.begin(), inputs.end());
                  near[0] = moved_inward(near[0], steps * (0.75 * step), 2 * step);
                  near[1] = moved_inward(near[1], steps * step, 2 * step);
                  const std::vector<Dual> found = evaluate(near).outputs;
                  std::ranges::copy(two, one.begin());
                  std::ranges::copy(found, two.begin());
                  steps += 1;
                  return Mask(true);
                });
                extrapolate(one, two, here);
              });
  const Mask good = is_finite(here[0].value) & are_finite(here);
  for (Dual& output : here) {
    for (Real& slope : output.slopes)
      slope = select(good, slope, select(is_nan(here[0].value), not_a_number, infinity));
  }
  return here;
}

}  // namespace warpsmith::projections
