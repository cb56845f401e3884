#include "tools/cli/io/number.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <cmath>
#include <cstring>
#include <span>
#include <string>

#include "base/proj_syntax.h"
#include "tools/cli/io/cells.h"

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

bool take(std::string_view& text, char character) { return consume(text, {&character, 1}); }

bool take(std::string_view& text, Marks marks) {
  return std::ranges::any_of(marks, [&](std::string_view mark) { return consume(text, mark); });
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

std::optional<double> parse_plain(std::string_view text, char decimal = '.') {
  double value = 0;
  return !text.empty() && read_plain_number(text, decimal, value) == text.size() ? std::optional(value)
                                                                                 : std::nullopt;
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

bool at_end(std::string_view text) {
  skip_blanks(text);
  return text.empty();
}

/// Degrees, then perhaps minutes and seconds. Only the last part may have a fraction.
std::optional<Number> parse_angle(std::string_view text, const NumberStyle& style, Number angle) {
  double divisor = 1;
  bool unmarked = false;
  for (const Marks unit : std::array<Marks, 3>{degree_marks, minute_marks, second_marks}) {
    const std::optional<double> part = take_decimal(text, style, true);
    if (!part || (divisor > 1 && *part > 60)) return {};
    angle.value += *part / divisor;
    divisor *= 60;
    const bool marked = take(text, unit);
    skip_blanks(text);
    if (*part != std::floor(*part) || text.empty() || !is_digit(text[0])) break;
    unmarked |= !marked;
  }
  if (!angle.hemisphere) angle.hemisphere = take_hemisphere(text);
  // "50 05" could be two numbers, where "50 05 N" and "50 05 12" are angles.
  if (!at_end(text) || (unmarked && !angle.hemisphere && divisor <= 3600)) return {};
  return angle;
}

std::optional<Number> parse_decorated(std::string_view text, const NumberStyle& style) {
  skip_blanks(text);
  const char hemisphere = take_hemisphere(text);
  skip_blanks(text);
  const bool negative = !take(text, '+') && take(text, minus_signs);
  if (std::string_view rest = text; !hemisphere) {
    const std::optional<double> value = take_decimal(rest, style, false);
    if (value && at_end(rest)) return Number{negative ? -*value : *value};
  }
  std::optional<Number> angle = parse_angle(text, style, {0, true, hemisphere});
  // A minus sign beside a hemisphere could mean either side.
  if (!angle || (negative && angle->hemisphere)) return {};
  if (negative || angle->hemisphere == 'S' || angle->hemisphere == 'W') angle->value = -angle->value;
  return angle;
}

/// The values of a number's eight digits, one a byte, the first lowest. Each step halves all groups at once.
std::uint64_t eight_digits(std::uint32_t number) {
  static_assert(std::endian::native == std::endian::little);
  const std::uint64_t fours = number / 10000 | std::uint64_t{number % 10000} << 32;
  const std::uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007F;
  const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000F;
  return tens | (twos - 10 * tens) << 8;
}

/// A positive number from 1e-4 up to 1e16, without an exponent. Copies have a fixed size, and may run past
/// the end of the number.
[[gnu::flatten]] char* write_fixed(char* output, double value, char decimal) {
  const auto shortest = fmt::detail::dragonbox::to_decimal(value);
  constexpr std::uint64_t eight = 100'000'000, zeros = 0x3030303030303030;
  const std::uint64_t significand = shortest.significand;
  // At most 17 digits, so the first group has only its last.
  const std::array<std::uint64_t, 3> groups = {significand / (eight * eight) << 56,
                                               eight_digits(significand / eight % eight),
                                               eight_digits(significand % eight)};
  constexpr int width = 24;
  const int leading_zeros = groups[0]   ? std::countr_zero(groups[0]) / 8
                            : groups[1] ? 8 + std::countr_zero(groups[1]) / 8
                                        : 16 + std::countr_zero(groups[2]) / 8;
  // The digits have zeros on both sides, which serve for 0.00123 and for 500000.
  const std::array<std::uint64_t, 6> words = {
      groups[0] | zeros, groups[1] | zeros, groups[2] | zeros, zeros, zeros, zeros};
  const char* const digits = reinterpret_cast<const char*>(words.data());
  const int point = width + shortest.exponent, first = std::min(leading_zeros, point - 1);
  std::memcpy(output, digits + first, 16);
  output += point - first;
  if (point >= width) return output;
  *output++ = decimal;
  std::memcpy(output, digits + point, width);
  return output + (width - point);
}

}  // namespace

[[gnu::flatten]] std::size_t read_plain_number(std::string_view text, char decimal, double& value) {
  const fast_float::parse_options options(fast_float::chars_format::general, decimal);
  const auto [end, error] = fast_float::from_chars_advanced(text.begin(), text.end(), value, options);
  // Some releases of fast_float take 1e999 for infinity.
  return error != std::errc() || (std::isinf(value) && is_digit(end[-1])) ? 0 : end - text.begin();
}

std::optional<Number> parse_number(std::string_view text, const NumberStyle& style) {
  const std::optional<double> value = parse_plain(text, style.decimal);
  return value ? Number{*value} : parse_decorated(text, style);
}

bool is_missing(std::string_view text) {
  return at_end(text) || is_one_of(text, "na n/a #n/a <na> null none \\n - *");
}

char* write_number(char* output, double value, char decimal) {
  if (const double magnitude = std::fabs(value); magnitude >= 1e-4 && magnitude < 1e16) {
    *output = '-';
    return write_fixed(output + (value < 0), magnitude, decimal);
  }
  // The sign of a NaN means nothing, and differs between processors.
  const std::string text = fmt::format("{}", std::isnan(value) ? std::fabs(value) : value);
  return std::ranges::replace_copy(text, output, '.', decimal).out;
}

}  // namespace warpsmith::cli::io
