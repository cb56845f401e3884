// A body: a traced function from coordinates to coordinates. It knows no memory; the entries of emit/entry
// feed it.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "emit/trace/control.h"
#include "emit/trace/table.h"

namespace warpsmith::emit {

struct Graph;

/// The numbers of one body, in 8-byte slots that travel by value.
struct Parameters {
  struct TableSlot {
    std::size_t slot;  ///< Holds the table's host address; a GPU launch puts the device's there.
    Table table;
  };
  std::vector<std::uint64_t> block;  ///< Never empty.
  std::vector<TableSlot> tables;
  /// The slots that `adjustable` made. Each holds a double, which may be changed after tracing.
  std::vector<std::size_t> adjustable;

  /// Call it after a run on the CPU. It throws the cause if part of a paged table could not be read.
  void check_tables() const;
};

/// Takes doubles and gives doubles.
struct Body {
  std::shared_ptr<const Graph> graph;
  Parameters parameters;

  int input_count() const;
  int output_count() const;
  /// Equal for bodies that compile to the same code.
  const std::string& structure() const;
  /// The fp64 instructions that a GPU issues for a point that enters no rare region and runs each loop
  /// once. A division or root counts as 8, and a native function as its typical length.
  int hot_cost() const;
  /// The special functions reached anywhere in the body, by name, whichever library provides them.
  std::set<std::string> functions() const;
};

using PointFunction = std::function<std::vector<Real>(std::span<const Real> inputs)>;

Body trace(int input_count, const PointFunction& function, Format requested = Format::fp64);

}  // namespace warpsmith::emit
