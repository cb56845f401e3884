#include "tools/cli/io/cells.h"

#include <algorithm>

namespace warpsmith::cli::io {
namespace {

constexpr std::size_t none = std::string_view::npos;

bool is_blank(char character) { return character == ' ' || character == '\t'; }

bool is_padding(char character, char separator) {
  return is_blank(character) && (separator == blank || character != separator);
}

/// The quote that closes the one at `open`. A doubled quote stands for itself.
std::size_t closing_quote(std::string_view text, std::size_t open) {
  for (std::size_t at = open + 1;; at += 2) {
    at = text.find('"', at);
    if (at == none || at + 1 == text.size() || text[at + 1] != '"') return at;
  }
}

/// A quote anywhere else is an ordinary character, as in 2d21'8"E.
bool starts_cell(std::string_view text, std::size_t at, char separator) {
  if (separator == blank) return at == 0 || is_blank(text[at - 1]);
  while (at > 0 && is_padding(text[at - 1], separator)) --at;
  return at == 0 || text[at - 1] == separator;
}

}  // namespace

std::string_view Record::content() const {
  std::string_view result = text;
  // 0x1A is the end-of-file mark of DOS.
  while (!result.empty() && (result.back() == '\n' || result.back() == '\r' || result.back() == '\x1A')) {
    result.remove_suffix(1);
  }
  return result;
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

bool CellCursor::next(Cell& cell) {
  if (ended_) return false;
  const std::size_t size = rest_.size();
  std::size_t begin = 0;
  while (begin < size && is_padding(rest_[begin], separator_)) ++begin;
  if (separator_ == blank && (begin == size || rest_[begin] == '#')) return false;

  const std::size_t close = begin < size && rest_[begin] == '"' ? closing_quote(rest_, begin) : none;
  std::size_t end = close == none ? begin : close;
  if (separator_ == blank) {
    while (end < size && !is_blank(rest_[end])) ++end;
  } else {
    while (end < size && rest_[end] != separator_) ++end;
  }
  ended_ = end == size;

  std::size_t last = end;
  while (last > begin && is_blank(rest_[last - 1])) --last;
  cell.quoted = close != none && close + 1 == last;
  if (cell.quoted) {
    ++begin;
    --last;
    while (begin < last && is_blank(rest_[begin])) ++begin;
    while (last > begin && is_blank(rest_[last - 1])) --last;
  }
  cell.text = {rest_.data() + begin, last - begin};
  if (!ended_) rest_.remove_prefix(end + 1);
  return true;
}

bool is_comment(std::string_view content) {
  const auto first = std::ranges::find_if_not(content, is_blank);
  return first != content.end() &&
         (*first == '#' || std::string_view(first, content.end()).starts_with("//"));
}

bool is_empty_row(std::string_view content, char separator) {
  return std::ranges::all_of(content, [&](char character) {
    return is_blank(character) || character == separator || character == '"';
  });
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
