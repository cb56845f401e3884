#include "runtime/crs/warnings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "runtime/crs/area.h"
#include "runtime/crs/libproj.h"

namespace warpsmith::runtime {
namespace {

constexpr std::size_t most_names = 4;

void add_missing_grids(const OperationInfo& operation, std::vector<std::string>& names) {
  for (const GridInfo& grid : operation.grids) {
    if (!grid.available && std::ranges::find(names, grid.name) == names.end()) names.push_back(grid.name);
  }
}

std::string name_grids(std::vector<std::string> names) {
  if (names.empty()) return {};
  if (names.size() > most_names) {
    names[most_names - 1] = fmt::format("{} more", names.size() - most_names + 1);
    names.resize(most_names);
  }
  std::string text = names.size() == 1 ? "the grid " : "the grids ";
  for (std::size_t i = 0; i < names.size(); ++i) {
    text += (i == 0 ? "" : i + 1 == names.size() ? " and " : ", ") + names[i];
  }
  return text;
}

/// Lower is better: known accuracies, then unknown ones, then ballpark shifts.
double rank(const OperationInfo& operation) {
  return operation.ballpark ? 2e9 : operation.accuracy.value_or(1e9);
}

class Coverage {
 public:
  Coverage(const Survey& survey, const std::vector<OperationInfo>& operations) : survey_(survey) {
    for (const OperationInfo& operation : operations) {
      if (operation.usable) usable_.push_back(&operation);
    }
  }

  /// The share of a lattice over the area, within the common one, whose operation passes the test.
  double share(const std::optional<Bounds>& area,
               const std::function<bool(const OperationInfo&)>& test) const {
    const auto part = intersect_areas(area.value_or(whole_world), survey_.common_area.value_or(whole_world));
    if (!part || usable_.empty()) return 0;
    constexpr int side = 12;
    int passed = 0;
    for (int i = 0; i < side; ++i) {
      for (int j = 0; j < side; ++j) {
        passed += test(best_at(std::lerp(part->xmin, unwrapped_east(*part), (i + 0.5) / side),
                               std::lerp(part->ymin, part->ymax, (j + 0.5) / side)));
      }
    }
    return static_cast<double>(passed) / (side * side);
  }

 private:
  /// Close to the chooser's answer, which is enough for a warning.
  const OperationInfo& best_at(double longitude, double latitude) const {
    const OperationInfo* best = nullptr;
    for (const OperationInfo* operation : usable_) {
      if (!area_contains(operation->area.value_or(whole_world), longitude, latitude)) continue;
      if (!best || rank(*operation) < rank(*best)) best = operation;
    }
    if (best) return *best;
    const auto gridless = std::ranges::find_if(usable_, [](const auto* one) { return one->grids.empty(); });
    return gridless == usable_.end() ? *usable_.front() : **gridless;
  }

  const Survey& survey_;
  std::vector<const OperationInfo*> usable_;
};

}  // namespace

std::string name_missing_grids(const OperationInfo& operation) {
  std::vector<std::string> names;
  add_missing_grids(operation, names);
  return name_grids(std::move(names));
}

std::string how_to_get_grids(const Survey& survey, const OperationInfo& operation) {
  const std::string& name = std::ranges::find(operation.grids, false, &GridInfo::available)->name;
  const std::string folder = libproj::search_path().at(0);
  const auto url = survey.grid_urls.find(name);
  if (url == survey.grid_urls.end()) {
    return fmt::format("PROJ does not distribute {}, so get it from its publisher and put it in {}", name,
                       folder);
  }
  return fmt::format("to get it, run `pyproj sync --file {0}` or `projsync --file {0}`, or save {1} in {2}",
                     name, url->second, folder);
}

std::optional<std::string> accuracy_warning(const Survey& survey,
                                            const std::vector<OperationInfo>& operations,
                                            const CrsOptions& options) {
  const Coverage coverage(survey, operations);
  const OperationInfo* first_lost = nullptr;
  std::vector<std::string> grids;
  for (std::size_t i = 0; i < operations.size() && options.operation.empty(); ++i) {
    const OperationInfo& lost = operations[i];
    if (survey.operations[i].info.usable || name_missing_grids(lost).empty()) continue;
    const auto is_worse = [&](const OperationInfo& used) { return rank(lost) < rank(used); };
    if (coverage.share(lost.area, is_worse) == 0) continue;
    if (!first_lost) first_lost = &lost;
    add_missing_grids(lost, grids);
  }

  std::string text;
  if (first_lost) {
    const std::string accuracy = first_lost->accuracy ? fmt::format(" ({} m)", *first_lost->accuracy) : "";
    text = fmt::format("without {}, the better operation '{}'{} cannot be used, and its points {} ({})",
                       name_grids(grids), first_lost->name, accuracy,
                       options.only_best ? "fail" : "take a less accurate one",
                       how_to_get_grids(survey, *first_lost));
  }
  const double ballpark = coverage.share({}, [](const OperationInfo& used) { return used.ballpark; });
  if (ballpark > 0) {
    text +=
        fmt::format("{}{} a ballpark operation, which ignores the difference between the datums",
                    text.empty() ? "" : "; ",
                    ballpark == 1 ? "points take" : "points outside the areas of the known operations take");
  }
  if (text.empty()) return {};
  return text;
}

std::optional<std::string> spelling_warning(const std::string& crs) try {
  if (crs.find("proj=") == std::string::npos || crs.find('"') != std::string::npos) return {};
  projections::plan_pipeline(crs, proj_environment());
  return {};
} catch (const projections::UnknownParameter& unknown) {
  return fmt::format("the CRS '{}' has an unknown parameter, +{}, which PROJ may have ignored", crs,
                     unknown.name);
} catch (const Error&) {
  // libproj took it for a CRS, which need not make it a valid step.
  return {};
}

}  // namespace warpsmith::runtime
