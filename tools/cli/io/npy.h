// NumPy's .npy format, versions 1 to 3: arrays of real numbers whose last axis holds the coordinates.
#pragma once

#include "tools/cli/io/points.h"

namespace warpsmith::cli::io {

inline constexpr std::string_view npy_signature = "\x93NUMPY";

std::unique_ptr<PointReader> read_npy(std::unique_ptr<Input> input, const ReadOptions& options);

/// Writes an (N, dimensions) array of doubles. N is known only at the end, so the output must be a file.
std::unique_ptr<PointWriter> write_npy(Output& output, int dimensions);

}  // namespace warpsmith::cli::io
