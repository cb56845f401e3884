// The public list of strategies: the two native ones, then those of projections/.
#include "runtime/strategy/list.h"

#include <fmt/core.h>

#include <algorithm>

#include "projections/body/strategies.h"
#include "projections/families/table/table.h"

namespace warpsmith {
namespace {

using projections::Example;
using projections::Strategy;

/// The box at twice its size.
Bounds grown(const Bounds& box) {
  const double dx = (box.xmax - box.xmin) / 2, dy = (box.ymax - box.ymin) / 2;
  return {std::max(box.xmin - dx, -180.0), std::max(box.ymin - dy, -90.0), std::min(box.xmax + dx, 180.0),
          std::min(box.ymax + dy, 90.0)};
}

StrategyInfo with_example(const Example& example, StrategyInfo info) {
  const Bounds& box = example.box;
  TypicalJob& job = info.typical_job;
  job = {
      .pipeline = std::string(example.pipeline), .box = box, .cold_box = example.cold.value_or(grown(box))};
  info.example = {"--pipeline", job.pipeline};
  if (info.direction == "inverse") {
    job.direction = Direction::inverse;
    info.example.emplace_back("--inverse");
  }
  if (info.kind == StrategyKind::fitted) {
    job.area_of_interest = box;
    info.example.insert(info.example.end(),
                        {"--area", fmt::format("{},{},{},{}", box.xmin, box.ymin, box.xmax, box.ymax)});
  }
  info.example.insert(info.example.end(), {"--strategy", info.implementation_id});
  return info;
}

StrategyInfo native(const char* id, const char* library) {
  return with_example(projections::find_family("tmerc")->example,
                      {.implementation_id = id,
                       .family = "*",
                       .direction = "both",
                       .operations = fmt::format("the textbook formulas on {}", library),
                       .precisions = {"fp64", "fp32", "ds"},
                       .domain = "every setup",
                       .guard = "none",
                       .error_contract = "that of the precision"});
}

StrategyInfo describe(const Strategy& strategy) {
  StrategyInfo info = {.implementation_id = strategy.id,
                       .family = std::string(strategy.family),
                       .direction = "both",
                       .operations = strategy.operations,
                       .precisions = {"fp64"},
                       .domain = strategy.domain,
                       .guard = strategy.guard,
                       .error_contract = strategy.error_contract,
                       .fast_path = strategy.has_fast_path};
  if (strategy.direction) info.direction = strategy.direction == Direction::forward ? "forward" : "inverse";
  if (strategy.kind == Strategy::Kind::general) {
    info.kind = StrategyKind::general;
    info.priority = 100;
    if (strategy.has_fast_path) info.fallback = "the family's formulas on Warpsmith's own special functions";
  } else if (strategy.kind == Strategy::Kind::fitted) {
    info.kind = StrategyKind::fitted;
    info.priority = 200;
    info.fallback = "general";
  } else {
    info.kind = StrategyKind::guarded;
    info.priority = 10 + strategy.rank;
    info.fallback = "native";
    info.max_physical_scale_m = projections::max_guarded_scale;
    // Datum steps run in fp64 whatever the precision.
    if (strategy.family == "helmert") info.precisions = {"fp64", "fp32", "ds"};
  }
  return with_example(strategy.example, std::move(info));
}

std::vector<StrategyInfo> all_strategies() {
  std::vector<StrategyInfo> all = {native(runtime::native_gpu_id, "CUDA's libdevice"),
                                   native(runtime::native_cpu_id, "the C library's libm")};
  for (const Strategy& strategy : projections::strategies()) all.push_back(describe(strategy));
  return all;
}

}  // namespace

const Strategy& runtime::code_of(const StrategyInfo& info) {
  return *std::ranges::find(projections::strategies(), info.implementation_id, &Strategy::id);
}

const std::vector<StrategyInfo>& list_strategies() {
  static const auto& all = *new std::vector(all_strategies());
  return all;
}

const StrategyInfo* find_strategy(const std::string& id) {
  const auto found = std::ranges::find(list_strategies(), id, &StrategyInfo::implementation_id);
  return found == list_strategies().end() ? nullptr : &*found;
}

}  // namespace warpsmith
