// `warpsmith strategies`: the registry of implementations, with their qualifications.
#include <fmt/core.h>

#include <memory>
#include <nlohmann/json.hpp>
#include <set>

#include "runtime/strategy/qualifications.h"
#include "tools/cli/command.h"
#include "tools/cli/json_output.h"
#include "tools/cli/strategy_report.h"

namespace warpsmith::cli {

using Json = nlohmann::ordered_json;

void warn_of_ignored_qualifications(const runtime::Processor* processor) {
  for (const std::string& warning : qualification_warnings())
    fmt::print(stderr, "warpsmith: warning: {}\n", warning);
  if (!processor) return;
  std::set<std::string> reported;
  for (const Qualification& row : list_qualifications()) {
    const bool same_kind =
        row.device.starts_with("sm_") == (processor->kind == runtime::Processor::Kind::cuda);
    if (row.file.empty() || !same_kind || runtime::applies_to(row, *processor)) continue;
    if (!reported.insert(row.file).second) continue;
    fmt::print(stderr, "warpsmith: warning: ignoring {}, because it was measured on other hardware: {}\n",
               row.file, row.hardware);
  }
}

std::string describe_policies(const Qualification& row) {
  if (!row.automatic) return row.accelerated ? "accelerated only" : "off";
  const std::string threshold = row.min_elements > 1 ? fmt::format(" from {} points", row.min_elements) : "";
  return fmt::format("auto{}{}", threshold, row.accelerated ? ", accelerated" : " only");
}

Json to_json(const Qualification& row) {
  Json policies = Json::array();
  if (row.automatic) policies.push_back("auto");
  if (row.accelerated) policies.push_back("accelerated");
  return {{"device", row.device},
          {"fp32_to_fp64_ratio", row.fp32_to_fp64_ratio ? Json(row.fp32_to_fp64_ratio) : Json()},
          {"policies", policies},
          {"min_elements", row.automatic ? Json(row.min_elements) : Json()},
          {"hardware", row.hardware},
          {"measured", row.measured},
          {"evidence", row.evidence},
          {"file", row.file.empty() ? Json() : Json(row.file)}};
}

namespace {

Json record_of(const StrategyInfo& info) {
  Json qualifications = Json::array();
  for (const Qualification& row : list_qualifications()) {
    if (row.implementation_id == info.implementation_id) qualifications.push_back(to_json(row));
  }
  return {{"implementation_id", info.implementation_id},
          {"family", info.family},
          {"direction", info.direction},
          {"operations", info.operations},
          {"precisions", info.precisions},
          {"domain", info.domain},
          {"guard", info.guard},
          {"error_contract", info.error_contract},
          {"max_physical_scale_m", info.max_physical_scale_m ? Json(*info.max_physical_scale_m) : Json()},
          {"fallback", info.fallback.empty() ? Json() : Json(info.fallback)},
          {"priority", info.priority},
          {"example", info.example},
          {"qualifications", qualifications}};
}

void print_table() {
  std::set<std::string> sources;
  for (const StrategyInfo& info : list_strategies()) {
    std::string where;
    for (const Qualification& row : list_qualifications()) {
      if (row.implementation_id != info.implementation_id) continue;
      const std::string label = row.device + (row.file.empty() ? "" : " (saved)");
      where += fmt::format("{}{}: {}", where.empty() ? "" : "; ", label, describe_policies(row));
      sources.insert(fmt::format("{}: {}", label, row.evidence));
    }
    if (where.empty()) where = info.fallback.empty() ? "always available" : "not qualified";
    fmt::print("{:<39}{}\n", info.implementation_id, where);
  }
  fmt::print("\nEvidence\n");
  for (const std::string& source : sources) fmt::print("  {}\n", source);
}

}  // namespace

void add_strategies(Command root) {
  Command command = root.subcommand("strategies", "List the implementations, and where each is qualified");
  const auto json = std::make_shared<bool>();
  command.flag("--json", *json, "Print every field, as JSON");
  command.action([json] {
    warn_of_ignored_qualifications();
    if (*json) {
      Json records = Json::array();
      for (const StrategyInfo& info : list_strategies()) records.push_back(record_of(info));
      print_json(records);
    } else {
      print_table();
    }
    return Status::success;
  });
}

}  // namespace warpsmith::cli
