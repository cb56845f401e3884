// Not part of the interface: what checks a literal spelling or intrinsic name while C++ compiles. The library
// matches spellings with the same code at run time.
#pragma once

#include <cstdint>
#include <string_view>

namespace warpsmith::detail {

struct ModifierSet {
  const char* name;  ///< With its angle brackets.
  const char* alternatives;
};

inline constexpr ModifierSet modifier_sets[] = {
#define WS_SET(name, alternatives) {name, alternatives},
#include "warpsmith/detail/forms.inc"
};

inline constexpr const char* form_spellings[] = {
#define WS_FORM(spellings, ...) spellings,
#include "warpsmith/detail/forms.inc"
};

/// The alternatives of the set whose name stands at `name`.
constexpr const char* set_named(const char* name) {
  for (const ModifierSet& set : modifier_sets) {
    for (std::size_t at = 1; name[at] == set.name[at]; ++at) {
      if (name[at] == '>') return set.alternatives;
    }
  }
  return "";
}

constexpr bool ends_group(char c) { return c == '\0' || c == ' ' || c == '}'; }

/// The length of one alternative, at `pattern`, in `text`; 0 unless it covers whole modifiers there.
constexpr std::size_t alternative_length(const char* pattern, std::string_view text) {
  std::size_t at = 0;
  for (; !ends_group(*pattern) && *pattern != '|'; ++pattern) {
    if (*pattern == '*') {
      if (at == text.size() || text[at] < '1' || text[at] > '9') return 0;
      int number = 0;
      while (at < text.size() && number <= 256 && text[at] >= '0' && text[at] <= '9') {
        number = number * 10 + (text[at++] - '0');
      }
      if (number % 8 != 0 || number > 256) return 0;
    } else if (at < text.size() && text[at] == *pattern) {
      ++at;
    } else {
      return 0;
    }
  }
  return at == text.size() || text[at] == '.' ? at : 0;
}

/// The same for the longest of a group's alternatives that fits. `text` is not empty.
constexpr std::size_t group_length(const char* group, std::string_view text) {
  const char first = text[0];
  std::size_t length = 0;
  for (bool starts = true; *group != '\0' && *group != ' '; ++group) {
    if (starts && (*group == first || *group == '<')) {
      const std::size_t own =
          *group == '<' ? group_length(set_named(group), text) : alternative_length(group, text);
      if (own > length) length = own;
    }
    starts = *group == '|' || *group == '{';
  }
  return length;
}

/// Modifiers come in any order, except that those of one of these sorts keep theirs among themselves.
enum Sequence { types, spaces, layouts, priorities, bit_operations, unordered };

constexpr Sequence sequence_of(std::string_view modifier) {
  const std::size_t digit = modifier.find_first_of("0123456789");
  const std::string_view letters = modifier.substr(0, digit);
  const bool numbered = digit != std::string_view::npos && !modifier.ends_with('e');
  if (modifier == "pred" ||
      (numbered && (letters == "b" || letters == "s" || letters == "u" || letters == "f" || letters == "e" ||
                    letters == "bf" || letters == "tf" || letters == "ue"))) {
    return types;
  }
  if (modifier == "global" || modifier.starts_with("shared")) return spaces;
  if (modifier == "row" || modifier == "col") return layouts;
  if (modifier == "and" || modifier == "xor" || modifier == "popc") return bit_operations;
  return modifier.starts_with("L2::evict") ? priorities : unordered;
}

/// The group after this one, or the end of the text.
constexpr const char* next_group(const char* group) {
  while (*group != '\0' && *group != ' ') ++group;
  return *group == ' ' ? group + 1 : group;
}

/// Gives each modifier to the first free group that holds it; every required group must end up taken.
constexpr bool form_matches(const char* form, std::string_view spelling) {
  std::size_t at = spelling.empty() ? 0 : group_length(form, spelling);
  if (at == 0) return false;
  const char* const groups = next_group(form);
  std::uint32_t taken = 0;
  std::uint32_t last[unordered + 1] = {};
  for (std::size_t length = 0; at < spelling.size(); at += length) {
    const std::string_view rest = spelling.substr(++at);
    if (rest.empty()) return false;
    const Sequence sequence = sequence_of(rest.substr(0, rest.find('.')));
    length = 0;
    std::uint32_t bit = 1;
    for (const char* group = groups; length == 0; group = next_group(group), bit <<= 1) {
      if (*group == '\0') return false;
      if ((taken & bit) != 0 || bit < last[sequence]) continue;
      length = group_length(group, rest);
      if (length == 0) continue;
      taken |= bit;
      if (sequence != unordered) last[sequence] = bit;
    }
  }
  for (const char* group = groups; *group != '\0'; group = next_group(group), taken >>= 1) {
    if ((taken & 1) == 0 && *group != '{') return false;
  }
  return true;
}

constexpr bool spelling_exists(std::string_view spelling) {
  for (const char* form : form_spellings) {
    if (form_matches(form, spelling)) return true;
  }
  return false;
}

/// Sorted FNV-1a hashes of the names without "llvm.nvvm.". The look-up at run time is exact.
inline constexpr std::uint32_t intrinsic_hashes[] = {
#include "warpsmith/detail/intrinsic_hashes.inc"
};

constexpr bool intrinsic_exists(std::string_view name) {
  if (name.starts_with("llvm.nvvm.")) name.remove_prefix(10);
  std::uint32_t hash = 0x811c9dc5;
  for (const char c : name) hash = (hash ^ static_cast<unsigned char>(c)) * 0x01000193;
  std::size_t low = 0;
  for (std::size_t high = std::size(intrinsic_hashes); high - low > 1;) {
    const std::size_t middle = (low + high) / 2;
    (intrinsic_hashes[middle] <= hash ? low : high) = middle;
  }
  return intrinsic_hashes[low] == hash;
}

// Not constexpr, so that the compiler's message for a bad literal names one of these.
inline void this_literal_is_not_a_spelling_of_ptx_isa_9() {}
inline void this_literal_is_not_the_name_of_an_nvvm_intrinsic() {}

}  // namespace warpsmith::detail
