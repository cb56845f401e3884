#include "raster/source.h"

namespace warpsmith::raster {

using emit::lanes::loaded_type;
using emit::lanes::Variable;

Array::Array(Unit& unit, int first_slot, const Band& band)
    : address(unit.parameter(first_slot, Type::s64)),
      column_stride(unit.parameter(first_slot + slot::column_stride, Type::s32)),
      row_stride(unit.parameter(first_slot + slot::row_stride, Type::s32)) {
  if (band)
    address = address + convert(*band, Type::s64) * unit.parameter(first_slot + slot::band_stride, Type::s64);
}

Source::Source(Unit& unit, const Structure& structure, const Band& band)
    : unit_(unit),
      structure_(structure),
      samples_(unit, slot::source, band),
      mask_(unit, slot::source_mask, band) {}

Value Source::window_column(const Value& column) const {
  if (!structure_.wraps) return column - number(slot::window_column);
  const Value period = number(slot::source_width);
  const auto not_negative = [&](const Value& index) { return select(index < 0, index + period, index); };
  return not_negative(select(column < period, not_negative(column), column - period) -
                      number(slot::window_column));
}

Value Source::fits(const Value& index, int size_slot, int count) const {
  return within(index, count == 1 ? number(size_slot) : max(number(size_slot) - (count - 1), 0));
}

Values Source::load_numbers(const Array& array, Type type, const Value& column, const Value& row, int columns,
                            int rows) const {
  const int together = structure_.dense_source ? columns : 1;
  const Value across = convert(array.column_stride, Type::s64), down = convert(array.row_stride, Type::s64);
  Values numbers;
  Value line = array.at(column, row);
  for (int j = 0; j < rows; ++j, line = line + down) {
    Value address = line;
    for (int i = 0; i < columns; i += together, address = address + across) {
      const Values loaded = unit_.load(type, address, together, false);
      numbers.insert(numbers.end(), loaded.begin(), loaded.end());
    }
  }
  return numbers;
}

std::vector<Sample> Source::load(const Value& column, const Value& row, int columns, int rows,
                                 const Value& inside) const {
  // The other lanes read the window's corner.
  const Value x = select(inside, column, 0), y = select(inside, row, 0);
  const Values numbers = load_numbers(samples_, structure_.source, x, y, columns, rows);
  const Values masks = structure_.source_mask ? load_numbers(mask_, Type::u8, x, y, columns, rows) : Values();
  std::vector<Sample> samples;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    Value present = inside;
    if (structure_.source_nodata == Structure::Nodata::nan) present = present & !is_nan(numbers[i]);
    if (structure_.source_nodata == Structure::Nodata::number)
      present = present & !equal(numbers[i], unit_.parameter(slot::source_nodata, numbers[i].type));
    if (structure_.source_mask) present = present & equal(masks[i], 0);
    samples.push_back({numbers[i], present});
  }
  return samples;
}

Sample Source::pixel(const Value& column, const Value& row, const Value& wanted) const {
  return square(column, row, 1, wanted, loaded_type(structure_.source),
                [](const std::vector<Sample>& one) { return one[0]; });
}

std::vector<Sample> Source::interior(const Value& column, const Value& row, int side) const {
  const Value x = window_column(column), y = row - number(slot::window_row);
  // A row of the destination crosses those of the source, which defeats the processor's own prefetchers. The
  // next rows of the destination read the rows below these, or those above if one of the two is south-up.
  for (const int ahead : {side + 1, -2}) unit_.prefetch(samples_.at(x, y + ahead));
  return load(x, y, side, side, unit_.constant(Type::pred, 1));
}

Sample Source::square(const Value& column, const Value& row, int side, const Value& wanted, Type result,
                      const std::function<Sample(const std::vector<Sample>&)>& combine) const {
  const Value x = window_column(column), y = row - number(slot::window_row);
  const Value inside = wanted & fits(x, slot::window_width, side) & fits(y, slot::window_height, side);
  const Variable value(unit_, result), present(unit_, Type::pred);
  when_any(inside, [&] {
    const Sample combined = combine(load(x, y, side, side, inside));
    value.set(combined.value);
    present.set(combined.present);
  });
  return {*value, *present};
}

std::vector<Sample> Source::run(const Value& column, const Value& row, int count, const Value& wanted) const {
  const Value x = window_column(column), y = row - number(slot::window_row);
  const Value inside = wanted & fits(x, slot::window_width, count) & fits(y, slot::window_height, 1);
  std::vector<Variable> values, present;
  for (int i = 0; i < count; ++i) {
    values.emplace_back(unit_, loaded_type(structure_.source));
    present.emplace_back(unit_, Type::pred);
  }
  const auto keep = [&](int i, const Sample& tap) { values[i].set(tap.value), present[i].set(tap.present); };
  const auto one_by_one = [&] {
    for (int i = 0; i < count; ++i) keep(i, pixel(column + i, row, wanted));
  };
  unit_.when(unit_.any(wanted & !inside), one_by_one, [&] {
    const std::vector<Sample> taps = load(x, y, count, 1, inside);
    for (int i = 0; i < count; ++i) keep(i, taps[i]);
  });
  std::vector<Sample> samples(count);
  for (int i = 0; i < count; ++i) samples[i] = {*values[i], *present[i]};
  return samples;
}

}  // namespace warpsmith::raster
