// Tells the formats apart, and reads the three that are plain arrays behind a header.
#include "projections/grids/raster.h"

#include <charconv>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>

#include "base/fail.h"
#include "projections/grids/byte_reader.h"

namespace warpsmith::projections {
namespace {

using std::numbers::pi;
constexpr double radians_per_degree = pi / 180;

std::size_t node_count(std::int32_t count, const std::string& name) {
  if (count < 2) refuse_grid(name, fmt::format("is inconsistent: a side has {} nodes", count));
  return count;
}

/// Where the floats of a plain array of nodes lie.
struct PlainNodes {
  std::size_t first, node_bytes;
  std::vector<std::size_t> band_offsets;
  std::endian order;
  bool rows_start_east = false;
  float missing = NAN;
};

Raster plain_raster(const GridFile& file, const Lattice& lattice, const PlainNodes& nodes) {
  check_lattice(lattice, file.name());
  file.require(nodes.first, lattice.nodes(), nodes.node_bytes);
  Raster raster{lattice};
  raster.read = [=](std::size_t /*column*/, std::size_t row, std::span<const std::size_t> bands) {
    const std::size_t width = lattice.width, rows = nodes_in_window / width + 1, bottom = row / rows * rows;
    Window window{0, bottom, width, std::min(rows, lattice.height - bottom)};
    const std::string bytes =
        file.read(nodes.first + bottom * width * nodes.node_bytes, window.height * width * nodes.node_bytes);
    const ByteReader reader(bytes, file.name(), nodes.order);
    for (const std::size_t band : bands) {
      std::vector<float>& values = window.values.emplace_back(window.height * width);
      for (std::size_t node = 0; node < values.size(); ++node) {
        const auto value = reader.get<float>(node * nodes.node_bytes + nodes.band_offsets[band]);
        const std::size_t place = nodes.rows_start_east ? node + width - 1 - 2 * (node % width) : node;
        values[place] = value == nodes.missing ? NAN : value;
      }
    }
    return window;
  };
  return raster;
}

/// NTv2 and CTable2 count longitude westwards.
Raster as_horizontal(Raster raster, const char* unit) {
  raster.metadata.items = {{"TYPE", "HORIZONTAL_OFFSET"}};
  raster.bands = {{{{"DESCRIPTION", "latitude_offset"}, {"UNITTYPE", unit}}},
                  {{{"DESCRIPTION", "longitude_offset"}, {"UNITTYPE", unit}, {"positive_value", "west"}}}};
  return raster;
}

/// Big-endian: south, west and the two spacings in degrees, rows, columns, then heights.
Raster open_gtx(const GridFile& grid) {
  const std::string &name = grid.name(), header = grid.read(0, 40);
  const ByteReader file(header, name, std::endian::big);
  const auto west = file.get<double>(8);
  const Lattice lattice = {.west = (west >= 180 ? west - 360 : west) * radians_per_degree,
                           .south = file.get<double>(0) * radians_per_degree,
                           .dx = file.get<double>(24) * radians_per_degree,
                           .dy = file.get<double>(16) * radians_per_degree,
                           .width = node_count(file.get<std::int32_t>(36), name),
                           .height = node_count(file.get<std::int32_t>(32), name)};
  Raster raster =
      plain_raster(grid, lattice, {header.size(), sizeof(float), {0}, std::endian::big, false, -88.8888F});
  raster.metadata.items["TYPE"] = "VERTICAL_OFFSET_GEOGRAPHIC_TO_VERTICAL";
  raster.bands.emplace_back().items["DESCRIPTION"] = "geoid_undulation";
  raster.large_means_missing = true;
  return raster;
}

/// Little-endian and in radians: after 96 bytes of text the lattice, then pairs of longitude and latitude.
Raster open_ctable2(const GridFile& grid) {
  const std::string &name = grid.name(), header = grid.read(0, 160);
  const ByteReader file(header, name, std::endian::little);
  const Lattice lattice = {file.get<double>(96),
                           file.get<double>(104),
                           file.get<double>(112),
                           file.get<double>(120),
                           node_count(file.get<std::int32_t>(128), name),
                           node_count(file.get<std::int32_t>(132), name)};
  return as_horizontal(plain_raster(grid, lattice, {header.size(), 8, {4, 0}, std::endian::little}),
                       "radian");
}

/// NTv2 is a run of 16-byte records. A header has 11, each a key and a value; a node is one of four floats.
class Ntv2 {
 public:
  explicit Ntv2(const GridFile& file) : file_(file) {}

