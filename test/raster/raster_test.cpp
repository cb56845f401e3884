// The C++ interface of a warp, and its GPU kernels as far as ptxas can judge them.
#include "warpsmith/raster.h"

#include <gmock/gmock.h>

#include "raster/kernel.h"
#include "test/support/environment.h"
#include "test/support/refusal.h"

namespace warpsmith::raster {
namespace {

using testing::ElementsAre;

/// Halves a grid of 4 by 2 pixels.
Job halving(Resampling resampling) {
  return {Transformer::from_crs("EPSG:32633", "EPSG:32633"),
          {{10, 0, 5e5, 0, -10, 4e6}, 4, 2},
          {{20, 0, 5e5, 0, -20, 4e6}, 2, 1},
          resampling};
}

TEST(Raster, WarpsAWindowOfTheDefaultGrid) {
  const Grid source = {{100, 0, 300000, 0, -100, 5700000}, 1098, 1098};
  const std::vector<std::uint16_t> band(1098 * 1098, 7);
  std::vector<float> tile(256 * 256);

  const Transformer transformer = Transformer::from_crs("EPSG:32633", "EPSG:3857");
  const Job job = {transformer, source, default_grid(transformer, source), Resampling::cubic};
  const Plan plan(job, Window{0, 0, 256, 256});
  plan.apply({.samples = Samples::band_first(band.data(), 1098, 1098), .window = {0, 0, 1098, 1098}},
             {.samples = Samples::band_first(tile.data(), 256, 256), .window = plan.window(), .nodata = -1});

  // The size is GDAL's.
  EXPECT_EQ(job.destination.width, 1127);
  EXPECT_EQ(job.destination.height, 1130);
  EXPECT_EQ(tile.front(), -1);
  EXPECT_EQ(tile.back(), 7);
  EXPECT_LT(plan.source_window().width, 270);
}

TEST(Raster, AveragesInterleavedBandsAroundTheirHoles) {
  const std::vector<std::int16_t> pixels = {1, 10, 3, -9, 5, -9, 5, -9, 5, 20, 7, 30, 5, -9, 6, -9};
  std::vector<std::int16_t> result(4);
  std::vector<std::uint8_t> mask(4);
  reproject(halving(Resampling::average), {Samples::interleaved(pixels.data(), 4, 2), {0, 0, 4, 2}, 2, -9},
            {Samples::band_first(result.data(), 2, 1),
             {0, 0, 2, 1},
             2,
             -1,
             Samples::band_first(mask.data(), 2, 1)});
  EXPECT_THAT(result, ElementsAre(4, 5, 20, -1));
  EXPECT_THAT(mask, ElementsAre(0, 0, 0, 1));
}

TEST(Raster, RefusesImagesThatDoNotFitThePlan) {
  const Plan plan(halving(Resampling::nearest));
  std::vector<float> memory(10);
  const Image source = {Samples::band_first(memory.data(), 4, 2), {0, 0, 4, 2}};
  const Image destination = {Samples::band_first(&memory[8], 2, 1), {0, 0, 2, 1}};
  EXPECT_REFUSED("but the plan reads", plan.apply({source.samples, {0, 0, 2, 2}}, destination));
  EXPECT_REFUSED("does not lie in its grid", plan.apply({source.samples, {1, 0, 4, 2}}, destination));
  EXPECT_REFUSED("but the plan is for", plan.apply(source, {destination.samples, {1, 0, 1, 1}}));
  EXPECT_REFUSED("overlap in memory", plan.apply(source, {source.samples, destination.window}));
  EXPECT_REFUSED("has no address", plan.apply({Samples{}, source.window}, destination));
}

TEST(Raster, EveryKindOfKernelAssembles) {
  using enum PtxType;
  constexpr std::array types = {u8, f64, s8, u32, u16, f32, s16, s32};
  for (int i = 0; i < 8; ++i) {
    const bool odd = i % 2 == 1;
    const Structure structure = {.resampling = static_cast<Resampling>(i % 5),
                                 .widened = i > 5,
                                 .wraps = odd,
                                 .several_bands = !odd,
                                 .keeps = odd,
                                 .source = types[i],
                                 .destination = types[(i + 3) % 8],
                                 .source_nodata = odd ? Structure::Nodata::number : Structure::Nodata::none,
                                 .avoids_nodata = odd,
                                 .source_mask = i % 3 == 0,
                                 .destination_mask = i % 3 == 1,
                                 .dense_source = i < 4,
                                 .has_rim = i % 5 != 4 && i != 5};
    const char* target = odd ? "sm_75" : "sm_90";
    const test::ProcessResult result = test::assemble(device_code(structure, Target::parse(target)), target);
    EXPECT_EQ(result.status, 0) << i << result.output;
  }
}

}  // namespace
}  // namespace warpsmith::raster
