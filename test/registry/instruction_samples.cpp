#include "test/registry/instruction_samples.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "base/fail.h"
#include "base/files.h"
#include "ir/arguments.h"
#include "registry/text.h"
#include "test/support/environment.h"

namespace warpsmith::test {
namespace {

using registry::Slot;

std::string register_of(PtxType type) { return fmt::format("{}_", name(type)); }

std::string usual_operand(const Slot& slot) {
  if (slot.kind == Slot::Kind::constant) return std::to_string(slot.domain.usual());
  if (slot.kind == Slot::Kind::sink) return "_";
  if (slot.kind == Slot::Kind::pointer) {
    return slot.type == PtxType::ptr || slot.type == PtxType::ptr_global ? "[b64_]" : "[b32_]";
  }
  const bool untyped = slot.raw || slot.type == PtxType::f16 || slot.type == PtxType::f16x2;
  std::string text = register_of(untyped ? registry::integer_type('b', bit_width(slot.type)) : slot.type);
  if (slot.kind == Slot::Kind::location || slot.kind == Slot::Kind::handle) return "[" + text + "]";
  if (slot.kind == Slot::Kind::vector)
    text = fmt::format("{{{}}}", fmt::join(std::vector(slot.count, text), ", "));
  if (slot.layered) text.replace(1, 3, "u32");
  return slot.predicate == Slot::Presence::always ? text + "|pred_" : text;
}

/// Adds the errors of some lines. A line that stops or crashes ptxas hides those of the others, which are
/// judged again.
void collect(const std::vector<std::string>& lines, std::size_t begin, std::size_t end,
             const std::string& head, const std::string& architecture,
             std::multimap<std::size_t, std::string>& found) {
  if (begin == end) return;
  const char* ptxas = std::getenv("WARPSMITH_NEWEST_PTXAS");
  if (!ptxas || *ptxas == '\0')
    fail("WARPSMITH_NEWEST_PTXAS must name the ptxas of CUDA 13.5, as it does under ctest");
  const ScratchFolder folder;
  write_file_atomically(folder / "k.ptx",
                        fmt::format("{}\n{}\n}}\n", head, fmt::join(&lines[begin], &lines[0] + end, "\n")));
  const ProcessResult result = run_shell(
      fmt::format("cd '{}' && exec '{}' -arch {} k.ptx -o k.out", folder.path(), ptxas, architecture));

  std::multimap<std::size_t, std::string> own;
  bool unplaced = false;
  std::size_t middle = (begin + end) / 2;
  for (const std::string_view message : registry::split(result.output, '\n')) {
    constexpr std::string_view place = "k.ptx, line ";
    const std::size_t at = message.find(place);
    const bool fatal = message.find("fatal") != message.npos;
    if ((!fatal && message.find("error") == message.npos) || message.ends_with("aborted due to errors"))
      continue;
    const std::size_t index =
        at == message.npos ? end : begin + std::stoul(std::string(message.substr(at + place.size(), 8))) - 2;
    const bool placed = index >= begin && index < end;
    if (placed) own.emplace(index, message.substr(message.find(": ", at) + 2));
    if (placed) middle = fatal ? index : std::min(index + 1, end - 1);
    unplaced |= fatal || !placed;
  }
  if (!unplaced &&
      (result.status == 0 || (!own.empty() && result.output.ends_with("aborted due to errors\n"))))
    return found.merge(own);
  if (end - begin == 1) {
    found.emplace(begin, result.output);
    return;
  }
  collect(lines, begin, middle, head, architecture, found);
  collect(lines, middle, middle + 1, head, architecture, found);
  collect(lines, middle + 1, end, head, architecture, found);
}

}  // namespace

std::string Statement::text() const { return fmt::format("{} {};", spelling, fmt::join(operands, ", ")); }

std::set<std::string> sample_spellings(const char* spellings, std::size_t most, std::mt19937& random) {
  std::vector<std::vector<std::string>> groups;
  std::size_t combinations = 1;
  for (const std::string_view group : registry::split(spellings, ' ')) {
    const std::string dot = groups.empty() ? "" : ".";
    auto& choices = groups.emplace_back();
    if (group.starts_with('{')) choices.emplace_back();
    for (const std::string_view choice : registry::alternatives_of(group)) {
      const std::size_t star = choice.find('*');
      if (star == std::string_view::npos) {
        choices.push_back(dot + std::string(choice));
        continue;
      }
      for (const int n : {8, 40, 48})
        choices.push_back(fmt::format(".{}{}{}", choice.substr(0, star), n, choice.substr(star + 1)));
    }
    combinations *= choices.size();
  }

  std::set<std::string> found;
  const auto spell = [&](std::size_t number) {
    std::string spelling;
    for (const auto& choices : groups) {
      spelling += choices[number % choices.size()];
      number /= choices.size();
    }
    return spelling;
  };
  // Most combinations of a record with many rules are no spellings, so those that are get more chances.
  for (std::size_t i = 0; i < std::min(most, combinations); ++i) {
    std::string spelling = spell(combinations <= most ? i : random());
    for (int retry = 0; retry < 16 && combinations > most && i % 4 != 0 && !is_spelling(spelling); ++retry) {
      spelling = spell(random());
    }
    found.insert(spelling);
  }
  std::size_t stride = 1;
  for (const auto& choices : groups) {
    for (std::size_t i = 0; i < choices.size(); ++i) found.insert(spell(i * stride));
    stride *= choices.size();
  }
  return found;
}

Statement usual_statement(const std::string& spelling, const registry::Signature& signature, unsigned given) {
  Statement statement{spelling};
  for (const Slot& slot : signature.slots) {
    if (slot.optional && (std::exchange(given, given >> 1) & 1) == 0) continue;
    if (slot.inside) {
      statement.operands.back().insert(statement.operands.back().size() - 1, ", " + usual_operand(slot));
    } else {
      statement.operands.push_back(usual_operand(slot));
    }
  }
  return statement;
}

registry::Decision decide_on(const std::string& text, registry::Style style) {
  const ptx::Module module = ptx::parse_fragment(text);
  const ptx::Node instruction = module.root().children()[0];
  const std::vector<registry::Argument> arguments =
      ptx::arguments_of(instruction, [](std::string_view name) -> std::optional<registry::Argument> {
        const std::optional<PtxType> type = parse_type(name.substr(0, name.size() - 1));
        return type ? std::optional(ptx::register_argument(*type)) : std::nullopt;
      });
  return registry::decide(
      {.spelling = instruction.opcode(), .arguments = arguments, .style = style, .in_carry_chain = true});
}

std::string emitted_text(const registry::Binding& binding) {
  std::vector<registry::Port> ports = binding.outputs;
  std::ranges::copy_if(binding.inputs, std::back_inserter(ports),
                       [](const registry::Port& port) { return !port.in_text; });
  std::string text = binding.text;
  for (std::size_t at = text.find('$'); at != std::string::npos; at = text.find('$', at)) {
    std::size_t digits = 0;
    const int bits = bit_width(ports.at(std::stoul(text.substr(at + 1, 4), &digits)).type);
    text.replace(at, 1 + digits, bits == 1 ? "pred_" : fmt::format("b{}_", std::max(bits, 16)));
  }
  return text;
}

std::multimap<std::size_t, std::string> complaints(const std::vector<std::string>& lines,
                                                   const Target& target, int version) {
  std::string head = fmt::format(".version {}.{} .target {} .address_size 64 .entry k() {{", version / 10,
                                 version % 10, target.name());
  for (const std::string_view type :
       registry::split("pred b8 u8 s8 b16 u16 s16 f16 b32 u32 s32 f32 b64 u64 s64 f64", ' ')) {
    head += fmt::format(" .reg .{0} {0}_;", type);
  }
  // A line that needs these registers declares them, since old targets have none.
  std::vector<std::string> whole = lines;
  for (std::string& line : whole) {
    if (line.find("b128_") != std::string::npos) line = "{ .reg .b128 b128_; " + line + " }";
  }
  // A compute_ architecture stops ptxas after its checks.
  const std::string architecture = target.number() <= 75 ? "compute_75" : "compute" + target.name().substr(2);
  std::multimap<std::size_t, std::string> found;
  constexpr std::size_t batch = 1000;
  for (std::size_t begin = 0; begin < whole.size(); begin += batch) {
    collect(whole, begin, std::min(begin + batch, whole.size()), head, architecture, found);
  }
  return found;
}

}  // namespace warpsmith::test
