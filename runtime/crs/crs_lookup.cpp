// From a survey of two CRSs to a plan.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <numbers>

#include "base/fail.h"
#include "base/files.h"
#include "projections/grids/grid_files.h"
#include "projections/select/chooser.h"
#include "runtime/crs/area.h"
#include "runtime/crs/libproj.h"
#include "runtime/crs/old_libproj.h"
#include "runtime/crs/warnings.h"

namespace warpsmith::runtime {
namespace {

using projections::ChoiceRules;
using projections::Units;

Units units_of(const Axes& axes) {
  if (axes.turn == 360) return Units::degrees;
  return std::abs(axes.turn - 2 * std::numbers::pi) < 1e-9 ? Units::radians : Units::other;
}

/// Whether a chain such as "Inverse of A + B" has the named operation as a link, either way round.
bool has_link(const std::string& chain, const std::string& name) {
  const std::string padded = " + " + chain + " + ";
  return padded.find(" + " + name + " + ") != std::string::npos ||
         padded.find(" + Inverse of " + name + " + ") != std::string::npos;
}

std::size_t find_pinned(const Survey& survey, const std::string& wanted) {
  const auto& operations = survey.operations;
  std::size_t position = 0;
  const char* end = wanted.data() + wanted.size();
  if (const auto parsed = std::from_chars(wanted.data(), end, position); parsed.ptr == end) {
    if (parsed.ec == std::errc() && position < operations.size()) return position;
    fail("there is no operation {}: the positions are 0 to {}", wanted, operations.size() - 1);
  }
  const std::string& name = survey.pinned_name.empty() ? wanted : survey.pinned_name;
  std::vector<std::size_t> matches;
  for (std::size_t i = 0; i < operations.size(); ++i) {
    if (operations[i].info.name == name) return i;
    if (has_link(operations[i].info.name, name)) matches.push_back(i);
  }
  if (matches.empty()) fail("'{}' is not among the operations between these CRSs", wanted);
  if (matches.size() > 1) {
    fail("'{}' is part of {} operations, such as '{}' and '{}'; give a whole name or a position", wanted,
         matches.size(), operations[matches[0]].info.name, operations[matches[1]].info.name);
  }
  return matches[0];
}

[[noreturn]] void refuse_unusable(const Survey& survey, const OperationInfo& operation) {
  const std::string grids = name_missing_grids(operation);
  if (grids.empty()) fail<Unsupported>("PROJ has no pipeline for the operation '{}'", operation.name);
  fail("the operation '{}' needs {}, which PROJ's search path does not hold; {}", operation.name, grids,
       how_to_get_grids(survey, operation));
}

/// On a tie PROJ keeps these against smaller areas, which belong to operations meant for other data.
bool is_favoured(const std::string& name) {
  constexpr std::array names = {"NAD83 to NAD83(HARN) (47)", "NAD83 to NAD83(HARN) (48)",
                                "NAD83 to NAD83(HARN) (49)", "NAD83 to NAD83(HARN) (50)",
                                "GDA94 to WGS 84 (1)",       "GDA2020 to WGS 84 (2)"};
  return std::ranges::any_of(names, [&](const char* one) { return name.find(one) != std::string::npos; });
}

std::string describe(const std::optional<Bounds>& box) {
  return box ? fmt::format(" [{} {} {} {}]", box->xmin, box->ymin, box->xmax, box->ymax) : " []";
}

class Planner {
 public:
  Planner(const Survey& survey, const CrsOptions& options)
      : survey_(survey), options_(options), candidate_of_(survey.operations.size(), ChoiceRules::refused) {
    environment_ = proj_environment(&lookup_.inputs);
    environment_.force_over = options.force_over;
    lookup_.inputs.files = survey.loose_files;
    environment_.find_renamed_grid = [&](const std::string& name) {
      const auto found = survey.grid_files.find(name);
      return found == survey.grid_files.end() ? libproj::find_renamed_grid(name) : found->second;
    };
  }

