// Every filter works on differences from a pixel of its own, so a constant region stays exactly constant.
#include "raster/sampling.h"

#include <bit>
#include <cmath>
#include <utility>

#include "raster/source.h"

namespace warpsmith::raster {
namespace {

using emit::lanes::loaded_type;
using emit::lanes::Variable;

bool is_float(Type type) { return type == Type::f32 || type == Type::f64; }

/// The steps become the last bits of 1024, which is quicker on a GPU than a conversion.
Value fraction(const Coordinate& coordinate) {
  const Value bits = (coordinate.steps & (steps_per_pixel - 1)) | std::bit_cast<std::int32_t>(1024.0F);
  return reinterpret(bits, Type::f32) - 1024;
}

/// The pixel that holds a position which was shifted back by half a pixel.
Value own_cell(const Coordinate& coordinate) {
  return coordinate.cell + ((coordinate.steps >> (step_bits - 1)) & 1);
}

// The filters, at a distance that is not negative.

Value triangle(const Value& x) { return select(x < 1, 1 - x, 0); }

Value catmull_rom(const Value& x) {
  const Value near = fma(fma(x, 1.5, -2.5), x * x, 1), far = fma(fma(fma(x, -0.5, 2.5), x, -4), x, 2);
  return select(x < 1, near, select(x < 2, far, 0));
}

/// sinc(x)·sinc(x/3), within 8e-7. Its zeros are factors, and the rest is Chebyshev's interpolant in x².
Value lanczos(const Value& x) {
  const Value t = x * x;
  Value rest = -4.03779996e-11;
  for (const double coefficient : {2.36698594e-9, -6.92807163e-8, 1.34850188e-6, -1.87730693e-5,
                                   1.81842363e-4, -1.09714142e-3, 3.08641791e-3}) {
    rest = fma(rest, t, coefficient);
  }
  return select(x < 3, (1 - t) * (4 - t) * (9 - t) * (9 - t) * rest, 0);
}

/// The taps along one axis.
struct Taps {
  Value first, last;
  std::function<Value(const Value& cell)> weight;
};

class Sampler {
 public:
  Sampler(Unit& unit, const Structure& structure, const Band& band, const InRim& in_rim = {})
      : unit_(unit),
        structure_(structure),
        source_(unit, structure, band),
        in_rim_(in_rim),
        working_(structure.sums_doubles() ? Type::f64 : Type::f32) {}

  Sample stored(std::span<const Position> points, const Value& wanted) const {
    const Position& centre = points[0];
    if (structure_.resampling == Resampling::nearest)
      return copied(own_pixel(centre[0].cell, centre[1].cell, wanted));
    if (structure_.resampling == Resampling::average) return encode(average(points[0], points[1], wanted));
    if (structure_.resampling == Resampling::lanczos) return encode(filtered(centre, wanted, lanczos));
    if (!structure_.widened) return encode(interpolated(centre, wanted));
    return encode(
        filtered(centre, wanted, structure_.resampling == Resampling::cubic ? catmull_rom : triangle));
  }

  Sample stored_interior(const Position& centre, Value& unsettled) const {
    if (structure_.resampling == Resampling::nearest)
      return copied(source_.interior(centre[0].cell, centre[1].cell, 1)[0]);
    const std::vector<Sample> taps = source_.interior(first_tap(centre[0]), first_tap(centre[1]), side());
    const Sample result = interpolation_of(centre, taps);
    // The pixel that holds the position is one of the four in the middle.
    const Sample* middle = &taps[is_cubic() ? side() + 1 : 0];
    const Value may_have_data =
        middle[0].present | middle[1].present | middle[side()].present | middle[side() + 1].present;
    unsettled = unsettled | (may_have_data & needs_care(result));
    return encode(result);
  }

 private:
  bool is_cubic() const { return structure_.resampling == Resampling::cubic; }
  int side() const { return is_cubic() ? 4 : 2; }
  Value first_tap(const Coordinate& coordinate) const {
    return is_cubic() ? coordinate.cell - 1 : coordinate.cell;
  }
  Value number(int index) const { return unit_.parameter(index, Type::s32); }

  /// The pixel that holds a position. For a hole in the rim, it is the first with data of the pixels to the
  /// right, below, to the left and above.
  Sample own_pixel(const Value& column, const Value& row, const Value& wanted) const {
    const Sample own = source_.pixel(column, row, wanted);
    if (!in_rim_) return own;
    const Variable value(unit_, own.value.type, own.value), present(unit_, Type::pred, own.present);
    const Value is_hole = wanted & *in_rim_ & !own.present;
    when_any(is_hole, [&] {
      for (const auto& [right, down] : {std::pair{1, 0}, {0, 1}, {-1, 0}, {0, -1}}) {
        const Sample neighbour = source_.pixel(column + right, row + down, is_hole & !*present);
        value.set(select(neighbour.present, neighbour.value, *value));
        present.set(*present | neighbour.present);
      }
    });
    return {*value, *present};
  }

