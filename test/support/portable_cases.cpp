#include "test/support/portable_cases.h"

#include <bit>
#include <cmath>
#include <random>

#include "emit/math/own_math.h"
#include "warpsmith/device.h"

namespace warpsmith::test {

using namespace emit;

Columns run_on_host(const Body& body, const Columns& inputs, HostIsa isa) {
  Columns outputs(body.output_count(), std::vector<double>(inputs[0].size()));
  std::vector<Column> columns;
  for (const auto& column : inputs) columns.push_back(Column::of(column.data()));
  for (auto& column : outputs) columns.push_back(Column::of(column.data()));
  HostCode(std::make_shared<HostFunction>(host_object(body, {}, isa)), body)
      .run(body.parameters, columns, inputs[0].size());
  return outputs;
}

Columns run_on_device(const Body& body, const Columns& inputs, const std::string& ptx) {
  const std::uint64_t count = inputs[0].size();
  std::vector<DeviceBuffer> buffers;
  for (const auto& column : inputs) buffers.push_back(DeviceBuffer::from(column));
  for (int i = 0; i < body.output_count(); ++i) buffers.emplace_back(count * sizeof(double));
  std::vector<std::uint64_t> words = {count}, block = body.parameters.block;
  for (const DeviceBuffer& buffer : buffers) words.push_back(buffer.address());
  for (const auto& [slot, table] : body.parameters.tables) {
    block[slot] = buffers.emplace_back(DeviceBuffer::from(table.bytes())).address();
  }
  std::vector<std::span<const std::byte>> arguments;
  arguments.reserve(words.size() + 1);
  for (const std::uint64_t& word : words) arguments.push_back(std::as_bytes(std::span(&word, 1)));
  arguments.push_back(std::as_bytes(std::span(block)));
  const unsigned blocks = count / KernelOptions::threads_per_block + 1;
  const DeviceModule module(ptx.empty() ? device_code(body, Target()) : ptx);
  module.launch_bytes(KernelOptions::entry, {{blocks}, {KernelOptions::threads_per_block}}, arguments);
  Columns outputs;
  for (int i = 0; i < body.output_count(); ++i) outputs.push_back(buffers[inputs.size() + i].download());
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

  // The second case is a fallback, which one point of a thread may need, or both. Other kinds have no case.
  Real given = a, either = unspecified();
  const Word kind = to_word(a + b) & 3;
  dispatch(
      kind, 2, {given, either},
      [&](int index) {
        either = given;
        for (int step = 0; step < 12 * index + 1; ++step) either = abs(either - Real::uniform(step + 9));
        when_rarely(either > 70, {either}, [&] { either = -either; });
      },
      1);
  const auto [even, odd] = squares.pair(kind);

  const Word mixed = rotate_right(to_bits(inputs[0]) ^ 0x0123456789abcdef, 17);
  const Word product = multiply_high(mixed, 0 - to_bits(inputs[1]));
  return {select(unfinished, -rounds, rounds),
          select(marked, -nested, nested),
          chosen,
          constant,
          squares.real(to_word(a) - 3),
          to_real(shift_right_signed(product, 12)),
          select(kind < 2, either, odd - even)};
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
