// The generated kernels on a real GPU.
#include <algorithm>

#include "test/support/layout_cases.h"
#include "test/support/portable_cases.h"
#include "test/support/transform_checks.h"
#include "test/support/weak_fp64_cases.h"
#include "warpsmith/body.h"
#include "warpsmith/device.h"
#include "warpsmith/target.h"

namespace warpsmith::test {
namespace {

const TransformOptions on_gpu = {.backend = Backend::cuda};

TEST(GpuKernels, ControlFlowMeansWhatItDoesWhenRunDirectly) {
  const Columns inputs = random_columns(2, 5001, 0, 100);
  EXPECT_EQ(run_on_device(emit::trace(2, control_flow_sampler), inputs),
            run_directly(control_flow_sampler, inputs));
}

TEST(GpuKernels, OurMathGivesTheBitsOfTheCpu) {
  const emit::Body kernel = emit::trace(2, own_math_sampler);
  for (const double reach : {1.0, 800.0}) {
    const Columns inputs = random_columns(2, 50001, -reach, reach);
    EXPECT_TRUE(bits_of(run_on_device(kernel, inputs)) == bits_of(run_on_host(kernel, inputs))) << reach;
  }
}

// Any later GPU runs the PTX of sm_75, which compares and converts doubles with integer instructions.
TEST(GpuKernels, IntegersStandInForWeakFp64WithTheSameBits) {
  const emit::Body kernel = emit::trace(2, weak_fp64_sampler);
  const Columns inputs = awkward_doubles();
  EXPECT_TRUE(bits_of(run_on_device(kernel, inputs, emit::device_code(kernel, Target::parse("sm_75")))) ==
              bits_of(run_on_host(kernel, inputs)));
}

TEST(GpuTransforms, MixedPrecisionGivesTheBitsOfTheCpuWithWeakFp64AndWithout) {
  for (const Job& job : benchmark_jobs(5001)) {
    for (const double tolerance : {finest_tolerance, 1e-3}) {
      const TransformBody body =
          job.transformer.body({.direction = job.direction, .tolerance = tolerance}, {"cpu"});
      const PointSet awkward = awkward_points(job);
      Columns inputs = {job.points.x, job.points.y};
      inputs[0].insert(inputs[0].end(), awkward.x.begin(), awkward.x.end());
      inputs[1].insert(inputs[1].end(), awkward.y.begin(), awkward.y.end());
      const auto expected = bits_of(run_on_host(body.traced(), inputs));
      const std::string weak = emit::device_code(body.traced(), Target::parse("sm_75"));
      EXPECT_TRUE(bits_of(run_on_device(body.traced(), inputs, weak)) == expected) << job.name;
      if (tolerance > finest_tolerance) {
        EXPECT_TRUE(bits_of(run_on_device(body.traced(), inputs)) == expected) << job.name;
      }
    }
  }
}

TEST(GpuTransforms, NativeKernelsMatchProj) {
  expect_main_jobs_match_proj({.transcendentals = Transcendentals::native, .backend = Backend::cuda});
}

TEST(GpuTransforms, AcceleratedKernelsMatchProj) {
  expect_main_jobs_match_proj({.transcendentals = Transcendentals::accelerated, .backend = Backend::cuda});
}

TEST(GpuTransforms, PointsAreIndependent) { expect_points_are_independent(on_gpu); }

TEST(GpuTransforms, GeneralAndFittedStrategiesGiveTheBitsOfTheCpu) {
  for (const Job& job : benchmark_jobs(20001)) {
    for (const char* strategy : {"general", "pipeline.fitted"}) {
      const TransformOptions cpu{.direction = job.direction, .strategy = strategy, .backend = Backend::cpu};
      const TransformOptions gpu{.direction = job.direction, .strategy = strategy, .backend = Backend::cuda};
      for (const PointSet& points : {job.points, awkward_points(job)}) {
        EXPECT_TRUE(same_bits(points, transformed(job.transformer, points, cpu),
                              transformed(job.transformer, points, gpu)))
            << job.name << " " << strategy;
      }
    }
  }
}

TEST(GpuTransforms, AnyLengthAndAlignmentWorksInPlaceAndTouchesNothingElse) {
  const Transformer utm = Transformer::from_crs("EPSG:4326", "EPSG:32631");
  const PointSet points = scatter({0, 0, 6, 84}, 1030);
  const PointSet images = transformed(utm, points, on_gpu);
  for (const std::size_t count : {1, 2, 3, 511, 512, 513, 1025}) {
    for (const std::size_t first : {0, 1}) {
      const DeviceBuffer x = DeviceBuffer::from(points.x), y = DeviceBuffer::from(points.y);
      const DeviceCoordinates part{x.view().subview(first, count), y.view().subview(first, count)};
      utm.transform_buffers(part, part, {});
      PointSet expected = points;
      std::copy_n(&images.x[first], count, &expected.x[first]);
      std::copy_n(&images.y[first], count, &expected.y[first]);
      EXPECT_TRUE(same_bits(points, {x.download(), y.download()}, expected)) << count << " from " << first;
    }
  }
}

TEST(GpuTransforms, EveryLayoutGivesTheBitsOfPlainColumnsOnTheCpu) {
  const Transformer utm = Transformer::from_crs("EPSG:4326", "EPSG:32631");
  const auto on_device = [&](std::span<std::byte> arena, const ColumnsAt& at, std::size_t count) {
    const DeviceBuffer copy = DeviceBuffer::from(arena);
    const auto [input, output] = at(copy.address());
    utm.transform_device_columns(input, output, count, {});
    copy.read(arena);
  };
  const auto from_host = [&](std::span<std::byte> arena, const ColumnsAt& at, std::size_t count) {
    const auto [input, output] = at(reinterpret_cast<std::uintptr_t>(arena.data()));
    utm.transform_columns(input, output, count, {.backend = Backend::cuda, .chunk_size = 3000});
  };
  for (const std::size_t count : {1, 2, 31, 33, 64, 65, 255, 256, 257, 20'011}) {
    expect_bits_of_plain_columns(utm, {.backend = Backend::cpu}, count, on_device);
  }
  expect_bits_of_plain_columns(utm, {.backend = Backend::cpu}, 20'011, from_host);
}

}  // namespace
}  // namespace warpsmith::test
