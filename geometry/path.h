// Vertices where they lie, in any encoding.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <vector>

namespace warpsmith::geometry {

/// Copies a number of 4 or 8 bytes, at any alignment, from one byte order to the same or the other.
template <class Number>
void copy_number(const void* from, void* to, bool swapped) {
  if constexpr (sizeof(Number) == 4) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, from, sizeof bits);
    if (swapped) bits = __builtin_bswap32(bits);
    std::memcpy(to, &bits, sizeof bits);
  } else {
    std::uint64_t bits = 0;
    std::memcpy(&bits, from, sizeof bits);
    if (swapped) bits = __builtin_bswap64(bits);
    std::memcpy(to, &bits, sizeof bits);
  }
}

template <class Number>
Number load(const void* from, bool swapped) {
  Number number = 0;
  copy_number<Number>(from, &number, swapped);
  return number;
}

struct Vertex {
  double x, y, z;
};

/// A line, a ring, or points.
struct Path {
  /// The first vertex's numbers. z is null without heights.
  const std::byte *x, *y, *z;
  std::size_t stride, count;
  /// Whether the numbers have the other byte order than this machine's.
  bool swapped = false;
  /// Whether circular arcs join the vertices.
  bool curved = false;
  /// Whether WKB says that it is a polygon's ring.
  bool ring = false;

  Vertex operator[](std::size_t i) const {
    return {load<double>(x + i * stride, swapped), load<double>(y + i * stride, swapped),
            z ? load<double>(z + i * stride, swapped) : NAN};
  }
};

/// Gives the last vertex the x and y of the first.
inline void close_ring(const Path& ring) {
  for (const std::byte* first : {ring.x, ring.y}) {
    std::memmove(const_cast<std::byte*>(first) + (ring.count - 1) * ring.stride, first, sizeof(double));
  }
}

/// Appends the paths of a row of some array. A null row has none.
using PathReader = std::function<void(std::size_t row, std::vector<Path>& paths)>;

}  // namespace warpsmith::geometry
