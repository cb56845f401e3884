// Numbers at checked offsets of a grid file.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "projections/grids/raster.h"

namespace warpsmith::projections {

class ByteReader {
 public:
  ByteReader(std::string_view bytes, const std::string& name, std::endian order)
      : bytes_(bytes), name_(name), order_(order) {}

  /// Refuses the file unless it holds `count` items of `size` bytes from the offset on.
  void require(std::size_t offset, std::size_t count, std::size_t size = 1) const {
    if (offset > bytes_.size() || count > (bytes_.size() - offset) / size) {
      refuse_grid(name_, "is truncated: it is shorter than its header says");
    }
  }

  std::string_view text(std::size_t offset, std::size_t length) const {
    require(offset, length);
    return bytes_.substr(offset, length);
  }

  template <class Number>
  Number get(std::size_t offset) const {
    std::array<char, sizeof(Number)> raw{};
    std::ranges::copy(text(offset, raw.size()), raw.begin());
    if (order_ != std::endian::native) std::ranges::reverse(raw);
    return std::bit_cast<Number>(raw);
  }

 private:
  std::string_view bytes_;
  const std::string& name_;
  std::endian order_;
};

}  // namespace warpsmith::projections
