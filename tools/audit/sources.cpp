// Reads suppression comments, and finds where in the source a repair goes.
#include "tools/audit/sources.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <set>
#include <utility>

#include "base/fail.h"
#include "base/files.h"
#include "registry/text.h"

namespace warpsmith::audit {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }

std::size_t line_start(std::string_view text, std::size_t offset) {
  return offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
}

/// The first C++ token or comment of a text that is not empty. Punctuation comes a character at a time.
std::string_view first_token(std::string_view text) {
  const auto through = [&](std::string_view end, std::size_t from) {
    const std::size_t found = text.find(end, from);
    return found == npos ? text : text.substr(0, found + end.size());
  };
  if (text.starts_with("//")) return text.substr(0, text.find('\n'));
  if (text.starts_with("/*")) return through("*/", 2);
  if (const std::size_t open = text.starts_with("R\"") ? text.find('(') : npos; open != npos) {
    return through(")" + std::string(text.substr(2, open - 2)) + "\"", open);
  }
  std::size_t length = 1;
  if (text[0] == '"' || text[0] == '\'') {
    while (length < text.size() && text[length] != text[0]) length += text[length] == '\\' ? 2 : 1;
    return text.substr(0, length + 1);
  }
  const bool number = std::isdigit(static_cast<unsigned char>(text[0])) != 0;
  while (is_word(text[0]) && length < text.size() &&
         (is_word(text[length]) || (number && text[length] == '\''))) {
    ++length;
  }
  return text.substr(0, length);
}

bool is_comment(std::string_view token) { return token.starts_with("//") || token.starts_with("/*"); }

bool comment_names(std::string_view comment, Rule rule) {
  constexpr std::string_view marker = "warpsmith-audit: ignore";
  const std::size_t at = comment.find(marker);
  if (at == npos) return false;
  std::string_view rest = comment.substr(at + marker.size());
  if (!rest.empty() && (is_word(rest[0]) || rest[0] == '-')) return false;
  rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
  if (!rest.starts_with('(')) return true;
  std::string list(rest.substr(1, rest.find(')') - 1));
  std::ranges::replace(list, ',', ' ');
  return std::ranges::count(registry::split(list, ' '), name(rule)) > 0;
}

/// The parts of `asm volatile("text" : outputs : inputs : clobbers)`, as offsets in the file.
struct Layout {
  struct Section {
    std::size_t begin = 0;  // Of its first token.
    std::size_t end = 0;    // Of its last token, or of the mark that opens it.
    bool empty = true;
    bool plain = true;  // No macro that could hide a colon.
  };

  std::size_t keyword_end = 0;
  bool qualified = false;
  bool literal = true;            // The text is strings alone, and so the same in every use of a macro.
  std::vector<Section> sections;  // None when the statement is not all in view.
};

std::optional<Layout> read_layout(std::string_view text, const Site& site) {
  if (site.keyword.offset >= text.size()) return std::nullopt;
  const std::string_view keyword = first_token(text.substr(site.keyword.offset));
  if (keyword != "asm" && keyword != "__asm" && keyword != "__asm__") return std::nullopt;
  Layout layout{site.keyword.offset + keyword.size()};
  std::vector<Layout::Section> sections;
  int depth = 0;
  for (std::size_t at = layout.keyword_end; at < text.size();) {
    const std::string_view token = first_token(text.substr(at));
    const std::size_t begin = std::exchange(at, at + token.size());
    if (is_comment(token) || token == "\\" || std::isspace(static_cast<unsigned char>(token[0]))) continue;
    if (depth == 0 && token != "(") {
      if (token != "volatile" && token != "__volatile__" && token != "__volatile") return std::nullopt;
      layout.qualified = true;
      continue;
    }
    // Another configuration would see other text.
    if (token == "#" && text.find_first_not_of(" \t", line_start(text, begin)) == begin) return layout;
    if (token == ")" && depth == 1) {
      if (site.closing.file == site.keyword.file && site.closing.offset == begin) layout.sections = sections;
      return layout;
    }
    if (depth == 0 || (depth == 1 && token == ":")) {
      sections.push_back({at, at});
    } else {
      Layout::Section& section = sections.back();
      if (std::exchange(section.empty, false)) section.begin = begin;
      section.end = at;
      if (sections.size() == 1 && !token.ends_with('"')) layout.literal = false;
      // A macro among the pieces of the text is harmless if a string follows it.
      if (depth == 1 && sections.size() == 1) section.plain = token.ends_with('"');
      if (depth == 1 && sections.size() > 1 && is_word(token[0])) section.plain = false;
    }
    depth += (token == "(" || token == "[") - (token == ")" || token == "]");
  }
  return std::nullopt;
}

