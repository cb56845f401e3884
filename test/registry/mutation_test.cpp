// Mutates the spellings and operands of every form, and compares the registry's verdict with that of ptxas.
// WARPSMITH_MUTATIONS and WARPSMITH_SEED choose another sample.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <regex>

#include "registry/text.h"
#include "test/registry/instruction_samples.h"
#include "warpsmith/detail/names.h"

namespace warpsmith::registry {
namespace {

using test::Statement;

std::string_view spelling_of(std::string_view text) { return text.substr(0, text.find(' ')); }

class Mutator {
 public:
  explicit Mutator(unsigned seed) : random_(seed) {
    for (const std::string_view opcode : opcodes()) {
      std::ranges::copy(modifiers_[opcode] = modifiers_of(opcode), std::back_inserter(all_modifiers_));
    }
  }

  std::mt19937& random() { return random_; }
  template <class Range>
  auto pick(const Range& range) {
    return *std::next(std::begin(range), random_() % std::size(range));
  }

  void mutate(Statement& statement) {
    if (statement.operands.empty() || random_() % 2 == 0) return mutate_spelling(statement);
    std::vector<std::string>& operands = statement.operands;
    const auto operand = operands.begin() + random_() % operands.size();
    const unsigned choice = random_() % 16;
    if (choice == 0) {
      operands.erase(operand);
    } else if (choice == 1) {
      operands.insert(operand + random_() % 2, scalar());
    } else if (choice == 2) {
      std::iter_swap(operand, operands.begin() + random_() % operands.size());
    } else if (choice == 3) {
      change_shape(*operand, operand == operands.begin());
    } else {
      change_registers(*operand, choice % 3 != 0);
    }
  }

 private:
  std::string modifier(std::string_view opcode) {
    const std::vector<std::string_view>& own = modifiers_.at(opcode);
    std::string word(own.empty() || random_() % 4 == 0 ? pick(all_modifiers_) : pick(own));
    if (const std::size_t star = word.find('*'); star != word.npos)
      word.replace(star, 1, std::to_string(4 * (1 + random_() % 66)));
    return word;
  }

  void mutate_spelling(Statement& statement) {
    const std::vector<std::string_view> pieces = split(statement.spelling, '.');
    std::vector<std::string> words(pieces.begin(), pieces.end());
    const auto any = [&] { return words.begin() + 1 + random_() % (words.size() - 1); };
    const unsigned choice = words.size() == 1 ? 0 : random_() % 4;
    if (choice == 0) {
      const std::string added = modifier(words[0]);
      words.insert(words.begin() + 1 + random_() % words.size(), added);
    } else if (choice == 1) {
      words.erase(any());
    } else if (choice == 2) {
      const auto one = any();
      std::iter_swap(one, any());
    } else {
      *any() = modifier(words[0]);
    }
    statement.spelling = fmt::to_string(fmt::join(words, "."));
    // Half the time the operands follow the new spelling, so that they do not decide the verdict.
    const std::vector<Signature> fitting = signatures(statement.spelling);
    if (!fitting.empty() && random_() % 2 == 0)
      statement = test::usual_statement(statement.spelling, pick(fitting), 0);
  }

  std::string scalar() {
    static const auto registers =
        split("pred_ b8_ b16_ u16_ f16_ b32_ u32_ s32_ f32_ b64_ s64_ f64_ b128_ %tid.x %clock64", ' ');
    static const auto numbers = split(
        "0 1 2 3 4 5 7 8 12 15 16 24 32 48 100 128 255 256 512 1024 65536 1048576 -1 0.5 2.0 0f3F800000",
        ' ');
    return std::string(pick(random_() % 2 == 0 ? registers : numbers));
  }

  /// Replaces all the registers and numbers of an operand alike, or one of them.
  void change_registers(std::string& operand, bool all) {
    static const std::regex leaf(R"([a-z]\w*_|%[\w.]+|-?\b\d[\w.]*)");
    const std::string replacement = scalar();
    // The syntax has no fractions in addresses.
    if (operand.starts_with('[') &&
        (replacement.find_first_of(".f") != std::string::npos && !replacement.ends_with('_')))
      return;
    const std::vector<std::smatch> leaves(std::sregex_iterator(operand.begin(), operand.end(), leaf), {});
    if (leaves.empty() || operand.find_first_of("|.!") != std::string::npos) {
      operand = replacement;
    } else if (all && !operand.starts_with('[')) {
      operand = std::regex_replace(operand, leaf, replacement);
    } else {
      // Beside a handle, the syntax has only registers and vectors.
      const std::smatch one = pick(leaves);
      const std::size_t bracket = operand.find_last_of("[{}", one.position());
      if (leaves.size() > 1 && bracket != operand.npos && operand[bracket] != '{' &&
          !replacement.ends_with('_'))
        return;
      operand.replace(one.position(), one.length(), replacement);
    }
  }

