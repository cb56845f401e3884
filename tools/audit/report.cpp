// Prints a report as text, JSON or SARIF.
#include "tools/audit/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "warpsmith/error.h"

namespace warpsmith::audit {
namespace {

using Json = nlohmann::ordered_json;

constexpr int json_format = 1;

std::string shown(const std::string& file) {
  static const std::string here = std::filesystem::current_path() / "";
  return file.starts_with(here) ? file.substr(here.size()) : file;
}

/// Source text and file names must not drive the terminal.
std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return std::iscntrl(c) && c != '\t'; }, '?');
  return text;
}

std::string message_line(const Location& place, std::string_view label, std::string_view text) {
  const std::string prefix = place.file.empty()
                                 ? "warpsmith-audit"
                                 : fmt::format("{}:{}:{}", shown(place.file), place.line, place.column);
  return printable(fmt::format("{}: {}: {}", prefix, label, text)) + '\n';
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string not_parsed(const Unparsed& unparsed) {
  return fmt::format("{} could not be parsed{}, so it was not fully checked", shown(unparsed.file),
                     unparsed.target.empty() ? "" : " for " + unparsed.target);
}

std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'; }

Json json_place(const Location& place) {
  return {{"file", shown(place.file)}, {"line", place.line}, {"column", place.column}};
}

Json sarif_artifact(const std::string& file) {
  const std::string path = shown(file);
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char c : path) {
    const bool plain = std::isalnum(c) || std::string_view("/-._~").find(c) != std::string_view::npos;
    uri += plain ? std::string(1, c) : fmt::format("%{:02X}", c);
  }
  return {{"uri", uri}};
}

Json sarif_location(const Location& place, Sources& sources) {
  const auto continues_character = [](unsigned char c) { return (c & 0xC0) == 0x80; };
  const auto column = place.column - std::ranges::count_if(sources.line(place).substr(0, place.column - 1),
                                                           continues_character);
  return {{"physicalLocation",
           {{"artifactLocation", sarif_artifact(place.file)},
            {"region", {{"startLine", place.line}, {"startColumn", column}}}}}};
}

Json sarif_text(std::string_view text) { return {{"text", text}}; }

Json sarif_result(const Finding& finding, Sources& sources) {
  Json result = {{"ruleId", name(finding.rule)},
                 {"ruleIndex", static_cast<int>(finding.rule)},
                 {"level", name(finding.severity)},
                 {"message", sarif_text(finding.reason + ". Fix: " + finding.fix + ".")},
                 {"locations", Json::array({sarif_location(finding.location, sources)})}};
  if (finding.definition != finding.location && !finding.definition.file.empty()) {
    result["relatedLocations"].push_back(sarif_location(finding.definition, sources));
  }
  if (finding.edits.empty()) return result;
  Json change = {{"artifactLocation", sarif_artifact(finding.edits[0].file)}};
  for (const Edit& edit : finding.edits) {
    change["replacements"].push_back(
        {{"deletedRegion", {{"byteOffset", edit.offset}, {"byteLength", edit.length}}},
         {"insertedContent", sarif_text(edit.text)}});
  }
  result["fixes"].push_back(
      {{"description", sarif_text(finding.fix)}, {"artifactChanges", Json::array({change})}});
  return result;
}

}  // namespace

std::string to_text(const Report& report, Sources& sources, bool with_notes) {
  std::vector<Finding> ranked = report.findings;
  std::ranges::stable_sort(ranked, std::greater(), &Finding::severity);
  std::string text;
  for (const Finding& finding : ranked) {
    if (finding.severity == Severity::note && !with_notes) break;
    text += message_line(finding.location, name(finding.severity),
                         fmt::format("{} [{}]", finding.reason, name(finding.rule)));
    text += fmt::format("{:5} | {}\n", finding.location.line,
                        printable(std::string(sources.line(finding.location))));
    text +=
        printable(fmt::format("  fix{}: {}", finding.edits.empty() ? "" : " (--fix)", finding.fix)) + '\n';
    if (finding.definition != finding.location) {
      text += message_line(finding.definition, "note", "the statement is in this macro");
    }
  }
  return text;
}

