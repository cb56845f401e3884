#include "test/support/portable_cases.h"

#include <bit>
#include <cmath>
#include <random>

#include "emit/math/own_math.h"

namespace warpsmith::test {

using namespace emit;

Columns run_on_host(const Body& kernel, const Columns& inputs, HostIsa isa) {
  Columns outputs(kernel.output_count(), std::vector<double>(inputs[0].size()));
  std::vector<const double*> from;
  std::vector<double*> to;
  for (const auto& column : inputs) from.push_back(column.data());
  for (auto& column : outputs) to.push_back(column.data());
  HostCode(host_object(kernel, isa)).run(kernel.parameters, from, to, inputs[0].size());
  return outputs;
}

Columns run_directly(const PointFunction& function, const Columns& inputs) {
  Columns outputs;
  for (std::size_t i = 0; i < inputs[0].size(); ++i) {
    std::vector<Real> point;
    for (const auto& column : inputs) point.push_back(Real::uniform(column[i]));
    const std::vector<Real> results = function(point);
    outputs.resize(results.size());
    for (std::size_t column = 0; column < results.size(); ++column)
      outputs[column].push_back(results[column].value());
  }
  return outputs;
}

std::vector<Real> control_flow_sampler(std::span<const Real> inputs) {
  static const Table squares(std::vector<float>{0, 1, 4, 9, 16, 25, 36, 49});
  const Real a = floor(inputs[0]), b = rint(inputs[1]);

  // The Collatz sequence takes a different number of rounds for every point.
  Word n = to_word(a) + 1;
  Real rounds = 0;
  const Mask unfinished = iterate(20, {n, rounds}, [&] {
    n = select_word((n & 1) == 0, n >> 1, n * 3 + 1);
    when_rarely(n > 500, {rounds}, [&] { rounds += 100; });
    rounds += 1;
    return n != 1;
  });

  Real nested = b;
  Mask marked = false;
  when(a < 60, {nested, marked}, [&] {
    nested = fma(a, 3, b);
    when_rarely(b > 90, {nested, marked}, [&] {
      iterate(9, {nested}, [&] { return (nested -= 16) > a; });
      marked = true;
    });
  });

  Real chosen = a, constant = -1;
  dispatch(to_word(b) & 7, 6, {chosen, constant}, [&](int index) {
    const Real factor = Real::uniform(index + 2), shared = Real::uniform(7);
    chosen = index % 3 == 2 ? abs(chosen - factor) : fma(chosen, factor, shared);
    constant = Real::uniform(10 * index);
  });

  const Word mixed = rotate_right(to_bits(inputs[0]) ^ 0x0123456789abcdef, 17);
  const Word product = multiply_high(mixed, 0 - to_bits(inputs[1]));
  return {select(unfinished, -rounds, rounds), select(marked, -nested, nested),         chosen, constant,
          squares.real(to_word(a) - 3),        to_real(shift_right_signed(product, 12))};
}

std::vector<Real> own_math_sampler(std::span<const Real> inputs) {
  std::vector<Real> outputs;
  for (int i = 0; i <= static_cast<int>(Function::hypot); ++i) {
    outputs.push_back(own_function(Function(i), inputs[0], inputs[1]));
  }
  return outputs;
}

Columns random_columns(int columns, std::size_t count, double low, double high) {
  std::mt19937_64 generator(count);
  std::uniform_real_distribution<double> uniform(low, high);
  Columns result(columns, std::vector<double>(count));
  for (auto& column : result) {
    for (double& value : column) value = uniform(generator);
  }
  return result;
}

std::vector<std::uint64_t> bits_of(const Columns& columns) {
  std::vector<std::uint64_t> bits;
  for (const auto& column : columns) {
    for (const double value : column)
      bits.push_back(std::bit_cast<std::uint64_t>(std::isnan(value) ? NAN : value));
  }
  return bits;
}

}  // namespace warpsmith::test
