// Holds the grammar and the floors of the forms to ptxas, which judges a sample of every row on every target.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <random>
#include <set>

#include "base/files.h"
#include "registry/decision.h"
#include "registry/text.h"
#include "test/support/environment.h"
#include "warpsmith/detail/names.h"

namespace warpsmith::registry {
namespace {

/// Every spelling of a small row. Of a large one, each alternative once and `most` random combinations.
std::set<std::string> sample(const detail::Form& form, std::size_t most, std::mt19937& random) {
  std::vector<std::vector<std::string>> groups;
  std::size_t combinations = 1;
  for (std::string_view group : split(form.spellings, ' ')) {
    const std::string dot = groups.empty() ? "" : ".";
    auto& choices = groups.emplace_back();
    if (group.starts_with('^')) group.remove_prefix(1);
    if (group.starts_with('?')) choices.emplace_back();
    for (const std::string_view choice : split(group.substr(choices.size()), '|')) {
      const std::size_t star = choice.find('*');
      if (star == std::string_view::npos) {
        choices.push_back(dot + std::string(choice));
        continue;
      }
      for (const int n : {8, 48})
        choices.push_back(fmt::format(".{}{}{}", choice.substr(0, star), n, choice.substr(star + 1)));
    }
    combinations *= choices.size();
  }

  std::set<std::string> spellings;
  const auto add = [&](std::size_t number) {
    std::string spelling;
    for (const auto& choices : groups) {
      spelling += choices[number % choices.size()];
      number /= choices.size();
    }
    spellings.insert(spelling);
  };
  for (std::size_t i = 0; i < std::min(most, combinations); ++i) add(combinations <= most ? i : random());
  std::size_t stride = 1;
  for (const auto& choices : groups) {
    for (std::size_t i = 0; i < choices.size(); ++i) add(i * stride);
    stride *= choices.size();
  }
  return spellings;
}

struct Line {
  std::string text;
  Floor floor;
  std::map<std::string, int> accepted;  // By ptxas: the version for each target.
  std::string complaint;
};

/// The asm text with a register of the right width for each $N.
std::string with_registers(const Binding& binding) {
  std::vector<Port> ports = binding.outputs;
  std::ranges::copy_if(binding.inputs, std::back_inserter(ports),
                       [](const Port& port) { return !port.in_text; });
  std::string text = binding.text;
  for (std::size_t at = text.find('$'); at != std::string::npos; at = text.find('$', at)) {
    text.replace(at, 1, fmt::format("w{}_", bit_width(ports.at(std::stoul(text.substr(at + 1))).type)));
    if (text.compare(at, 3, "w8_") == 0) text.replace(at, 2, "w16");
  }
  return text;
}

std::vector<Line> sample_lines() {
  const char* wanted = std::getenv("WARPSMITH_FORM_SAMPLES");
  std::mt19937 random(1);
  std::map<std::string, Floor> floors;
  for (const detail::Form& form : detail::forms) {
    for (const std::string& spelling : sample(form, wanted ? std::stoul(wanted) : 16, random)) {
      EXPECT_TRUE(detail::form_matches(form.spellings, spelling)) << spelling;
      for (Signature signature : signatures(spelling)) {
        for (int pass = 0; pass < 2; ++pass) {
          std::vector<Argument> arguments;
          for (const std::string& word : usual_operands(signature))
            arguments.push_back(parse_operand(word, 0));
          const Decision decided =
              decide({.spelling = spelling, .arguments = arguments, .in_carry_chain = true});
          if (!decided.binding.text.empty()) floors.emplace(with_registers(decided.binding), decided.floor);
          EXPECT_TRUE(!decided.binding.text.empty() ||
                      decided.reason.find("control flow") != std::string::npos)
              << spelling << ": " << decided.reason;
          if (std::ranges::none_of(signature, &Slot::optional)) break;
          for (Slot& slot : signature) slot.optional = false;
        }
      }
    }
  }
  std::vector<Line> lines;
  lines.reserve(floors.size());
  for (const auto& [text, floor] : floors) lines.push_back({text, floor});
  return lines;
}

/// The errors of ptxas, which reports every line that it refuses, by the index of the line.
std::multimap<std::size_t, std::string> complaints(const std::vector<Line>& lines, const Target& target,
                                                   int version) {
  constexpr int first_line = 5;
  std::string ptx = fmt::format(".version {}.{}\n.target {}\n.address_size 64\n", version / 10, version % 10,
                                target.name());
  ptx +=
      ".entry k() { .reg .pred w1_<99>; .reg .b16 w16_<99>; .reg .b32 w32_<999>; .reg .b64 w64_<99>; .reg "
      ".b128 w128_<9>;\n";
  for (const Line& line : lines) ptx += (line.accepted.contains(target.name()) ? line.text : "") + "\n";
  // A compute_ architecture stops ptxas after its checks.
  const std::string architecture = target.number() <= 75 ? "compute_75" : "compute" + target.name().substr(2);
  const std::string output = test::assemble(ptx + "}\n", architecture).output;

  std::multimap<std::size_t, std::string> found;
  for (const std::string_view message : split(output, '\n')) {
    const std::size_t at = message.find(", line ");
    if (at == std::string_view::npos) continue;
    EXPECT_EQ(message.find("; fatal"), std::string_view::npos) << message;
    const int index = std::stoi(std::string(message.substr(at + 7, 8))) - first_line;
    if (index >= 0 && message.find("; error") != std::string_view::npos)
      found.emplace(index, message.substr(message.find(": ", at)));
  }
  return found;
}

/// A line is accepted if the newest version takes it. Under the oldest, ptxas then names the one that it
/// needs.
void judge(std::vector<Line>& lines, const Target& target) {
  constexpr int newest = 90;
  const std::string name = target.name();
  for (Line& line : lines) line.accepted[name] = target.ptx_version();
  for (const auto& [index, message] : complaints(lines, target, newest)) {
    lines.at(index).accepted.erase(name);
    if (name == "sm_100a" || lines[index].complaint.empty()) lines[index].complaint = message;
  }
  if (target.ptx_version() == newest) return;
  for (const auto& [index, message] : complaints(lines, target, target.ptx_version())) {
    const std::size_t at = message.find("requires PTX ISA");
    if (at == std::string::npos) continue;
    const std::size_t digit = message.find_first_of("0123456789", at);
    int& version = lines.at(index).accepted.at(name);
    version = std::max(version, (message[digit] - '0') * 10 + (message[digit + 2] - '0'));
  }
}

Floor verdict(const Line& line) {
  std::string text;
  for (const Target& target : Target::all()) {
    const auto found = line.accepted.find(target.name());
    text += found == line.accepted.end()
                ? fmt::format(" !{}", target.name())
                : fmt::format(" {}:{}.{}", target.name(), found->second / 10, found->second % 10);
  }
  return Floor::parse(text);
}

TEST(Forms, EveryFloorIsThatOfPtxas) {
  std::vector<Line> lines = sample_lines();
  for (const Target& target : Target::all()) judge(lines, target);

  std::string disagreements;
  std::set<std::string_view> assembled;
  int valid = 0;
  for (const Line& line : lines) {
    const Floor expected = verdict(line);
    if (!expected.empty()) {
      ++valid;
      assembled.insert(std::string_view(line.text).substr(0, line.text.find_first_of(" .;")));
    }
    if (line.floor == expected) continue;
    disagreements += fmt::format("{}\n  ours: {}\n  ptxas: {} {}\n", line.text, line.floor.describe(),
                                 expected.describe(), line.complaint);
  }
  EXPECT_TRUE(disagreements.empty()) << disagreements;
  for (const std::string_view opcode : opcodes()) {
    const bool control = opcode == "bra" || opcode == "brx" || opcode == "call" || opcode == "ret";
    EXPECT_TRUE(control || assembled.contains(opcode)) << opcode;
  }
  fmt::print("{} rows, {} opcodes: {} instructions on {} targets, {} of them valid somewhere\n",
             std::size(detail::forms), opcodes().size(), lines.size(), Target::all().size(), valid);
}

}  // namespace
}  // namespace warpsmith::registry
