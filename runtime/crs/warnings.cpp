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

  /// Of a lattice over the area, within the common one: the points whose operation passes the test.
  struct Part {
    double share = 0;
    /// Around their cells.
    Bounds box;
  };

  Part part(const std::optional<Bounds>& area, const std::function<bool(const OperationInfo&)>& test,
            int side) const {
    const auto whole = intersect_areas(area.value_or(whole_world), survey_.common_area.value_or(whole_world));
    if (!whole || usable_.empty()) return {};
    const auto longitude = [&](double i) {
      const double east = std::lerp(whole->xmin, unwrapped_east(*whole), i / side);
      return east > 180 ? east - 360 : east;
    };
    const auto latitude = [&](double j) { return std::lerp(whole->ymin, whole->ymax, j / side); };
    int passed = 0, left = side, bottom = side, right = 0, top = 0;
    for (int i = 0; i < side; ++i) {
      for (int j = 0; j < side; ++j) {
        if (!test(best_at(longitude(i + 0.5), latitude(j + 0.5)))) continue;
        ++passed;
        left = std::min(left, i), bottom = std::min(bottom, j), right = std::max(right, i + 1),
        top = std::max(top, j + 1);
      }
    }
    return {static_cast<double>(passed) / (side * side),
            {longitude(left), latitude(bottom), longitude(right), latitude(top)}};
  }

  /// Where a ballpark operation is used, to begin a sentence. Empty when nowhere in the common area.
  std::string ballpark_places() const {
    if (std::ranges::none_of(usable_, &OperationInfo::ballpark)) return "";
    if (std::ranges::all_of(usable_, &OperationInfo::ballpark)) return "all points take";
    const auto [share, box] = part({}, &OperationInfo::ballpark, 40);
    if (share == 0) return "";
    const OperationInfo& known = **std::ranges::find(usable_, false, &OperationInfo::ballpark);
    const auto others = std::ranges::count(usable_, false, &OperationInfo::ballpark) - 1;
    return fmt::format(
        "in about {:.0f}% of the area that the CRSs share, within longitude {:.4g} to {:.4g} and latitude "
        "{:.4g} to "
        "{:.4g}, points that lie outside the area of '{}'{} take",
        std::clamp(100 * share, 1.0, 99.0), box.xmin, box.xmax, box.ymin, box.ymax, known.name,
        others > 0 ? fmt::format(" and {} more", others) : "");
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
  const std::string folder = libproj::find_installation().folders.at(0);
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
    if (coverage.part(lost.area, is_worse, 12).share == 0) continue;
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
  if (const std::string places = coverage.ballpark_places(); !places.empty()) {
    text += fmt::format("{}{} a ballpark operation, which ignores the difference between the datums",
                        text.empty() ? "" : "; ", places);
  }
  if (text.empty()) return {};
  return text;
}

std::optional<std::string> spelling_warning(const std::string& crs) try {
  if (!is_proj_string(crs) || crs.find("proj=") == std::string::npos) return {};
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
