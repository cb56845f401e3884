#include "test/support/crs_oracle.h"

#include <fmt/core.h>
#include <proj.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numbers>

#include "base/files.h"
#include "runtime/crs/lookup.h"
#include "warpsmith/grids.h"

namespace warpsmith::test {
namespace {

constexpr double radians_per_degree = std::numbers::pi / 180;

PJ_CONTEXT* new_context() {
  PJ_CONTEXT* created = proj_context_create();
  proj_log_func(created, nullptr, [](void*, int, const char*) {});
  proj_context_set_enable_network(created, 0);
  const std::vector<std::string> folders = runtime::proj_environment().grid_folders;
  std::vector<const char*> names(folders.size());
  std::ranges::transform(folders, names.begin(), &std::string::c_str);
  proj_context_set_search_paths(created, static_cast<int>(names.size()), names.data());
  return created;
}

PJ_CONTEXT*& context() {
  static PJ_CONTEXT* current = new_context();
  return current;
}

/// A context remembers which grids it has found. Oracles may still use the old one, so it is kept.
void renew_context() {
  static auto& retired = *new std::vector<PJ_CONTEXT*>;
  retired.push_back(std::exchange(context(), new_context()));
}

std::shared_ptr<PJ> own(PJ* object) { return object ? std::shared_ptr<PJ>(object, proj_destroy) : nullptr; }

std::string describe(const PointSet& points, std::size_t i) {
  return fmt::format("({}, {}, {})", points.x[i], points.y[i], points.z.empty() ? 0 : points.z[i]);
}

}  // namespace

CrsOracle::CrsOracle(const std::string& source, const std::string& target, const CrsOptions& options) {
  const auto from = own(proj_create(context(), source.c_str())),
             to = own(proj_create(context(), target.c_str()));
  const std::unique_ptr<PJ_AREA, void (*)(PJ_AREA*)> area(proj_area_create(), proj_area_destroy);
  if (const auto& box = options.area_of_interest) {
    proj_area_set_bbox(area.get(), box->xmin, box->ymin, box->xmax, box->ymax);
  }
  const std::string accuracy = fmt::format("ACCURACY={}", options.accuracy.value_or(-1));
  const std::array<const char*, 3> settings = {
      accuracy.c_str(), options.allow_ballpark ? "ALLOW_BALLPARK=YES" : "ALLOW_BALLPARK=NO", nullptr};
  operation_ =
      own(proj_create_crs_to_crs_from_pj(context(), from.get(), to.get(), area.get(), settings.data()));
  if (operation_ && options.always_xy) {
    operation_ = own(proj_normalize_for_visualization(context(), operation_.get()));
  }
}

CrsOracle::CrsOracle(const std::string& pipeline)
    : operation_(own(proj_create(context(), pipeline.c_str()))) {}

PointSet CrsOracle::transformed(PointSet points, Direction direction) const {
  const PJ_DIRECTION way = direction == Direction::forward ? PJ_FWD : PJ_INV;
  const double in = proj_angular_input(operation_.get(), way) ? radians_per_degree : 1;
  const double out = proj_angular_output(operation_.get(), way) ? radians_per_degree : 1;
  for (std::size_t i = 0; i < points.x.size(); ++i) {
    // An error left over from one point would fail the next.
    proj_errno_reset(operation_.get());
    const PJ_COORD result =
        proj_trans(operation_.get(), way,
                   proj_coord(points.x[i] * in, points.y[i] * in, points.z.empty() ? 0 : points.z[i],
                              points.t.empty() ? HUGE_VAL : points.t[i]));
    points.x[i] = result.v[0] / out;
    points.y[i] = result.v[1] / out;
    if (!points.z.empty()) points.z[i] = result.v[2];
  }
  return points;
}

Bounds CrsOracle::bounds(const Bounds& box, int densify) const {
  Bounds result;
  proj_trans_bounds(context(), operation_.get(), PJ_FWD, box.xmin, box.ymin, box.xmax, box.ymax, &result.xmin,
                    &result.ymin, &result.xmax, &result.ymax, densify);
  return result;
}

ExtraGrids::ExtraGrids() {
  std::filesystem::create_symlink(proj_context_get_database_path(context()), folder_ / "proj.db");
  use_proj_data_folder(folder_.path());
}

ExtraGrids::~ExtraGrids() {
  use_proj_data_folder("");
  renew_context();
}

void ExtraGrids::add(const std::string& name, const std::string& bytes) const {
  write_file_atomically(folder_ / name, bytes);
  renew_context();
}

Disagreement disagreement(const PointSet& ours, const PointSet& theirs, bool geographic) {
  const std::vector<double> metres = measure::distances(ours, theirs, geographic);
  Disagreement worst;
  for (std::size_t i = 0; i < metres.size(); ++i) {
    if (!std::isfinite(ours.x[i]) && !std::isfinite(theirs.x[i])) continue;
    worst.compared += std::isfinite(metres[i]);
    if (metres[i] > worst.metres) worst.metres = metres[i], worst.index = i;
  }
  return worst;
}

testing::AssertionResult agree(const PointSet& input, const PointSet& ours, const PointSet& theirs,
                               bool geographic, double metres) {
  const Disagreement worst = disagreement(ours, theirs, geographic);
  if (worst.metres > metres) {
    return testing::AssertionFailure()
           << fmt::format("{} gives {}, but should give {}: {} m apart", describe(input, worst.index),
                          describe(ours, worst.index), describe(theirs, worst.index), worst.metres);
  }
  if (worst.compared == 0) return testing::AssertionFailure() << "every point failed";
  return testing::AssertionSuccess();
}

}  // namespace warpsmith::test
