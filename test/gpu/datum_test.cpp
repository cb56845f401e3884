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
TEST(GpuDatums, ChoicesMatchProj) { expect_choices_match_proj(on_gpu, points); }

TEST(GpuDatums, AcceleratedChoicesMatchProj) {
  expect_choices_match_proj({.transcendentals = Transcendentals::accelerated, .backend = Backend::cuda},
                            points);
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