  std::vector<Raster> parse() {
    enum Overview { num_orec, num_srec, num_file, gs_type };
    if (field<std::int32_t>(num_orec) != header_records) refuse_grid(name_, "is not of version 2 of NTv2");
    if (word(gs_type) != "SECONDS") refuse_grid(name_, "is not in seconds of arc");
    const auto count = field<std::uint32_t>(num_file);
    if (count == 0 || count > most_rasters) {
      refuse_grid(name_, fmt::format("has {} subgrids, but must have 1 to {}", count, most_rasters));
    }
    std::vector<Raster> rasters;
    while (rasters.size() < count) rasters.push_back(parse_subgrid());
    return rasters;
  }

 private:
  static constexpr std::size_t record = 16;
  static constexpr int header_records = 11;

  std::string next_header() {
    const std::size_t size = header_records * record;
    return file_.read(std::exchange(position_, position_ + size), size);
  }

  template <class Number>
  Number field(int index) const {
    return ByteReader(header_, name_, order_).get<Number>(index * record + 8);
  }

  std::string word(int index) const {
    const std::string_view text = std::string_view(header_).substr(index * record + 8, 8);
    return std::string(text.substr(0, text.find_last_not_of(std::string_view(" \0", 2)) + 1));
  }

  std::size_t nodes_across(double span, double step) const {
    const double cells = span / step;
    if (!(cells > 0 && cells < 1e9)) refuse_grid(name_, "is inconsistent: a subgrid has no proper extent");
    return std::lround(cells) + 1;
  }

  Raster parse_subgrid() {
    enum Subgrid { sub_name, parent, s_lat = 4, n_lat, e_long, w_long, lat_inc, long_inc, gs_count };
    header_ = next_header();
    if (!header_.starts_with("SUB_NAME")) refuse_grid(name_, "is inconsistent: a subgrid has no header");
    const auto radians = [&](int index) { return field<double>(index) * radians_per_degree / 3600; };
    const Lattice lattice = {-radians(w_long),
                             radians(s_lat),
                             radians(long_inc),
                             radians(lat_inc),
                             nodes_across(radians(w_long) - radians(e_long), radians(long_inc)),
                             nodes_across(radians(n_lat) - radians(s_lat), radians(lat_inc))};
    check_lattice(lattice, name_);
    if (const auto count = field<std::uint32_t>(gs_count); count != lattice.nodes()) {
      refuse_grid(name_, fmt::format("is inconsistent: a subgrid of {} by {} nodes says it has {}",
                                     lattice.width, lattice.height, count));
    }
    Raster raster =
        as_horizontal(plain_raster(file_, lattice, {position_, record, {0, 4}, order_, true}), "arc-second");
    raster.metadata.items["grid_name"] = "'" + word(sub_name) + "'";
    if (word(parent) != "NONE") raster.metadata.items["parent_grid_name"] = "'" + word(parent) + "'";
    position_ += lattice.nodes() * record;
    return raster;
  }

  const GridFile& file_;
  const std::string& name_ = file_.name();
  std::size_t position_ = 0;
  std::string header_ = next_header();
  std::endian order_ = header_[8] == header_records ? std::endian::little : std::endian::big;
};

}  // namespace

double read_item(std::string_view text, double otherwise, std::string_view item, const std::string& name) {
  if (text.empty()) return otherwise;
  const std::string_view number = text.substr(text.starts_with('+'));
  double value = 0;
  const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), value);
  if (error != std::errc() || end != number.data() + number.size()) {
    refuse_grid(name, fmt::format("has the {} '{}', which is not a number", item, text.substr(0, 40)));
  }
  return value;
}

void check_lattice(const Lattice& lattice, const std::string& name) {
  const double widest = lattice.geographic ? 4 * pi : 1e12, highest = lattice.geographic ? pi + 1e-5 : 1e12;
  const bool proper = lattice.width >= 2 && lattice.height >= 2 && lattice.dx > 1e-10 && lattice.dy > 1e-10;
  if (!proper || !(lattice.west >= -widest && lattice.east() <= widest && lattice.south >= -highest &&
                   lattice.north() <= highest)) {
    refuse_grid(name, "is inconsistent: its origin, spacing and size describe no area");
  }
}

std::vector<Raster> open_rasters(const GridFile& file) {
  using namespace std::string_view_literals;
  for (const auto magic : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
    if (file.starts_with(magic)) return open_geotiff(file);
  }
  if (file.starts_with("NUM_OREC")) return Ntv2(file).parse();
  if (file.starts_with("CTABLE V2")) return {open_ctable2(file)};
  if (file.name().ends_with(".gtx") || file.name().ends_with(".GTX")) return {open_gtx(file)};
  file.refuse("is not a GeoTIFF, NTv2, CTable2 or GTX file");
}

}  // namespace warpsmith::projections
