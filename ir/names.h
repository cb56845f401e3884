// Canonical names: a stem, and a number that counts first mentions in the function or the module.
#pragma once

#include <map>

#include "ir/listing.h"

namespace warpsmith::ptx {

class CanonicalNames {
 public:
  explicit CanonicalNames(const Listing& listing);

  void append(SymbolId symbol, std::string& out) const {
    append(listing_.symbols[symbol].stem, numbers_[symbol], out);
  }
  void append(std::uint32_t stem, std::uint32_t number, std::string& out) const;
  std::uint32_t number(SymbolId symbol) const { return numbers_[symbol]; }
  /// The stem as printed: lengthened if a name that is kept could collide with it.
  std::string_view printed_stem(std::uint32_t stem) const;

 private:
  const Listing& listing_;
  std::vector<std::uint32_t> numbers_;
  std::map<std::uint32_t, std::string> printed_stems_;
};

}  // namespace warpsmith::ptx