  Value decode(const Value& loaded) const {
    return structure_.source == Type::u32 ? convert(loaded ^ -0x1p31, working_) + 0x1p31
                                          : convert(loaded, working_);
  }

  Sample encode(const Sample& sample) const {
    const Type type = structure_.destination;
    if (is_float(type)) {
      // The processors differ in which NaN their arithmetic gives.
      const Value value = convert(sample.value, type);
      return {select(is_nan(value), NAN, value), sample.present};
    }
    const double count = std::ldexp(1, bit_width(type));
    const double low = type == Type::s8 || type == Type::s16 || type == Type::s32 ? -count / 2 : 0;
    const double high = low + count - 1;
    const Value value = sample.value;
    const Value whole = floor(select(value > low, select(value < high, value, high), low) + 0.5);
    return {type == Type::u32 ? convert(whole - 0x1p31, Type::s32) ^ -0x1p31 : convert(whole, Type::s32),
            is_float(structure_.source) ? sample.present & !is_nan(value) : sample.present};
  }

  Sample copied(const Sample& found) const {
    return structure_.source == structure_.destination ? found : encode({decode(found.value), found.present});
  }

  /// It has data if all the taps have.
  Sample interpolation_of(const Position& position, const std::vector<Sample>& taps) const {
    const auto across = interpolation(position[0]), down = interpolation(position[1]);
    Values lines, line;
    Value present = taps[0].present;
    for (const Sample& tap : taps) {
      line.push_back(decode(tap.value));
      present = present & tap.present;
      if (std::ssize(line) == side()) lines.push_back(across(std::exchange(line, {})));
    }
    return {down(lines), present};
  }

  /// An infinite tap gives NaN in a difference, but not in a weighted sum.
  Value needs_care(const Sample& result) const {
    return !is_cubic() && is_float(structure_.source) ? (!result.present) | is_nan(result.value)
                                                      : !result.present;
  }

  /// Bilinear or cubic at their own size. Where a tap has no data, it is bilinear among those that have.
  Sample interpolated(const Position& position, const Value& wanted) const {
    const Value column = first_tap(position[0]), row = first_tap(position[1]);
    const Sample quick =
        source_.square(column, row, side(), wanted, working_,
                       [&](const std::vector<Sample>& taps) { return interpolation_of(position, taps); });
    const Variable value(unit_, working_, quick.value), present(unit_, Type::pred, quick.present);
    const auto fill_in = [&](const Value& open, const std::function<Sample()>& attempt) {
      when_any(open, [&] {
        const Sample found = attempt();
        value.set(select(open, found.value, *value));
        present.set(select(open, found.present, *present));
      });
    };
    if (structure_.wraps) {
      // The taps may lie on both sides of the seam.
      const Value open = wanted & !quick.present;
      fill_in(open, [&] {
        std::vector<Sample> taps;
        for (int j = 0; j < side(); ++j) {
          for (int i = 0; i < side(); ++i) taps.push_back(source_.pixel(column + i, row + j, open));
        }
        return interpolation_of(position, taps);
      });
    }
    const Value open = wanted & needs_care({*value, *present});
    fill_in(open, [&] { return filtered(position, open, triangle, 1); });
    return {*value, *present};
  }

  std::function<Value(const Values&)> interpolation(const Coordinate& coordinate) const {
    const Value t = convert(fraction(coordinate), working_);
    if (structure_.resampling == Resampling::bilinear) {
      return [t](const Values& v) { return fma(t, v[1] - v[0], v[0]); };
    }
    // Catmull-Rom's weights for the taps at −1, 1 and 2.
    const Value both = t * fma(t, 0.5, -0.5), after = both * t, before = both - after;
    const Value next = t * fma(t, fma(t, -1.5, 2), 0.5);
    return [=](const Values& v) {
      return fma(next, v[2] - v[1], fma(before, v[0] - v[1], fma(after, v[3] - v[1], v[1])));
    };
  }

  /// Narrows taps to those that the source has, of which a global one has three turns.
  Taps clipped(int axis, const Value& first, const Value& last) const {
    const Value size = number(slot::source_width + axis);
    if (axis == 0 && structure_.wraps) return {max(first, 0 - size), min(last, size + size - 1)};
    return {max(first, 0), min(last, size - 1)};
  }

  /// There is no result unless the pixel that holds the position has data. Without a `fixed_reach`, the
  /// filter is as wide as the job's.
  Sample filtered(const Position& position, const Value& wanted, Value (*filter)(const Value&),
                  std::optional<int> fixed_reach = {}) const {
    const Sample own = own_pixel(own_cell(position[0]), own_cell(position[1]), wanted);
    const auto taps = [&](int axis) {
      const Value cell = position[axis].cell, offset = fraction(position[axis]);
      const Value reach =
          fixed_reach ? unit_.constant(Type::s32, *fixed_reach) : number(slot::column_reach + axis);
      const Value compression = unit_.parameter(slot::column_compression + axis, Type::f32);
      Taps along = clipped(axis, cell + 1 - reach, cell + reach);
      along.weight = [=](const Value& tap) {
        return filter(abs(convert(tap - cell, Type::f32) - offset) * compression);
      };
      return along;
    };
    const Taps across = taps(0), down = taps(1);
    return weighted_mean(across, down, own, own.present, fixed_reach ? 2 * *fixed_reach : 4, 1e-6);
  }

