// Mixed precision, and the integer instructions that stand in for weak fp64.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "emit/codegen/host_machine.h"
#include "emit/math/interpret.h"
#include "emit/math/own_math.h"
#include "emit/precision/economy.h"
#include "test/support/portable_cases.h"
#include "test/support/weak_fp64_cases.h"

namespace warpsmith::emit {
namespace {

using test::bits_of;
using test::Columns;
using test::random_columns;
using test::run_directly;
using test::run_on_host;
using Inputs = std::span<const Real>;
using Map = std::function<Mask(Real& x, Real& y)>;

constexpr double radius = 6.4e6;

Leeway over_unit_square(double budget, bool singular = false) {
  return {.boxes = {{{-1, 1}, {-1, 1}, {}}},
          .metres = {radius, radius, 0},
          .budget = budget,
          .singular = singular};
}

PointFunction within(const Leeway& leeway, const Map& map) {
  return [=](Inputs in) {
    Real x = in[0], y = in[1], z = 0;
    const Mask served = economized({x, y, z}, leeway, [&] { return map(x, y); });
    return std::vector{select(served, x, 0), select(served, y, 0)};
  };
}

/// In metres from quadruple precision.
double worst_error(const PointFunction& function, const Columns& inputs) {
  const Columns ours = run_on_host(trace(2, function), inputs), exact = run_directly(function, inputs);
  double worst = 0;
  for (std::size_t i = 0; i < inputs[0].size(); ++i) {
    const double error = std::hypot(ours[0][i] - exact[0][i], ours[1][i] - exact[1][i]);
    worst = std::isnan(error) ? INFINITY : std::max(worst, radius * error);
  }
  return worst;
}

int count(const Body& body, Op op, Type type) {
  return static_cast<int>(std::ranges::count_if(
      body.graph->nodes, [&](const Node& node) { return node.op == op && node.type == type; }));
}

/// The series of log(1 + x/20), whose terms fall as those of a fit do.
Real falling_series(const Real& x, double factor = 1) {
  std::vector<Real> terms = {0};
  for (int k = 1; k < 16; ++k) terms.push_back(Real::uniform(-factor * std::pow(-0.05, k) / k));
  return polynomial(x, terms);
}

TEST(MixedPrecision, ALooserBudgetBuysACheaperBodyAndIsKept) {
  const Map map = [](Real& x, Real& y) {
    const SinCos turn = fast::sincos(3 * y);
    y = falling_series(x) * turn.sin;
    x = falling_series(x) * turn.cos;
    return Mask(true);
  };
  const Columns inputs = random_columns(2, 3000, -1, 1);
  EXPECT_GT(count(trace(2, within(over_unit_square(2e-9), map)), Op::fma, Type::f32), 0);
  int cost = trace(2, within(over_unit_square(0), map)).hot_cost();
  for (const double budget : {2e-9, 1e-6, 1e-3, 1.0}) {
    const PointFunction function = within(over_unit_square(budget), map);
    const Body body = trace(2, function);
    EXPECT_LT(body.hot_cost(), std::exchange(cost, body.hot_cost())) << budget;
    EXPECT_LE(worst_error(function, inputs), budget + 1e-9);

    const Columns compiled = run_on_host(body, inputs);
    for (const HostIsa isa : {HostIsa::avx2, HostIsa::baseline})
      EXPECT_EQ(bits_of(run_on_host(body, inputs, isa)), bits_of(compiled));
    EXPECT_EQ(interpret(body, std::array{inputs[0][7], inputs[1][7]}),
              (std::vector{compiled[0][7], compiled[1][7]}));
  }
}

TEST(MixedPrecision, WhatASingularityMagnifiesStaysExact) {
  // The root of a difference that vanishes along a curve, on which no sample lies.
  const Map map = [](Real& x, Real& y) {
    const Real gap = fast::sincos_quarter(0.7 * x).cos - 0.9 - 0.03 * y;
    x = sqrt(gap);
    return gap > 0;
  };
  Columns inputs = random_columns(2, 1000, -1, 1);
  for (std::size_t i = 0; i < inputs[0].size(); ++i)
    inputs[0][i] = std::acos(0.9 + 0.03 * inputs[1][i] + std::pow(0.1, 2 + i % 9)) / 0.7;
  EXPECT_LE(worst_error(within(over_unit_square(0.01, true), map), inputs), 0.01);
}

TEST(MixedPrecision, ADecisionKeepsItsPlace) {
  // The series is read by nothing but the comparison.
  const Map map = [](Real& x, Real& y) {
    y = select(falling_series(x) > std::log1p(0.025), y, -y);
    return Mask(true);
  };
  const Columns inputs = {{0.5 - 1e-8, 0.5 + 1e-8}, {1, 1}};
  EXPECT_EQ(run_on_host(trace(2, within(over_unit_square(100), map)), inputs)[1],
            (std::vector<double>{-1, 1}));
}

TEST(MixedPrecision, AShortDivisionServesOnlyDivisorsThatFitAFloat) {
  const Map map = [](Real& x, Real& y) {
    x = x / hypot(x, y);
    return Mask(true);
  };
  const PointFunction function = [&](Inputs in) {
    const UseMath own(MathLibrary::own);
    return within(over_unit_square(1e-3), map)(in);
  };
  const Body body = trace(2, function);
  EXPECT_EQ(count(body, Op::divide, Type::f64), 0);
  EXPECT_LE(worst_error(function, random_columns(2, 2000, -1, 1)), 1e-3);
  EXPECT_EQ(interpret(body, std::array{3e-50, 4e-50}), (std::vector<double>{0, 0}));
}

TEST(MixedPrecision, RegionsLoopsAndTablesComeThrough) {
  const Map map = [](Real& x, Real& y) {
    Real root = 1;
    iterate(8, {root}, [&] { return root = (root + (y + 2) / root) / 2, Mask(true); });
    dispatch(to_word(2 * y + 2), 4, {x}, [&](int piece) { x = falling_series(x, 1 + piece); });
    when(x > 0, {root}, [&] { root = root / 2 + falling_series(y); });
    y = root;
    return Mask(true);
  };
  const PointFunction function = within(over_unit_square(1e-5), map);
  EXPECT_GT(count(trace(2, function), Op::gather, Type::f32), 5);
  EXPECT_LE(worst_error(function, random_columns(2, 2000, -1, 1)), 1e-5);
}

/// As run_on_host, for whole batches of two inputs, with the code that a GPU with weak fp64 gets.
Columns run_with_weak_fp64(const Body& body, const Columns& inputs) {
  const std::size_t size = inputs[0].size();
  const HostFunction function(compile_for_host(instruction_set(HostIsa::best), 1, [&](HostMachine& machine) {
    machine.weak_fp64 = true;
    llvm::IRBuilder<>& ir = machine.ir;
    llvm::Value* first = ir.CreateIntToPtr(machine.argument(0), ir.getPtrTy());
    machine.for_each_batch(ir.getInt64(0), ir.getInt64(size), [&](llvm::Value* point) {
      const auto address = [&](std::size_t column, std::size_t part) {
        llvm::Value* offset = ir.getInt64(column * size + part * machine.lanes);
        return ir.CreateGEP(ir.getDoubleTy(), first, ir.CreateAdd(point, offset));
      };
      std::vector<Parts> loaded(2);
      for (int i = 0; i < 2 * machine.parts; ++i) {
        loaded[i % 2].push_back(
            ir.CreateAlignedLoad(machine.widen(ir.getDoubleTy()), address(i % 2, i / 2), llvm::Align(8)));
      }
      const std::vector<Parts> outputs = lower(*body.graph, machine, loaded);
      for (std::size_t column = 0; column < outputs.size(); ++column) {
        for (int part = 0; part < machine.parts; ++part)
          ir.CreateAlignedStore(outputs[column][part], address(column, part), llvm::Align(8));
      }
    });
  }));
  std::vector<double> memory = inputs[0];
  memory.insert(memory.end(), inputs[1].begin(), inputs[1].end());
  memory.resize(body.output_count() * size);
  function(body.parameters.block.data(), memory.data());
  Columns outputs;
  for (double* column = memory.data(); column < memory.data() + memory.size(); column += size)
    outputs.emplace_back(column, column + size);
  return outputs;
}

TEST(WeakFp64, IntegersGiveTheBitsOfTheHardware) {
  const Body body = trace(2, test::weak_fp64_sampler);
  const Columns inputs = test::awkward_doubles();
  EXPECT_TRUE(bits_of(run_with_weak_fp64(body, inputs)) == bits_of(run_on_host(body, inputs)));
}

TEST(WeakFp64, OnlyTheGpusThatHaveItAvoidTheInstructions) {
  const Body body = trace(2, test::weak_fp64_sampler);
  for (const auto& [target, weak] :
       {std::pair("sm_75", true), {"sm_80", false}, {"sm_89", true}, {"sm_90", false}}) {
    const std::string ptx = device_code(body, Target::parse(target));
    for (const char* spelling : {"setp.lt.f64", "cvt.rn.f32.f64", "cvt.f64.f32"})
      EXPECT_EQ(ptx.find(spelling) == std::string::npos, weak) << target << " " << spelling;
  }
}

}  // namespace
}  // namespace warpsmith::emit
