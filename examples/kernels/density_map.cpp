// Counts points by the 10 km square of UTM that they fall in. The projected coordinates never reach memory.
#include <warpsmith/transformer.h>

#include <cmath>

#include "example.h"

using namespace warpsmith;
using namespace warpsmith::builder;

namespace {

constexpr int side = 1000;

Transformer utm() { return Transformer::from_crs("EPSG:4326", "EPSG:32631"); }

std::string build(const Target& target) {
  const TransformBody body = utm().body({}, {.device = target.name()});
  const Module module(target);
  const Parameter block = Parameter::block(body.parameters().bytes.size(), 8);
  const Function k = module.kernel("count", {Type::ptr_global, Type::u64, Type::ptr_global, block});
  const Value points = k.parameter(0), count = k.parameter(1), squares = k.parameter(2), i = global_index(k);
  k.when(i < count, [&] {
    const Results place = k.run(body, k.parameter(3), k.ptx("ld.global.v2.f64", points + i * 16));
    const Value east = place[0] / 10'000.0, north = place[1] / 10'000.0;
    k.when((east >= 0) & (east < side) & (north >= 0) & (north < side), [&] {
      const Value square = north.to(Type::u32) * side + east.to(Type::u32);
      atomic(Operation::add, squares.element(Type::u32, square), k.constant(Type::u32, 1));
    });
  });
  return module.ptx();
}

bool agrees(const DeviceModule& module) {
  constexpr std::uint64_t count = 1'000'003;
  std::vector<double> points(2 * count);
  for (std::size_t i = 0; i < points.size(); ++i)
    points[i] = (i % 2 ? 50 : 3) + 2 * std::sin(0.7 * double(i));

  const DeviceBuffer input = DeviceBuffer::from(points);
  const DeviceBuffer squares = DeviceBuffer::from(std::vector<std::uint32_t>(std::size_t{side} * side));
  const std::uint64_t words[] = {input.address(), count, squares.address()};
  const auto word = [&](int i) { return std::as_bytes(std::span(words + i, 1)); };
  const ParameterBlock block = utm().body({}, {.device = "cuda"}).parameters();
  const std::span<const std::byte> arguments[] = {word(0), word(1), word(2), block.bytes};
  module.launch_bytes("count", {.grid = {count / 128 + 1}, .block = {128}}, arguments);

  const PointColumns pairs = {Column::of(points.data(), 16), Column::of(points.data() + 1, 16)};
  utm().transform_columns(pairs, pairs, count, {.backend = Backend::cpu});
  std::vector<std::uint32_t> expected(std::size_t{side} * side);
  for (std::size_t i = 0; i < count; ++i) {
    ++expected[int(points[2 * i + 1] / 10'000) * side + int(points[2 * i] / 10'000)];
  }
  return squares.download<std::uint32_t>() == expected;
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, build, agrees); }
