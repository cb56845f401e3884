#include "raster/call.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/fail.h"

namespace warpsmith::raster {
namespace {

struct TypeFacts {
  const char* name;
  PtxType stored;
  double lowest, highest;

  int size() const { return bit_width(stored) / 8; }
  bool is_float() const { return stored == PtxType::f32 || stored == PtxType::f64; }
};

const TypeFacts& facts_of(Samples::Type type) {
  using enum PtxType;
  static constexpr std::array<TypeFacts, 8> table = {{{"uint8", u8, 0, 255},
                                                      {"int8", s8, -128, 127},
                                                      {"uint16", u16, 0, 65535},
                                                      {"int16", s16, -32768, 32767},
                                                      {"uint32", u32, 0, 0x1p32 - 1},
                                                      {"int32", s32, -0x1p31, 0x1p31 - 1},
                                                      {"float32", f32, -INFINITY, INFINITY},
                                                      {"float64", f64, -INFINITY, INFINITY}}};
  return table.at(static_cast<std::size_t>(type));
}

/// A number of the type, as a parameter.
std::int64_t word_of(double number, const TypeFacts& type) {
  if (type.stored == PtxType::f64) return std::bit_cast<std::int64_t>(number);
  return type.is_float() ? std::bit_cast<std::uint32_t>(static_cast<float>(number))
                         : static_cast<std::int64_t>(number);
}

void check_nodata(const Image& image, const char* role) {
  if (!image.nodata) return;
  const TypeFacts& type = facts_of(image.samples.type);
  const double number = *image.nodata;
  const bool fits = type.is_float()
                        ? type.size() == 8 || std::isinf(number) == std::isinf(float(number))
                        : number >= type.lowest && number <= type.highest && number == std::floor(number);
  if (!fits) fail("the {}'s no-data value {} is not a number that {} can hold", role, number, type.name);
}

/// What a result becomes if it equals the no-data value. As in GDAL, integers step down and floats up, unless
/// there is no number on that side.
double beside(double nodata, const TypeFacts& type) {
  if (!type.is_float()) return nodata == type.lowest ? nodata + 1 : nodata - 1;
  const auto next = []<class Number>(Number number) -> double {
    constexpr Number largest = std::numeric_limits<Number>::max();
    return std::nextafter(number, number < largest ? largest : 0);
  };
  return type.size() == 8 ? next(nodata) : next(static_cast<float>(nodata));
}

std::string text_of(const Window& window) {
  return fmt::format("{} by {} pixels from column {}, row {}", window.width, window.height, window.column,
                     window.row);
}

/// The part of the source's window that the kernel uses, which must hold all that the plan needs.
Window checked_window(const Mapping& mapping, Window given, const Window& needed) {
  const Grid& grid = mapping.job.source;
  const int period = mapping.period;
  const bool passes_the_end = given.width > grid.width - given.column;
  if (std::min({given.column, given.row, given.width, given.height}) < 0 ||
      given.height > grid.height - given.row ||
      (passes_the_end && (given.column >= period || given.width > period))) {
    fail("the source's window ({}) does not lie in its grid of {} by {}", text_of(given), grid.width,
         grid.height);
  }
  // Columns beyond the period repeat the first.
  Window used = given;
  if (period != 0) used.column %= period, used.width = std::min(used.width, period);
  const int skipped =
      period != 0 ? (needed.column - used.column + period) % period : needed.column - used.column;
  const bool has_columns = (period != 0 && used.width == period && used.column == 0) ||
                           (skipped >= 0 && skipped + needed.width <= used.width);
  if (!needed.empty() &&
      (!has_columns || needed.row < used.row || needed.row + needed.height > used.row + used.height)) {
    fail("the source has {}, but the plan reads {}", text_of(given), text_of(needed));
  }
  return used;
}

bool is_dense(const Image& image) {
  return image.samples.column_stride == facts_of(image.samples.type).size() &&
         (!image.mask || image.mask->column_stride == 1);
}

}  // namespace

Call::Call(const Mapping& mapping, const Filter& filter, const Positions& positions,
           const emit::Table* rim_table, const Image& source, const Image& destination,
           const WarpOptions& options)
    : tiles(positions.tiles), window(destination.window), table_(&positions.table), rim_table_(rim_table) {
  if (source.bands != destination.bands || source.bands < 0)
    fail("the source has {} bands, but the destination has {}", source.bands, destination.bands);
  const Window read = checked_window(mapping, source.window, positions.source_window);
  window.column -= tiles.column * tile_side;
  window.row -= tiles.row * tile_side;
  structure = {.resampling = mapping.job.resampling,
               .widened = filter.is_widened() && mapping.job.resampling != Resampling::lanczos,
               .wraps = mapping.period != 0,
               .several_bands = source.bands != 1,
               .keeps = options.keep,
               .source = facts_of(source.samples.type).stored,
               .destination = facts_of(destination.samples.type).stored,
               .source_mask = source.mask.has_value(),
               .destination_mask = destination.mask.has_value(),
               .dense_source = is_dense(source),
               .dense_destination = is_dense(destination),
               .has_rim = rim_table != nullptr};
  describe_nodata(source, destination);

  const auto set = [&](int first_slot, std::initializer_list<std::int64_t> numbers) {
    std::ranges::copy(numbers, parameters_.begin() + first_slot);
  };
  const Grid& grid = mapping.job.source;
  parameters_[slot::tiles_per_row] = tiles.width;
  parameters_[slot::bands] = source.bands;
  set(slot::first_column,
      {window.column, window.row, window.column + window.width, window.row + window.height});
  set(slot::source_width, {structure.wraps ? mapping.period : grid.width, grid.height});
  set(slot::window_column, {read.column, read.row, read.width, read.height});
  set(slot::column_reach, {filter.reach[0], filter.reach[1]});
  set(slot::column_compression, {std::bit_cast<std::uint32_t>(filter.compression[0]),
                                 std::bit_cast<std::uint32_t>(filter.compression[1])});

  const bool on_device = options.stream.has_value();
  describe_array(slot::source, "the source", source.samples, source, on_device);
  if (source.mask) describe_array(slot::source_mask, "the source's mask", *source.mask, source, on_device);
  const std::size_t inputs = extents.size();
  describe_array(slot::destination, "the destination", destination.samples, destination, on_device);
  if (destination.mask)
    describe_array(slot::destination_mask, "the destination's mask", *destination.mask, destination,
                   on_device);
  for (const Extent& output : std::span(extents).subspan(inputs)) {
    for (const Extent& input : std::span(extents).first(inputs)) {
      if (input.address < output.address + output.bytes && output.address < input.address + input.bytes)
        fail("{} and {} overlap in memory", input.name, output.name);
    }
  }
}

void Call::describe_array(int first_slot, const char* name, const Samples& samples, const Image& image,
                          bool on_device) {
  const int size = facts_of(samples.type).size();
  const bool is_output = first_slot >= slot::destination;
  if ((first_slot == slot::source_mask || first_slot == slot::destination_mask) && size != 1)
    fail("{} must hold bytes, not {}", name, facts_of(samples.type).name);
  const std::array<std::int64_t, 3> strides = {samples.column_stride, samples.row_stride,
                                               samples.band_stride};
  const std::array<int, 3> counts = {image.window.width, image.window.height, image.bands};
  if (std::max(std::abs(strides[0]), std::abs(strides[1])) > std::numeric_limits<std::int32_t>::max())
    fail<Unsupported>("the rows or columns of {} are 2 GiB or more apart", name);

  const auto address = reinterpret_cast<std::intptr_t>(samples.address);
  std::int64_t low = 0, high = size, alignment = address;
  for (int axis = 0; axis < 3; ++axis) {
    if (counts[axis] <= 1) continue;
    if (is_output && strides[axis] == 0) fail("several pixels of {} share their memory", name);
    (strides[axis] < 0 ? low : high) += strides[axis] * (counts[axis] - 1);
    alignment |= strides[axis];
  }
  if (on_device && alignment % size != 0) fail("{} is not aligned to its elements", name);
  if (!image.window.empty() && image.bands > 0) {
    if (address == 0) fail("{} has no address", name);
    extents.push_back(
        {static_cast<std::uintptr_t>(address + low), static_cast<std::size_t>(high - low), name});
  }
  parameters_[first_slot] = address - (is_output ? window.column * strides[0] + window.row * strides[1] : 0);
  std::ranges::copy(strides, parameters_.begin() + first_slot + slot::column_stride);
}

void Call::describe_nodata(const Image& source, const Image& destination) {
  check_nodata(source, "source");
  check_nodata(destination, "destination");
  if (source.nodata) {
    structure.source_nodata = std::isnan(*source.nodata) ? Structure::Nodata::nan : Structure::Nodata::number;
    parameters_[slot::source_nodata] = word_of(*source.nodata, facts_of(source.samples.type));
  }
  if (!destination.nodata) return;
  const TypeFacts& type = facts_of(destination.samples.type);
  structure.avoids_nodata = !std::isnan(*destination.nodata);
  parameters_[slot::fill] = word_of(*destination.nodata, type);
  parameters_[slot::beside_fill] = word_of(beside(*destination.nodata, type), type);
}

Parameters Call::parameters_with(const std::function<std::uintptr_t(const emit::Table&)>& address_of) const {
  Parameters parameters = parameters_;
  parameters[slot::tiles] = static_cast<std::int64_t>(address_of(*table_));
  if (rim_table_) parameters[slot::rim] = static_cast<std::int64_t>(address_of(*rim_table_));
  parameters[slot::places] =
      parameters[slot::tiles] + std::int64_t{tiles.width} * tiles.height * std::int64_t{sizeof(Tile)};
  return parameters;
}

}  // namespace warpsmith::raster
