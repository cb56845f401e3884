// Reads one band of the source in a kernel, and says which of its pixels have data.
#pragma once

#include "raster/sampling.h"

namespace warpsmith::raster {

/// Columns and rows are those of the whole source. Nothing outside its window is read: such a pixel, or
/// one that a lane does not want, has no data.
class Source {
 public:
  Source(Unit& unit, const Structure& structure, const Band& band);

  Sample pixel(const Value& column, const Value& row, const Value& wanted) const;

  /// `side` by `side` pixels, row by row, which the plan has found to lie in the window.
  std::vector<Sample> interior(const Value& column, const Value& row, int side) const;

  /// What `combine` makes of such pixels, anywhere. There is no data where an edge of the window parts them.
  Sample square(const Value& column, const Value& row, int side, const Value& wanted, Type result,
                const std::function<Sample(const std::vector<Sample>&)>& combine) const;

  /// `count` pixels of a row, wherever they lie. Some lane must want them.
  std::vector<Sample> run(const Value& column, const Value& row, int count, const Value& wanted) const;

 private:
  Value number(int index) const { return unit_.parameter(index, Type::s32); }
  Value window_column(const Value& column) const;
  /// Whether `count` pixels from this one on lie in the window.
  Value fits(const Value& index, int size_slot, int count) const;
  /// In the window's own columns and rows, which must fit where `inside` is set, and it must be in some lane.
  std::vector<Sample> load(const Value& column, const Value& row, int columns, int rows,
                           const Value& inside) const;
  Values load_numbers(const Array& array, Type type, const Value& column, const Value& row, int columns,
                      int rows) const;

  Unit& unit_;
  const Structure& structure_;
  Array samples_, mask_;
};

}  // namespace warpsmith::raster
