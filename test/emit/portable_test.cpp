#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "emit/math/interpret.h"
#include "emit/math/math.h"
#include "test/support/environment.h"
#include "test/support/portable_cases.h"
#include "warpsmith/error.h"
#include "warpsmith/target.h"

namespace warpsmith::emit {
namespace {

using test::bits_of;
using test::Columns;
using test::random_columns;
using test::run_directly;
using test::run_on_host;
using Inputs = std::span<const Real>;

TEST(Portable, ControlFlowMeansTheSameCompiledAsRunDirectly) {
  const Columns inputs = random_columns(2, 1003, 0, 100);
  const Body kernel = trace(2, test::control_flow_sampler);
  const Columns expected = run_directly(test::control_flow_sampler, inputs);
  for (const HostIsa isa : {HostIsa::best, HostIsa::avx2, HostIsa::baseline}) {
    EXPECT_EQ(run_on_host(kernel, inputs, isa), expected) << host_signature(isa);
  }
}

TEST(Portable, AMaskedLoopCountsCollatzSteps) {
  // 6 takes 8 steps and 7 takes 16; 25 takes 23, so it is cut off at the limit of 20.
  const Columns rounds = run_on_host(trace(2, test::control_flow_sampler), {{5, 6, 24}, {0, 0, 0}});
  EXPECT_EQ(rounds[0], (std::vector<double>{8, 16, -20}));
}

TEST(Portable, RareCodeCallsOurMathAndGetsTheSameBits) {
  const auto twice = [](Inputs in) {
    const UseMath own(MathLibrary::own);
    std::vector<Real> all;
    for (const auto& [x, y] : {std::pair(in[0], in[1]), std::pair(in[1], in[0])}) {
      all.insert(all.end(), {sincos(x).sin, sincos(x).cos, tan(x), asin(x), acos(x), atan2(x, y), sinh(x),
                             asinh(x), exp(x), log(x), pow(x, y), atan2(x, Real::uniform(0.3))});
    }
    return all;
  };
  const Body plain = trace(2, twice);
  const Body rare = trace(2, [&](Inputs in) {
    std::vector<Real> all(plain.output_count());
    when_rarely(in[0] < 10, Variables(all.begin(), all.end()),
                [&] { std::ranges::copy(twice(in), all.begin()); });
    return all;
  });
  const Columns inputs = random_columns(2, 500, -3, 3), expected = run_on_host(plain, inputs);
  for (const HostIsa isa : {HostIsa::best, HostIsa::avx2, HostIsa::baseline}) {
    EXPECT_EQ(bits_of(run_on_host(rare, inputs, isa)), bits_of(expected)) << host_signature(isa);
  }
  const std::array point = {0.25, 0.75};
  EXPECT_EQ(bits_of({interpret(rare, point)}), bits_of({interpret(plain, point)}));
  const Target target = Target::parse("sm_90");
  EXPECT_NE(device_code(rare, target).find("own_atan2"), std::string::npos);
  EXPECT_EQ(device_code(plain, target).find("own_atan2"), std::string::npos);
}

TEST(Portable, OurMathGivesTheSameBitsWithEveryInstructionSet) {
  const Columns inputs = random_columns(2, 2000, -3, 3);
  const Body kernel = trace(2, test::own_math_sampler);
  const auto best = bits_of(run_on_host(kernel, inputs));
  EXPECT_EQ(bits_of(run_on_host(kernel, inputs, HostIsa::avx2)), best);
  EXPECT_EQ(bits_of(run_on_host(kernel, inputs, HostIsa::baseline)), best);
}

TEST(Portable, TheInterpreterGivesTheBitsOfCompiledCode) {
  const Body kernel = trace(2, [](Inputs in) {
    std::vector<Real> outputs = test::own_math_sampler(in);
    Real root = 1, rounds = 0;
    iterate(5, {root, rounds}, [&] {
      when(in[1] > 0, {rounds}, [&] { rounds += 1; });
      const Real earlier = root;
      root = (root + in[0] / root) / 2;
      return abs(root - earlier) > 1e-3;
    });
    outputs.insert(outputs.end(), {root, rounds});
    return outputs;
  });
  const Columns inputs = random_columns(2, 200, -60, 60);
  Columns interpreted(kernel.output_count());
  for (std::size_t i = 0; i < inputs[0].size(); ++i) {
    const std::vector<double> point = interpret(kernel, std::array{inputs[0][i], inputs[1][i]});
    for (std::size_t column = 0; column < point.size(); ++column)
      interpreted[column].push_back(point[column]);
  }
  EXPECT_EQ(bits_of(interpreted), bits_of(run_on_host(kernel, inputs)));
}

TEST(Portable, NativeMathOnTheCpuIsTheCLibrary) {
  const Columns inputs = random_columns(2, 77, 0.1, 3);
  const Columns results = run_on_host(trace(2,
                                            [](Inputs in) {
                                              const auto [sine, cosine] = sincos(in[0]);
                                              return std::vector{sine, cosine, pow(in[0], in[1])};
                                            }),
                                      inputs);
  for (std::size_t i = 0; i < inputs[0].size(); ++i) {
    EXPECT_EQ(results[0][i], std::sin(inputs[0][i]));
    EXPECT_EQ(results[1][i], std::cos(inputs[0][i]));
    EXPECT_EQ(results[2][i], std::pow(inputs[0][i], inputs[1][i]));
  }
}

TEST(Portable, AProductAndASumAreNeverContracted) {
  const Body kernel =
      trace(1, [](Inputs in) { return std::vector{in[0] * in[0] - 1, fma(in[0], in[0], -1)}; });
  const Columns results = run_on_host(kernel, {{1 + 0x1p-30}});
  EXPECT_EQ(results[0][0], 0x1p-29);
  EXPECT_EQ(results[1][0], 0x1p-29 + 0x1p-60);
  EXPECT_NE(device_code(kernel, Target::parse("sm_90")).find("mul.rn.f64"), std::string::npos);
}

TEST(Portable, UniformsAreParametersAndLiteralsAreStructure) {
  const auto scaled = [](const Real& factor) {
    return trace(1, [&](Inputs in) { return std::vector{in[0] * factor}; });
  };
  EXPECT_EQ(scaled(Real::uniform(3)).structure(), scaled(Real::uniform(1)).structure());
  EXPECT_NE(scaled(Real::uniform(3)).parameters.block, scaled(Real::uniform(1)).parameters.block);
  EXPECT_NE(scaled(3).structure(), scaled(5).structure());
}

TEST(Portable, CasesOfOneStructureShareTheirCode) {
  const auto with_cases = [](int count) {
    return trace(1, [&](Inputs in) {
      Real x = in[0];
      dispatch(to_word(x), count, {x}, [&](int index) { x = x * Real::uniform(index) + x * x; });
      return std::vector{x};
    });
  };
  EXPECT_EQ(with_cases(40).hot_cost(), with_cases(2).hot_cost());
  EXPECT_EQ(run_on_host(with_cases(40), {{39, 40, -1}})[0], (std::vector<double>{2 * 39 * 39, 40, -1}));
}

TEST(Portable, EachFormatHasItsOwnAccuracy) {
  const auto formula = [](Inputs in) {
    const UseFormat format(requested_format());
    const Real x = in[0] / 3 + sqrt(in[1]);
    return std::vector{fma(sin(x), Real::uniform(0.1), exp(-x)) + atan2(x, in[1]) + log(x) + floor(in[0])};
  };
  const Columns inputs = random_columns(2, 500, 1, 3);
  const Columns exact = run_directly(formula, inputs);
  const auto worst = [&](Format format) {
    const Columns results = run_on_host(trace(2, formula, format), inputs);
    double error = 0;
    for (std::size_t i = 0; i < exact[0].size(); ++i)
      error = std::max(error, std::abs(results[0][i] - exact[0][i]));
    return error;
  };
  EXPECT_LT(worst(Format::fp64), 2e-15);
  EXPECT_LT(worst(Format::ds), 1e-13);
  EXPECT_GT(worst(Format::ds), 2e-15);
  EXPECT_LT(worst(Format::fp32), 1e-6);
  EXPECT_GT(worst(Format::fp32), 1e-8);
}

TEST(Portable, MisuseIsAnExceptionAndNotWrongCode) {
  const auto escaping = [](Inputs in) {
    Real inner;
    when(in[0] > 0, {}, [&] { inner = in[0] + 1; });
    return std::vector{inner};
  };
  EXPECT_THROW(trace(1, escaping), InternalError);
  EXPECT_THROW(trace(1, [](Inputs in) { return std::vector{in[0] > 0 ? in[0] : -in[0]}; }), InternalError);
  Real stale;
  trace(1, [&](Inputs in) { return std::vector{stale = in[0]}; });
  EXPECT_THROW(trace(1, [&](Inputs in) { return std::vector{stale + in[0]}; }), InternalError);
  EXPECT_FALSE(tracing());
}

TEST(Portable, DeviceCodeAssemblesWithWideAccesses) {
  const std::string ptx = device_code(trace(2, test::control_flow_sampler), Target::parse("sm_75"));
  const test::ProcessResult assembled = test::assemble(ptx, "sm_75");
  EXPECT_EQ(assembled.status, 0) << assembled.output;
  EXPECT_NE(assembled.output.find(" 0 bytes spill stores"), std::string::npos) << assembled.output;
  EXPECT_NE(ptx.find("ld.global.v2.b64"), std::string::npos);
  EXPECT_NE(ptx.find("st.global.v2.b64"), std::string::npos);
}

TEST(Portable, OnlyRareCodeUsesTheStackOfAGpu) {
  const Body body = trace(2, [](Inputs in) {
    Real x = in[0];
    iterate(9, {x}, [&] { return (x -= 16) > in[1]; });
    dispatch(
        to_word(in[1]), 3, {x},
        [&](int index) {
          for (int step = 0; step < 12 * index + 1; ++step) x = abs(x - Real::uniform(step));
        },
        1);
    return std::vector{x};
  });
  const std::string report = test::assemble(device_code(body, Target::parse("sm_75")), "sm_75").output;
  EXPECT_NE(report.find(" 0 bytes stack frame"), std::string::npos) << report;
}

TEST(Portable, ABlockPastFourKibibytesRaisesThePtxVersion) {
  std::vector<Real> coefficients(600);
  for (Real& coefficient : coefficients) coefficient = Real::uniform(0.3);
  const Body kernel = trace(1, [&](Inputs in) { return std::vector{polynomial(in[0], coefficients)}; });
  const test::ProcessResult assembled = test::assemble(device_code(kernel, Target::parse("sm_75")), "sm_75");
  EXPECT_EQ(assembled.status, 0) << assembled.output;
}

}  // namespace
}  // namespace warpsmith::emit
