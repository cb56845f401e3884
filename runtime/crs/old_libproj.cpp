// The two tables come from comparing each minor release from 9.1 to 9.8 with 9.9, on a few CRSs of every
// combination of method and parameters that EPSG and ESRI use, and on PROJ strings for the other parameters.
#include "runtime/crs/old_libproj.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace warpsmith::runtime {
namespace {

/// A family whose formulas for an ellipsoid were improved.
struct Change {
  std::string_view family;
  int since;
  bool only_inverse;
  std::string_view old_way;
};

constexpr std::string_view short_series = "takes a short series for the inverse, and differs by up to 2 mm";
constexpr std::array<Change, 5> changes = {{
    {"gnom", 902, false, "takes the ellipsoid for a sphere, and differs by kilometres"},
    {"eqc", 908, false, "takes the ellipsoid for a sphere, and differs by up to 36 km"},
    {"cea", 907, true, short_series},
    {"eqearth", 907, true, short_series},
    {"laea", 907, true, short_series},
}};

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// A kind of CRS that was turned into a wrong pipeline.
struct Misreading {
  int fixed_in;
  std::string_view fault;
  bool (*applies)(std::string_view crs, const OperationInfo& operation);
};

constexpr std::array<Misreading, 4> misreadings = {{
    {905, "drops +alpha from ortho",
     [](auto crs, const auto&) { return has(crs, "proj=ortho") && has(crs, "alpha="); }},
    {903, "drops +R_C from merc",
     [](auto crs, const auto&) { return has(crs, "proj=merc") && has(crs, "R_C"); }},
    {902, "gives lcc a second standard parallel on the equator",
     [](auto crs, const auto& operation) {
       return has(crs, "proj=lcc") && !has(crs, "lat_2=") && has(operation.pipeline, "+lat_2=0 ");
     }},
    {902, "projects the US National Atlas from an ellipsoid instead of a sphere",
     [](auto, const auto& operation) {
       return has(operation.name, "US National Atlas Equal Area") &&
              has(operation.pipeline, "+lon_0=-100 +x_0=0 +y_0=0 +ellps=clrk66");
     }},
}};

std::string release(int version) { return fmt::format("{}.{}", version / 100, version % 100); }

bool uses(const projections::Plan& plan, const Change& change) {
  return std::ranges::any_of(plan.candidates, [&](const projections::Candidate& candidate) {
    return std::ranges::any_of(candidate.pipeline.stages, [&](const projections::Stage& stage) {
      return stage.family == change.family && !stage.step->figure()->is_sphere() &&
             (stage.direction == Direction::inverse || !change.only_inverse);
    });
  });
}

}  // namespace

std::vector<std::string> changed_formula_warnings(const projections::Plan& plan, int version) {
  std::vector<std::string> warnings;
  for (const Change& change : changes) {
    if (version >= change.since || !uses(plan, change)) continue;
    warnings.push_back(fmt::format("{} is computed as in PROJ {} and later; the linked PROJ {} {}",
                                   change.family, release(change.since), release(version), change.old_way));
  }
  return warnings;
}

std::vector<std::string> misreading_warnings(const std::string& source, const std::string& target,
                                             const OperationInfo& operation, int version) {
  std::vector<std::string> warnings;
  for (const auto& [fixed_in, fault, applies] : misreadings) {
    if (version >= fixed_in || !(applies(source, operation) || applies(target, operation))) continue;
    warnings.push_back(
        fmt::format("the linked PROJ {} {}, so the results may be kilometres off; link PROJ {} or later",
                    release(version), fault, release(fixed_in)));
  }
  return warnings;
}

}  // namespace warpsmith::runtime
