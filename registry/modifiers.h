// What the modifiers of one spelling say about its operands.
#pragma once

#include "registry/forms.h"
#include "registry/types.h"

namespace warpsmith::registry {

/// Whether one of some alternatives, written as in a record's spellings, is the opcode or a modifier.
bool has_any(std::string_view spelling, const char* alternatives);

class Modifiers {
 public:
  explicit Modifiers(std::string_view spelling);

  bool has(const char* alternatives) const { return has_any(spelling_, alternatives); }
  /// The n-th type, from 0.
  NamedType type(std::size_t index) const { return types_.at(index); }
  /// The n-th state space, from 0; generic if there are fewer, and nothing for that of parameters.
  std::optional<PtxType> space(std::size_t index) const;
  int lanes() const { return lanes_; }            ///< 4 of `.v4`.
  int repeats() const { return repeats_; }        ///< 4 of `.x4`.
  int dimensions() const { return dimensions_; }  ///< 2 of `.2d` and of `.a2d`; 0 for a cube.

  /// Sets the type and the count of the registers in which a thread holds its share of matrix A, B, C or D.
  void size_fragment(char matrix, Slot& slot) const;
  /// The same for a vector of `bits` bits for each repeat.
  void size_packed(int bits, Slot& slot) const { slot.count = (bits * repeats_ + 31) / 32; }
  /// 2 and 4 of `.sp::2:4`.
  int kept_elements() const { return kept_; }
  int dense_elements() const { return dense_; }

 private:
  NamedType element_of(char matrix) const;

  std::string_view spelling_;
  std::vector<NamedType> types_;
  std::vector<std::string_view> spaces_;
  int lanes_ = 1;
  int repeats_ = 1;
  int dimensions_ = 0;
  int kept_ = 0;
  int dense_ = 0;
  int m_ = 0;
  int n_ = 0;
  int k_ = 0;
};

}  // namespace warpsmith::registry
