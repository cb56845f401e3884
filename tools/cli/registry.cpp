// `warpsmith intrinsics` and `warpsmith lowering`: the registry from the command line.
#include "warpsmith/registry.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tools/cli/command.h"
#include "tools/cli/json_output.h"

namespace warpsmith::cli {
namespace {

using Json = nlohmann::ordered_json;

template <class Range, class Convert>
std::vector<std::string> texts(const Range& range, Convert convert) {
  std::vector<std::string> result;
  result.reserve(range.size());
  for (const auto& item : range) result.emplace_back(convert(item));
  return result;
}

std::string join(const std::vector<std::string>& words, std::string_view separator = ", ") {
  return fmt::to_string(fmt::join(words, separator));
}

/// The lowest PTX version for each target that accepts it.
Json to_json(const Floor& floor) {
  Json targets = Json::object();
  for (const Target& target : floor.targets()) {
    const int version = *floor.ptx_version(target);
    targets[target.name()] = fmt::format("{}.{}", version / 10, version % 10);
  }
  return {{"summary", floor.describe()}, {"targets", targets}};
}

// Intrinsics.

std::string token_text(const TypeToken& token) {
  using Kind = TypeToken::Kind;
  if (token.concrete()) return llvm_type(token);
  const char* kind = token.kind == Kind::any_integer   ? "anyint"
                     : token.kind == Kind::any_float   ? "anyfloat"
                     : token.kind == Kind::any_pointer ? "anyptr"
                                                       : "same";
  return fmt::format("{}#{}", kind, token.slot);
}

Json to_json(std::span<const Intrinsic::Note> notes, const char* key) {
  Json array = Json::array();
  for (const Intrinsic::Note& note : notes) array.push_back({{"position", note.position}, {key, note.text}});
  return array;
}

Json to_json(const Intrinsic& record) {
  Json ranges = Json::array();
  for (const Intrinsic::Range& range : record.ranges) {
    ranges.push_back({{"position", range.position}, {"lower", range.lower}, {"upper", range.upper}});
  }
  const Overlay* row = overlay(record);
  const std::string_view unselectable = why_unselectable(record);
  return {{"name", record.name},
          {"results", texts(record.results, token_text)},
          {"parameters", texts(record.parameters, token_text)},
          {"properties", texts(record.properties, std::identity())},
          {"immediates", std::vector(record.immediates.begin(), record.immediates.end())},
          {"ranges", ranges},
          {"argument_names", to_json(record.argument_names, "name")},
          {"argument_attributes", to_json(record.argument_attributes, "attribute")},
          {"overloaded", overloaded(record)},
          {"observability", name(observability_class(record))},
          {"convergent", convergent(record)},
          {"overlay", row ? Json(row->reason) : Json()},
          {"floor", to_json(intrinsic_floor(record))},
          {"unselectable", unselectable.empty() ? Json() : Json(unselectable)}};
}

void print_record(const Intrinsic& record) {
  std::vector<std::string> parameters = texts(record.parameters, token_text);
  for (const int position : record.immediates) parameters[position - 1].insert(0, "constant ");
  for (const Intrinsic::Note& note : record.argument_names)
    parameters[note.position - 1].append(" ").append(note.text);
  for (const Intrinsic::Range& range : record.ranges) {
    if (range.position > 0)
      parameters[range.position - 1] += fmt::format(" in [{}, {})", range.lower, range.upper);
  }
  const std::string_view unselectable = why_unselectable(record);
  fmt::print(
      "{}({}) -> {}  [{}{}]  {}\n", record.name, join(parameters),
      record.results.empty() ? "void" : join(texts(record.results, token_text)),
      name(observability_class(record)), convergent(record) ? ", convergent" : "",
      unselectable.empty() ? intrinsic_floor(record).describe() : fmt::format("no target: {}", unselectable));
}

// Lowering.

std::string result_text(const Lowering& lowered) {
  return lowered.results.empty() ? "void"
                                 : join(texts(lowered.results, [](PtxType type) { return name(type); }));
}

Json to_json(const Lowering& lowered) {
  const bool refused =
      lowered.tier == Lowering::Tier::unregistered || lowered.tier == Lowering::Tier::forbidden;
  Json contract;
  if (const auto& known = lowered.contract) {
    contract = {{"effects", name(known->effects)},   {"convergent", known->convergent},
                {"brackets", known->brackets},       {"has_result", known->has_result},
                {"reads_carry", known->reads_carry}, {"writes_carry", known->writes_carry}};
  }
  return {{"tier", name(lowered.tier)},
          {"result", refused ? Json() : Json(result_text(lowered))},
          {"operands", lowered.operands},
          {"intrinsics", lowered.intrinsics},
          {"asm", lowered.asm_text.empty() ? Json() : Json(lowered.asm_text)},
          {"constraints", lowered.asm_text.empty() ? Json() : Json(lowered.constraints)},
          {"contract", contract},
          {"floor", to_json(lowered.floor)},
          {"available", lowered.available},
          {"reason", lowered.reason}};
}

void print_lowering(const Lowering& lowered) {
  const auto line = [](std::string_view key, std::string_view text) {
    if (!text.empty()) fmt::print("{:<12} {}\n", fmt::format("{}:", key), text);
  };
  line("tier", name(lowered.tier));
  line("operands", join(lowered.operands, " "));
  if (lowered.tier < Lowering::Tier::unregistered) line("result", result_text(lowered));
  line("intrinsics", join(lowered.intrinsics));
  line("asm", lowered.asm_text);
  line("constraints", lowered.constraints);
  if (const auto& contract = lowered.contract) {
    line("contract",
         fmt::format("{}{}", name(contract->effects), contract->convergent ? ", convergent" : ""));
  }
  if (lowered.tier != Lowering::Tier::unregistered) line("floor", lowered.floor.describe());
  line("reason", lowered.reason);
}

}  // namespace

void add_intrinsics(Command root) {
  struct Options {
    std::string prefix;
    bool json = false;
  };
  const auto options = std::make_shared<Options>();
  Command command =
      root.subcommand("intrinsics", "List LLVM's NVVM intrinsics with their attributes and floors");
  command.option("PREFIX", options->prefix, "The start of a name; llvm.nvvm. may be left out");
  command.flag("--json", options->json, "Print JSON");
  command.action([options] {
    const std::span<const Intrinsic> records = matching(options->prefix);
    if (options->json) {
      Json array = Json::array();
      for (const Intrinsic& record : records) array.push_back(to_json(record));
      print_json(array);
    } else if (records.empty()) {
      intrinsic(options->prefix);  // Throws, with the nearest names.
    } else {
      for (const Intrinsic& record : records) print_record(record);
    }
    return Status::success;
  });
}

void add_lowering(Command root) {
  struct Options {
    std::string spelling;
    std::vector<std::string> operands;
    std::string target;
    bool json = false;
  };
  const auto options = std::make_shared<Options>();
  Command command = root.subcommand("lowering", "Say how the builder lowers a PTX instruction");
  command.option("SPELLING", options->spelling, "The opcode and its modifiers, such as add.rn.f32");
  command.require("SPELLING");
  command.option("TYPE", options->operands,
                 "The source operands: types (f32, ptr.shared), constants or special registers; the usual "
                 "ones by default");
  command.option("--target", options->target, "Also check the floor against this target, such as sm_90a");
  command.flag("--json", options->json, "Print JSON");
  command.action([options] {
    std::optional<Target> target;
    if (!options->target.empty()) target = Target::parse(options->target);
    const Lowering lowered = lowering(options->spelling, options->operands, target);
    options->json ? print_json(to_json(lowered)) : print_lowering(lowered);
    return Status::success;
  });
}

}  // namespace warpsmith::cli
