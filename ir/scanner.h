// The parser's cursor: skips trivia, and turns tokens into records of the tree.
#pragma once

#include <algorithm>
#include <string>

#include "ir/lexer.h"
#include "ir/tree.h"

namespace warpsmith::ptx {

/// A syntax error before its line has been looked up.
struct SyntaxFailure {
  const char* where;
  std::string reason;
};

class Scanner {
 protected:
  using Index = std::uint32_t;

  /// A branch that is still gaining children.
  struct Branch {
    Index index;
    Index last = 0;
  };

  Scanner(Tree& tree, std::string_view text, std::uint32_t offset)
      : tree_(tree),
        start_(text.data()),
        end_(text.data() + text.size()),
        offset_(offset),
        previous_end_(start_),
        at_(text.starts_with("\xEF\xBB\xBF") ? start_ + 3 : start_) {}

  Record& record(Index index) { return tree_.records[index]; }

  Branch open(Kind kind) { return {add_record(kind, 0)}; }

  /// Opens a branch whose first child has already been parsed.
  Branch wrap(Kind kind, Index first) {
    const Record inner = record(first);
    tree_.records.push_back({inner.begin, first, 0, inner.trivia, kind, 0});
    return {static_cast<Index>(tree_.records.size() - 1), first};
  }

  void append(Branch& parent, Index child) {
    (parent.last == 0 ? record(parent.index).extent : record(parent.last).next) = child;
    parent.last = child;
  }

  /// Makes a leaf of the text up to `end`, and moves to the next token.
  Index take(Kind kind, const char* end) {
    const Index index = add_record(kind, end - at_);
    advance(end);
    return index;
  }

  bool accept(Branch& parent, char mark) {
    if (*at_ != mark) return false;
    append(parent, take(punctuation, at_ + 1));
    return true;
  }

  /// Accepts a comma or a semicolon.
  bool accept_separator(Branch& parent, char mark) {
    if (*at_ != mark) return false;
    const Index owner = mark == ';' ? parent.index : parent.last;
    if (at_ != previous_end_ || owner == 0 || record(owner).separator != 0) return accept(parent, mark);
    record(owner).separator = mark;
    advance(at_ + 1);
    return true;
  }

  void advance(const char* end) {
    previous_end_ = at_ = end;
    skip_trivia();
  }

  void skip_trivia() {
    const char* p = at_;
    while (lex::has(*p, lex::blank)) ++p;
    at_ = p;
    if (*p == '/') skip_comments();
  }

  /// NVRTC and the driver keep a NUL after PTX, and files saved from them end in it.
  bool at_end() const {
    return *at_ == 0 && std::all_of(at_, end_, [](char c) { return c == 0 || lex::has(c, lex::blank); });
  }
  bool at_name() const {
    if (*at_ != '%') return lex::has(*at_, lex::letter);
    return tree_.fragment ? lex::escape_end(at_) != at_ : lex::is_word(at_[1]);
  }
  bool at_number() const { return lex::has(at_[*at_ == '.' ? 1 : 0], lex::digit); }
  bool at_keyword() const { return *at_ == '.' && lex::has(at_[1], lex::letter); }
  const char* name_end() const { return tree_.fragment ? lex::asm_name_end(at_) : lex::name_end(at_); }
  /// The keyword at the cursor, or nothing.
  std::string_view keyword() const {
    return at_keyword() ? std::string_view(at_, lex::keyword_end(at_)) : std::string_view();
  }

  [[noreturn]] void expected(std::string_view what) const {
    const auto byte = static_cast<unsigned char>(*at_);
    std::string found = "the end of the text";
    if (byte > ' ' && byte < 0x7f) {
      const char* end = std::min(lex::word_end(at_ + 1), at_ + 40);
      found = "'" + std::string(at_, at_name() || at_keyword() || at_number() ? end : at_ + 1) + "'";
    } else if (!at_end()) {
      found = std::string("the byte 0x") + "0123456789abcdef"[byte >> 4] + "0123456789abcdef"[byte & 15] +
              ", which is not PTX text";
    }
    throw SyntaxFailure{at_end() ? previous_end_ : at_, "expected " + std::string(what) + ", found " + found};
  }

  Tree& tree_;
  const char* const start_;
  const char* const end_;
  const std::uint32_t offset_;
  const char* previous_end_;
  const char* at_;

 private:
  Index add_record(Kind kind, std::uint32_t extent) {
    const std::uint32_t begin = offset_ + (at_ - start_);
    const size_t trivia = at_ - previous_end_;
    if (trivia >= Record::detached) tree_.detached_trivia[begin] = {previous_end_, trivia};
    const auto stored = static_cast<std::uint16_t>(std::min<size_t>(trivia, Record::detached));
    tree_.records.push_back({begin, extent, 0, stored, kind, 0});
    return tree_.records.size() - 1;
  }

  void skip_comments() {
    while (*at_ == '/' && (at_[1] == '/' || at_[1] == '*')) {
      const std::string_view rest(at_ + 2, end_);
      if (at_[1] == '/') {
        at_ = rest.data() + std::min(rest.find('\n'), rest.size());
      } else {
        const size_t close = rest.find("*/");
        if (close == std::string_view::npos) throw SyntaxFailure{at_, "this comment is never closed"};
        at_ = rest.data() + close + 2;
      }
      while (lex::has(*at_, lex::blank)) ++at_;
    }
  }
};

}  // namespace warpsmith::ptx