  void change_shape(std::string& operand, bool first) {
    const std::size_t comma = operand.find(", ");
    const bool plain =
        operand.ends_with('_') && operand.size() > 1 && operand.find_first_of("|!") == std::string::npos;
    const unsigned choice = random_() % 4;
    if (plain) {
      const std::string shapes[] = {"{" + operand + "}", "[" + operand + "]", first ? "_" : "!" + operand,
                                    first ? operand + "|pred_" : operand};
      operand = shapes[choice];
    } else if (const std::size_t bar = operand.find('|'); bar != std::string::npos) {
      const std::string shapes[] = {operand.substr(0, bar), "_" + operand.substr(bar),
                                    operand.substr(0, bar) + "|_", "_|_"};
      operand = shapes[choice];
    } else if (comma == std::string::npos) {
      if (operand.starts_with('[') || operand.starts_with('{'))
        operand = operand.substr(1, operand.size() - 2);
    } else if (const std::size_t brace = operand.rfind('{'); brace != std::string::npos) {
      const std::size_t end = operand.find_first_of(",}", brace);
      const std::string element = operand.substr(brace + 1, end - brace - 1);
      if (choice == 0 && first) {
        operand.replace(brace + 1, element.size(), "_");
      } else if (choice == 1 && operand[end] == ',') {
        operand.erase(brace + 1, element.size() + 2);
      } else {
        operand.insert(brace + 1, element + ", ");
      }
    }
  }

