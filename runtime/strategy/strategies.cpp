// The public view of the registry, and warming the caches from its examples.
#include "warpsmith/strategies.h"

#include <algorithm>

#include "base/fail.h"
#include "runtime/strategy/registry.h"

namespace warpsmith {

using runtime::Implementation;

Transformer Implementation::example_transformer() const {
  return Transformer::from_pipeline(std::string(example.pipeline),
                                    role == Role::fitted ? std::optional(example.box) : std::nullopt);
}

const std::vector<StrategyInfo>& list_strategies() {
  static const std::vector<StrategyInfo> records = [] {
    std::vector<StrategyInfo> result;
    for (const Implementation& each : runtime::implementations()) result.push_back(each.info);
    return result;
  }();
  return records;
}

void warm_up(const std::vector<std::string>& families, const TransformOptions& options,
             const Workload& workload) {
  std::vector<const Implementation*> jobs;
  const auto add_jobs = [&](std::string_view family) {
    bool known = false;
    for (const Implementation& each : runtime::implementations()) {
      if (each.role == Implementation::Role::native || each.role == Implementation::Role::fitted) continue;
      if (!family.empty() && each.info.family != family) continue;
      known = true;
      const auto same_job = [&](const Implementation* job) {
        return job->example.pipeline == each.example.pipeline;
      };
      if (std::ranges::none_of(jobs, same_job)) jobs.push_back(&each);
    }
    return known;
  };
  if (families.empty()) add_jobs("");
  for (const std::string& family : families) {
    if (family.empty() || !add_jobs(family == "utm" ? "tmerc" : family == "ups" ? "stere" : family)) {
      fail("unknown family '{}'; `warpsmith strategies` lists them", family);
    }
  }
  for (const Implementation* job : jobs) job->example_transformer().compile(options, workload);
}

}  // namespace warpsmith
