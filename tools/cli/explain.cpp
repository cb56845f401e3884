// `warpsmith explain`: the operations of a job, and the strategy chosen for each of its stages.
#include <fmt/core.h>

#include <limits>
#include <memory>
#include <nlohmann/json.hpp>

#include "tools/cli/job.h"
#include "tools/cli/json_output.h"
#include "tools/cli/strategy_report.h"

namespace warpsmith::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::uint64_t any_size = std::numeric_limits<std::uint64_t>::max();

struct Arguments {
  Job job;
  std::string device;
  std::uint64_t size = any_size;
  std::string dimensions = "2";
  bool json = false;
};

Json box_json(const Bounds& box) { return {box.xmin, box.ymin, box.xmax, box.ymax}; }

Json operation_json(const OperationInfo& operation) {
  Json grids = Json::array();
  for (const GridInfo& grid : operation.grids)
    grids.push_back({{"name", grid.name}, {"available", grid.available}});
  return {{"name", operation.name},
          {"accuracy", operation.accuracy ? Json(*operation.accuracy) : Json()},
          {"area_name", operation.area_name},
          {"area", operation.area ? box_json(*operation.area) : Json()},
          {"grids", grids},
          {"ballpark", operation.ballpark},
          {"usable", operation.usable},
          {"pipeline", operation.pipeline}};
}

Json decision_json(const Decision& decision) {
  Json result = {{"family", decision.family},
                 {"operation", decision.operation},
                 {"implementation_id", decision.implementation_id},
                 {"fallback", decision.fallback},
                 {"reason", decision.reason}};
  if (const auto& fit = decision.fit) {
    result["fit"] = {
        {"form", fit->form}, {"domain", box_json(fit->domain)}, {"terms", fit->terms}, {"error", fit->error}};
  }
  return result;
}

std::string box_text(const Bounds& box) {
  return fmt::format("x {:.9g} to {:.9g}, y {:.9g} to {:.9g}", box.xmin, box.xmax, box.ymin, box.ymax);
}

void print_operation(std::size_t position, const OperationInfo& operation) {
  fmt::print("  {}. {}{}{}\n", position, operation.name, operation.ballpark ? " (ballpark)" : "",
             operation.usable ? "" : " (not usable)");
  fmt::print("     accuracy: {}\n",
             operation.accuracy ? fmt::format("{} m", *operation.accuracy) : "unknown");
  if (operation.area) {
    fmt::print("     area: {}{}{}\n", box_text(*operation.area), operation.area_name.empty() ? "" : "; ",
               operation.area_name);
  }
  for (const GridInfo& grid : operation.grids) {
    fmt::print("     grid: {}{}\n", grid.name, grid.available ? "" : " (missing)");
  }
  fmt::print("     pipeline: {}\n", operation.pipeline);
}

void print_text(const Explanation& explanation, const Processor& processor) {
  fmt::print("Operations\n");
  for (std::size_t i = 0; i < explanation.operations.size(); ++i)
    print_operation(i, explanation.operations[i]);
  fmt::print("Decisions for {}\n", processor.name);
  if (explanation.decisions.empty()) fmt::print("  none: no stage has more than one strategy\n");
  for (const Decision& decision : explanation.decisions) {
    fmt::print("  {} {}: {}{}\n     {}\n", decision.family, decision.operation, decision.implementation_id,
               decision.fallback ? " (fallback)" : "", decision.reason);
    if (const auto& fit = decision.fit) {
      fmt::print("     {} fit of {} terms over {}; {:.2g} m from the reference\n", fit->form, fit->terms,
                 box_text(fit->domain), fit->error);
    }
  }
  if (explanation.error) fmt::print("Measured error: {:.2g} m from the reference\n", *explanation.error);
}

Status explain(const Arguments& arguments) {
  Workload workload{.device = arguments.device, .dimensions = std::stoi(arguments.dimensions)};
  if (arguments.size != any_size) workload.size = arguments.size;
  const Transformer transformer = arguments.job.transformer();
  const Explanation explanation = transformer.explain_strategy(arguments.job.options(), workload);
  const Processor processor = describe_processor(workload);
  warn_of_ignored_qualifications(&processor);
  if (!arguments.json) {
    print_text(explanation, processor);
    return Status::success;
  }
  Json operations = Json::array(), decisions = Json::array();
  for (const OperationInfo& operation : explanation.operations)
    operations.push_back(operation_json(operation));
  for (const Decision& decision : explanation.decisions) decisions.push_back(decision_json(decision));
  print_json({{"device", processor.name},
              {"operations", operations},
              {"decisions", decisions},
              {"error", explanation.error ? Json(*explanation.error) : Json()},
              {"warnings", transformer.warnings()}});
  return Status::success;
}

}  // namespace

void add_explain(Command root) {
  Command command =
      root.subcommand("explain", "Show a job's operations, and how each stage will be computed");
  const auto arguments = std::make_shared<Arguments>();
  arguments->job.declare(command);
  command.option(
      "--device", arguments->device,
      "cpu, cuda, or a target such as sm_89, which needs no GPU; by default the GPU if there is one");
  command.option("--size", arguments->size, "The number of points; by default, more than any threshold");
  command.choice("--dimensions", arguments->dimensions, {"2", "3", "4"}, "The number of columns");
  command.flag("--json", arguments->json, "Print JSON");
  command.action([arguments] { return explain(*arguments); });
}

}  // namespace warpsmith::cli
