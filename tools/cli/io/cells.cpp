#include "tools/cli/io/cells.h"

#include <algorithm>
#include <cctype>

namespace warpsmith::cli::io {
namespace {

constexpr std::size_t none = std::string_view::npos;

/// A quote anywhere else is an ordinary character, as in 2d21'8"E.
bool starts_cell(std::string_view text, std::size_t at, char separator) {
  while (at > 0 && is_blank(text[at - 1]) && text[at - 1] != separator) --at;
  return at == 0 || text[at - 1] == separator;
}

}  // namespace

std::size_t closing_quote(std::string_view text, std::size_t open) {
  for (std::size_t at = open + 1;; at += 2) {
    at = text.find('"', at);
    if (at == none || at + 1 == text.size() || text[at + 1] != '"') return at;
  }
}

Record next_record(std::string_view text, const Dialect& dialect, bool quotes) {
  std::size_t end = text.find(dialect.newline), lines = 1;
  // Blank-separated rows end with their line: a stray quote in a label must not swallow the next rows.
  if (quotes && dialect.separator != blank && !is_comment(text)) {
    for (std::size_t at = 0; (at = text.substr(0, end).find('"', at)) != none; ++at) {
      if (!starts_cell(text, at, dialect.separator)) continue;
      at = closing_quote(text, at);
      if (at == none) return {text, lines, false, true};
      for (; end < at; ++lines) end = text.find(dialect.newline, end + 1);
    }
  }
  return {text.substr(0, end == none ? none : end + 1), lines, end != none};
}

std::vector<std::string_view> cells_of(std::string_view content, char separator) {
  std::vector<std::string_view> cells;
  for (CellCursor cursor = {content.begin(), content.end(), separator}; cursor.advance();)
    cells.push_back(cursor.take().text);
  return cells;
}

bool equal_ignoring_case(std::string_view first, std::string_view second) {
  const auto lower = [](unsigned char character) { return std::tolower(character); };
  return std::ranges::equal(first, second, {}, lower, lower);
}

bool is_one_of(std::string_view text, std::string_view words) {
  for (std::size_t begin = 0, end = 0; begin < words.size(); begin = end + 1) {
    end = std::min(words.find(' ', begin), words.size());
    if (equal_ignoring_case(text, words.substr(begin, end - begin))) return true;
  }
  return false;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t limit = 80;
  std::size_t size = std::min(text.size(), limit);
  while (size > 0 && size < text.size() && (text[size] & 0xC0) == 0x80) --size;  // Inside a UTF-8 character.
  std::string result(text.substr(0, size));
  std::ranges::replace_if(result, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  return '"' + result + (size < text.size() ? "...\"" : "\"");
}

}  // namespace warpsmith::cli::io
