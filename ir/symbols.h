// Which declaration a name means, by PTX's rules of scope.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "warpsmith/ptx.h"

namespace warpsmith::ptx {

using SymbolId = std::uint32_t;
inline constexpr SymbolId no_symbol = ~0U;

/// The value of an integer literal in any of PTX's bases, without a sign.
std::optional<std::uint64_t> integer_value(std::string_view literal);

/// Nested scopes of names (`x`) and of families of names (`%r<12>`).
class Scopes {
 public:
  struct Meaning {
    SymbolId symbol = no_symbol;
    /// The digits that pick a member of a family, else empty.
    std::string_view member;
  };

  void open() { marks_.push_back(bindings_.size()); }
  void close();
  void declare(std::string_view name, SymbolId symbol);
  void declare_family(std::string_view stem, std::uint64_t count, SymbolId symbol);
  /// The innermost declaration so far.
  Meaning find(std::string_view name) const;

 private:
  static constexpr int unbound = -1;
  using Innermost = std::unordered_map<std::string_view, int>;

  struct Binding {
    int* innermost;  ///< Its entry in names_ or families_.
    int shadowed;
    SymbolId symbol;
    std::uint64_t count;
  };

  void bind(Innermost& names, std::string_view name, std::uint64_t count, SymbolId symbol);

  std::vector<Binding> bindings_;
  std::vector<std::size_t> marks_;
  Innermost names_;
  Innermost families_;
};

}  // namespace warpsmith::ptx
