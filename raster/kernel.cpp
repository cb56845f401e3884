// The raster entry: it finds a pixel's positions in its tile, samples each band there, and stores the result.
// The CPU and the GPU differ only in which pixels share the lanes: those of a row, or those of a column.
//
// Most pixels lie well inside the source or well outside it, and a quick pass without checks settles them.
// A careful pass takes the others. Both do the same arithmetic, so it does not show which a pixel took.
#include "raster/kernel.h"

#include <bit>

#include "raster/sampling.h"

namespace warpsmith::raster {
namespace {

using emit::lanes::Variable;

/// The pixels of some columns of one tile. The terms in x are summed once, for all rows.
class Columns {
 public:
  Columns(Unit& unit, const Structure& structure, const Value& tile_column, const Value& tile_row,
          const Value& x)
      : unit_(unit), structure_(structure), x_(x) {
    const Value tiles = unit.parameter(slot::tiles, Type::s64);
    const Value index = tile_row * number(slot::tiles_per_row) + tile_column;
    const Value tile = advance(tiles, index, sizeof(Tile));
    const Values terms = unit.load(Type::f32, tile, offsetof(Tile, origin) / sizeof(float), true);
    const Values words = unit.load(Type::s32, tile + offsetof(Tile, origin), 4, true);
    kind_ = words[2], block_ = words[3];
    if (structure.has_rim) {
      rim_offset_ = unit.load(
          Type::s32, advance(unit.parameter(slot::rim, Type::s64), index, sizeof(std::int32_t)), 1, false)[0];
      // Only the careful pass looks at neighbours.
      kind_ = select(equal(kind_, Tile::interior) & (rim_offset_ > 0), Tile::border, kind_);
    }
    for (int axis = 0; axis < 2; ++axis) {
      origin_[axis] = words[axis] - (std::bit_cast<std::int32_t>(step_rounder) >> step_bits);
      const Value* c = &terms[axis * Cubic().size()];
      for (int point = 0; point < points(); ++point) {
        const Value t = from_centre(x, point);
        in_y_[point][axis] = {fma(fma(fma(c[3], t, c[2]), t, c[1]), t, c[0]),
                              fma(fma(c[6], t, c[5]), t, c[4]), fma(c[8], t, c[7]), c[9]};
      }
    }
  }

  /// Warps `rows` rows from `top` on. The quick pass takes `together` of them at once, one in each lane.
  void warp(const Value& top, int rows, int together) const {
    const Value all = unit_.constant(Type::pred, 1);
    const Value is_whole = !unit_.any(!(in_window(top) & in_window(top + (rows - 1))));
    const Variable unfinished(unit_, Type::pred, all);
    const auto each_row = [&](int step, const std::function<void(const Value&)>& body) {
      step == rows ? body(top) : unit_.for_range(top, top + rows, step, body);
    };

    unit_.use_lanes(together);
    const Value down = together > 1 ? unit_.lane() : unit_.constant(Type::s32, 0);
    when_any(is_whole & equal(kind_, Tile::outside), [&] {
      unfinished.set(0);
      each_row(together, [&](const Value& y) {
        for_each_band([&](const Band& band) { store(y + down, band, no_sample(unit_, structure_), all); });
      });
    });
    const auto quickly = [&](const Value& y) {
      const Position centre = by_cubics(from_centre(y, 0) + convert(down, Type::f32), 0);
      for_each_band([&](const Band& band) {
        Value unsettled = *unfinished;
        store(y + down, band, sample_interior(unit_, structure_, band, centre, unsettled), all);
        unfinished.set(unit_.any(unsettled));
      });
    };
    if (structure_.has_fixed_taps()) {
      when_any(is_whole & equal(kind_, Tile::interior), [&] {
        unfinished.set(0);
        each_row(together, quickly);
      });
    }

    // On a GPU, one pixel at a time, or this pass would decide how many registers a thread needs.
    unit_.use_lanes(1);
    const auto carefully = [&](const Value& y) {
      const Value wanted = in_window(y);
      const std::vector<Position> found = positions(y);
      const InRim rim = structure_.has_rim ? InRim(in_rim(y)) : std::nullopt;
      for_each_band([&](const Band& band) {
        store(y, band, sample(unit_, structure_, band, found, rim, wanted), wanted);
      });
    };
    when_any(*unfinished, [&] { each_row(1, carefully); });
  }

 private:
  int points() const { return points_per_pixel(structure_.resampling); }
  Value number(int index) const { return unit_.parameter(index, Type::s32); }

  void for_each_band(const std::function<void(const Band&)>& body) const {
    if (!structure_.several_bands) return body({});
    unit_.for_range(unit_.constant(Type::s32, 0), number(slot::bands), 1, body);
  }

  void store(const Value& y, const Band& band, const Sample& result, const Value& wanted) const {
    const auto write = [&](int array, Type type, const Value& value) {
      unit_.store(type, Array(unit_, array, band).at(x_, y), value,
                  structure_.keeps ? result.present : wanted, structure_.dense_destination);
    };
    write(slot::destination, structure_.destination, result.value);
    if (structure_.destination_mask)
      write(slot::destination_mask, Type::u8, select(result.present, 0, unit_.constant(Type::s32, 1)));
  }

