// A read-only array that portable code indexes by point: a grid, or a table of coefficients.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "emit/trace/paged_floats.h"
#include "emit/trace/real.h"

namespace warpsmith::emit {

/// Copies share their storage, and the runtime uploads a storage once per device. An index outside the table
/// reads the last element, or beyond ±2^31 any element, so a masked-off or invalid point cannot fault.
class Table {
 public:
  enum class Element : std::uint8_t { f32, f64, i64 };

  /// The vector must not be empty.
  explicit Table(std::vector<float> values);
  explicit Table(std::vector<double> values);
  explicit Table(std::vector<std::int64_t> values);
  /// Floats that are read when a point needs them.
  explicit Table(const std::shared_ptr<const PagedFloats>& values);

  /// An element of a table of floats or doubles.
  Real real(const Word& index) const;
  /// The floats at twice the index and just after it, which one load brings. Outside the table they are any.
  std::array<Real, 2> pair(const Word& index) const;
  /// An element of a table of integers.
  Word word(const Word& index) const;

  Element element() const { return element_; }
  std::size_t size() const { return size_; }
  /// All the elements, which a paged table reads first.
  std::span<const std::byte> bytes() const;
  /// Null unless the table is paged.
  const PagedFloats* paged() const { return paged_; }
  /// Points at the first element, and identifies the storage for as long as that lives. The elements of a
  /// paged table need not be there yet.
  const std::shared_ptr<const void>& storage() const { return storage_; }

 private:
  template <class Number>
  Table(std::vector<Number> values, Element element);

  std::shared_ptr<const void> storage_;
  std::size_t size_;
  Element element_;
  const PagedFloats* paged_ = nullptr;
};

}  // namespace warpsmith::emit
