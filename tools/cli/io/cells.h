// Cuts text into records, and a record into cells. Everything is a view of the input, so that what is not a
// coordinate can be copied byte for byte.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpsmith::cli::io {

/// As a separator, any run of spaces and tabs.
inline constexpr char blank = ' ';

struct Dialect {
  char separator = blank;
  /// '\r' in files that hold no '\n'.
  char newline = '\n';
};

struct Record {
  /// With its line ending.
  std::string_view text;
  /// More than 1 when a quoted cell holds line breaks.
  std::size_t lines = 1;
  /// The text ended before the record did.
  bool complete = true, open_quote = false;

  std::string_view content() const;
};

/// The record at the start of `text`. `quotes` may be false for text that is known to hold no quotation mark.
Record next_record(std::string_view text, const Dialect& dialect, bool quotes = true);

struct Cell {
  /// Without the blanks and the quotes around it.
  std::string_view text;
  bool quoted = false;
};

class CellCursor {
 public:
  CellCursor(std::string_view content, char separator) : rest_(content), separator_(separator) {}
  /// False after the last cell.
  bool next(Cell& cell);

 private:
  std::string_view rest_;
  char separator_;
  bool ended_ = false;
};

bool is_comment(std::string_view content);
/// Whether a record holds nothing but blanks, separators and empty quotes.
bool is_empty_row(std::string_view content, char separator);

/// Text from the file as a message may show it: short, on one line, and with no control character.
std::string excerpt(std::string_view text);

}  // namespace warpsmith::cli::io
