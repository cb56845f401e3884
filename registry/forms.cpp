#include "registry/forms.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "registry/notation.h"
#include "registry/text.h"
#include "warpsmith/detail/names.h"

namespace warpsmith {
namespace registry {
namespace notation {
namespace {

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name.
#define WS_FLOOR(name, floor) constexpr const char* name = floor;
#define WS_OPERANDS(name, ...) constexpr Pattern name[] = {__VA_ARGS__};
#define WS_RULES(name, ...) constexpr Rule name[] = {__VA_ARGS__};
#include "warpsmith/detail/forms.inc"

constexpr Form records[] = {
#define WS_FORM(...) {__VA_ARGS__},
#include "warpsmith/detail/forms.inc"
};

}  // namespace
}  // namespace notation

namespace {

using notation::Form;
using notation::Pattern;
using notation::Rule;
using Forms = std::vector<const Form*>;

std::vector<std::string_view> heads_of(const Form& form) {
  const std::string_view spellings = form.spellings;
  return split(spellings.substr(0, spellings.find(' ')), '|');
}

const std::map<std::string_view, Forms>& forms_by_opcode() {
  static const auto by_opcode = [] {
    std::map<std::string_view, Forms> index;
    for (const Form& form : notation::records) {
      for (const std::string_view head : heads_of(form)) {
        Forms& forms = index[opcode_of(head)];
        if (forms.empty() || forms.back() != &form) forms.push_back(&form);
      }
    }
    return index;
  }();
  return by_opcode;
}

std::span<const Form* const> forms_of(std::string_view spelling) {
  const auto found = forms_by_opcode().find(opcode_of(spelling));
  return found == forms_by_opcode().end() ? std::span<const Form* const>() : found->second;
}

/// Calls `visit` on each of the rules that applies to the spelling.
template <class Visit>
void each_rule(std::span<const Rule> rules, std::string_view spelling, const Visit& visit) {
  const auto holds = [&](const char* modifiers) { return !modifiers || has_any(spelling, modifiers); };
  for (const Rule& rule : rules) {
    if (rule.group) {
      each_rule({rule.group, rule.group_size}, spelling, visit);
    } else if (std::ranges::all_of(rule.present, holds) && !(rule.absent && holds(rule.absent))) {
      visit(rule);
    }
  }
}

/// With `lenient`, a combination of modifiers that no target takes is overlooked.
Floor floor_of(const Form& form, std::string_view spelling, bool lenient = false) {
  Floor floor = Floor::everywhere();
  const auto narrow = [&](const Rule& rule) {
    if (!lenient || *rule.floor != '\0') floor = floor & Floor::parse(rule.floor);
  };
  each_rule(notation::of_every_form, spelling, narrow);
  each_rule(form.rules, spelling, narrow);
  return floor;
}

/// How many of the spelling's modifiers a form knows, with those of its head counting most.
std::size_t likeness(const Form& form, std::string_view spelling) {
  const std::vector<std::string_view> words = split(spelling, '.');
  std::size_t score = 0;
  for (const std::string_view head : heads_of(form)) {
    const std::vector<std::string_view> own = split(head, '.');
    const std::size_t shared = std::ranges::mismatch(own, words).in1 - own.begin();
    score = std::max(score, 64 * shared + (shared == own.size() ? 32 : 0));
  }
  for (const char* group = detail::next_group(form.spellings); *group != '\0';
       group = detail::next_group(group)) {
    score += has_any(spelling, group) ? 1 : 0;
  }
  return score;
}

/// The first form that the spelling fits, or else the one that comes closest. Null for an unknown opcode.
const Form* closest_form(std::string_view spelling) {
  const auto forms = forms_of(spelling);
  for (const Form* form : forms) {
    if (detail::form_matches(form->spellings, spelling)) return form;
  }
  if (forms.empty()) return nullptr;
  return *std::ranges::max_element(forms, {}, [&](const Form* form) { return likeness(*form, spelling); });
}

/// Calls `visit` on each single operand that the spelling has.
template <class Visit>
void each_operand(std::span<const Pattern> patterns, std::string_view spelling, const Visit& visit) {
  for (const Pattern& pattern : patterns) {
    if (pattern.only_with && !has_any(spelling, pattern.only_with)) continue;
    pattern.group ? each_operand({pattern.group, pattern.group_size}, spelling, visit) : visit(pattern);
  }
}

Slot slot_of(const Pattern& pattern, const Modifiers& modifiers) {
  Slot slot = pattern.slot;
  if (pattern.type_index >= 0) {
    const NamedType type = modifiers.type(pattern.type_index);
    slot.type = type.carrier;
    slot.raw = type.raw;
  }
  if (pattern.complete) pattern.complete(modifiers, slot);
  // PTX has literals of integers, f32 and f64 only.
  if (slot.raw || slot.type == PtxType::f16 || slot.type == PtxType::f16x2) slot.takes_literal = false;
  if (slot.inside && slot.kind == Slot::Kind::scalar) slot.takes_literal = false;
  return slot;
}

/// The modifier of the spelling that is among the alternatives, in quotes.
std::string quote_modifier(std::string_view spelling, const char* alternatives) {
  for (const std::string_view word : split(spelling, '.')) {
    if (has_any(word, alternatives)) return fmt::format("'{}'", word);
  }
  return fmt::format("'{}'", alternatives);
}

std::string describe_refusal(const Rule& rule, std::string_view spelling) {
  std::string text;
  for (const char* modifiers : rule.present) {
    if (modifiers) text += (text.empty() ? "" : " with ") + quote_modifier(spelling, modifiers);
  }
  if (!rule.absent) return "there is no " + text;
  std::string needed;
  for (const std::string_view word : alternatives_of(rule.absent)) {
    needed += fmt::format("{}'{}'", needed.empty() ? "" : " or ", word);
  }
  return fmt::format("{} needs {}", text, needed);
}

/// What is wrong with the modifiers of a known opcode, or nothing if no single thing is.
std::string blame_modifiers(std::string_view spelling) {
  const std::vector<std::string_view> known = modifiers_of(opcode_of(spelling));
  for (const std::string_view word : split(spelling.substr(opcode_of(spelling).size()), '.')) {
    const auto fits = [&](std::string_view own) {
      return own.find('*') == own.npos ? word == own : has_any(word, std::string(own).c_str());
    };
    if (std::ranges::any_of(known, fits)) continue;
    const std::optional<std::string_view> meant = nearest(word, known);
    return fmt::format("none has '{}'{}", word,
                       meant ? fmt::format(", and the nearest is '{}'", *meant) : "");
  }
  const Form& form = *closest_form(spelling);
  std::string reason;
  if (detail::form_matches(form.spellings, spelling)) {
    each_rule(form.rules, spelling, [&](const Rule& rule) {
      if (reason.empty() && *rule.floor == '\0') reason = describe_refusal(rule, spelling);
    });
    return reason;
  }
  // One group may be all that is missing.
  for (const std::string_view group : split(detail::next_group(form.spellings), ' ')) {
    if (!detail::form_matches(form.spellings, fmt::format("{}.{}", spelling, alternatives_of(group)[0])))
      continue;
    for (const std::string_view word : alternatives_of(group)) {
      reason += fmt::format("{}'{}'", reason.empty() ? "it lacks " : " or ", word);
    }
    break;
  }
  return reason;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  for (std::size_t j = 0; j <= b.size(); ++j) row[j] = j;
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter != b[j - 1])});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

}  // namespace