  /// The mean over the box between the images of two corners. What it covers beyond an edge of the source
  /// counts for the pixels at that edge.
  Sample average(const Position& one, const Position& other, const Value& wanted) const {
    std::array<Value, 2> middle;
    const auto taps = [&](int axis) {
      const Value a = one[axis].cell, b = other[axis].cell;
      const Value past_a = fraction(one[axis]), past_b = fraction(other[axis]);
      const Value ordered = (a < b) | (equal(a, b) & (past_a < past_b));
      const Value low = min(a, b), past_low = select(ordered, past_a, past_b);
      const Value high = max(a, b), past_high = select(ordered, past_b, past_a);
      middle[axis] = (a + b + convert(floor(past_a + past_b), Type::s32)) >> 1;
      Taps along = clipped(axis, low, select(equal(past_high, 0) & (low < high), high - 1, high));
      const Value first = along.first, last = along.last;
      const Value before = convert(first - low, Type::f32) - past_low;
      const Value after = convert(high - last - 1, Type::f32) + past_high;
      along.weight = [=](const Value& tap) {
        const Value covered = 1 + select(equal(tap, first), before, 0) + select(equal(tap, last), after, 0);
        return select(equal(first, last), 1, covered);
      };
      return along;
    };
    const Taps across = taps(0), down = taps(1);
    return weighted_mean(across, down, source_.pixel(middle[0], middle[1], wanted), wanted, 2, 0);
  }

  /// Over the taps that have data, if their weights add up to more than `least`. It takes `together` columns
  /// at a time down all the rows. A tap without weight is left out, whatever it holds.
  Sample weighted_mean(const Taps& across, const Taps& down, const Sample& typical, const Value& wanted,
                       int together, double least) const {
    const Value candidate = decode(typical.value);
    const Value base = select(typical.present & (abs(candidate) < INFINITY), candidate, 0);
    const Variable sum(unit_, working_), total(unit_, working_), column(unit_, Type::s32, across.first);
    const auto column_is_wanted = [&] { return wanted & !(*column > across.last); };
    const auto add_columns = [&] {
      const Value columns_wanted = column_is_wanted();
      Values weights;
      for (int i = 0; i < together; ++i) {
        const Value tap = *column + i;
        weights.push_back(convert(select(tap > across.last, 0, across.weight(tap)), working_));
      }
      const Variable row(unit_, Type::s32, down.first);
      const auto row_is_wanted = [&] { return columns_wanted & !(*row > down.last); };
      const auto add_row = [&] {
        const Value weight = convert(down.weight(*row), working_);
        const std::vector<Sample> taps = source_.run(*column, *row, together, row_is_wanted());
        Value line_sum = 0, line_total = 0;
        for (int i = 0; i < together; ++i) {
          const Value counts = taps[i].present & !equal(weights[i], 0);
          line_sum = fma(weights[i], select(counts, decode(taps[i].value) - base, 0), line_sum);
          line_total = line_total + select(counts, weights[i], 0);
        }
        sum.set(select(equal(weight, 0), *sum, fma(weight, line_sum, *sum)));
        total.set(fma(weight, line_total, *total));
        row.set(*row + 1);
      };
      unit_.loop_while([&] { return unit_.any(row_is_wanted()); }, add_row);
      column.set(*column + together);
    };
    unit_.loop_while([&] { return unit_.any(column_is_wanted()); }, add_columns);
    return {base + *sum / *total, *total > least};
  }

  Unit& unit_;
  const Structure& structure_;
  Source source_;
  InRim in_rim_;
  Type working_;
};

Sample with_nodata(Unit& unit, const Structure& structure, Sample sample) {
  const Value fill = no_sample(unit, structure).value;
  if (structure.avoids_nodata) {
    sample.value =
        select(equal(sample.value, fill), unit.parameter(slot::beside_fill, fill.type), sample.value);
  }
  return {select(sample.present, sample.value, fill), sample.present};
}

}  // namespace

Sample sample(Unit& unit, const Structure& structure, const Band& band, std::span<const Position> points,
              const InRim& in_rim, const Value& wanted) {
  return with_nodata(unit, structure, Sampler(unit, structure, band, in_rim).stored(points, wanted));
}

Sample sample_interior(Unit& unit, const Structure& structure, const Band& band, const Position& centre,
                       Value& unsettled) {
  return with_nodata(unit, structure, Sampler(unit, structure, band).stored_interior(centre, unsettled));
}

Sample no_sample(Unit& unit, const Structure& structure) {
  return {unit.parameter(slot::fill, loaded_type(structure.destination)), unit.constant(Type::pred, 0)};
}

}  // namespace warpsmith::raster
