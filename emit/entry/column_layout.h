// What an entry compiles in of a call's columns: their types, and which lie side by side. Addresses, strides,
// scales and offsets stay arguments, so that few layouts serve all calls.
#pragma once

#include <array>
#include <compare>
#include <span>
#include <string>
#include <vector>

#include "emit/trace/body.h"
#include "warpsmith/columns.h"

namespace warpsmith::emit {

/// Columns whose numbers follow each other in memory, so that one wide access moves several. A lone column
/// is a run of one.
struct Run {
  Column::Type type = Column::Type::f64;
  std::uint8_t width = 1;
  /// Positions among the call's columns, which are the inputs and then the outputs, in the order of memory.
  std::array<std::uint8_t, 4> columns = {};
  std::array<bool, 4> scaled = {};
  /// Whether the next point's run begins where this one's ends. Otherwise the stride is an argument.
  bool dense = true;
  /// The widest access, up to 16 bytes, that is aligned for every point and divides the run.
  std::uint8_t access = sizeof(double);

  int element_bytes() const { return Column::size_of(type); }
  int bytes() const { return width * element_bytes(); }
  auto operator<=>(const Run&) const = default;
};

class ColumnLayout {
 public:
  /// The last two are for the CPU, and have separate arrays of doubles.
  enum class Kind : char {
    usual,
    streamed,   ///< Each output starts at a cache line, and is written past the cache.
    one_point,  ///< Each column has a stride of zero, so that every lane of one vector has the same point.
  };

  /// Separate arrays of doubles.
  ColumnLayout() = default;
  explicit ColumnLayout(Kind kind) : kind_(kind) {}
  /// A CPU reads from any address, so its layouts need not differ by alignment.
  enum class Alignment { matters, ignored };
  ColumnLayout(std::span<const Column> columns, int input_count, Alignment alignment);
  /// That of a call on the CPU, which is streamed where that pays.
  static ColumnLayout on_cpu(std::span<const Column> columns, int input_count, std::size_t count);

  static constexpr std::size_t cache_line = 64;

  bool is_plain() const { return runs_.empty(); }
  Kind kind() const { return kind_; }
  /// Those of the inputs come first.
  std::vector<Run> runs(const Body& body) const;
  /// The runs of a layout that is not plain.
  std::span<const Run> special_runs() const { return runs_; }
  /// Equal for equal layouts.
  std::string key() const;
  auto operator<=>(const ColumnLayout&) const = default;

 private:
  std::vector<Run> runs_;
  Kind kind_ = Kind::usual;
};

}  // namespace warpsmith::emit