/// Whether the sections in view are the ones that Clang saw.
bool is_plain(const Layout& layout, const Site& site) {
  const std::size_t counts[] = {1, site.output_count, site.operands.size() - site.output_count,
                                site.clobber_count};
  if (layout.sections.size() > std::size(counts)) return false;
  for (std::size_t i = 0; i < std::size(counts); ++i) {
    const bool present = i < layout.sections.size();
    if (present && !layout.sections[i].plain) return false;
    if ((present && !layout.sections[i].empty) != (counts[i] > 0)) return false;
  }
  return true;
}

}  // namespace

std::string_view Sources::text(const std::string& file) {
  const auto [entry, added] = files_.try_emplace(file);
  try {
    if (added) entry->second = read_file(file);
  } catch (const InvalidInput&) {
    return {};
  }
  return entry->second;
}

std::string_view Sources::line(const Location& location) {
  std::string_view rest = text(location.file);
  rest.remove_prefix(line_start(rest, std::min(location.offset, rest.size())));
  return rest.substr(0, rest.find_first_of("\r\n"));
}

bool Sources::suppresses(Rule rule, const Location& first, const Location& last) {
  const std::string_view whole = text(first.file);
  if (first.offset >= whole.size()) return false;
  std::size_t at = line_start(whole, first.offset);
  if (at > 0) {
    const std::size_t above = whole.find_first_not_of(" \t", line_start(whole, at - 1));
    if (above < at && is_comment(whole.substr(above))) at = above;
  }
  const std::size_t final = last.file == first.file ? std::max(first.offset, last.offset) : first.offset;
  for (const std::size_t end = std::min(whole.find('\n', final), whole.size()); at < end;) {
    const std::string_view token = first_token(whole.substr(at));
    if (is_comment(token) && comment_names(token, rule)) return true;
    at += token.size();
  }
  return false;
}

std::vector<Edit> Sources::edits(const Site& site, Repair repair) {
  if (repair.kind == Repair::Kind::none) return {};
  const std::string& file = site.keyword.file;
  const std::optional<Layout> layout = read_layout(text(file), site);
  if (!layout) return {};
  if (repair.kind == Repair::Kind::add_volatile) {
    if (layout->qualified) return {};
    return {{file, layout->keyword_end, 0, " volatile"}};
  }
  if (!is_plain(*layout, site)) return {};
  const std::vector<Layout::Section>& sections = layout->sections;
  if (repair.kind == Repair::Kind::make_read_write) {
    const Location& quote = site.operands[repair.operand].spelled;
    if (quote.file != file || text(file).substr(quote.offset, 2) != "\"=") return {};
    return {{file, quote.offset + 1, 1, "+"}};
  }
  if (repair.kind == Repair::Kind::add_braces) {
    // Other uses of a macro may mean to share what they declare, and parentheses hold a computed text.
    if (site.location != site.keyword || text(file)[sections[0].begin] == '(') return {};
    return {{file, sections[0].begin, 0, R"("{\n" )"}, {file, sections[0].end, 0, R"( "\n}")"}};
  }
  // A first colon would turn every '%' of the text into an escape.
  if (site.basic && (!layout->literal || site.text.find('%') != npos)) return {};
  constexpr std::string_view tails[] = {R"( ::: "memory")", R"( :: "memory")", R"( : "memory")",
                                        R"( "memory")"};
  const std::string_view tail = site.clobber_count > 0 ? R"(, "memory")" : tails[sections.size() - 1];
  return {{file, sections.back().end, 0, std::string(tail)}};
}

std::size_t apply_edits(std::span<const Finding> findings, Sources& sources) {
  // A set, because every use of a macro or a template asks for the same edit.
  std::map<std::string, std::set<Edit>> by_file;
  std::size_t count = 0;
  for (const Finding& finding : findings) {
    count += !finding.edits.empty();
    for (const Edit& edit : finding.edits) by_file[edit.file].insert(edit);
  }
  for (const auto& [file, edits] : by_file) {
    const std::string_view before = sources.text(file);
    if (read_file(file) != before) fail("{} changed during the audit, so it was not fixed", file);
    std::string after;
    std::size_t done = 0;
    // Where two edits meet, the order of their texts puts the closing brace before the colons.
    for (const Edit& edit : edits) {
      after.append(before.substr(done, edit.offset - done)).append(edit.text);
      done = edit.offset + edit.length;
    }
    write_file_atomically(file, after.append(before.substr(done)));
  }
  return count;
}

}  // namespace warpsmith::audit
