#include "ir/symbols.h"

#include <charconv>

#include "ir/lexer.h"

namespace warpsmith::ptx {

std::optional<std::uint64_t> integer_value(std::string_view literal) {
  if (literal.ends_with('U')) literal.remove_suffix(1);
  int base = 10;
  if (literal.size() > 1 && literal[0] == '0') {
    const char mark = literal[1] | 0x20;
    base = mark == 'x' ? 16 : mark == 'b' ? 2 : 8;
    literal.remove_prefix(base == 8 ? 1 : 2);
  }
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(literal.begin(), literal.end(), value, base);
  if (error != std::errc() || end != literal.end()) return std::nullopt;
  return value;
}

void Scopes::close() {
  for (; bindings_.size() > marks_.back(); bindings_.pop_back()) {
    *bindings_.back().innermost = bindings_.back().shadowed;
  }
  marks_.pop_back();
}

void Scopes::declare(std::string_view name, SymbolId symbol) { bind(names_, name, 0, symbol); }

void Scopes::declare_family(std::string_view stem, std::uint64_t count, SymbolId symbol) {
  bind(families_, stem, count, symbol);
}

void Scopes::bind(Innermost& names, std::string_view name, std::uint64_t count, SymbolId symbol) {
  int& innermost = names.try_emplace(name, unbound).first->second;
  bindings_.push_back({&innermost, innermost, symbol, count});
  innermost = bindings_.size() - 1;
}

Scopes::Meaning Scopes::find(std::string_view name) const {
  const auto plain = names_.find(name);
  const int best = plain == names_.end() ? unbound : plain->second;

  size_t stem = name.size();
  while (stem > 0 && lex::has(name[stem - 1], lex::digit)) --stem;
  const auto family = stem < name.size() ? families_.find(name.substr(0, stem)) : families_.end();
  std::uint64_t member = 0;
  if (family != families_.end() &&
      std::from_chars(name.begin() + stem, name.end(), member).ec == std::errc()) {
    for (int at = family->second; at > best; at = bindings_[at].shadowed) {
      if (member >= bindings_[at].count) continue;
      // ptxas reads %r01 as %r1.
      while (stem + 1 < name.size() && name[stem] == '0') ++stem;
      return {bindings_[at].symbol, name.substr(stem)};
    }
  }
  return {best == unbound ? no_symbol : bindings_[best].symbol, {}};
}

}  // namespace warpsmith::ptx
