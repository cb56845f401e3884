// Reads the borrowed arrays of a transform as columns.
#pragma once

#include "python/native/arrays.h"

namespace warpsmith::python {

struct BorrowedColumns {
  PointColumns input, output;
  std::size_t count = 0;
};

/// The arrays are x, y, z and t, and then the same of the outputs.
BorrowedColumns separate_columns(Borrowed& arrays);
/// The arrays are the input and the output, and their last axis holds the coordinates.
BorrowedColumns columns_of_rows(Borrowed& arrays);

/// One column for each array, of which none is missing.
std::vector<Column> each_column(Borrowed& arrays, std::size_t first_output);

}  // namespace warpsmith::python
