// The public calls that need a Transformer's help: warming the caches, and looking into a workload.
#include "warpsmith/strategies.h"

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "emit/trace/body.h"
#include "warpsmith/profiling.h"

namespace warpsmith {

int hot_instruction_count(const Transformer& transformer, const TransformOptions& options,
                          const Workload& workload) {
  return transformer.body(options, workload).traced().hot_cost();
}

void warm_up(const std::vector<std::string>& families, const TransformOptions& options,
             const Workload& workload) {
  std::set<std::string> pipelines;
  const auto add_jobs = [&](std::string_view family) {
    bool known = false;
    for (const StrategyInfo& each : list_strategies()) {
      if (each.kind == StrategyKind::native || each.kind == StrategyKind::fitted) continue;
      if (!family.empty() && each.family != family) continue;
      known = true;
      pipelines.insert(each.typical_job.pipeline);
    }
    return known;
  };
  if (families.empty()) add_jobs("");
  for (const std::string& family : families) {
    if (family.empty() || !add_jobs(family == "utm" ? "tmerc" : family == "ups" ? "stere" : family)) {
      fail("unknown family '{}'; `warpsmith strategies` lists them", family);
    }
  }
  for (const std::string& pipeline : pipelines)
    Transformer::from_pipeline(pipeline).compile(options, workload);
}

}  // namespace warpsmith