  Lookup run() {
    lookup_.source_axes = survey_.source.axes;
    lookup_.target_axes = survey_.target.axes;
    plan().source_units = units_of(survey_.source.axes);
    plan().target_units = units_of(survey_.target.axes);
    plan().identity = fmt::format("crs {} {} {} {} {}", survey_.proj_version, options_.only_best,
                                  options_.force_over, survey_.source.axes.turn, survey_.target.axes.turn);
    for (const Survey::Operation& operation : survey_.operations) {
      lookup_.operations.push_back(operation.info);
      lookup_.operations.back().usable = false;
    }

    const std::vector<std::size_t> contenders = find_contenders();
    environment_.grid_pool = std::make_shared<projections::GridPool>();
    add_candidates(contenders);
    // The operations of the American states, for one, differ only in their grids. Planned again with those in
    // one table, they share their code.
    if (plan().candidates.size() > 2 && environment_.grid_pool->grids.size() > 2) {
      projections::share_table(environment_.grid_pool->grids);
      add_candidates(contenders);
    }
    if (plan().candidates.empty()) {
      if (!refusals_.empty()) std::rethrow_exception(refusals_.front().error);
      refuse_unusable(survey_, survey_.operations[contenders.empty() ? 0 : contenders.front()].info);
    }
    for (const std::size_t index : contenders) add_to_identity(index);
    if (contenders.size() > 1) plan().chooser = projections::make_chooser(rules(contenders));

    if (auto warning = accuracy_warning(survey_, lookup_.operations, options_)) {
      lookup_.warnings.push_back(std::move(*warning));
    }
    if (survey_.lost_epoch) {
      lookup_.warnings.emplace_back(
          "PROJ ignores the epoch after a CRS's @ when it puts these axes in x/y order, and so does this "
          "job; give the epoch with the points, or use the authority's axis order");
    }
    if (!refusals_.empty()) {
      const auto& [index, reason, error] = refusals_.front();
      const std::string others = refusals_.size() > 1 ? fmt::format(" or {} more", refusals_.size() - 1) : "";
      lookup_.warnings.push_back(fmt::format("points for which PROJ takes the operation '{}'{} fail: {}",
                                             survey_.operations[index].info.name, others, reason));
    }
    return std::move(lookup_);
  }

 private:
  projections::Plan& plan() { return lookup_.plan; }

  /// The operations among which points choose.
  std::vector<std::size_t> find_contenders() const {
    if (!options_.operation.empty()) return {find_pinned(survey_, options_.operation)};
    std::vector<std::size_t> located;
    for (std::size_t i = 0; i < survey_.operations.size(); ++i) {
      if (!survey_.operations[i].regions.empty()) located.push_back(i);
    }
    if (!located.empty()) return located;
    if (survey_.operations.front().offered) return {0};
    return {};
  }

  /// An operation with an unknown step or a damaged grid fails its own points, and spares the others.
  void add_candidates(const std::vector<std::size_t>& contenders) {
    plan().candidates.clear();
    refusals_.clear();
    for (const std::size_t index : contenders) {
      const Survey::Operation& operation = survey_.operations[index];
      if (!operation.info.usable) continue;
      try {
        plan().candidates.push_back({projections::plan_pipeline(operation.info.pipeline, environment_),
                                     operation.domain, operation.source_domain, operation.target_domain});
        candidate_of_[index] = static_cast<int>(plan().candidates.size()) - 1;
        lookup_.operations[index].usable = true;
      } catch (const Error& error) {
        refusals_.push_back({index, error.what(), std::current_exception()});
      }
    }
  }

  void add_to_identity(std::size_t index) {
    if (!lookup_.operations[index].usable) return;
    const Survey::Operation& operation = survey_.operations[index];
    plan().identity += "\n" + operation.info.pipeline + describe(operation.domain) +
                       describe(operation.source_domain) + describe(operation.target_domain);
    for (const GridInfo& grid : operation.info.grids) {
      plan().identity += " " + file_stamp(environment_.find_renamed_grid(grid.name));
    }
  }

