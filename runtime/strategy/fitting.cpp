#include "runtime/strategy/fitting.h"

#include <fmt/core.h>

#include "projections/fit/fit.h"
#include "projections/select/area.h"
#include "projections/select/long_pipeline.h"
#include "runtime/cache/cache.h"

namespace warpsmith::runtime {

using namespace projections;

static void fields(Archive& archive, Curve& curve) {
  archive(curve.centre, curve.half_width, curve.coefficients);
}

static void fields(Archive& archive, FitPatch& patch) {
  archive(patch.form, patch.candidate, patch.always_chosen, patch.stage, patch.is_difference,
          patch.seldom_chosen, patch.reads_height, patch.domain, patch.ends, patch.curves, patch.surfaces,
          patch.mirrored, patch.tolerance, patch.error, patch.instructions);
}

static void fields(Archive& archive, Fit& fit) {
  archive(fit.patches, fit.shift_part, fit.area, fit.rejection);
}

namespace {

std::shared_ptr<const Fit> cached_fit(const Plan& plan, const Call& call) {
  if (is_long_pipeline(plan))
    return std::make_shared<const Fit>(Fit{.rejection = "the pipeline is too long"});
  if (plan.identity.empty()) return std::make_shared<const Fit>(make_fit(plan, call));
  const Columns& columns = call.columns;
  std::string key =
      fmt::format("{}\n{} {} {} {} {} {} {}", plan.identity, int(call.direction), columns.z_in, columns.t_in,
                  columns.z_out, columns.t_out, call.epoch.has_value(), call.tolerance);
  for (const Candidate& candidate : plan.candidates) {
    const Bounds box = (call.direction == Direction::forward ? candidate.source_area : candidate.target_area)
                           .value_or(Bounds{});
    key += fmt::format("\n{} {} {} {}", box.xmin, box.ymin, box.xmax, box.ymax);
  }
  static auto& cache = *new Cache<Fit>("fit", 256, storing_seconds);
  return cache.get(key, [&] { return make_fit(plan, call); });
}

}  // namespace

void attach_fit(const Plan& plan, const Call& call, Resolution& resolution) {
  const std::shared_ptr<const Fit> fit = cached_fit(plan, call);
  std::vector<Decision>& decisions = resolution.decisions;
  if (fit->patches.empty()) {
    decisions.back().fallback = true;
    decisions.back().reason = "not fitted: " + fit->rejection;
    return;
  }
  resolution.assignment.fit = fit;
  const Decision decision = decisions.back();
  decisions.pop_back();
  const double factor = 1 / to_pipeline_units(plan, call).value();
  for (const FitPatch& patch : fit->patches) {
    const Bounds box = patch.stage ? unwrapped(fit->area) : patch.domain;
    Decision& added = decisions.emplace_back(decision);
    if (patch.stage) {
      const Stage stage = plan.candidates.front().pipeline.stages_for(call.direction)[*patch.stage];
      added.reason = fmt::format("for the {} stage alone; {}", stage.family, added.reason);
    } else if (&patch != fit->patches.data()) {
      added.reason = fmt::format("for another operation{}; {}",
                                 patch.is_difference ? "'s difference from the first" : "", added.reason);
    }
    added.fit = FitInfo{patch.form_name(),
                        {box.xmin * factor, box.ymin * factor, box.xmax * factor, box.ymax * factor},
                        patch.terms(),
                        patch.error};
  }
}

}  // namespace warpsmith::runtime
