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
/// The squares have 16 by 16 pixels.
constexpr int square_shift = 4;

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
  std::vector<Pixel> pixels;
  pixels.reserve(tile_pixels);
  const auto add = [&](int index, int column, int row) {
    if (const int period = mapping.period; period != 0 && (column < 0 || column >= period))
      column = (column % period + period) % period;
    if (column >= 0 && column < source.width && row >= 0 && row < source.height)
      pixels.push_back({index, {column, row}});
  };
  if (tile.kind == Tile::listed) {
    const Place* block = places + 2 * std::int64_t{tile.block} * tile_pixels;
    const int steps = static_cast<int>(shift * steps_per_pixel);
    const auto cell = [&](const Place& place) { return place.cell + ((place.steps + steps) >> step_bits); };
    for (int index = 0; index < tile_pixels; ++index)
      add(index, cell(block[2 * index]), cell(block[2 * index + 1]));
    return pixels;
  }
  // Moved to positive numbers and on by half a step, so that the conversion rounds as the kernel does.
  constexpr int bias = 2 * static_cast<int>(polynomial_range);
  const auto cell = [&](int axis, double position) {
    return tile.origin[axis] - bias + static_cast<int>(position + (bias + shift + 0.5 / steps_per_pixel));
  };
  for (int row = 0; row < tile_side; ++row) {
    const Line across(tile.cubics[0], row + 0.5 - half_tile), down(tile.cubics[1], row + 0.5 - half_tile);
    for (int column = 0; column < tile_side; ++column) {
      const double x = column + 0.5 - half_tile;
      add(row * tile_side + column, cell(0, across.at(x)), cell(1, down.at(x)));
    }
  }
  return pixels;
}

/// Cuts the source into squares whose side is 2 to the power `shift`, and keeps the pixels in those that have
/// one of their `corners` beyond a horizon.
std::vector<Pixel> in_cut_squares(const Mapping& mapping, const std::vector<Pixel>& pixels, int shift,
                                  std::initializer_list<Cell> corners) {
  const Grid& source = mapping.job.source;
  // A run of pixels in one square shares the corners.
  std::vector<const Pixel*> runs;
  Points points;
  int last_column = -1, last_row = -1;
  for (const Pixel& pixel : pixels) {
    const int column = pixel.cell[0] >> shift, row = pixel.cell[1] >> shift;
    if (column == last_column && row == last_row) continue;
    last_column = column, last_row = row;
    runs.push_back(&pixel);
    for (const auto& [right, down] : corners)
      points.add(std::min((column + right) << shift, source.width),
                 std::min((row + down) << shift, source.height));
  }
  runs.push_back(pixels.data() + pixels.size());
  const std::vector<bool> beyond = mapping.beyond_horizon(std::move(points));
  std::vector<Pixel> kept;
  auto first = beyond.begin();
  for (std::size_t run = 0; run + 1 < runs.size(); ++run) {
    const auto end = first + std::ssize(corners);
    if (std::find(first, end, true) != end) kept.insert(kept.end(), runs[run], runs[run + 1]);
    first = end;
  }
  return kept;
}

/// Empty if no pixel has its position in the rim.
std::vector<std::uint8_t> flags_of(const Mapping& mapping, const Tile& tile, const Place* places) {
  if (tile.kind == Tile::outside || (tile.kind != Tile::listed && !is_near_horizon(mapping, tile))) return {};
  const std::vector<Pixel> near = in_cut_squares(mapping, pixels_of(mapping, tile, places), square_shift,
                                                 {{0, 0}, {1, 0}, {0, 1}, {1, 1}});
  const std::vector<Pixel> in_rim = in_cut_squares(mapping, near, 0, {{0, 0}, {1, 0}, {0, 1}});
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
