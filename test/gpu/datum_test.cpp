// Datum steps, grids and the choice of operation on a real GPU.
#include <algorithm>

#include "test/support/crs_oracle.h"
#include "test/support/datum_cases.h"

namespace warpsmith::test {
namespace {

const TransformOptions on_gpu = {.backend = Backend::cuda};
constexpr std::size_t points = 20001;

TEST(GpuDatums, StepsMatchProj) { expect_datum_steps_match_proj(on_gpu, points); }
TEST(GpuDatums, GridsMatchProj) { expect_grid_steps_match_proj(on_gpu, points); }
TEST(GpuDatums, ModelsMatchProj) { expect_models_match_proj(on_gpu, points); }
TEST(GpuDatums, ChoicesMatchProj) { expect_choices_match_proj(on_gpu, points); }

TEST(GpuDatums, AcceleratedChoicesMatchProj) {
  expect_choices_match_proj({.transcendentals = Transcendentals::accelerated, .backend = Backend::cuda},
                            points);
}

TEST(GpuDatums, EachEpochReachesTheKernel) {
  const auto transformer = Transformer::from_crs("EPSG:7912", "EPSG:7931");
  const PointSet input = scatter({0, 40, 20, 60}, points);
  for (const double epoch : {1995.0, 2030.5, 1995.0}) {
    EXPECT_TRUE(transformed(transformer, input, {.epoch = epoch, .backend = Backend::cuda}).x ==
                transformed(transformer, input, {.epoch = epoch, .backend = Backend::cpu}).x);
  }
}

TEST(GpuDatums, APointsChoiceDoesNotDependOnItsWarp) {
  const auto transformer = Transformer::from_crs("EPSG:31467", "EPSG:25832");
  PointSet input = scatter({3.1e6, 5.1e6, 4.1e6, 6.3e6}, points);
  const PointSet first = transformed(transformer, input, on_gpu);
  std::ranges::reverse(input.x);
  std::ranges::reverse(input.y);
  PointSet second = transformed(transformer, input, on_gpu);
  std::ranges::reverse(second.x);
  std::ranges::reverse(second.y);
  EXPECT_TRUE(first.x == second.x && first.y == second.y);
}

}  // namespace
}  // namespace warpsmith::test
