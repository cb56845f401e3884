// Columns of every type and stride, on the back ends that need no GPU, and their GPU kernels under ptxas.
#include <gmock/gmock.h>

#include <cstdlib>

#include "emit/entry/gpu_columns.h"
#include "test/support/environment.h"
#include "test/support/layout_cases.h"
#include "test/support/refusal.h"
#include "warpsmith/builder.h"

namespace warpsmith::test {
namespace {

using testing::HasSubstr;
using testing::Not;

const TransformOptions on_cpu = {.backend = Backend::cpu};

Transformer utm() { return Transformer::from_crs("EPSG:4326", "EPSG:32631"); }
Transformer affine() { return Transformer::from_pipeline("+proj=affine +s11=1e5 +s12=3 +s22=1.1e5 +s33=2"); }

void expect_plain_bits(const Transformer& transformer, std::size_t count, const TransformOptions& options) {
  expect_bits_of_plain_columns(
      transformer, options, count, [&](std::span<std::byte> arena, const ColumnsAt& at, std::size_t) {
        const auto [input, output] = at(reinterpret_cast<std::uintptr_t>(arena.data()));
        transformer.transform_columns(input, output, count, options);
      });
}

TEST(Columns, GiveTheBitsOfPlainOnes) {
  const Transformer job = utm();
  for (const std::size_t count : {0, 1, 33, 1025, 2048, 17'001}) expect_plain_bits(job, count, on_cpu);
  expect_plain_bits(job, 3000, {.backend = Backend::cpu, .chunk_size = 777});
  expect_plain_bits(job, 12, {.backend = Backend::reference});
}

TEST(Columns, GiveTheBitsOfPlainOnesWithEveryInstructionSet) {
  for (const char* name : {"avx2", "baseline"}) {
    setenv("WARPSMITH_CPU_ISA", name, 1);
    expect_plain_bits(affine(), 1100, on_cpu);
  }
  unsetenv("WARPSMITH_CPU_ISA");
}

TEST(Columns, AreSampledWithoutAWriteWhenTheBackEndIsAutomatic) {
  constexpr std::size_t count = 1 << 17;
  std::vector<double> rows(3 * count, 1);
  const PointColumns columns = {Column::of(rows.data(), 24), Column::of(&rows[1], 24),
                                Column::of(&rows[2], 24)};
  affine().transform_columns(columns, columns, count);
  for (const double image : {100'003.0, 110'000.0, 2.0}) EXPECT_EQ(std::ranges::count(rows, image), count);
}

TEST(Columns, ThatMakeNoSenseAreRefused) {
  std::vector<double> memory(400, 1);
  const auto column = [&](int first, int step) {
    return Column::of(&memory[first], std::ptrdiff_t{8} * step);
  };
  const auto run = [&](const PointColumns& input, const PointColumns& output) {
    affine().transform_columns(input, output, 10);
  };
  const PointColumns pairs = {column(0, 2), column(1, 2)}, apart = {column(100, 1), column(200, 1)};
  EXPECT_REFUSED("output x partly overlaps input x", run(pairs, {column(2, 2), column(3, 2)}));
  EXPECT_REFUSED("output x partly overlaps input x", run(pairs, {column(0, 1), apart.y}));
  EXPECT_REFUSED("output x partly overlaps input x", run(pairs, {column(18, -2), apart.y}));
  EXPECT_REFUSED("output y partly overlaps input y", run({pairs.x, column(205, 0)}, apart));
  EXPECT_REFUSED("output y overlaps output x", run(pairs, {column(100, 2), column(104, 4)}));
  EXPECT_REFUSED("output x overlaps itself", run(pairs, {column(100, 0), apart.y}));
  EXPECT_REFUSED("input y has 10 points and a null address", run({pairs.x, {}}, apart));
  EXPECT_REFUSED("the scale not zero", run(pairs, {Column::of(&memory[100], 8, 0), apart.y}));
  EXPECT_REFUSED("exceeds the address space",
                 run({Column::of(memory.data(), INT64_MAX / 2), pairs.y}, apart));
  EXPECT_EQ(memory, std::vector<double>(400, 1));
  EXPECT_NO_THROW(run(pairs, {column(100, 2), column(101, 4)}));
}

TEST(Columns, AssembleForTheGpuWithWideAccessesAndNoSpills) {
  for (const LayoutCase& each : layout_cases(100)) {
    std::vector<Column> columns = each.inputs;
    columns.insert(columns.end(), each.outputs.begin(), each.outputs.end());
    const int dimensions = static_cast<int>(each.inputs.size());
    const std::string ptx = emit::device_code(
        (each.name == "pairs" ? utm() : affine()).body({}, {.dimensions = dimensions}).traced(),
        Target::parse("sm_75"), {columns, dimensions, emit::ColumnLayout::Alignment::matters});
    const ProcessResult assembled = assemble(ptx, "sm_75");
    EXPECT_THAT(assembled.output, HasSubstr(" 0 bytes spill stores")) << each.name;
    if (each.name != "pairs") continue;
    EXPECT_THAT(ptx, testing::AllOf(HasSubstr("ld.global.v2.b64"), HasSubstr("st.global.v2.b64")));
    EXPECT_THAT(ptx, Not(testing::AnyOf(HasSubstr("ld.global.b64"), HasSubstr("st.global.b64"))));
  }
}

TEST(Body, RunsTwiceInAKernelWithLaunchBounds) {
  using namespace builder;
  const TransformBody forward = utm().body(), back = utm().body({.direction = Direction::inverse});
  const Module module(Target::parse("sm_90"));
  const Function k =
      module.kernel("round_trip", {Type::ptr_global, Type::ptr_global}, {.max_threads = {128}});
  const Value blocks = k.parameter(1);
  const Results there = k.run(forward, blocks, k.ptx("ld.global.v2.f64", k.parameter(0)));
  k.ptx("st.global.v2.f64", k.parameter(0), k.run(back, blocks + forward.parameters().bytes.size(), there));
  const ProcessResult assembled = assemble(module.ptx(), "sm_90");
  EXPECT_EQ(assembled.status, 0) << assembled.output;
}

TEST(Body, RefusesValuesThatDoNotFitIt) {
  using namespace builder;
  const TransformBody body = utm().body();
  const Module module(Target::parse("sm_90"));
  const Function k = module.kernel("k", {Type::ptr_global, Type::f64, Type::f32, Parameter::block(16, 8)});
  const Value block = k.parameter(0), real = k.parameter(1);
  EXPECT_REFUSED("takes 2 coordinates a point, and was given 3", k.run(body, block, {real, real, real}));
  EXPECT_REFUSED("an f64, not a f32", k.run(body, block, {real, k.parameter(2)}));
  EXPECT_REFUSED("is a pointer, not a f64", k.run(body, real, {real, real}));
  EXPECT_REFUSED("but the parameter has 16", k.run(body, k.parameter(3), {real, real}));
}

}  // namespace
}  // namespace warpsmith::test
