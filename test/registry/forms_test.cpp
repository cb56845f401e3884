// Holds the forms and their floors to ptxas, which judges a sample of every record on every target.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "registry/text.h"
#include "test/registry/instruction_samples.h"
#include "warpsmith/detail/names.h"

namespace warpsmith::registry {
namespace {

struct Line {
  std::string text;
  Floor floor;
  std::map<std::string, int> accepted;  // By ptxas: the version for each target.
  std::string complaint;
};

/// Each sampled instruction as a person would write it, and as the builder emits it if that differs.
std::vector<Line> sample_lines() {
  const char* wanted = std::getenv("WARPSMITH_FORM_SAMPLES");
  std::mt19937 random(1);
  std::map<std::string, Floor> floors;
  for (const char* form : detail::form_spellings) {
    bool has_spelling = false;
    for (const std::string& spelling :
         test::sample_spellings(form, wanted ? std::stoul(wanted) : 12, random)) {
      EXPECT_TRUE(detail::form_matches(form, spelling)) << spelling;
      for (const Signature& signature : signatures(spelling)) {
        has_spelling = true;
        if (std::ranges::count(signature.slots, Slot::Kind::rest, &Slot::kind) > 0) continue;
        for (unsigned given = 0; given < 1U << std::ranges::count_if(signature.slots, &Slot::optional);
             ++given) {
          const std::string text = test::usual_statement(spelling, signature, given).text();
          const Decision written = test::decide_on(text, Style::written);
          EXPECT_FALSE(written.refused() && !written.binding.error.empty()) << text << ": " << written.reason;
          const Decision built = test::decide_on(text, Style::statement);
          if (built.binding.text.starts_with('{'))
            floors.emplace(test::emitted_text(built.binding), built.floor);
          // The parameters of a function cannot be named in a kernel.
          if (!has_modifier(spelling, "param::func")) floors.emplace(text, written.floor);
        }
      }
    }
    EXPECT_TRUE(has_spelling) << form;
  }
  std::vector<Line> lines;
  lines.reserve(floors.size());
  for (const auto& [text, floor] : floors) lines.push_back({text, floor});
  return lines;
}

/// A line is accepted if the newest version takes it. Under the oldest, ptxas then names the one that it
/// needs.
void judge(std::vector<Line>& lines, const Target& target) {
  const std::string name = target.name();
  std::vector<std::string> texts;
  for (Line& line : lines) {
    line.accepted[name] = target.ptx_version();
    texts.push_back(line.text);
  }
  for (const auto& [index, message] : test::complaints(texts, target, test::newest_ptx_version)) {
    Line& line = lines.at(index);
    line.accepted.erase(name);
    texts[index].clear();
    if (line.floor.accepts(target) || line.complaint.empty()) line.complaint = message;
  }
  for (const auto& [index, message] : test::complaints(texts, target, target.ptx_version())) {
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
  for (const Line& line : lines) {
    const Floor expected = verdict(line);
    if (!expected.empty())
      assembled.insert(std::string_view(line.text).substr(0, line.text.find_first_of(" .;")));
    if (line.floor == expected) continue;
    disagreements += fmt::format("{}\n  ours: {}\n  ptxas: {} # {}\n", line.text, line.floor.describe(),
                                 expected.describe(), line.complaint);
  }
  EXPECT_TRUE(disagreements.empty()) << disagreements;
  for (const std::string_view opcode : opcodes()) {
    EXPECT_TRUE(opcode == "bra" || opcode == "brx" || opcode == "call" || assembled.contains(opcode))
        << opcode;
  }
  fmt::print("{} records, {} opcodes: {} instructions on {} targets\n", std::size(detail::form_spellings),
             opcodes().size(), lines.size(), Target::all().size());
}

}  // namespace
}  // namespace warpsmith::registry