  Value in_window(const Value& y) const {
    const auto along = [&](const Value& index, int axis) {
      const Value first = number(slot::first_column + axis);
      return within(index - first, number(slot::end_column + axis) - first);
    };
    return along(x_, 0) & along(y, 1);
  }

  Value pixel_in_tile(const Value& y) const {
    return (y & (tile_side - 1)) * tile_side + (x_ & (tile_side - 1));
  }

  Value in_rim(const Value& y) const {
    const Variable flag(unit_, Type::s32);
    when_any(rim_offset_ > 0, [&] {
      const Value flags = advance(unit_.parameter(slot::rim, Type::s64), rim_offset_, tile_pixels);
      flag.set(unit_.load(Type::u8, advance(flags, pixel_in_tile(y), 1), 1, false)[0]);
    });
    return *flag > 0;
  }

  Value from_centre(const Value& index, int point) const {
    return convert(index & (tile_side - 1), Type::f32) + ((points() == 1 ? 0.5 : point) - tile_side / 2.0);
  }

  /// `y` counts from the tile's centre.
  Position by_cubics(const Value& y, int point) const {
    Position position;
    for (int axis = 0; axis < 2; ++axis) {
      const std::array<Value, 4>& c = in_y_[point][axis];
      const Value steps =
          reinterpret(fma(fma(fma(c[3], y, c[2]), y, c[1]), y, c[0]) + step_rounder, Type::s32);
      position[axis] = {origin_[axis] + (steps >> step_bits), steps};
    }
    return position;
  }

  std::vector<Position> positions(const Value& y) const {
    // A cell and its steps, for each axis of each point.
    std::vector<Variable> words;
    words.reserve(4 * points());
    for (int i = 0; i < 4 * points(); ++i) words.emplace_back(unit_, Type::s32);
    const auto from_list = [&] {
      const int pixel_bytes = 2 * points() * static_cast<int>(sizeof(Place));
      const Value block =
          advance(unit_.parameter(slot::places, Type::s64), block_, tile_pixels * pixel_bytes);
      const Values listed =
          unit_.load(Type::s32, advance(block, pixel_in_tile(y), pixel_bytes), 4 * points(), true);
      for (std::size_t i = 0; i < words.size(); ++i) words[i].set(listed[i]);
    };
    unit_.when(equal(kind_, Tile::listed), from_list, [&] {
      for (int point = 0, i = 0; point < points(); ++point) {
        for (const auto& [cell, steps] : by_cubics(from_centre(y, point), point))
          words[i++].set(cell), words[i++].set(steps);
      }
    });
    std::vector<Position> found(points());
    for (int i = 0; i < 2 * points(); ++i) found[i / 2][i % 2] = {*words[2 * i], *words[2 * i + 1]};
    return found;
  }

  Unit& unit_;
  const Structure& structure_;
  Value x_, kind_, block_, rim_offset_;
  std::array<Value, 2> origin_;
  /// The coefficients of the powers of y, by point and axis.
  std::array<std::array<std::array<Value, 4>, 2>, 2> in_y_;
};

}  // namespace

std::string host_object(const Structure& structure) {
  return emit::lanes::host_object(3, [&](Unit& unit, const Values& place) {
    const Value y = place[0];
    unit.for_range(place[1], place[2], unit.use_lanes(tile_side), [&](const Value& x) {
      Columns(unit, structure, x >> tile_shift, y >> tile_shift, x + unit.lane()).warp(y, 1, 1);
    });
  });
}

DeviceShape device_shape(const Structure& structure) {
  if (!structure.has_fixed_taps()) return {1, 1, 2, 64};
  // The fastest on an H200, for one band of floats. Anything more needs more registers.
  DeviceShape shape = {1, 16, 2, 40};
  if (structure.resampling == Resampling::nearest) shape = {8, 2, 2, 48};
  if (structure.resampling == Resampling::bilinear) shape = {4, 4, 2, 48};
  const bool is_heavy = structure.sums_doubles() || structure.source_mask || !structure.dense_source;
  if (is_heavy && shape.lanes > 1) shape.lanes /= 2, shape.rounds *= 2;
  if (is_heavy || structure.wraps || structure.several_bands) shape.max_registers = 64;
  return shape;
}

std::string device_code(const Structure& structure, const Target& target) {
  const DeviceShape shape = device_shape(structure);
  const auto text = [&](Unit& unit, const Values& place) {
    const Value tile_column = place[0], tile_row = place[2];
    const int rows = shape.lanes * shape.rounds;
    const Value top = tile_row * tile_side + (place[1] * shape.groups + place[4]) * rows;
    Columns(unit, structure, tile_column, tile_row, tile_column * tile_side + place[3])
        .warp(top, rows, shape.lanes);
  };
  return emit::lanes::device_code(target, structure.has_rim ? slot::count : slot::rim, shape.max_registers,
                                  text);
}

}  // namespace warpsmith::raster