bool Domain::contains(std::int64_t constant) const {
  if (constant < low || constant > high) return false;
  if (kind == Kind::doublings) return (constant & (constant - 1)) == 0;
  return step == 1 || (constant - low) % step == 0;
}

std::int64_t Domain::usual() const {
  return kind == Kind::fraction ? 1 : low >= 0 ? low : contains(0) ? 0 : 1;
}

std::string Domain::text() const {
  if (kind == Kind::fraction) return "(0, 1]";
  if (low == Domain().low) return "";
  if (high == Domain().high) return fmt::format("{},{},{},…", low, low + step, low + 2 * step);
  if (kind == Kind::steps && high > low + step) {
    return step == 1 ? fmt::format("{}..{}", low, high) : fmt::format("{}..{}/{}", low, high, step);
  }
  if (kind == Kind::doublings && high > 16 * low) return fmt::format("{},{},…,{}", low, 2 * low, high);
  std::string list = std::to_string(low);
  for (std::int64_t value = low; value < high;) {
    value += kind == Kind::steps ? step : value;
    list += fmt::format(",{}", value);
  }
  return list;
}

std::vector<Signature> signatures(std::string_view spelling) {
  std::vector<Signature> found;
  std::optional<Modifiers> modifiers;
  for (const Form* form : forms_of(spelling)) {
    if (!detail::form_matches(form->spellings, spelling)) continue;
    Signature signature{.floor = floor_of(*form, spelling)};
    if (signature.floor.empty()) continue;
    if (!modifiers) modifiers.emplace(spelling);
    each_operand(form->operands, spelling,
                 [&](const Pattern& pattern) { signature.slots.push_back(slot_of(pattern, *modifiers)); });
    found.push_back(std::move(signature));
  }
  return found;
}

std::vector<std::string_view> alternatives_of(std::string_view group) {
  if (group.starts_with('{')) group = group.substr(1, group.size() - 2);
  std::vector<std::string_view> words;
  for (const std::string_view word : split(group, '|')) {
    const auto more = word.starts_with('<') ? alternatives_of(detail::set_named(std::string(word).c_str()))
                                            : std::vector{word};
    words.insert(words.end(), more.begin(), more.end());
  }
  return words;
}

