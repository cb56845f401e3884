#include "raster/positions.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.h"
#include "base/parallel.h"
#include "raster/cubic.h"
#include "raster/footprint.h"
#include "raster/roughness.h"

namespace warpsmith::raster {
namespace {

using Position = std::array<double, 2>;

/// The tiles of one task, which lie in a row and share a call of the transform.
constexpr int tiles_per_strip = 16;
constexpr double half_tile = tile_side / 2.0;
/// How far a cubic may be from exact where it is checked at every pixel.
constexpr double largest_error = 0.0007;
/// 68 billion pixels, whose tiles take 1.6 GB.
constexpr std::int64_t most_tiles = 1 << 24;

bool is_finite(const Position& position) { return std::isfinite(position[0] + position[1]); }

/// For an average: where a cut of a projected source runs through the pixel, one corner lands far away.
/// It is replaced by the mirror image of the other.
void mend_tear(const Position& centre, Position& first, Position& second) {
  const auto distance = [&](const Position& corner) {
    return std::abs(corner[0] - centre[0]) + std::abs(corner[1] - centre[1]);
  };
  const auto mend = [&](const Position& near, Position& far) {
    if (distance(far) > 16 * distance(near) + 2) far = {2 * centre[0] - near[0], 2 * centre[1] - near[1]};
  };
  mend(first, second);
  mend(second, first);
}

class Strip {
 public:
  Strip(const Mapping& mapping, const Filter& filter, const RoughnessMap& roughness)
      : footprint(mapping, filter), mapping_(&mapping), roughness_(&roughness) {}

  /// Plans `count` tiles, from this one to the right.
  void plan(const Window& window, int first_column, int tile_row, int count) {
    const int top = tile_row * tile_side;
    Points lattice{std::vector<double>(count * lattice_points), std::vector<double>(count * lattice_points)};
    for (int tile = first_column, i = 0; tile < first_column + count; ++tile) {
      for (int row = 0; row < lattice_side; ++row) {
        for (int column = 0; column < lattice_side; ++column, ++i) {
          lattice.x[i] = tile * tile_side + half_tile + lattice_node(column);
          lattice.y[i] = top + half_tile + lattice_node(row);
        }
      }
    }
    locate(lattice);
    for (int i = 0; i < count; ++i) {
      const int left = (first_column + i) * tile_side;
      const int x = std::max(window.column - left, 0), y = std::max(window.row - top, 0);
      const Window wanted = {x, y, std::min(window.column + window.width - left, tile_side) - x,
                             std::min(window.row + window.height - top, tile_side) - y};
      tiles.push_back(
          plan_tile(left, top, wanted, &lattice.x[i * lattice_points], &lattice.y[i * lattice_points]));
    }
  }

  std::vector<Tile> tiles;
  std::vector<std::vector<Place>> blocks;
  Footprint footprint;
  std::size_t exact_pixels = 0;

 private:
  int points() const { return points_per_pixel(mapping_->job.resampling); }

  void locate(Points& pixels) const {
    mapping_->to_source(pixels);
    const double shift = position_shift(mapping_->job.resampling);
    for (std::size_t i = 0; i < pixels.size(); ++i) pixels.x[i] -= shift, pixels.y[i] -= shift;
  }

  /// `wanted` is the part of the tile that lies in the window. It has no say in how positions are found.
  Tile plan_tile(int left, int top, const Window& wanted, const double* columns, const double* rows) {
    const Job& job = mapping_->job;
    const Roughness roughness = roughness_->of_tile(left, top);
    const bool is_smooth = roughness == Roughness::smooth;
    // In a thumbnail, all that has a position may lie between the points of the lattice.
    const bool is_thumbnail = std::min(job.destination.width, job.destination.height) <= tile_side;
    const auto has_position = [](double column) { return std::isfinite(column); };
    if (is_smooth && !is_thumbnail && !job.exact &&
        std::none_of(columns, columns + lattice_points, has_position))
      return {};

    const std::optional<Tile> fitted = job.exact ? std::nullopt : fit_tile(columns, rows);
    if (fitted &&
        (is_smooth || (roughness == Roughness::creased && fits_between_creases(*fitted, columns, rows))))
      return with_cubics(*fitted, wanted);
    const std::vector<Position> exact = exact_positions(left, top);
    return fitted && agrees(*fitted, exact) ? with_cubics(*fitted, wanted) : with_places(exact, wanted);
  }

