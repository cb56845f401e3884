// Testing every pixel would cost more than the warp. So a tile with cubics is tested first, then squares of
// the source, and pixels only in the squares that a horizon cuts. None of it depends on the plan's window.
#include "raster/rim.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/parallel.h"
#include "raster/cubic.h"

namespace warpsmith::raster {
namespace {

constexpr double half_tile = tile_side / 2.0;
constexpr int square_side = 16;

/// A column and a row of the source.
using Cell = std::array<int, 2>;

/// A pixel of a tile, counted row by row, and the source pixel that holds its position.
struct Pixel {
  int index;
  Cell cell;
};

/// Whether a horizon cuts the box of source pixels that a tile's cubics reach.
bool is_near_horizon(const Mapping& mapping, const Tile& tile) {
  const std::array<double, 2> size = {double(mapping.job.source.width), double(mapping.job.source.height)};
  constexpr int parts = 4;
  std::array<std::array<double, parts + 1>, 2> nodes{};
  for (int axis = 0; axis < 2; ++axis) {
    const auto [low, high] = range_of(tile, axis, {-half_tile, -half_tile, half_tile, half_tile});
    for (int i = 0; i <= parts; ++i)
      nodes[axis][i] = std::clamp(std::lerp(low - 2, high + 2, double(i) / parts), 0.0, size[axis]);
  }
  Points points;
  for (const double row : nodes[1]) {
    for (const double column : nodes[0]) points.add(column, row);
  }
  return std::ranges::count(mapping.beyond_horizon(points), true) > 0;
}

/// The pixels of a tile whose positions lie in the source. `places` is the plan's list.
std::vector<Pixel> pixels_of(const Mapping& mapping, const Tile& tile, const Place* places) {
  const Grid& source = mapping.job.source;
  const double shift = position_shift(mapping.job.resampling);
  const auto cell_of = [&](int index, int axis) {
    if (tile.kind == Tile::listed) {
      const Place place = places[2 * (std::int64_t{tile.block} * tile_pixels + index) + axis];
      return place.cell + (place.steps + shift * steps_per_pixel >= steps_per_pixel);
    }
    const int row = index / tile_side, column = index % tile_side;
    const double position = Line(tile.cubics[axis], row + 0.5 - half_tile).at(column + 0.5 - half_tile);
    return tile.origin[axis] + static_cast<int>(std::floor(position + shift + 0.5 / steps_per_pixel));
  };
  std::vector<Pixel> pixels;
  for (int index = 0; index < tile_pixels; ++index) {
    int column = cell_of(index, 0);
    const int row = cell_of(index, 1), period = mapping.period;
    if (period != 0) column = (column % period + period) % period;
    if (column >= 0 && column < source.width && row >= 0 && row < source.height)
      pixels.push_back({index, {column, row}});
  }
  return pixels;
}

/// Cuts the source into squares of `side` pixels, and keeps the pixels in those that have one of their
/// `corners` beyond a horizon.
std::vector<Pixel> in_cut_squares(const Mapping& mapping, const std::vector<Pixel>& pixels, int side,
                                  std::initializer_list<Cell> corners) {
  const Grid& source = mapping.job.source;
  Points points;
  // Where each pixel's corners end among the points. A run of pixels in one square shares them.
  std::vector<std::ptrdiff_t> ends;
  ends.reserve(pixels.size());
  Cell last = {-1, -1};
  for (const Pixel& pixel : pixels) {
    const Cell square = {pixel.cell[0] / side, pixel.cell[1] / side};
    if (square != last) {
      for (const auto& [right, down] : corners) {
        points.add(std::min((square[0] + right) * side, source.width),
                   std::min((square[1] + down) * side, source.height));
      }
    }
    last = square;
    ends.push_back(std::ssize(points));
  }
  const std::vector<bool> beyond = mapping.beyond_horizon(std::move(points));
  std::vector<Pixel> kept;
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    const auto end = beyond.begin() + ends[i];
    if (std::find(end - std::ssize(corners), end, true) != end) kept.push_back(pixels[i]);
  }
  return kept;
}

/// Empty if no pixel has its position in the rim.
std::vector<std::uint8_t> flags_of(const Mapping& mapping, const Tile& tile, const Place* places) {
  if (tile.kind == Tile::outside || (tile.kind != Tile::listed && !is_near_horizon(mapping, tile))) return {};
  const std::vector<Pixel> near = in_cut_squares(mapping, pixels_of(mapping, tile, places), square_side,
                                                 {{0, 0}, {1, 0}, {0, 1}, {1, 1}});
  const std::vector<Pixel> in_rim = in_cut_squares(mapping, near, 1, {{0, 0}, {1, 0}, {0, 1}});
  std::vector<std::uint8_t> flags(in_rim.empty() ? 0 : tile_pixels);
  for (const Pixel& pixel : in_rim) flags[pixel.index] = 1;
  return flags;
}

}  // namespace

std::optional<emit::Table> find_rim(const Mapping& mapping, const Positions& positions, int threads) {
  const std::size_t count = std::size_t(positions.tiles.width) * positions.tiles.height;
  const auto* tiles = reinterpret_cast<const Tile*>(positions.table.bytes().data());
  const auto* places = reinterpret_cast<const Place*>(tiles + count);
  std::vector<std::vector<std::uint8_t>> flags(count);
  parallel_for(count, threads, [&](std::size_t i) { flags[i] = flags_of(mapping, tiles[i], places); });

  std::vector<std::int32_t> offsets(count);
  const std::size_t first = count * sizeof(std::int32_t) / tile_pixels + 1;
  std::size_t end = first;
  for (std::size_t i = 0; i < count; ++i) {
    if (!flags[i].empty()) offsets[i] = static_cast<std::int32_t>(end++);
  }
  if (end == first) return {};
  std::vector<std::int64_t> words(end * tile_pixels / sizeof(std::int64_t));
  std::memcpy(words.data(), offsets.data(), count * sizeof(std::int32_t));
  auto* bytes = reinterpret_cast<std::uint8_t*>(words.data());
  for (std::size_t i = 0; i < count; ++i)
    std::ranges::copy(flags[i], bytes + std::int64_t{offsets[i]} * tile_pixels);
  return emit::Table(std::move(words));
}

}  // namespace warpsmith::raster
