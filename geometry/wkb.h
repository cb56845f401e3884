// Finds the vertices in one value of well-known binary, and reads no byte outside it.
//
// A geometry is a byte for its byte order, a type code of 32 bits, and its content. ISO 13249-3 adds 1000 to
// the code for Z and 2000 for M. PostGIS's extended form sets its top three bits instead: for Z, for M, and
// for an SRID that follows the code. Each member of a collection is a whole geometry, with its own byte
// order.
#pragma once

#include <bit>
#include <span>
#include <utility>

#include "base/fail.h"
#include "geometry/path.h"
#include "warpsmith/geometry.h"

namespace warpsmith::geometry {

/// What is wrong with one value. Whoever knows its row adds that.
struct BadWkb : InvalidInput {
  using InvalidInput::InvalidInput;
};

/// Calls `visitor.path(const Path&)` for each point, line and ring, and `visitor.srid(const std::byte*, bool
/// swapped)` for each SRID. Throws BadWkb for a value that is not exactly one geometry.
template <class Visitor>
class WkbWalker {
 public:
  static void walk(std::span<const std::byte> value, Visitor& visitor) {
    WkbWalker walker(value, visitor);
    walker.geometry(any_type, 0);
    if (walker.at_ != value.size()) {
      fail<BadWkb>("the WKB has {} bytes, but its geometry ends after {}", value.size(), walker.at_);
    }
  }

  /// Whether the value says that it is a point without an SRID. Values of the same size that begin with the
  /// same `header_bytes` then differ in their numbers alone.
  static bool is_bare_point(std::span<const std::byte> value) {
    if (value.size() < header_bytes) return false;
    const auto code = load<std::uint32_t>(&value[1], is_swapped(value[0]));
    return (code & ~(z_flag | m_flag)) % 1000 == point && (code & srid_flag) == 0;
  }

  static constexpr std::size_t header_bytes = 5;

 private:
  enum Type : std::uint32_t {
    point = 1,
    line_string,
    polygon,
    multi_point,
    multi_line_string,
    multi_polygon,
    collection,
    circular_string,
    compound_curve,
    curve_polygon,
    multi_curve,
    multi_surface,
    polyhedral_surface = 15,
    tin,
    triangle,
  };

  static constexpr std::uint32_t z_flag = 1U << 31, m_flag = 1U << 30, srid_flag = 1U << 29;

  // Sets of types.
  static constexpr std::uint32_t any_type = ~0U, simple_curves = 1 << line_string | 1 << circular_string,
                                 curves = simple_curves | 1 << compound_curve;

  /// What a collection may hold. It is 0 for every other type.
  static std::uint32_t members_of(std::uint32_t type) {
    switch (type) {
      case multi_point:
        return 1 << point;
      case multi_line_string:
        return 1 << line_string;
      case multi_polygon:
      case polyhedral_surface:
        return 1 << polygon;
      case collection:
        return any_type;
      case compound_curve:
        return simple_curves;
      case curve_polygon:
      case multi_curve:
        return curves;
      case multi_surface:
        return 1 << polygon | 1 << curve_polygon;
      case tin:
        return 1 << triangle;
      default:
        return 0;
    }
  }

  struct Header {
    std::uint32_t type;
    bool swapped, has_z, has_m;
  };

  WkbWalker(std::span<const std::byte> value, Visitor& visitor) : value_(value), visitor_(visitor) {}

  const std::byte* take(std::size_t bytes) {
    if (bytes > value_.size() - at_) [[unlikely]]
      refuse_truncated(bytes);
    return value_.data() + std::exchange(at_, at_ + bytes);
  }

  [[noreturn, gnu::noinline]] void refuse_truncated(std::size_t wanted) const {
    fail<BadWkb>("the WKB is truncated: it has {} bytes, and needs at least {}", value_.size(), at_ + wanted);
  }

  [[noreturn, gnu::noinline]] static void refuse(const char* what, std::uint32_t value, std::size_t byte) {
    fail<BadWkb>("the WKB has {} {} at byte {}", what, value, byte);
  }

  static bool is_swapped(std::byte order) {
    return (order == std::byte{1}) != (std::endian::native == std::endian::little);
  }

  std::uint32_t word(bool swapped) { return load<std::uint32_t>(take(4), swapped); }

  [[gnu::always_inline]] Header header(std::uint32_t allowed) {
    const std::size_t start = at_;
    const std::byte order = *take(1);
    if (order > std::byte{1}) refuse("the unknown byte order", std::to_integer<std::uint32_t>(order), start);
    const bool swapped = is_swapped(order);
    const std::uint32_t code = word(swapped), iso = code & (srid_flag - 1);
    const std::uint32_t type = iso % 1000, thousands = iso / 1000;
    const bool known =
        (type >= point && type <= multi_surface) || (type >= polyhedral_surface && type <= triangle);
    if (!known || thousands > 3) refuse("the unknown geometry type", code, start);
    if ((allowed >> type & 1) == 0) refuse("a collection that cannot hold its member of type", type, start);
    if (code & srid_flag) visitor_.srid(take(4), swapped);
    return {type, swapped, (code & z_flag) || (thousands & 1), (code & m_flag) || (thousands & 2)};
  }

  [[gnu::always_inline]] void vertices(const Header& header, std::size_t count) {
    const std::size_t stride = sizeof(double) * (2 + header.has_z + header.has_m);
    const std::byte* first = take(count * stride);
    if (count == 0) return;
    visitor_.path(Path{first, first + sizeof(double), header.has_z ? first + 2 * sizeof(double) : nullptr,
                       stride, count, header.swapped, header.type == circular_string,
                       header.type == polygon || header.type == triangle});
  }

  [[gnu::always_inline]] void geometry(std::uint32_t allowed, int depth) {
    const Header own = header(allowed);
    if (own.type == point) return vertices(own, 1);
    const std::uint32_t count = word(own.swapped);
    if (own.type == line_string || own.type == circular_string) return vertices(own, count);
    if (own.type != polygon && own.type != triangle) return members(members_of(own.type), count, depth + 1);
    for (std::uint32_t ring = 0; ring < count; ++ring) vertices(own, word(own.swapped));
  }

  [[gnu::noinline]] void members(std::uint32_t allowed, std::uint32_t count, int depth) {
    if (depth > max_wkb_nesting) fail<BadWkb>("the WKB nests more than {} collections", max_wkb_nesting);
    for (std::uint32_t member = 0; member < count; ++member) geometry(allowed, depth);
  }

  std::span<const std::byte> value_;
  std::size_t at_ = 0;
  Visitor& visitor_;
};

}  // namespace warpsmith::geometry
