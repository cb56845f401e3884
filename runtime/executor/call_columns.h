// The columns of one call, checked as far as that goes without knowing whose memory they are.
#pragma once

#include <array>
#include <span>

#include "projections/select/call.h"
#include "warpsmith/columns.h"

namespace warpsmith::runtime {

/// x, y, z and t.
inline constexpr std::size_t max_dimensions = 4;
/// The inputs and outputs of one call, together.
inline constexpr std::size_t max_columns = 16;

class CallColumns {
 public:
  /// Throws InvalidInput for a column that makes no sense, and for an output that overlaps another output, or
  /// another point of an input.
  CallColumns(const PointColumns& input, const PointColumns& output, std::size_t points);
  /// For a function that is no transform. The names must outlive this.
  CallColumns(std::span<const Column> inputs, std::span<const std::string> input_names,
              std::span<const Column> outputs, std::span<const std::string> output_names, std::size_t points);

  /// The inputs and then the outputs, as an entry takes them.
  std::span<const Column> all() const { return {columns_.data(), size_}; }
  std::span<const Column> inputs() const { return all().first(input_count_); }
  std::span<const Column> outputs() const { return all().subspan(input_count_); }
  /// For messages: "input x".
  const char* name(std::size_t column) const { return names_[column]; }

  /// Of a transform.
  const projections::Columns present = {};
  const std::size_t count;

 private:
  void add(const PointColumns& side, const std::array<const char*, max_dimensions>& names);
  void add(const Column& given, const char* name);
  void check_output(std::size_t column) const;

  std::array<Column, max_columns> columns_;
  std::array<const char*, max_columns> names_ = {};
  std::size_t size_ = 0;
  const std::size_t input_count_;
};

/// The bytes from a column's lowest number to the end of its highest.
struct Extent {
  std::uintptr_t address = 0;
  std::size_t bytes = 0;
};
Extent extent_of(const Column& column, std::size_t count);

/// Convert between a column of host memory and doubles, with the bits that the entries give.
void read_column(const Column& column, std::span<double> values);
void write_column(const Column& column, std::span<const double> values);

}  // namespace warpsmith::runtime