  /// Those of each pixel's points, row by row.
  std::vector<Position> exact_positions(int left, int top) const {
    const auto located = [&](int side, double offset) {
      Points pixels{std::vector<double>(side * side), std::vector<double>(side * side)};
      for (int row = 0, i = 0; row < side; ++row) {
        for (int column = 0; column < side; ++column, ++i)
          pixels.x[i] = left + column + offset, pixels.y[i] = top + row + offset;
      }
      locate(pixels);
      return pixels;
    };
    const auto at = [](const Points& list, int i) { return Position{list.x[i], list.y[i]}; };
    const Points centres = located(tile_side, 0.5), corners = located(points() == 2 ? tile_side + 1 : 0, 0);
    std::vector<Position> positions(tile_pixels * points());
    if (points() == 1) {
      for (int i = 0; i < tile_pixels; ++i) positions[i] = at(centres, i);
      return positions;
    }
    for (int i = 0; i < tile_pixels; ++i) {
      const Position centre = at(centres, i);
      const int corner = i + i / tile_side;
      Position &first = positions[2 * i], &second = positions[2 * i + 1];
      first = at(corners, corner), second = at(corners, corner + tile_side + 2);
      if (!is_finite(first) || !is_finite(second)) {
        first = second = {NAN, NAN};
      } else if (mapping_->is_geographic()) {
        const Position anchor = is_finite(centre) ? centre : first;
        first = mapping_->nearest_copy(first, anchor), second = mapping_->nearest_copy(second, anchor);
      } else {
        mend_tear(centre, first, second);
      }
    }
    return positions;
  }

  bool agrees(const Tile& tile, const std::vector<Position>& exact) const {
    const int count = points();
    for (int row = 0; row < tile_side; ++row) {
      for (int point = 0; point < count; ++point) {
        const double offset = (count == 1 ? 0.5 : point) - half_tile;
        const Line across(tile.cubics[0], row + offset), down(tile.cubics[1], row + offset);
        for (int column = 0; column < tile_side; ++column) {
          const auto [u, v] = exact[(row * tile_side + column) * count + point];
          if (!(std::abs(tile.origin[0] + across.at(column + offset) - u) <= largest_error &&
                std::abs(tile.origin[1] + down.at(column + offset) - v) <= largest_error)) {
            return false;
          }
        }
      }
    }
    return true;
  }

  Tile with_cubics(Tile tile, const Window& wanted) {
    const double inset = points() == 1 ? 0.5 : 0, x = wanted.column - half_tile, y = wanted.row - half_tile;
    const Bounds box = {x + inset, y + inset, x + wanted.width - inset, y + wanted.height - inset};
    Footprint::Cells cells;
    for (int axis = 0; axis < 2; ++axis) {
      const auto [low, high] = range_of(tile, axis, box);
      cells[axis] = {std::int64_t(std::floor(low - largest_error)),
                     std::int64_t(std::floor(high + largest_error))};
    }
    tile.kind = footprint.is_interior(cells) ? Tile::interior : Tile::border;
    return footprint.add(cells) ? tile : Tile{};
  }

