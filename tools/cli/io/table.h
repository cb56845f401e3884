// Text tables: CSV, TSV and blank-separated rows.
#pragma once

#include "tools/cli/io/points.h"

namespace warpsmith::cli::io {

std::unique_ptr<PointReader> read_table(std::unique_ptr<Input> input, const ReadOptions& options);

/// Writes bare rows of numbers.
std::unique_ptr<PointWriter> write_rows(Output& output, int dimensions, char separator);

}  // namespace warpsmith::cli::io
