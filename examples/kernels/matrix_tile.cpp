// One warp multiplies a 16 x 64 matrix by a 64 x 8 one on the tensor cores. Needs sm_80.
#include "example.h"

using namespace warpsmith;
using namespace warpsmith::builder;

namespace {

constexpr int rows = 16, columns = 8, depth = 64;

/// A is stored by rows and B by columns, both as floats, which the kernel rounds to half precision.
std::string build(const Target& target) {
  const Module module(target);
  const Function k = module.kernel("tile", {Type::ptr_global, Type::ptr_global, Type::ptr_global},
                                   {.required_threads = {32}});
  const Value a = k.parameter(0), b = k.parameter(1), c = k.parameter(2);

  // Four lanes share a row, and each holds two neighbouring elements of every eight.
  const Value row = lane_index(k) / 4, pair = lane_index(k) % 4 * 2;
  const auto halves = [&](const Value& matrix, const Value& line, const Value& position) {
    const auto two = load_vector(Type::f32, 2, matrix.element(Type::f32, line * depth + position));
    return pack_halves(Type::f16x2, two[0], two[1]);
  };
  std::vector<Value> sums(4, k.constant(Type::f32, 0));
  for (int step = 0; step < depth; step += 16) {
    const Value near = pair + step, far = near + 8;
    sums = mma({16, 8, 16, Element::f16},
               {halves(a, row, near), halves(a, row + 8, near), halves(a, row, far), halves(a, row + 8, far)},
               {halves(b, row, near), halves(b, row, far)}, sums);
  }
  store_vector(c.element(Type::f32, row * columns + pair), {sums[0], sums[1]});
  store_vector(c.element(Type::f32, (row + 8) * columns + pair), {sums[2], sums[3]});
  return module.ptx();
}

bool agrees(const DeviceModule& module) {
  // Small integers are exact in half precision, and so are their sums in single.
  std::vector<float> a(rows * depth), b(columns * depth), expected(rows * columns);
  for (int i = 0; i < rows * depth; ++i) a[i] = static_cast<float>(i * 7 % 23 - 11);
  for (int i = 0; i < columns * depth; ++i) b[i] = static_cast<float>(i * 5 % 19 - 9);
  for (int i = 0; i < rows * columns; ++i) {
    for (int j = 0; j < depth; ++j) expected[i] += a[i / columns * depth + j] * b[i % columns * depth + j];
  }

  const DeviceBuffer left = DeviceBuffer::from(a), right = DeviceBuffer::from(b);
  const DeviceBuffer product(expected.size() * sizeof(float));
  module.launch("tile", {.block = {32}}, left, right, product);
  return product.download<float>() == expected;
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, build, agrees); }