  std::mt19937 random_;
  std::map<std::string_view, std::vector<std::string_view>> modifiers_;
  std::vector<std::string_view> all_modifiers_;
};

// Where ptxas takes more than the manual allows, the registry follows the manual. These are the kinds.

std::string_view lax_operands(const std::string& text, const std::string& reason);

/// Whether other modifiers make a statement that the registry takes, or whose operands ptxas is lax about.
bool is_accepted_as(const std::vector<std::string_view>& words, const std::string& text) {
  const std::string spelling = fmt::to_string(fmt::join(words, "."));
  if (!is_spelling(spelling)) return false;
  const std::string changed = spelling + text.substr(text.find(' '));
  const Decision ours = test::decide_on(changed, Style::written);
  return !ours.refused() || !lax_operands(changed, ours.reason).empty();
}

/// The way in which a spelling departs from the manual, if ptxas is known to overlook that.
std::string_view lax_spelling(const std::string& text) {
  const std::vector<std::string_view> words = split(spelling_of(text), '.');
  std::vector<std::vector<std::string_view>> shortened = {words};
  for (std::size_t i = 1; i < words.size(); ++i) {
    std::vector<std::string_view>& rest = shortened.emplace_back(words);
    rest.erase(rest.begin() + i);
    if (!is_accepted_as(rest, text)) continue;
    return std::ranges::count(rest, words[i]) > 0 ? "a modifier is repeated"
                                                  : "a modifier that the form lacks is ignored";
  }
  for (std::vector<std::string_view> completed : shortened) {
    completed.emplace_back();
    for (const std::string_view usual : split("sync aligned relaxed release acquire sys cluster tile finite "
                                              "rz ftz rz.ftz shared::cluster mbarrier::complete_tx::bytes",
                                              ' ')) {
      completed.back() = usual;
      if (is_accepted_as(completed, text)) return "a modifier that the manual requires is left out";
    }
  }
  for (std::size_t i = 1; i < words.size(); ++i) {
    for (std::size_t j = 1; j < i; ++j) {
      std::vector<std::string_view> swapped = words;
      std::swap(swapped[i], swapped[j]);
      if (is_accepted_as(swapped, text)) return "modifiers that keep their order are swapped";
    }
  }
  return "";
}

/// The same for operands, from the registry's reason for refusing them.
std::string_view lax_operands(const std::string& text, const std::string& reason) {
  static const std::pair<std::regex, std::string_view> kinds[] = {
      {std::regex(R"(^isspacep.*32-bit|address|in the brackets of operand \d+, operand 1)"),
       "an address is narrow, constant or without brackets"},
      {std::regex("must be a register, not (the number|'%)"),
       "a destination is a constant or a special register"},
      {std::regex(
           R"(\{.* # (in the brackets of operand \d+, )?(operand \d+ must be a (\d+-bit|\w+ register|register)|%|only mov))"),
       "the elements of a vector have other types, or are sinks"},
      {std::regex(
           R"(must be a scalar, not a vector of 1$|^(tex|tld4|su\w+|mma\.sp)\..* must be a vector of)"),
       "a scalar has braces, or a vector of a texture, surface or sparse matrix has another length"},
      {std::regex(
           R"(^(fabric|lop3|mma\.sp|cp\.async\S*wait_group|mbarrier\S*phase_type|tcgen05\S*exclusive).* constant among)"),
       "a constant is outside the manual's range"},
      {std::regex(
           R"(^(setp?|multimem|cvt|fns|mov|movmatrix|match|tcgen05\.mma)\b.* (a \w+ register, not the number|a literal of type|only mov|not a sink))"),
       "a constant, a sink or a special register stands for a register"},
      {std::regex(
           R"(^((st|red)\.async.* # (it needs|.* a scalar)|(cvt\S*ue5m3x2|atom|fabric\.wait).* # it takes|setp.* must be a pair))"),
       "an operand is missing or left over"},
      {std::regex(
           R"(^(cvt|ld|ldu|st|su\w+|multimem|red\.async|fns|movmatrix|tcgen05\.mma|wgmma\S*\.sp)\b.* # operand \d+ must be a \d+-bit)"),
       "a register is wider than the type, or of another kind"},
  };
  const std::string both = text + " # " + reason;
  for (const auto& [pattern, kind] : kinds) {
    if (std::regex_search(both, pattern)) return kind;
  }
  return "";
}

std::string_view laxity(const std::string& text, const Decision& ours) {
  return ours.tier == Lowering::Tier::unregistered ? lax_spelling(text) : lax_operands(text, ours.reason);
}

std::size_t setting(const char* name, std::size_t fallback) {
  const char* value = std::getenv(name);
  return value ? std::stoul(value) : fallback;
}

/// Mutated statements by target. Each starts from a valid one, on a target that takes that.
std::map<std::string, std::vector<std::string>> mutated_statements(std::size_t count, Mutator& mutator) {
  static const Floor chosen = Floor::parse("sm_75 !sm_80 sm_89 !sm_90 sm_90a sm_100a sm_107a sm_120a");
  std::vector<std::vector<std::string>> spellings;
  for (const char* form : detail::form_spellings) {
    const std::set<std::string> sample = test::sample_spellings(form, 12, mutator.random());
    std::ranges::copy_if(sample, std::back_inserter(spellings.emplace_back()), is_spelling);
  }
  std::map<std::string, std::vector<std::string>> by_target;
  std::set<std::string> seen;
  for (std::size_t turn = 0; seen.size() < count; ++turn) {
    const std::string spelling = mutator.pick(spellings[turn % spellings.size()]);
    const Signature signature = mutator.pick(signatures(spelling));
    const std::vector<Target> targets = (signature.floor & chosen).targets();
    if (targets.empty() || std::ranges::count(signature.slots, Slot::Kind::rest, &Slot::kind) > 0) continue;
    Statement statement = test::usual_statement(spelling, signature, mutator.random()());
    const std::string original = statement.text();
    mutator.mutate(statement);
    // The parameters of a function cannot be named in a kernel.
    if (statement.text() == original || has_modifier(statement.spelling, "param::func")) continue;
    if (seen.insert(statement.text()).second)
      by_target[mutator.pick(targets).name()].push_back(statement.text());
  }
  return by_target;
}

TEST(Forms, AwkwardInstructionsGetTheVerdictOfPtxas) {
  const std::tuple<bool, const char*, std::string> cases[] = {
      {true, "sm_90", "fma.rz.bf16 b16_, b16_, b16_, b16_;"},
      {true, "sm_90", "rcp.rn.ftz.f64 f64_, f64_;"},
      {true, "sm_90", "set.hi.bf16.u16 b16_, u16_, u16_;"},
      {true, "sm_90", "cvt.rn.f32.bf16 f32_, b16_;"},
      {true, "sm_90", "cvt.rn.ftz.f32.f64 b64_, f64_;"},
      {true, "sm_90", "cvt.rp.ftz.f32.f64 f32_, f64_;"},
      {false, "sm_90", "cvt.rp.ftz.f32.f64 b64_, f64_;"},
      {false, "sm_90", "cvt.rz.ftz.sat.f32.f64 b64_, f64_;"},
      {true, "sm_100", "ld.global.cs.v8.f32 {f32_, f32_, f32_, f32_, f32_, f32_, f32_, f32_}, [b64_];"},
      {true, "sm_100",
       "ld.relaxed.gpu.global.v8.f32 {f32_, f32_, f32_, f32_, f32_, f32_, f32_, f32_}, [b64_];"},
      {true, "sm_100", "st.global.cs.v8.f32 [b64_], {f32_, f32_, f32_, f32_, f32_, f32_, f32_, f32_};"},
      {true, "sm_90", "st.global.v8.b16 [b64_], {b16_, b16_, b16_, b16_, b16_, b16_, b16_, b16_};"},
      {false, "sm_90", "bar.sync 16;"},
      {false, "sm_90", "mbarrier.try_wait.parity.shared::cta.b64 pred_, [b32_], 2;"},
      {false, "sm_90", "cp.async.ca.shared.global [b32_], [b64_], 4, 8;"},
      {false, "sm_90", "cp.async.bulk.prefetch.L2.global [b64_], 100;"},
      {false, "sm_90a", "tensormap.replace.tile.fill_mode.shared::cta.b1024.b32 [b32_], 5;"},
      {false, "sm_90", "createpolicy.fractional.L2::evict_first.b64 b64_, 2.0;"},
      {true, "sm_120a",
       "mma.sync.aligned.kind::mxf4nvf4.block_scale.scale_vec::4X.m16n8k64.row.col.f32.e2m1.e2m1.f32.ue4m"
       "3 {f32_, f32_, f32_, f32_}, {b32_, b32_, b32_, b32_}, {b32_, b32_}, {f32_, f32_, f32_, f32_}, "
       "b32_, {b16_, b16_}, b32_, {b16_, b16_};"},
      {false, "sm_100a", "tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [b32_], 48;"},
  };
  for (const auto& [valid, name, text] : cases) {
    const Target target = Target::parse(name);
    EXPECT_EQ(test::complaints({text}, target, test::newest_ptx_version).empty(), valid) << text;
    for (const Style style : {Style::written, Style::statement}) {
      const Decision ours = test::decide_on(text, style);
      EXPECT_EQ(!ours.refused() && ours.floor.accepts(target), valid) << text << " " << ours.reason;
    }
  }
}

TEST(Forms, MutationsGetTheVerdictOfPtxas) {
  const std::size_t count = setting("WARPSMITH_MUTATIONS", 24'000);
  Mutator mutator(setting("WARPSMITH_SEED", 1));
  std::string disagreements;
  std::size_t valid = 0;
  std::map<std::string_view, int> excused;
  for (auto [name, lines] : mutated_statements(count, mutator)) {
    const Target target = Target::parse(name);
    const auto accepts = [&](const Decision& decision) {
      return !decision.refused() && decision.floor.accepts(target);
    };
    // After the statements come the texts that the builder emits for those that it takes.
    const std::size_t statements = lines.size();
    for (std::size_t i = 0; i < statements; ++i) {
      if (!is_spelling(spelling_of(lines[i]))) continue;
      const Decision built = test::decide_on(lines[i], Style::statement);
      if (accepts(built)) lines.push_back(test::emitted_text(built.binding));
    }
    const auto refused = test::complaints(lines, target, test::newest_ptx_version);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const auto complaint = refused.find(i);
      if (complaint != refused.end() && i < statements && !is_spelling(spelling_of(lines[i]))) continue;
      const Decision ours = i < statements ? test::decide_on(lines[i], Style::written) : Decision();
      if (complaint != refused.end()) {
        if (i < statements && !accepts(ours)) continue;
        disagreements += fmt::format("{} {}: {} # {}\n", i < statements ? "accepted" : "built", name,
                                     lines[i], complaint->second);
      } else if (i < statements) {
        ++valid;
        if (accepts(ours)) continue;
        const std::string_view kind = laxity(lines[i], ours);
        ++excused[kind];
        if (kind.empty()) disagreements += fmt::format("refused {}: {} # {}\n", name, lines[i], ours.reason);
      }
    }
  }
  EXPECT_TRUE(disagreements.empty()) << disagreements;
  fmt::print("{} mutations, of which ptxas takes {}. Of those, the registry refuses:\n", count, valid);
  for (const auto& [kind, number] : excused) fmt::print("{:6} {}\n", number, kind);
}

}  // namespace
}  // namespace warpsmith::registry