  Tile with_places(const std::vector<Position>& exact, const Window& wanted) {
    std::vector<Place> block(2 * exact.size(), {nowhere, 0});
    const int count = points();
    // A local copy stays in registers.
    Footprint grown = footprint;
    bool is_used = false;
    for (int row = wanted.row; row < wanted.row + wanted.height; ++row) {
      for (int column = wanted.column; column < wanted.column + wanted.width; ++column) {
        const int first = (row * tile_side + column) * count, last = first + count - 1;
        if (!is_finite(exact[first])) continue;
        const Place u = block[2 * first] = place_of(exact[first][0]);
        const Place v = block[2 * first + 1] = place_of(exact[first][1]);
        const Place other_u = count == 1 ? u : block[2 * last] = place_of(exact[last][0]);
        const Place other_v = count == 1 ? v : block[2 * last + 1] = place_of(exact[last][1]);
        is_used |= grown.add({{{std::min(u.cell, other_u.cell), std::max(u.cell, other_u.cell)},
                               {std::min(v.cell, other_v.cell), std::max(v.cell, other_v.cell)}}});
      }
    }
    if (!is_used) return {};
    footprint = grown;
    exact_pixels += wanted.width * wanted.height;
    blocks.push_back(std::move(block));
    return {.kind = Tile::listed, .block = static_cast<std::int32_t>(blocks.size() - 1)};
  }

  static Place place_of(double position) {
    constexpr double far = -nowhere;
    // Moved to positive numbers and on by half a step, so that the conversion rounds to the nearest.
    constexpr double offset = far + 0.5 / steps_per_pixel;
    const auto steps =
        static_cast<std::int64_t>((std::clamp(position, -far, far) + offset) * steps_per_pixel);
    return {static_cast<std::int32_t>((steps >> step_bits) + nowhere),
            static_cast<std::int32_t>(steps & (steps_per_pixel - 1))};
  }

  const Mapping* mapping_;
  const RoughnessMap* roughness_;
};

}  // namespace

Positions find_positions(const Mapping& mapping, const Filter& filter, const Window& window, int threads) {
  Window tiles = {window.column / tile_side, window.row / tile_side};
  tiles.width = (window.column + window.width - 1) / tile_side - tiles.column + 1;
  tiles.height = (window.row + window.height - 1) / tile_side - tiles.row + 1;
  const std::int64_t tile_count = std::int64_t{tiles.width} * tiles.height;
  if (tile_count > most_tiles) {
    fail("{} by {} pixels are too many for one plan: plan smaller windows", window.width, window.height);
  }

  const int strips_per_row = (tiles.width + tiles_per_strip - 1) / tiles_per_strip;
  const RoughnessMap roughness(mapping);
  std::vector<Strip> strips(std::size_t(strips_per_row) * tiles.height, Strip(mapping, filter, roughness));
  parallel_for(strips.size(), threads, [&](std::size_t index) {
    const int first = static_cast<int>(index % strips_per_row) * tiles_per_strip;
    strips[index].plan(window, tiles.column + first, tiles.row + static_cast<int>(index / strips_per_row),
                       std::min(tiles_per_strip, tiles.width - first));
  });

  Footprint footprint(mapping, filter);
  std::size_t exact_pixels = 0, block_count = 0;
  const std::size_t block_size = 2 * tile_pixels * points_per_pixel(mapping.job.resampling);
  for (Strip& strip : strips) {
    for (Tile& tile : strip.tiles) {
      if (tile.kind == Tile::listed) tile.block += static_cast<std::int32_t>(block_count);
    }
    block_count += strip.blocks.size();
    exact_pixels += strip.exact_pixels;
    footprint.add(strip.footprint);
  }
  std::vector<std::int64_t> words;
  words.reserve((tile_count * sizeof(Tile) + block_count * block_size * sizeof(Place)) /
                sizeof(std::int64_t));
  const auto move_in = [&](auto& from) {
    const auto bytes = std::as_bytes(std::span(from));
    const std::size_t start = words.size();
    words.resize(start + bytes.size() / sizeof(std::int64_t));
    std::ranges::copy(bytes, reinterpret_cast<std::byte*>(words.data() + start));
    std::exchange(from, {});
  };
  for (Strip& strip : strips) move_in(strip.tiles);
  for (Strip& strip : strips) std::ranges::for_each(strip.blocks, move_in);
  return {tiles, emit::Table(std::move(words)), footprint.window(), exact_pixels};
}

}  // namespace warpsmith::raster
