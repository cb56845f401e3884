// `warpsmith strategies`: the list of strategies, with their qualifications.
#include <fmt/core.h>

#include <memory>
#include <nlohmann/json.hpp>
#include <set>

#include "tools/cli/job.h"
#include "tools/cli/json_output.h"
#include "tools/cli/strategy_report.h"

namespace warpsmith::cli {

namespace {

using Json = nlohmann::ordered_json;

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace

void warn_of_ignored_qualifications(const Processor* processor) {
  for (const std::string& warning : qualification_warnings())
    fmt::print(stderr, "warpsmith: warning: {}\n", warning);
  if (!processor) return;
  std::set<std::string> reported;
  for (const Qualification& row : list_qualifications()) {
    const bool same_kind = row.device.starts_with("sm_") == (processor->kind == Processor::Kind::cuda);
    if (row.file.empty() || !same_kind || row.applies_to(*processor)) continue;
    if (!reported.insert(row.file).second) continue;
    fmt::print(stderr, "warpsmith: warning: ignoring {}, because it was measured on other hardware: {}\n",
               row.file, row.hardware);
  }
}

Backend backend_to_measure(const std::string& name) {
  const Backend backend = parse_backend(name);
  if (backend != Backend::automatic) return backend;
  return describe_processor().kind == Processor::Kind::cuda ? Backend::cuda : Backend::cpu;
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
          {"baseline", row.baseline},
          {"file", text_or_null(row.file)},
          {"release", text_or_null(row.release)},
          {"date", text_or_null(row.date)}};
}

namespace {

Json record_of(const StrategyInfo& info) {
  Json qualifications = Json::array();
  for (const Qualification& row : list_qualifications()) {
    if (row.implementation_id == info.implementation_id) qualifications.push_back(to_json(row));
  }
  return {{"implementation_id", info.implementation_id},
          {"kind", std::array{"native", "general", "fitted", "guarded"}[static_cast<int>(info.kind)]},
          {"fast_path", info.fast_path},
          {"family", info.family},
          {"direction", info.direction},
          {"operations", info.operations},
          {"precisions", info.precisions},
          {"domain", info.domain},
          {"guard", info.guard},
          {"error_contract", info.error_contract},
          {"max_physical_scale_m", info.max_physical_scale_m ? Json(*info.max_physical_scale_m) : Json()},
          {"fallback", text_or_null(info.fallback)},
          {"priority", info.priority},
          {"example", info.example},
          {"qualifications", qualifications}};
}

const char* standing_of(const StrategyInfo& info) {
  switch (info.kind) {
    case StrategyKind::native:
      return "on request, and for fp32 and ds";
    case StrategyKind::general:
      return info.fast_path ? "the default" : "the default (no fast path: the textbook formulas)";
    case StrategyKind::fitted:
      return "the default where a fit pays";
    case StrategyKind::guarded:
      break;
  }
  return "where qualified";
}

void print_table() {
  std::set<std::string> sources;
  for (const StrategyInfo& info : list_strategies()) {
    std::string when = standing_of(info);
    for (const Qualification& row : list_qualifications()) {
      if (row.implementation_id != info.implementation_id) continue;
      const std::string label = row.device + (row.file.empty() ? " with the default off" : " (saved)");
      when += fmt::format("; {}: {}", label, describe_policies(row));
      sources.insert(fmt::format("{}: {}", label, row.provenance()));
    }
    fmt::print("{:<39}{}\n", info.implementation_id, when);
  }
  fmt::print("\nEvidence\n");
  for (const std::string& source : sources) fmt::print("  {}\n", source);
}

}  // namespace

void add_strategies(Command root) {
  Command command = root.subcommand("strategies", "List the strategies, and when each is chosen");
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
