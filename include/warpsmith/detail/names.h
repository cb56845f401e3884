// Not part of the interface: what checks a literal spelling or intrinsic name while C++ compiles. The library
// matches spellings with the same code at run time.
#pragma once

#include <cstdint>
#include <string_view>

namespace warpsmith::detail {

struct Form {
  const char* spellings;
  const char* operands;
};

inline constexpr Form forms[] = {
#include "warpsmith/detail/forms.inc"
};

/// The length of one alternative, at `pattern`, in `text`; 0 unless it covers whole modifiers there.
constexpr std::size_t alternative_length(const char* pattern, std::string_view text) {
  std::size_t at = 0;
  for (; *pattern != '\0' && *pattern != ' ' && *pattern != '|'; ++pattern) {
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

/// The same for the longest alternative of a group that fits. Leaves `group` at the blank or end that
/// follows.
constexpr std::size_t group_length(const char*& group, std::string_view text) {
  std::size_t length = 0;
  for (bool starts = true; *group != '\0' && *group != ' '; ++group) {
    const std::size_t own = starts && *group == text[0] ? alternative_length(group, text) : 0;
    if (own > length) length = own;
    starts = *group == '|';
  }
  return length;
}

/// Gives each modifier to the first free group that holds it; every required group must end up taken.
constexpr bool form_matches(const char* groups, std::string_view spelling) {
  std::size_t at = spelling.empty() ? 0 : group_length(groups, spelling);
  if (at == 0) return false;
  std::uint32_t taken = 0;
  std::uint32_t last_ordered = 0;
  for (std::size_t length = 0; at < spelling.size(); at += length) {
    if (++at == spelling.size()) return false;
    length = 0;
    std::uint32_t bit = 1;
    for (const char* group = groups; length == 0; bit <<= 1) {
      while (*group == ' ') ++group;
      if (*group == '\0') return false;
      const bool ordered = *group == '^';
      while (*group == '^' || *group == '?') ++group;
      length = group_length(group, spelling.substr(at));
      if ((taken & bit) != 0 || (ordered && bit < last_ordered)) length = 0;
      if (length == 0) continue;
      taken |= bit;
      if (ordered) last_ordered = bit;
    }
  }
  for (std::uint32_t bit = 1; *groups != '\0'; ++groups) {
    if (groups[0] != ' ' || groups[1] == ' ' || groups[1] == '\0') continue;
    if ((taken & bit) == 0 && groups[groups[1] == '^' ? 2 : 1] != '?') return false;
    bit <<= 1;
  }
  return true;
}

constexpr bool spelling_exists(std::string_view spelling) {
  for (const Form& form : forms) {
    if (form_matches(form.spellings, spelling)) return true;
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
