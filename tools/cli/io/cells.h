// Cuts text into records, and a record into cells. Everything is a view of the input, so that what is not a
// coordinate can be copied byte for byte.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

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
  /// The text may end before the record does, even inside a quoted cell.
  bool complete = true, open_quote = false;
};

/// The record at the start of `text`. `quotes` may be false for text that is known to hold no quotation mark.
Record next_record(std::string_view text, const Dialect& dialect, bool quotes = true);
/// The quote that closes the one at `open`, or npos. A doubled quote stands for itself.
std::size_t closing_quote(std::string_view text, std::size_t open);

inline bool is_blank(char character) { return character == ' ' || character == '\t'; }

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// A record's text without its line ending, or the end-of-file mark of DOS.
inline std::string_view content_of(std::string_view text) {
  while (text.ends_with('\n') || text.ends_with('\r') || text.ends_with('\x1A')) text.remove_suffix(1);
  return text;
}

inline bool is_comment(std::string_view content) {
  while (!content.empty() && is_blank(content.front())) content.remove_prefix(1);
  return content.starts_with('#') || content.starts_with("//");
}

/// Whether a record holds nothing but blanks, separators and empty quotes.
inline bool is_empty_row(std::string_view content, char separator) {
  return std::ranges::all_of(content,
                             [&](char byte) { return is_blank(byte) || byte == separator || byte == '"'; });
}

struct Cell {
  /// Without the blanks and the quotes around it.
  std::string_view text;
  bool quoted = false;
};

/// Walks over the cells of a record. Between blanks, a later cell that begins with '#' starts a comment.
struct CellCursor {
  const char *at, *end;
  char separator;
  bool first = true;

  /// Moves to the start of the next cell, if there is one.
  bool advance() {
    if (!first && at == end) return false;
    at += !first;
    while (at < end && is_blank(*at) && (separator == blank || *at != separator)) ++at;
    return separator != blank || (at < end && (first || *at != '#'));
  }
  /// Takes that cell. The caller may know that its first `skipped` bytes hold no separator.
  Cell take(std::size_t skipped = 0) {
    const char *const begin = at, other = separator == blank ? '\t' : separator;
    const std::size_t close = at < end && *at == '"' ? closing_quote({at, end}, 0) : SIZE_MAX;
    for (at += close == SIZE_MAX ? skipped : close; at < end && *at != separator && *at != other;) ++at;
    first = false;
    std::size_t size = at - begin;
    while (size > 0 && is_blank(begin[size - 1])) --size;
    const bool quoted = size > 0 && size - 1 == close;
    return {quoted ? trimmed({begin + 1, size - 2}) : std::string_view(begin, size), quoted};
  }
};

std::vector<std::string_view> cells_of(std::string_view content, char separator);
bool equal_ignoring_case(std::string_view first, std::string_view second);
/// Whether the text is, in any case, one of a list of words with spaces between them.
bool is_one_of(std::string_view text, std::string_view words);

/// Text from the file as a message may show it: short, on one line, and with no control character.
std::string excerpt(std::string_view text);

}  // namespace warpsmith::cli::io
