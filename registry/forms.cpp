#include "registry/forms.h"

#include <algorithm>
#include <charconv>
#include <map>

#include "base/fail.h"
#include "registry/text.h"
#include "registry/types.h"
#include "warpsmith/detail/names.h"

namespace warpsmith {
namespace registry {
namespace {

/// The number at the start of the text.
std::int64_t leading_number(std::string_view text) {
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

const std::vector<const detail::Form*>& forms_of(std::string_view opcode) {
  static const auto by_opcode = [] {
    std::map<std::string_view, std::vector<const detail::Form*>> index{{"", {}}};
    for (const detail::Form& form : detail::forms) {
      for (const std::string_view head : split(split(form.spellings, ' ')[0], '|')) {
        auto& forms = index[opcode_of(head)];
        if (forms.empty() || forms.back() != &form) forms.push_back(&form);
      }
    }
    return index;
  }();
  const auto found = by_opcode.find(opcode);
  return (found == by_opcode.end() ? by_opcode.begin() : found)->second;
}

/// What the modifiers of one spelling say about its operands.
class Modifiers {
 public:
  explicit Modifiers(std::string_view spelling) : spelling_(spelling) {
    for (const std::string_view word : split(spelling, '.')) {
      const bool numbered = word.size() > 1 && word[1] >= '0' && word[1] <= '9';
      if (const auto type = type_named_by(word)) {
        types_.push_back(*type);
      } else if (space_named_by(word) || word.starts_with("param")) {
        spaces_.push_back(word);
      } else if (numbered && word[0] == 'v') {
        lanes_ = leading_number(word.substr(1));
      } else if (numbered && word[0] == 'x') {
        repeats_ = leading_number(word.substr(1));
      } else if (numbered && word[0] == 'm') {
        m_ = leading_number(word.substr(1));
        n_ = leading_number(word.substr(word.find('n') + 1));
        k_ = leading_number(word.substr(word.find('k') + 1));
      }
    }
  }

  /// Reads one word of a row's operands. Nothing, if it is tied to a modifier that is absent.
  std::optional<Slot> slot(std::string_view word) const {
    if (const std::size_t at = word.find('@'); at != std::string_view::npos) {
      const auto present = [&](std::string_view modifier) { return has(modifier); };
      if (std::ranges::none_of(split(word.substr(at + 1), '|'), present)) return std::nullopt;
      word = word.substr(0, at);
    }
    Slot slot;
    slot.optional = word[0] == '?';
    slot.role = word[0] == '='   ? Slot::Role::destination
                : word[0] == '+' ? Slot::Role::both
                                 : Slot::Role::source;
    if (slot.optional || slot.role != Slot::Role::source) word.remove_prefix(1);
    if (word.ends_with("|p") || word.ends_with("|?")) {
      slot.predicate = word.back() == 'p' ? Slot::Predicate::always : Slot::Predicate::optional;
      word.remove_suffix(2);
    }

    if (word == "..." || word == "_") {
      slot.kind = word == "_" ? Slot::Kind::sink : Slot::Kind::rest;
    } else if (word[0] == '#') {
      slot.kind = Slot::Kind::constant;
      slot.domain = word.substr(1);
    } else if (word[0] == '[') {
      read_address(word, slot);
    } else if (word.size() == 1 && std::string_view("ABCDRO").find(word[0]) != std::string_view::npos) {
      slot.kind = Slot::Kind::vector;
      read_fragment(word[0], slot);
    } else {
      const std::vector<std::string_view> parts = split(word, '*');
      slot.type = type(parts[0]);
      if (parts.size() > 1 && (parts[1] != "v" || lanes_ > 1)) {
        slot.kind = Slot::Kind::vector;
        slot.count = parts[1] == "v" ? lanes_ : leading_number(parts[1]);
      }
    }
    return slot;
  }

 private:
  bool has(std::string_view modifier) const { return has_modifier(spelling_, modifier); }
  bool is(std::string_view prefix) const { return has_prefix(spelling_, prefix); }

  PtxType type(std::string_view word) const {
    if (word == "W") return integer_type(name(types_.at(0).carrier)[0], 2 * types_.at(0).bits);
    return word.size() == 1 ? types_.at(word[0] - 'T').carrier : parse_type(word).value();
  }

  int dimensions() const {
    for (int count = 1; count <= 5; ++count) {
      if (has(fmt::format("{}d", count))) return count;
    }
    return 0;
  }

  void read_address(std::string_view word, Slot& slot) const {
    const std::size_t index = word == "[2]" ? 1 : 0;
    if (word == "[c]") {
      slot.kind = Slot::Kind::coordinates;
      slot.type = is("tex") || is("tld4") ? types_.back().carrier : PtxType::s32;
      if (is("cp")) {
        slot.count = has("tile::gather4") || has("tile::scatter4") ? 5 : dimensions();
      } else {
        slot.count = has("1d") ? 1 : has("2d") || has("a1d") ? 2 : 4;
      }
    } else if (word == "[tmem]" || word == "[handle]") {
      slot.kind = Slot::Kind::location;
      slot.type = word == "[tmem]" ? PtxType::b32 : PtxType::b64;
    } else if (const auto space = index < spaces_.size() ? space_named_by(spaces_[index]) : PtxType::ptr) {
      slot.kind = Slot::Kind::pointer;
      slot.type = *space;
    } else {
      slot.kind = Slot::Kind::location;
      slot.type = PtxType::b64;
    }
  }

  /// How many registers of a thread hold its share of a matrix.
  void read_fragment(char role, Slot& slot) const {
    if (role == 'O') {
      slot.type = PtxType::u16;
      slot.count = has("im2col") ? dimensions() - 2 : 2;
    } else if (is("ldmatrix") || is("stmatrix")) {
      slot.count = repeats_ * (has("m16n16") ? 2 : 1);
    } else if (is("tcgen05")) {
      slot.count = repeats_ * (has("16x256b") ? 4 : has("16x128b") ? 2 : 1);
    } else if (role == 'R') {
      size_fragment(has("a") ? 'A' : has("b") ? 'B' : 'C', types_.at(0), slot);
    } else if (is("wmma") && types_.size() == 2) {
      size_fragment(role,
                    role == 'D'   ? types_[0]
                    : role == 'C' ? types_[1]
                                  : NamedType{PtxType::f16, 16},
                    slot);
    } else {
      size_fragment(role, types_.at(role == 'D' ? 0 : role - 'A' + 1), slot);
    }
  }

  void size_fragment(char role, NamedType element, Slot& slot) const {
    const bool accumulator = role == 'C' || role == 'D';
    if (!accumulator && (has("kind::mxf4") || has("kind::mxf4nvf4"))) element.bits = 4;
    const bool sparse = has("sp") || has("sp::ordered_metadata");
    const int elements = accumulator ? m_ * n_ : role == 'A' ? m_ * k_ / (sparse ? 2 : 1) : k_ * n_;
    // The half-precision m8n8k4 is four products, each on a quarter of the warp.
    const int threads = is("wgmma") ? 128 : is("mma") && has("m8n8k4") && !has("f64") ? 8 : 32;
    slot.type = element.bits >= 32                ? element.carrier
                : element.carrier == PtxType::f16 ? PtxType::f16x2
                                                  : PtxType::b32;
    slot.count = elements * element.bits / threads / bit_width(slot.type);
    if (is("wmma") && !accumulator && element.carrier == PtxType::f16) slot.count = 8;
  }

  std::string_view spelling_;
  std::vector<NamedType> types_;
  std::vector<std::string_view> spaces_;
  int lanes_ = 1;
  int repeats_ = 1;
  int m_ = 0;
  int n_ = 0;
  int k_ = 0;
};

}  // namespace

std::int64_t Slot::first_allowed() const { return leading_number(domain); }

bool Slot::allows(std::int64_t constant) const {
  if (const std::size_t dots = domain.find(".."); dots != std::string_view::npos) {
    const std::size_t slash = domain.find('/');
    return constant >= first_allowed() && constant <= leading_number(domain.substr(dots + 2)) &&
           (slash == std::string_view::npos || constant % leading_number(domain.substr(slash + 1)) == 0);
  }
  const auto equal = [&](std::string_view listed) { return leading_number(listed) == constant; };
  return domain.empty() || std::ranges::any_of(split(domain, ','), equal);
}

std::vector<Signature> signatures(std::string_view spelling) {
  std::vector<Signature> found;
  std::optional<Modifiers> modifiers;
  for (const detail::Form* form : forms_of(opcode_of(spelling))) {
    if (!detail::form_matches(form->spellings, spelling)) continue;
    if (!modifiers) modifiers.emplace(spelling);
    Signature& signature = found.emplace_back();
    for (const std::string_view word : split(form->operands, ' ')) {
      if (const std::optional<Slot> slot = modifiers->slot(word)) signature.push_back(*slot);
    }
  }
  return found;
}

}  // namespace registry

bool is_spelling(std::string_view spelling) {
  const auto matches = [&](const detail::Form* form) {
    return detail::form_matches(form->spellings, spelling);
  };
  return std::ranges::any_of(registry::forms_of(registry::opcode_of(spelling)), matches) &&
         !form_floor(spelling).empty();
}

}  // namespace warpsmith
