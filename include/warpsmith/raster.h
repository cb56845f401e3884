// Warps rasters from one grid to another, on the CPU or the GPU. A pixel's position in the source is within
// 0.001 source pixels of exact, and its bits do not depend on the window, the threads or the processor.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <vector>

#include "warpsmith/device.h"
#include "warpsmith/transformer.h"

#pragma GCC visibility push(default)
namespace warpsmith::raster {

/// x = a·column + b·row + c and y = d·column + e·row + f, where pixel i covers i to i + 1. The order is
/// rasterio's, and not GDAL's.
struct Affine {
  double a = 1, b = 0, c = 0, d = 0, e = 1, f = 0;
};

/// Where the pixels of a raster lie in its CRS.
struct Grid {
  Affine transform;
  int width = 0, height = 0;
};

/// Some of a grid's pixels. In a source that goes round the Earth, a window may pass the last column and
/// continue with the first.
struct Window {
  int column = 0, row = 0, width = 0, height = 0;
  bool empty() const { return width == 0 || height == 0; }
  bool operator==(const Window&) const = default;
};

enum class Resampling : std::uint8_t { nearest, bilinear, cubic, lanczos, average };

/// The numbers of a window, as they lie in memory.
struct Samples {
  enum class Type : std::uint8_t { u8, i8, u16, i16, u32, i32, f32, f64 };

  /// The first band's first pixel. A destination's memory must be writable.
  const void* address = nullptr;
  Type type = Type::u8;
  /// In bytes. They may be negative and, in a source, zero.
  std::ptrdiff_t column_stride = 0, row_stride = 0, band_stride = 0;

  template <class Number>
    requires(std::is_floating_point_v<Number> ? sizeof(Number) <= 8 : sizeof(Number) <= 4)
  static constexpr Type type_of() {
    if (std::is_floating_point_v<Number>) return sizeof(Number) == 4 ? Type::f32 : Type::f64;
    return static_cast<Type>(2 * std::countr_zero(sizeof(Number)) + std::is_signed_v<Number>);
  }
  /// One band after another, each row by row.
  template <class Number>
  static Samples band_first(const Number* first, std::ptrdiff_t width, std::ptrdiff_t height) {
    constexpr std::ptrdiff_t size = sizeof(Number);
    return {first, type_of<Number>(), size, size * width, size * width * height};
  }
  /// One pixel after another, each with all its bands.
  template <class Number>
  static Samples interleaved(const Number* first, std::ptrdiff_t width, std::ptrdiff_t bands) {
    constexpr std::ptrdiff_t size = sizeof(Number);
    return {first, type_of<Number>(), size * bands, size * bands * width, size};
  }
};

/// A window of a raster. Each band is warped as if it were alone.
struct Image {
  Samples samples;
  Window window;
  int bands = 1;
  /// The number, or NaN, that stands for no data. A destination without one gets 0 where there is no data.
  std::optional<double> nodata = {};
  /// Bytes that are not zero where there is no data. A source's bands share one if its band stride is 0.
  std::optional<Samples> mask = {};
};

/// All that decides where each pixel comes from.
struct Job {
  /// From the source's CRS to the destination's, with longitude first.
  Transformer transformer;
  Grid source, destination;
  Resampling resampling = Resampling::nearest;
  /// Destination pixels for each source pixel, along the source's columns and rows. Below 1 it widens the
  /// filter. By default it is the median over the whole of the two grids' overlap.
  std::optional<std::array<double, 2>> scale = {};
  std::optional<double> epoch = {};
  /// Every pixel takes the transform itself, and none a polynomial.
  bool exact = false;
};

struct WarpOptions {
  /// Leaves the destination as it is where the source has no data, as for a mosaic.
  bool keep = false;
  /// The most CPU threads to use; 0 means all cores.
  int threads = 0;
  /// Says that the images are in device memory. The call then enqueues one kernel on this stream and returns.
  std::optional<Stream> stream = {};
  /// The kernel also waits for the work now on these streams, and they for it.
  std::vector<Stream> producers = {};
};

/// The positions in the source of a window of the destination. It serves any number of images, of any type.
/// Copies are cheap, and every member may be called from many threads at once.
class Plan {
 public:
  /// Without a window, it is for the whole destination.
  explicit Plan(const Job& job, const std::optional<Window>& window = {}, int threads = 0);

  Window window() const;
  /// Holds every pixel that the window reads. It is empty if the window misses the source.
  Window source_window() const;
  /// The same as windows inside the source, to be joined from left to right: none, one or two.
  std::vector<Window> source_parts() const;
  /// The job's, or else the one that was estimated; 1 for a resampling that does not use it.
  std::array<double, 2> scale() const;
  /// The pixels that take the transform itself. The plan holds 16 bytes for each, or 32 for an average.
  std::size_t exact_pixels() const;

  /// The source's window must hold source_window(), and the destination's must be window().
  void apply(const Image& source, const Image& destination, const WarpOptions& options = {}) const;

 private:
  struct [[gnu::visibility("hidden")]] State;
  std::shared_ptr<State> state_;
};

/// Plans for the destination's window, and applies the plan once.
void reproject(const Job& job, const Image& source, const Image& destination,
               const WarpOptions& options = {});

/// A north-up grid of square pixels around the image of the source, with as many pixels along its diagonal.
/// Longitudes continue beyond 180° where the image crosses the antimeridian.
Grid default_grid(const Transformer& transformer, const Grid& source, std::optional<double> epoch = {});

}  // namespace warpsmith::raster
#pragma GCC visibility pop
