// Streams the coordinate columns of a text table or a .npy file, in batches.
//
//   const auto reader = io::open_points(path);
//   for (io::Points points; reader->read(points);) use(points.columns, points.count, reader->dimensions());
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tools/cli/io/input.h"
#include "tools/cli/io/output.h"

namespace warpsmith::cli {
class Command;
}

namespace warpsmith::cli::io {

/// The most points in a batch.
inline constexpr std::size_t batch_size = std::size_t{1} << 16;

/// x, y, z and t. Each column has room for a whole batch; a point with an empty x or y is NaN.
struct Points {
  std::array<std::vector<double>, 4> columns = {
      std::vector<double>(batch_size), std::vector<double>(batch_size), std::vector<double>(batch_size),
      std::vector<double>(batch_size)};
  std::size_t count = 0;
};

struct ReadOptions {
  /// Names, or positions from 1, separated by commas. Empty means that they are looked for.
  std::string columns;
  /// "auto", "comma", "semicolon", "tab", "pipe" or "blank".
  std::string separator = "auto";
  /// "auto", "point" or "comma".
  std::string decimal = "auto";

  /// Whether x and y are in degrees, where the caller knows.
  std::optional<bool> angular;
  /// Whether the first coordinate is known to be the east-west one.
  bool east_first = true;
  /// Whether a column called "height" or the like is z. One called "z" always is.
  bool heights = false;

  /// Adds --columns, --separator and --decimal.
  void declare(Command& command);
};

struct WriteOptions {
  bool npy = false;
  /// More than the reader's when the result has a z that the input lacks.
  int dimensions = 2;
  /// New names for the coordinate columns of a header.
  std::vector<std::string> names;
  /// For text that is made from .npy. A table keeps its own.
  char separator = ' ';
};

class PointWriter {
 public:
  virtual ~PointWriter() = default;
  /// Writes the batch that the reader last gave, with `after` in place of `before`.
  virtual void write(const Points& before, const Points& after) = 0;
  virtual void finish() {}
};

class PointReader {
 public:
  virtual ~PointReader() = default;
  /// The columns that read() fills: 2, 3 or 4.
  virtual int dimensions() const = 0;
  /// Returns false at the end. A batch may hold no point. Throws InvalidInput naming the line of a bad row.
  virtual bool read(Points& points) = 0;
  /// Whether the last batch is known to have been the final one.
  virtual bool finished() const = 0;
  /// Where a point of the last batch stands in the file: "line 12".
  virtual std::string locate(std::size_t index) const = 0;
  /// Whether names such as "lon" or "easting" said which column points east.
  virtual bool has_compass_names() const { return false; }
  /// What the user should know about the way the file was read, so far.
  virtual std::vector<std::string> notes() const { return {}; }
  virtual bool is_npy() const = 0;
  virtual const Input& input() const = 0;
  /// A writer of the same rows. The reader and the output must outlive it.
  virtual std::unique_ptr<PointWriter> writer(Output& output, const WriteOptions& options) const = 0;
};

/// An empty path or "-" is standard input. The content decides between text and .npy.
std::unique_ptr<PointReader> open_points(const std::string& path, const ReadOptions& options = {});

}  // namespace warpsmith::cli::io
