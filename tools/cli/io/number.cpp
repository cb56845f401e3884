#include "tools/cli/io/number.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <span>
#include <string>

namespace warpsmith::cli::io {
namespace {

using Marks = std::span<const std::string_view>;

// The single bytes are the same signs in Latin-1 and Windows-1252.
constexpr auto degree_marks = std::to_array<std::string_view>({"d", "D", "°", "º", "˚", "\xB0", "\xBA", ":"});
constexpr auto minute_marks = std::to_array<std::string_view>({"'", "′", "’", "´", "\x92", ":"});
constexpr auto second_marks =
    std::to_array<std::string_view>({"\"\"", "\"", "''", "″", "”", "′′", "’’", "\x94"});
constexpr auto minus_signs = std::to_array<std::string_view>({"-", "−", "–"});
constexpr auto group_marks =
    std::to_array<std::string_view>({"'", "’", "\u00A0", "\u202F", "\u2009", "\xA0"});
constexpr auto blanks = std::to_array<std::string_view>({" ", "\t", "\u00A0", "\u202F", "\u200B", "\uFEFF"});

bool is_digit(char character) { return character >= '0' && character <= '9'; }

bool take(std::string_view& text, char character) {
  if (!text.starts_with(character)) return false;
  text.remove_prefix(1);
  return true;
}

bool take(std::string_view& text, Marks marks) {
  for (const std::string_view mark : marks) {
    if (!text.starts_with(mark)) continue;
    text.remove_prefix(mark.size());
    return true;
  }
  return false;
}

void skip_blanks(std::string_view& text) {
  while (take(text, blanks)) {
  }
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

std::optional<double> parse_plain(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return value;
}

/// Takes an unsigned number off the front of the text. Thousands count as grouped only in whole threes.
std::optional<double> take_decimal(std::string_view& text, const NumberStyle& style, bool in_angle) {
  std::string plain(take_digits(text));
  if (!in_angle && !plain.empty() && plain.size() <= 3 && plain[0] != '0') {
    for (std::string_view rest = text; take(rest, style.decimal == '.' ? ',' : '.') ||
                                       take(rest, group_marks) || (style.spaced_groups && take(rest, ' '));) {
      const std::string_view group = take_digits(rest);
      if (group.size() != 3) break;
      plain += group;
      text = rest;
    }
  }
  if (take(text, style.decimal)) plain.append(".").append(take_digits(text));
  if (std::string_view rest = text; !in_angle && (take(rest, 'e') || take(rest, 'E'))) {
    const bool negative = !take(rest, '+') && take(rest, '-');
    if (const std::string_view exponent = take_digits(rest); !exponent.empty()) {
      plain.append(negative ? "e-" : "e").append(exponent);
      text = rest;
    }
  }
  return parse_plain(plain);
}

char take_hemisphere(std::string_view& text) {
  const char letter =
      text.empty() ? '\0' : static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  if (std::string_view("NSEW").find(letter) == std::string_view::npos) return 0;
  text.remove_prefix(1);
  return letter;
}

/// Degrees, then perhaps minutes and seconds. Only the last part may have a fraction.
std::optional<double> take_angle(std::string_view& text, const NumberStyle& style) {
  const std::array<Marks, 3> marks = {degree_marks, minute_marks, second_marks};
  double angle = 0, divisor = 1;
  for (const Marks unit : marks) {
    if (divisor > 1 && (text.empty() || !is_digit(text[0]))) break;
    const std::optional<double> part = take_decimal(text, style, true);
    if (!part || (divisor > 1 && *part > 60)) return {};
    angle += *part / divisor;
    divisor *= 60;
    const bool marked = take(text, unit);
    skip_blanks(text);
    if (!marked || *part != std::floor(*part)) break;
  }
  return angle;
}

bool at_end(std::string_view text) {
  skip_blanks(text);
  return text.empty();
}

std::optional<Number> parse_decorated(std::string_view text, const NumberStyle& style) {
  skip_blanks(text);
  char hemisphere = take_hemisphere(text);
  skip_blanks(text);
  const bool negative = !take(text, '+') && take(text, minus_signs);
  if (std::string_view rest = text; !hemisphere) {
    const std::optional<double> value = take_decimal(rest, style, false);
    if (value && at_end(rest)) return Number{negative ? -*value : *value};
  }
  const std::optional<double> angle = take_angle(text, style);
  if (!hemisphere) hemisphere = take_hemisphere(text);
  // A minus sign beside a hemisphere could mean either side.
  if (!angle || !at_end(text) || (negative && hemisphere)) return {};
  return Number{negative || hemisphere == 'S' || hemisphere == 'W' ? -*angle : *angle, true, hemisphere};
}

}  // namespace

std::optional<Number> parse_number(std::string_view text, const NumberStyle& style) {
  std::optional<double> value;
  if (style.decimal == '.') {
    value = parse_plain(text);
  } else if (text.size() <= longest_number && text.find('.') == std::string_view::npos) {
    std::array<char, longest_number> copy;
    std::ranges::replace_copy(text, copy.begin(), style.decimal, '.');
    value = parse_plain({copy.data(), text.size()});
  }
  return value ? Number{*value} : parse_decorated(text, style);
}

bool is_missing(std::string_view text) {
  constexpr auto words =
      std::to_array<std::string_view>({"na", "n/a", "#n/a", "<na>", "null", "none", "\\n", "-", "*"});
  const auto lower = [](unsigned char character) { return std::tolower(character); };
  return at_end(text) || std::ranges::any_of(words, [&](std::string_view word) {
           return std::ranges::equal(text, word, {}, lower);
         });
}

char* write_number(char* output, double value, char decimal) {
  // The sign of a NaN means nothing, and differs between processors.
  char* const end = fmt::format_to(output, FMT_COMPILE("{}"), std::isnan(value) ? std::fabs(value) : value);
  if (decimal != '.') std::replace(output, end, '.', decimal);
  return end;
}

}  // namespace warpsmith::cli::io
