// The tokens of PTX. Every scan relies on the NUL that follows the text.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace warpsmith::ptx::lex {

enum Class : std::uint8_t { blank = 1, digit = 2, letter = 4, operator_start = 8 };

inline constexpr std::array<std::uint8_t, 256> classes = [] {
  std::array<std::uint8_t, 256> of_byte = {};
  for (const char c : std::string_view(" \t\r\n\f\v")) of_byte[c] = blank;
  for (char c = '0'; c <= '9'; ++c) of_byte[c] = digit;
  for (char c = 'a'; c <= 'z'; ++c) of_byte[c] = of_byte[c - 'a' + 'A'] = letter;
  of_byte['_'] = of_byte['$'] = letter;
  for (const char c : std::string_view("+-*/%&|^<>=!?:")) of_byte[c] = operator_start;
  return of_byte;
}();

inline bool has(char c, unsigned mask) { return (classes[static_cast<unsigned char>(c)] & mask) != 0; }
inline bool is_word(char c) { return has(c, digit | letter); }
inline bool is_control(char c) { return static_cast<unsigned char>(c) < ' ' && !has(c, blank); }

inline const char* word_end(const char* p) {
  while (is_word(*p)) ++p;
  return p;
}

/// The end of `.global`, `.shared::cta` or `.sp::2:4`.
inline const char* keyword_end(const char* p) {
  p = word_end(p + 1);
  while (p[0] == ':' && p[1] == ':' && is_word(p[2])) {
    p = word_end(p + 2);
    if (p[0] == ':' && has(p[1], digit)) p = word_end(p + 1);
  }
  return p;
}

/// The end of a name or an opcode, with its dotted parts.
inline const char* name_end(const char* p) {
  p = word_end(p + 1);
  while (*p == '.' && is_word(p[1])) p = keyword_end(p);
  return p;
}

/// The end of an inline-asm escape (`%0`, `%[name]`, `%%`, `%=`) at `p`, or `p`.
inline const char* escape_end(const char* p) {
  if (*p != '%') return p;
  if (p[1] == '=' || is_word(p[1]) || (p[1] == '%' && is_word(p[2]))) return p + 2;
  if (p[1] != '[') return p;
  const char* close = word_end(p + 2);
  return *close == ']' ? close + 1 : p;
}

/// The end of a name or an opcode that may hold inline-asm escapes.
inline const char* asm_name_end(const char* p) {
  for (bool dotted = false;;) {
    const char* start = p;
    p = word_end(escape_end(p));
    if (*p == '.' && (is_word(p[1]) || p[1] == '%')) {
      dotted = true;
      ++p;
    } else if (dotted && p[0] == ':' && p[1] == ':') {
      p += 2;
    } else if (dotted && p[0] == ':' && has(p[1], digit)) {
      ++p;
    }
    if (p == start) return p;
  }
}

inline const char* number_end(const char* p) {
  const bool decimal = p[0] != '0' || !has(p[1], letter) || p[1] == 'e' || p[1] == 'E';
  if (!decimal) return word_end(p);
  while (has(*p, digit)) ++p;
  if (*p == '.') ++p;
  p = word_end(p);
  const bool signed_exponent = (p[-1] == 'e' || p[-1] == 'E') && (*p == '+' || *p == '-') && has(p[1], digit);
  return signed_exponent ? word_end(p + 1) : p;
}

/// The end of the string that opens at `p`, or null if its line does not close it.
inline const char* string_end(const char* p) {
  for (++p; *p != '"'; ++p) {
    if (*p == '\\') ++p;
    if (*p == '\n' || is_control(*p)) return nullptr;
  }
  return p + 1;
}

inline const char* operator_end(const char* p) {
  const bool doubled = p[1] == p[0] && std::strchr("<>&|=", p[0]) != nullptr;
  const bool comparison = p[1] == '=' && std::strchr("<>!", p[0]) != nullptr;
  return p + (doubled || comparison ? 2 : 1);
}

}  // namespace warpsmith::ptx::lex
