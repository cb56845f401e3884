// Numbers as people, spreadsheets and cs2cs write them.
#pragma once

#include <optional>
#include <string_view>

namespace warpsmith::cli::io {

struct NumberStyle {
  char decimal = '.';
  /// Whether a plain space may group thousands, which is safe only where it cannot separate cells.
  bool spaced_groups = false;

  NumberStyle with_other_mark() const { return {decimal == '.' ? ',' : '.', spaced_groups}; }
};

struct Number {
  double value = 0;
  /// Written with degrees, minutes, seconds or a hemisphere.
  bool angle = false;
  /// 'N', 'S', 'E', 'W' or 0.
  char hemisphere = 0;
};

/// The whole of `text` as a decimal number, perhaps with grouped thousands, or as an angle such as
/// 2d21'8"E, N 48° 51.4′ or 48 51 24 N.
std::optional<Number> parse_number(std::string_view text, const NumberStyle& style);

/// Reads a number such as -1.5e3 from the start of the text, and returns its length, or 0.
std::size_t read_plain_number(std::string_view text, char decimal, double& value);

/// Whether a cell is empty, or holds one of the usual ways to say so: NA, null, #N/A, cs2cs's *.
bool is_missing(std::string_view text);

/// The room that write_number needs.
inline constexpr std::size_t longest_number = 48;

/// Writes the shortest digits that read back exactly, and returns their end.
char* write_number(char* output, double value, char decimal = '.');

}  // namespace warpsmith::cli::io
