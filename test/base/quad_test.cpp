// Our quadruple precision against the compiler's and the C library's.
#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <vector>

#include "base/quad_arithmetic.h"
#include "base/quad_functions.h"

namespace warpsmith {
namespace {

bool same(Quad a, Quad b) {
  return std::bit_cast<quad::Wide>(a) == std::bit_cast<quad::Wide>(b) ||
         (std::isnan(double(a)) && std::isnan(double(b)));
}

/// Where a function or its reduction has an edge, with their neighbours and their negatives.
std::vector<Quad> edges() {
  const Quad right_angle = binary128::asin(1), huge = binary128::exp(11000), log_two = binary128::log(2);
  std::vector<Quad> numbers;
  for (const Quad edge : std::initializer_list<Quad>{0,
                                                     1 / huge,
                                                     1e-300,
                                                     1e-40,
                                                     0x1p-64,
                                                     0.0625,
                                                     0.25,
                                                     0.5,
                                                     1,
                                                     2,
                                                     3,
                                                     9,
                                                     64,
                                                     512,
                                                     1e300,
                                                     huge,
                                                     INFINITY,
                                                     NAN,
                                                     right_angle / 2,
                                                     right_angle,
                                                     2 * right_angle,
                                                     40 * right_angle,
                                                     log_two / 2,
                                                     log_two,
                                                     binary128::sqrt(2)}) {
    for (const Quad factor : {Quad(1), 1 + Quad(0x1p-112), 1 - Quad(0x1p-113)})
      numbers.insert(numbers.end(), {edge * factor, -edge * factor});
  }
  return numbers;
}

/// Some have long runs of equal bits, which make ties and carries.
std::vector<Quad> random_numbers() {
  std::mt19937_64 generator(1);
  std::vector<Quad> numbers(std::getenv("WARPSMITH_THOROUGH") ? 1'000'000 : 10'000);
  for (Quad& number : numbers) {
    quad::Wide bits = quad::Wide(generator()) << 64 | generator();
    if (generator() % 2) bits = (bits << generator() % 128) - generator() % 2;
    const int spread = generator() % 4 ? 6 : 70;
    const int exponent = static_cast<int>(generator() % (2 * spread)) - spread;
    number = quad::rounded(generator() % 2, exponent, bits | quad::Wide(1) << 127);
  }
  return numbers;
}

void for_each_pair(const std::function<void(Quad, Quad)>& check) {
  const std::vector<Quad> special = edges(), random = random_numbers();
  for (const Quad x : special) {
    for (const Quad y : special) check(x, y);
  }
  for (std::size_t i = 1; i < random.size(); ++i) check(random[i - 1], random[i]);
}

void expect_near(const char* name, Quad ours, Quad theirs, Quad x) {
  const Quad error = binary128::abs(ours / theirs - 1);
  EXPECT_TRUE(same(ours, theirs) || error < 2e-33)
      << name << " of " << double(x) << " is off by " << double(error);
}

TEST(Quad, ArithmeticHasTheBitsOfTheStandard) {
  for_each_pair([](Quad x, Quad y) {
    EXPECT_TRUE(same(quad::sum(x, y), x + y)) << double(x) << " + " << double(y);
    EXPECT_TRUE(same(quad::sum(x + y, -y), x + y - y)) << double(x) << " + and - " << double(y);
    EXPECT_TRUE(same(quad::product(x, y), x * y)) << double(x) << " * " << double(y);
    for (const Quad square : {x, x * x})
      EXPECT_TRUE(same(quad::sqrt(square), binary128::sqrt(square))) << double(square);
  });
}

TEST(Quad, FunctionsOfOneNumberAgreeWithTheLibrarys) {
  using Function = Quad (*)(Quad);
  const std::vector<std::tuple<const char*, Function, Function>> functions = {
      {"sin", quad::sin, binary128::sin},       {"cos", quad::cos, binary128::cos},
      {"tan", quad::tan, binary128::tan},       {"asin", quad::asin, binary128::asin},
      {"acos", quad::acos, binary128::acos},    {"atan", quad::atan, binary128::atan},
      {"exp", quad::exp, binary128::exp},       {"sinh", quad::sinh, binary128::sinh},
      {"cosh", quad::cosh, binary128::cosh},    {"log", quad::log, binary128::log},
      {"asinh", quad::asinh, binary128::asinh}, {"atanh", quad::atanh, binary128::atanh}};
  for (const std::vector<Quad>& numbers : {edges(), random_numbers()}) {
    for (const Quad x : numbers) {
      for (const auto& [name, ours, theirs] : functions) expect_near(name, ours(x), theirs(x), x);
      Quad sine = 0, cosine = 0;
      quad::sincos(x, &sine, &cosine);
      expect_near("sincos", sine, binary128::sin(x), x);
      expect_near("sincos", cosine, binary128::cos(x), x);
    }
  }
}

TEST(Quad, FunctionsOfTwoNumbersAgreeWithTheLibrarys) {
  for_each_pair([](Quad x, Quad y) {
    expect_near("atan2", quad::atan2(x, y), binary128::atan2(x, y), x);
    expect_near("hypot", quad::hypot(x, y), binary128::hypot(x, y), x);
  });
}

}  // namespace
}  // namespace warpsmith