  ChoiceRules rules(const std::vector<std::size_t>& contenders) {
    ChoiceRules rules;
    rules.retries = !options_.only_best;
    rules.tie = survey_.proj_version >= 902 ? ChoiceRules::Tie::smaller_size : ChoiceRules::Tie::nested_box;
    rules.source = rules_for(survey_.source);
    rules.target = rules_for(survey_.target);
    const auto gridless = [&](std::size_t index) { return survey_.operations[index].info.grids.empty(); };
    if (const auto first = std::ranges::find_if(contenders, gridless); first != contenders.end()) {
      rules.last_resort = candidate_of_[*first];
    }
    for (const std::size_t index : contenders) {
      const OperationInfo& info = survey_.operations[index].info;
      for (const auto& [area, source, target] : survey_.operations[index].regions) {
        const auto radians = [](double degrees) { return degrees / 180 * std::numbers::pi; };
        rules.regions.push_back({.candidate = candidate_of_[index],
                                 .source = source,
                                 .target = target,
                                 .accuracy = info.accuracy,
                                 .size = (radians(area.xmax) - radians(area.xmin)) *
                                         (std::sin(radians(area.ymax)) - std::sin(radians(area.ymin))),
                                 .offshore = info.area_name.find("- offshore") != std::string::npos,
                                 .unnamed = info.area_name.empty() || info.area_name == "unknown",
                                 .favoured = is_favoured(info.name)});
        plan().identity += fmt::format("\n{} {} {}{}{}", candidate_of_[index], info.name,
                                       info.accuracy.value_or(-1), describe(source), describe(target));
      }
    }
    return rules;
  }

  ChoiceRules::Locator rules_for(const Survey::End& end) const {
    ChoiceRules::Locator rules;
    if (!end.from_geographic.empty()) {
      rules.locate = projections::plan_pipeline(end.from_geographic).stages_for(Direction::inverse);
    }
    if (end.axes.turn == 360) rules.wrapped = end.axes.latitude_first ? 1 : 0;
    return rules;
  }

  const Survey& survey_;
  const CrsOptions& options_;
  projections::Environment environment_;
  std::vector<int> candidate_of_;
  struct Refusal {
    std::size_t index;
    std::string reason;
    std::exception_ptr error;
  };
  std::vector<Refusal> refusals_;
  Lookup lookup_;
};

}  // namespace

projections::Environment proj_environment(Inputs* inputs) {
  const libproj::Installation installation = libproj::find_installation();
  projections::Environment environment{.grid_folders = installation.folders,
                                       .find_renamed_grid = libproj::find_renamed_grid,
                                       .find_crs = libproj::crs_as_proj_string};
  if (inputs) {
    inputs->proj_state = installation.state();
    environment.note_file = std::bind_front(&Inputs::note, inputs);
  }
  return environment;
}

Lookup look_up_crs(const std::string& source, const std::string& target, const CrsOptions& given) {
  CrsOptions options = given;
  options.only_best |= options.follow_only_best_default && libproj::find_installation().only_best_default();
  if (options.area_of_interest) check_area_of_interest(*options.area_of_interest);
  if (options.accuracy && !(*options.accuracy >= 0)) {
    fail("the accuracy is {}, but must be a number of metres", *options.accuracy);
  }
  const Survey survey = find_survey(source, target, options);
  Lookup lookup = Planner(survey, options).run();
  lookup.request = {.source = source, .target = target, .options = options};
  for (const std::string* crs : {&source, &target}) {
    if (auto warning = spelling_warning(*crs)) lookup.warnings.push_back(std::move(*warning));
  }
  const int version = survey.proj_version;
  const auto warn = std::back_inserter(lookup.warnings);
  std::ranges::move(misreading_warnings(source, target, lookup.operations.front(), version), warn);
  std::ranges::move(changed_formula_warnings(lookup.plan, version), warn);
  return lookup;
}

}  // namespace warpsmith::runtime
