// The records of the registry.
#include "runtime/strategy/registry.h"

#include <fmt/core.h>

#include <algorithm>

#include "projections/families/table/table.h"

namespace warpsmith::runtime {
namespace {

using Role = Implementation::Role;

Implementation with_example(Implementation record) {
  StrategyInfo& info = record.info;
  info.example = {"--pipeline", std::string(record.example.pipeline)};
  if (info.direction == "inverse") info.example.emplace_back("--inverse");
  if (record.role == Role::fitted) {
    const Bounds& box = record.example.box;
    info.example.insert(info.example.end(),
                        {"--area", fmt::format("{},{},{},{}", box.xmin, box.ymin, box.xmax, box.ymax)});
  }
  info.example.insert(info.example.end(), {"--strategy", info.implementation_id});
  return record;
}

Implementation native(const char* id, const char* operations) {
  return with_example({{.implementation_id = id,
                        .family = "*",
                        .direction = "both",
                        .operations = operations,
                        .precisions = {"fp64", "fp32", "ds"},
                        .domain = "every setup",
                        .guard = "none",
                        .error_contract = "that of the precision"},
                       Role::native,
                       projections::find_family("tmerc")->example});
}

Implementation record_of(const projections::Strategy& strategy) {
  const bool guarded = strategy.kind == Role::guarded, fitted = strategy.kind == Role::fitted;
  StrategyInfo info = {.implementation_id = strategy.id,
                       .family = std::string(strategy.family),
                       .direction = !strategy.direction                        ? "both"
                                    : strategy.direction == Direction::forward ? "forward"
                                                                               : "inverse",
                       .operations = strategy.operations,
                       .precisions = {"fp64"},
                       .domain = strategy.domain,
                       .guard = strategy.guard,
                       .error_contract = strategy.error_contract,
                       .fallback = fitted ? "general" : "native",
                       .priority = (guarded  ? 10
                                    : fitted ? 200
                                             : 100) +
                                   strategy.rank};
  if (guarded) info.max_physical_scale_m = projections::max_guarded_scale;
  // Datum steps run in fp64 whatever the precision.
  if (guarded && strategy.family == "helmert") info.precisions = {"fp64", "fp32", "ds"};
  return with_example({std::move(info), strategy.kind, strategy.example, &strategy});
}

std::vector<Implementation> build() {
  std::vector<Implementation> records = {native(native_gpu_id, "CUDA's libdevice"),
                                         native(native_cpu_id, "the C library's libm")};
  for (const projections::Strategy& strategy : projections::strategies())
    records.push_back(record_of(strategy));
  return records;
}

}  // namespace

Bounds Implementation::cold_box() const {
  if (example.cold) return *example.cold;
  const Bounds& box = example.box;
  const double dx = (box.xmax - box.xmin) / 2, dy = (box.ymax - box.ymin) / 2;
  return {std::max(box.xmin - dx, -180.0), std::max(box.ymin - dy, -90.0), std::min(box.xmax + dx, 180.0),
          std::min(box.ymax + dy, 90.0)};
}

std::span<const Implementation> implementations() {
  static const std::vector<Implementation> records = build();
  return records;
}

const Implementation* find_implementation(std::string_view id) {
  for (const Implementation& implementation : implementations()) {
    if (implementation.info.implementation_id == id) return &implementation;
  }
  return nullptr;
}

}  // namespace warpsmith::runtime
