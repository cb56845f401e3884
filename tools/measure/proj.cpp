#include "tools/measure/proj.h"

#include <proj.h>

#include <algorithm>
#include <numbers>

#include "base/search_path.h"

namespace warpsmith::measure {
namespace {

std::shared_ptr<PJ_CONTEXT> quiet_context() {
  std::shared_ptr<PJ_CONTEXT> context(proj_context_create(), proj_context_destroy);
  proj_context_set_enable_network(context.get(), 0);
  proj_log_level(context.get(), PJ_LOG_NONE);
  // Outside an activated environment, conda-forge's libproj opens no grid unless it is told its own folders.
  static const std::vector<std::string> folders = split_path(proj_info().searchpath);
  std::vector<const char*> names(folders.size());
  std::ranges::transform(folders, names.begin(), &std::string::c_str);
  proj_context_set_search_paths(context.get(), static_cast<int>(names.size()), names.data());
  return context;
}

std::shared_ptr<PJ> owned(PJ* object) { return {object, proj_destroy}; }

void scale(Points& points, double factor) {
  for (double& x : points.x) x *= factor;
  for (double& y : points.y) y *= factor;
}

}  // namespace

Proj::Proj(const std::string& source, const std::string& target) : context_(quiet_context()) {
  const auto found = owned(proj_create_crs_to_crs(context_.get(), source.c_str(), target.c_str(), nullptr));
  if (found) operation_ = owned(proj_normalize_for_visualization(context_.get(), found.get()));
}

Proj::Proj(const std::string& pipeline)
    : context_(quiet_context()), operation_(owned(proj_create(context_.get(), pipeline.c_str()))) {}

void Proj::transform(Direction direction, Points& points) const {
  const PJ_DIRECTION way = direction == Direction::forward ? PJ_FWD : PJ_INV;
  if (proj_angular_input(operation_.get(), way)) scale(points, std::numbers::pi / 180);
  constexpr std::size_t stride = sizeof(double);
  proj_trans_generic(operation_.get(), way, points.x.data(), stride, points.x.size(), points.y.data(), stride,
                     points.y.size(), points.z.data(), stride, points.z.size(), points.t.data(), stride,
                     points.t.size());
  if (proj_angular_output(operation_.get(), way)) scale(points, 180 / std::numbers::pi);
}

std::string Proj::version() { return proj_info().version; }

std::vector<ListedCrs> list_epsg_crs() {
  int count = 0;
  PROJ_CRS_INFO** list = proj_get_crs_info_list_from_database(quiet_context().get(), "EPSG", nullptr, &count);
  std::vector<ListedCrs> found;
  for (int i = 0; i < count; ++i) {
    const PROJ_CRS_INFO& crs = *list[i];
    const bool geographic = crs.type == PJ_TYPE_GEOGRAPHIC_2D_CRS;
    if (crs.deprecated || !crs.bbox_valid || (!geographic && crs.type != PJ_TYPE_PROJECTED_CRS)) continue;
    found.push_back({std::string("EPSG:") + crs.code,
                     {crs.west_lon_degree, crs.south_lat_degree, crs.east_lon_degree, crs.north_lat_degree},
                     geographic});
  }
  proj_crs_info_list_destroy(list);
  return found;
}

}  // namespace warpsmith::measure