std::string to_json(const Report& report) {
  Json findings = Json::array();
  for (const Finding& finding : report.findings) {
    Json entry = {{"name", name(finding.rule)}, {"severity", name(finding.severity)}};
    entry.update(json_place(finding.location));
    entry.update({{"reason", finding.reason},
                  {"fix", finding.fix},
                  {"fixable", !finding.edits.empty()},
                  {"targets", finding.targets}});
    if (finding.definition != finding.location) entry["macro"] = json_place(finding.definition);
    findings.push_back(std::move(entry));
  }
  Json unparsed = Json::array();
  for (const Unparsed& file : report.unparsed) {
    Json errors = Json::array();
    for (const ParseFailure& failure : file.failures) {
      errors.push_back(json_place(failure.location));
      errors.back()["reason"] = failure.message;
    }
    unparsed.push_back({{"file", shown(file.file)}, {"target", file.target}, {"errors", errors}});
  }
  return dump({{"format", json_format},
               {"files", report.files},
               {"statements", report.statements},
               {"errors", report.count(Severity::error)},
               {"warnings", report.count(Severity::warning)},
               {"notes", report.count(Severity::note)},
               {"suppressed", report.suppressed},
               {"fixed", report.fixed},
               {"floors_checked", report.floors_checked},
               {"findings", findings},
               {"unparsed", unparsed}});
}

std::string to_sarif(const Report& report, Sources& sources) {
  Json driver = {{"name", "warpsmith-audit"}, {"version", version()}};
  for (const RuleInfo& rule : rules) {
    driver["rules"].push_back({{"id", rule.name}, {"shortDescription", sarif_text(rule.summary)}});
  }
  Json invocation = {{"executionSuccessful", report.unparsed.empty()}};
  for (const Unparsed& file : report.unparsed) {
    const ParseFailure& first = file.failures[0];
    Json notice = {{"level", "error"}, {"message", sarif_text(not_parsed(file) + ": " + first.message)}};
    if (!first.location.file.empty()) notice["locations"].push_back(sarif_location(first.location, sources));
    invocation["toolExecutionNotifications"].push_back(std::move(notice));
  }
  Json results = Json::array();
  for (const Finding& finding : report.findings) results.push_back(sarif_result(finding, sources));
  const Json run = {{"tool", {{"driver", driver}}},
                    {"invocations", Json::array({invocation})},
                    {"columnKind", "unicodeCodePoints"},
                    {"results", results}};
  return dump({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
               {"version", "2.1.0"},
               {"runs", Json::array({run})}});
}

std::string to_summary(const Report& report, bool notes_listed) {
  constexpr std::size_t failures_shown = 5;
  std::string text;
  std::set<std::string> unparsed;
  for (const Unparsed& file : report.unparsed) {
    for (std::size_t i = 0; i < std::min(file.failures.size(), failures_shown); ++i) {
      text += message_line(file.failures[i].location, "error", file.failures[i].message);
    }
    text += message_line({}, "error", not_parsed(file));
    unparsed.insert(file.file);
  }
  std::map<Rule, std::size_t> notes;
  for (const Finding& finding : report.findings) {
    if (finding.severity == Severity::note && !notes_listed) ++notes[finding.rule];
  }
  for (const auto& [rule, count] : notes) {
    text += fmt::format("{} of {}, with no known miscompile; --all lists them\n", counted(count, "note"),
                        name(rule));
  }
  text += fmt::format("{} in {}: {}, {}", counted(report.statements, "asm statement"),
                      counted(report.files, "file"), counted(report.count(Severity::error), "error"),
                      counted(report.count(Severity::warning), "warning"));
  if (const std::size_t count = report.count(Severity::note)) text += ", " + counted(count, "note");
  if (report.suppressed > 0) text += fmt::format(", {} suppressed", report.suppressed);
  if (report.fixed > 0) text += fmt::format(", {} fixed", report.fixed);
  if (!unparsed.empty()) text += fmt::format(", {} not parsed", counted(unparsed.size(), "file"));
  if (!report.floors_checked) text += " (pass --arch to check what the target supports)";
  return text + '\n';
}

}  // namespace warpsmith::audit
