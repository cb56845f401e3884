#include "ir/names.h"

namespace warpsmith::ptx {

CanonicalNames::CanonicalNames(const Listing& listing)
    : listing_(listing), numbers_(listing.symbols.size(), no_symbol) {
  // By stem. Lines outside functions hold local symbols only in fragments and blocks of unknown directives.
  std::map<std::uint32_t, std::uint32_t> in_module;
  std::map<std::uint32_t, std::uint32_t> in_function;
  auto function = listing.functions.begin();
  for (size_t line = 0; line < listing.lines.size(); ++line) {
    if (function != listing.functions.end() && line == function->first_line) {
      in_function.clear();
      ++function;
    }
    for (const SymbolId id : listing.symbols_of(line)) {
      if (numbers_[id] != no_symbol) continue;
      const Symbol& symbol = listing.symbols[id];
      numbers_[id] = (symbol.module_level ? in_module : in_function)[symbol.stem]++;
      if (printed_stems_.contains(symbol.stem)) continue;
      std::string stem((*listing.strings)[symbol.stem]);
      while (listing.stems_in_use.contains(bare_stem(stem))) stem += 'x';
      printed_stems_.emplace(symbol.stem, std::move(stem));
    }
  }
}

std::string_view CanonicalNames::printed_stem(std::uint32_t stem) const {
  const auto found = printed_stems_.find(stem);
  return found == printed_stems_.end() ? (*listing_.strings)[stem] : found->second;
}

void CanonicalNames::append(std::uint32_t stem, std::uint32_t number, std::string& out) const {
  out.append(printed_stem(stem)).append(std::to_string(number));
}

}  // namespace warpsmith::ptx
