// The normal and the canonical form, as text that is parsed again.
#include "base/fail.h"
#include "ir/names.h"

namespace warpsmith::ptx {
namespace {

/// One `.reg` line for each type of scalar register in a function.
void declare_registers(const Listing& listing, const CanonicalNames& names, const Function& function,
                       std::string& out) {
  std::map<std::uint32_t, SymbolId> last_of_stem;
  for (size_t line = function.first_line; line < function.end_line; ++line) {
    for (const SymbolId id : listing.symbols_of(line)) {
      if (!listing.symbols[id].scalar_register) continue;
      SymbolId& last = last_of_stem.try_emplace(listing.symbols[id].stem, id).first->second;
      if (names.number(id) > names.number(last)) last = id;
    }
  }
  std::map<std::string_view, SymbolId> by_type;
  for (const auto& [stem, last] : last_of_stem) by_type.emplace(listing.register_type(last), last);
  for (const auto& [type, last] : by_type) {
    out += fmt::format("    .reg {} {}<{}>;\n", type, names.printed_stem(listing.symbols[last].stem),
                       names.number(last) + 1);
  }
}

std::string print(const Module& module, Resolve resolve) {
  Interner strings;
  const Listing listing = make_listing(module, resolve, strings);
  const CanonicalNames names(listing);
  std::string out;
  out.reserve(listing.tree->source.size());
  auto function = listing.functions.begin();
  for (size_t line = 0; line < listing.lines.size(); ++line) {
    if (function != listing.functions.end() && line == function->end_line) ++function;
    const bool in_function = function != listing.functions.end() && line >= function->first_line;
    if (in_function && line == function->first_line && line > 0) out += '\n';
    listing.print(line, [&](SymbolId symbol, std::string& text) { names.append(symbol, text); }, out);
    out += '\n';
    if (listing.lines[line].role == Line::Role::body_start) declare_registers(listing, names, *function, out);
  }
  return out;
}

Module reparse(const Module& original, Resolve resolve) {
  const auto parser = Tree::of(original.root()).fragment ? parse_fragment : parse;
  return parser(print(original, resolve), original.file_name());
}

}  // namespace

Module normalize(const Module& module) { return reparse(module, Resolve::nothing); }

Module canonicalize(const Module& module) { return reparse(module, Resolve::renamable); }

}  // namespace warpsmith::ptx
