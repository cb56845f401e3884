// Differences and statistics for people to read.
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "warpsmith/ptx.h"

namespace warpsmith::ptx {
namespace {

constexpr std::string_view bold = "\x1b[1m";
constexpr std::string_view red = "\x1b[31m";
constexpr std::string_view green = "\x1b[32m";
constexpr std::string_view cyan = "\x1b[36m";

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

InstructionClass class_at(size_t index) { return static_cast<InstructionClass>(index); }

class DiffWriter {
 public:
  explicit DiffWriter(bool color) : color_(color) {}

  std::string write(const Diff& diff) && {
    line(bold, "--- ", diff.old_file);
    line(bold, "+++ ", diff.new_file);
    summary(diff);
    for (const DiffGroup& each : diff.groups) group(each);
    return std::move(out_);
  }

 private:
  static constexpr size_t max_effect_rows = 24;

  void line(std::string_view style, std::string_view prefix, std::string_view text) {
    const bool styled = color_ && !style.empty();
    if (styled) out_ += style;
    out_.append(prefix).append(text).append(styled ? "\x1b[0m\n" : "\n");
  }

  void summary(const Diff& diff) {
    const size_t functions = std::ranges::count_if(diff.groups, [](const DiffGroup& group) {
      return !group.old_name.empty() || !group.new_name.empty();
    });
    std::string places = functions == 0 ? "" : " in " + counted(functions, "function");
    if (functions < diff.groups.size())
      places += functions == 0 ? " at module level" : " and at module level";
    line({}, counted(diff.count(), "difference"), places);
    for (const Renaming& renaming : diff.renamed_entries) line({}, to_text(renaming), "");

    if (diff.effects.empty()) line({}, "effects: ", "none gained or lost");
    const size_t rows = std::min(diff.effects.size(), max_effect_rows);
    for (const EffectChange& change : std::span(diff.effects).first(rows)) {
      const auto describe = [&](size_t count) {
        return fmt::format("{}: {}{}", change.category, change.opcode,
                           count == 1 ? "" : fmt::format(" ({} times)", count));
      };
      if (change.lost > 0) line(red, "lost ", describe(change.lost));
      if (change.gained > 0) line(green, "gained ", describe(change.gained));
    }
    if (rows < diff.effects.size())
      line({}, "and changes to ", counted(diff.effects.size() - rows, "lesser effect"));

    std::string mix = fmt::format("{} -> {}", diff.old_mix.total(), diff.new_mix.total());
    for (size_t i = 0; i < instruction_class_count; ++i) {
      const auto change = static_cast<std::ptrdiff_t>(diff.new_mix.counts[i] - diff.old_mix.counts[i]);
      if (change != 0) mix += fmt::format(", {} {:+}", to_string(class_at(i)), change);
    }
    line({}, "instructions: ", mix);
  }

  static std::string title(const DiffGroup& group) {
    if (group.old_name.empty()) return group.new_name.empty() ? "module level" : group.new_name + " (added)";
    if (group.new_name.empty()) return group.old_name + " (removed)";
    return group.old_name == group.new_name ? group.old_name : group.old_name + " -> " + group.new_name;
  }

  void group(const DiffGroup& group) {
    out_ += '\n';
    line(bold, title(group), ": " + counted(group.count, "difference"));
    for (const std::vector<DiffLine>& hunk : group.hunks) {
      std::string place = "@@";
      const auto old_start = std::ranges::find_if(hunk, &DiffLine::old_line);
      const auto new_start = std::ranges::find_if(hunk, &DiffLine::new_line);
      if (old_start != hunk.end()) place += fmt::format(" -{}", old_start->old_line);
      if (new_start != hunk.end()) place += fmt::format(" +{}", new_start->new_line);
      line(cyan, place, " @@");
      for (const DiffLine& each : hunk) {
        if (each.change == DiffLine::Change::none) line({}, " ", each.text);
        if (each.change == DiffLine::Change::removed) line(red, "-", each.text);
        if (each.change == DiffLine::Change::added) line(green, "+", each.text);
      }
    }
  }

  const bool color_;
  std::string out_;
};

}  // namespace

std::string to_text(const Diff& diff, bool color) {
  return diff.empty() ? "" : DiffWriter(color).write(diff);
}

std::string to_text(const Renaming& renaming) {
  return fmt::format("renamed kernel: {} -> {}", renaming.old_name, renaming.new_name);
}

std::string to_text(const Stats& stats) {
  std::string out;
  for (const FunctionStats& function : stats.functions) {
    std::string mix;
    for (size_t i = 0; i < instruction_class_count; ++i) {
      if (function.mix.counts[i] > 0)
        mix += fmt::format(", {} {}", to_string(class_at(i)), function.mix.counts[i]);
    }
    std::string registers;
    size_t total = 0;
    for (const auto& [type, count] : function.registers) {
      registers += fmt::format(", {} {}", type, count);
      total += count;
    }
    out += fmt::format(
        "{} {}\n  instructions  {}{}\n  registers     {}{}\n  bytes         shared {}{}, local {}, "
        "parameters {}\n",
        function.entry ? "kernel" : "function", function.name, function.mix.total(), mix, total, registers,
        function.shared_bytes, function.dynamic_shared ? " + dynamic" : "", function.local_bytes,
        function.parameter_bytes);
  }
  return out + fmt::format("{}, {}\n", counted(stats.functions.size(), "function"),
                           counted(stats.opaque_statements, "opaque statement"));
}

}  // namespace warpsmith::ptx
