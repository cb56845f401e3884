// Differences and statistics as JSON, format 1.
#include <nlohmann/json.hpp>

#include "warpsmith/ptx.h"

namespace warpsmith::ptx {
namespace {

using Json = nlohmann::ordered_json;

/// PTX strings and file names need not be UTF-8.
std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

/// Appends an array whose elements `write` appends one by one. The lines of a
/// large diff would take many times their size as one document in memory.
template <class Range, class Write>
void append_array(const Range& elements, std::string& out, Write write) {
  out += '[';
  for (const auto& element : elements) {
    if (&element != elements.data()) out += ',';
    write(element);
  }
  out += ']';
}

/// Appends an object, left open for one last member.
void append_open(const Json& object, std::string_view last_member, std::string& out) {
  out += dump(object);
  out.back() = ',';
  out.append("\"").append(last_member).append("\":");
}

Json mix_json(const InstructionMix& mix) {
  Json json = {{"total", mix.total()}};
  for (size_t i = 0; i < instruction_class_count; ++i) {
    json[std::string(to_string(static_cast<InstructionClass>(i)))] = mix.counts[i];
  }
  return json;
}

Json effects_json(const std::vector<EffectChange>& effects) {
  Json json = Json::array();
  for (const EffectChange& change : effects) {
    json.push_back({{"category", change.category},
                    {"opcode", change.opcode},
                    {"gained", change.gained},
                    {"lost", change.lost}});
  }
  return json;
}

Json name_json(const std::string& name) { return name.empty() ? Json() : Json(name); }

Json line_json(const DiffLine& line) {
  constexpr const char* changes[] = {"none", "removed", "added"};
  return {{"change", changes[static_cast<int>(line.change)]},
          {"old_line", line.old_line == 0 ? Json() : Json(line.old_line)},
          {"new_line", line.new_line == 0 ? Json() : Json(line.new_line)},
          {"text", line.text}};
}

}  // namespace

std::string to_json(const Diff& diff) {
  Json renamed = Json::array();
  for (const Renaming& renaming : diff.renamed_entries) {
    renamed.push_back({{"old_name", renaming.old_name}, {"new_name", renaming.new_name}});
  }
  std::string out;
  append_open({{"format", 1},
               {"old_file", diff.old_file},
               {"new_file", diff.new_file},
               {"same", diff.empty()},
               {"count", diff.count()},
               {"renamed_entries", renamed},
               {"effects", effects_json(diff.effects)},
               {"old_mix", mix_json(diff.old_mix)},
               {"new_mix", mix_json(diff.new_mix)}},
              "groups", out);
  append_array(diff.groups, out, [&](const DiffGroup& group) {
    append_open({{"old_name", name_json(group.old_name)},
                 {"new_name", name_json(group.new_name)},
                 {"count", group.count},
                 {"effects", effects_json(group.effects)}},
                "hunks", out);
    append_array(group.hunks, out, [&](const std::vector<DiffLine>& hunk) {
      append_array(hunk, out, [&](const DiffLine& line) { out += dump(line_json(line)); });
    });
    out += '}';
  });
  out += "}\n";
  return out;
}

std::string to_json(const Stats& stats) {
  Json functions = Json::array();
  for (const FunctionStats& function : stats.functions) {
    functions.push_back({{"name", function.name},
                         {"entry", function.entry},
                         {"mix", mix_json(function.mix)},
                         {"registers", function.registers},
                         {"shared_bytes", function.shared_bytes},
                         {"dynamic_shared", function.dynamic_shared},
                         {"local_bytes", function.local_bytes},
                         {"parameter_bytes", function.parameter_bytes}});
  }
  return dump({{"format", 1}, {"functions", functions}, {"opaque_statements", stats.opaque_statements}}) +
         "\n";
}

}  // namespace warpsmith::ptx