std::vector<std::string_view> modifiers_of(std::string_view opcode) {
  std::vector<std::string_view> words;
  for (const Form* form : forms_of(opcode)) {
    for (const std::string_view head : heads_of(*form)) {
      const std::vector<std::string_view> own = split(head, '.');
      if (own[0] == opcode) words.insert(words.end(), own.begin() + 1, own.end());
    }
    for (const std::string_view group : split(detail::next_group(form->spellings), ' ')) {
      for (const std::string_view alternative : alternatives_of(group)) {
        std::ranges::copy(split(alternative, '.'), std::back_inserter(words));
      }
    }
  }
  std::ranges::sort(words);
  words.erase(std::ranges::unique(words).begin(), words.end());
  return words;
}

std::optional<std::string_view> nearest(std::string_view misspelt,
                                        const std::vector<std::string_view>& words) {
  const auto distance = [&](std::string_view word) { return edit_distance(misspelt, word); };
  const auto best = std::ranges::min_element(words, {}, distance);
  return best != words.end() && distance(*best) <= 2 ? std::optional(*best) : std::nullopt;
}

std::string why_no_spelling(std::string_view spelling) {
  const std::string_view opcode = opcode_of(spelling);
  if (!is_opcode(opcode)) return fmt::format("PTX ISA 9.5 has no opcode '{}'", opcode);
  const std::string blame = blame_modifiers(spelling);
  return fmt::format("no form of '{}' has these modifiers{}{}", opcode, blame.empty() ? "" : ": ", blame);
}

std::optional<Behaviour> behaviour_of(std::string_view spelling) {
  const Form* form = closest_form(spelling);
  if (!form) return std::nullopt;
  Behaviour behaviour = form->behaviour;
  const bool access = behaviour.action == Action::reads || behaviour.action == Action::writes;
  // The parameters of a call are registers in all but name.
  if (access && has_any(spelling, "<parameter>")) behaviour.unit = Unit::move;
  if (behaviour.action == Action::reads && has_any(spelling, "const|<parameter>")) {
    behaviour.action = Action::reads_constant;
  }
  return behaviour;
}

Ordering ordering_of(std::string_view spelling) {
  if (has_any(spelling, "acquire|release|acq_rel")) return Ordering::ordered;
  return has_any(spelling, "volatile|relaxed|mmio|cv") ? Ordering::strong : Ordering::weak;
}

int float_width(std::string_view spelling) {
  return has_any(spelling, "f64")               ? 64
         : has_any(spelling, "f32|f32x2")       ? 32
         : has_any(spelling, "<half>|<bfloat>") ? 16
                                                : 0;
}

}  // namespace registry

std::string_view name(Effects effects) {
  return effects == Effects::pure ? "pure" : effects == Effects::observable ? "observable" : "clobbers";
}

std::vector<std::string_view> opcodes() {
  std::vector<std::string_view> names;
  for (const auto& [opcode, forms] : registry::forms_by_opcode()) names.push_back(opcode);
  return names;
}

bool is_opcode(std::string_view opcode) { return registry::forms_by_opcode().contains(opcode); }

bool is_spelling(std::string_view spelling) {
  return std::ranges::any_of(registry::forms_of(spelling), [&](const registry::Form* form) {
    return detail::form_matches(form->spellings, spelling) && !registry::floor_of(*form, spelling).empty();
  });
}

std::optional<FormContract> form_contract(std::string_view spelling) {
  using registry::Slot;
  const registry::Form* form = registry::closest_form(spelling);
  if (!form) return std::nullopt;
  FormContract contract{.effects = form->behaviour.effects(),
                        .convergent = form->behaviour.convergent,
                        .reads_carry = registry::has_any(registry::opcode_of(spelling), "addc|subc|madc"),
                        .writes_carry = registry::has_modifier(spelling, "cc")};
  registry::each_operand(form->operands, spelling, [&](const registry::Pattern& pattern) {
    const Slot::Kind kind = pattern.slot.kind;
    contract.has_result |= pattern.slot.role != Slot::Role::source;
    contract.brackets |=
        kind == Slot::Kind::pointer || kind == Slot::Kind::location || kind == Slot::Kind::handle;
  });
  return contract;
}

Floor form_floor(std::string_view spelling) {
  const registry::Form* closest = registry::closest_form(spelling);
  if (!closest) return {};
  if (!detail::form_matches(closest->spellings, spelling))
    return registry::floor_of(*closest, spelling, true);
  Floor widest;
  for (const registry::Form* form : registry::forms_of(spelling)) {
    if (!detail::form_matches(form->spellings, spelling)) continue;
    const Floor floor = registry::floor_of(*form, spelling);
    if (floor.targets().size() > widest.targets().size()) widest = floor;
  }
  return widest;
}

}  // namespace warpsmith
