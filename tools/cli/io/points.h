// Streams the coordinate columns of a text table or a .npy file in batches, and writes the file again.
//
//   const auto file = io::open_points(path);
//   for (io::Points points; file->read(points);) use(points.columns, points.count, file->dimensions());
#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tools/cli/io/input.h"
#include "tools/cli/io/output.h"
#include "warpsmith/transformer.h"

namespace warpsmith::cli {
class Command;
}

namespace warpsmith::cli::io {

/// The most points in a batch.
inline constexpr std::size_t batch_size = std::size_t{1} << 16;

/// x, y, z and t, each with room for a whole batch. A missing x or y is NaN, a missing z 0, a missing t inf.
/// For a job that moves points, NaN in a file is a missing value too.
struct Points {
  std::array<std::vector<double>, 4> columns = {
      std::vector<double>(batch_size), std::vector<double>(batch_size), std::vector<double>(batch_size),
      std::vector<double>(batch_size)};
  std::size_t count = 0;
};

inline constexpr std::array<double, 4> missing_values = {NAN, NAN, 0, INFINITY};

inline constexpr std::size_t absent = SIZE_MAX;
/// Where x, y, z and t stand in a row, from 0. z and t may be absent.
using Columns = std::array<std::size_t, 4>;

/// What a job expects of its input.
struct Expectations {
  enum class Need { none, optional, needed };

  /// False when the numbers are only to be read, so that none can be taken for what it is not.
  bool moves_points = false;
  Need heights = Need::none, times = Need::none;
  /// Whether x and y are in degrees, and which of them is the latitude, where the job says.
  std::optional<bool> angular;
  std::optional<int> latitude_axis;
  /// False where the first coordinate may be the one that points north.
  bool east_first = true;
  /// In geocentric coordinates z is no height that a point could do without.
  bool from_geocentric = false, to_geocentric = false;
  /// The unit of length of an axis, by PROJ's name. Asking takes some time.
  std::function<std::string(int axis)> unit_of = [](int) { return "m"; };
  std::optional<Bounds> area;

  /// Whether a point lies in the area of use. Without one, every point does.
  bool covers(double x, double y) const {
    if (!area) return true;
    const bool across_antimeridian = area->xmin > area->xmax;
    const bool in_x = across_antimeridian ? (x >= area->xmin && x <= 360) || (x <= area->xmax && x >= -180)
                                          : x >= area->xmin && x <= area->xmax;
    return in_x && y >= area->ymin && y <= area->ymax;
  }
};

struct ReadOptions {
  /// The values of the options that declare() adds: --columns, --separator and --decimal.
  std::string columns, separator = "auto", decimal = "auto";
  Expectations job;

  void declare(Command& command);
};

struct WriteOptions {
  bool npy = false;
  /// The result has a z that the input lacks.
  bool add_z = false;
  /// New names for the coordinate columns of a header.
  std::vector<std::string> names;
  /// For text that is made from .npy. A table keeps its own.
  char separator = ' ';
};

class PointFile {
 public:
  virtual ~PointFile() = default;
  /// Returns false at the end. A batch may hold no point. Throws InvalidInput naming the line of a bad row.
  virtual bool read(Points& points) = 0;
  /// Where a point of the last batch stands in the file: "line 12".
  virtual std::string locate(std::size_t index) const = 0;
  /// What the user should know about the way the file was read, so far.
  virtual std::vector<std::string> notes() const { return {}; }
  virtual bool is_npy() const = 0;

  /// Comes before the first read(). The output must last until finish_writing().
  void start_writing(Output& output, WriteOptions options) {
    output_ = &output;
    options_ = std::move(options);
    write_head();
  }
  /// Writes the batch that read() last gave, with `after` in place of `before`.
  virtual void write(const Points& before, const Points& after) = 0;
  virtual void finish_writing() {}

  bool has(int axis) const { return columns_[axis] != absent; }
  /// 2, 3 or 4. A t without a z does not count.
  int dimensions() const { return has(2) ? 3 + has(3) : 2; }
  /// Whether the last batch is known to have been the final one.
  bool finished() const { return finished_; }
  const Input& input() const { return *input_; }

 protected:
  explicit PointFile(std::unique_ptr<Input> input) : input_(std::move(input)) {}
  virtual void write_head() = 0;

  std::unique_ptr<Input> input_;
  Output* output_ = nullptr;
  WriteOptions options_;
  Columns columns_ = {};
  bool finished_ = false;
};

/// Throws InvalidInput, with advice, for a regular file of a format that `open_points` knows not to read.
void refuse_foreign_file(const std::string& path);

/// An empty path or "-" is standard input. The content decides between text and .npy.
std::unique_ptr<PointFile> open_points(const std::string& path, const ReadOptions& options = {});

}  // namespace warpsmith::cli::io
