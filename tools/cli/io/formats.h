// The two kinds of file: text tables, and NumPy arrays whose last axis holds the coordinates.
#pragma once

#include "tools/cli/io/points.h"

namespace warpsmith::cli::io {

inline constexpr std::string_view npy_signature = "\x93NUMPY";

std::unique_ptr<PointFile> read_table(std::unique_ptr<Input> input, const ReadOptions& options);
std::unique_ptr<PointFile> read_npy(std::unique_ptr<Input> input, const ReadOptions& options);

/// For an array of doubles. Its length does not depend on the extents, so it can be written again at the end.
std::string npy_header(const std::vector<std::uint64_t>& shape);
/// Puts the coordinates in their columns of rows that are `width` long, and returns the rows' bytes.
std::string_view scatter(const Points& points, const Columns& columns, std::size_t width,
                         std::vector<double>& rows);

}  // namespace warpsmith::cli::io
