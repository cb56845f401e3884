// Tells the formats apart, and reads the three that are plain arrays behind a header.
#include "projections/grids/raster.h"

#include <cmath>
#include <cstdint>
#include <numbers>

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

/// NTv2 and CTable2 count longitude westwards.
Raster horizontal_raster(const Lattice& lattice, const char* unit) {
  Raster raster{lattice, {{{"TYPE", "HORIZONTAL_OFFSET"}}}};
  raster.bands.push_back({{{{"DESCRIPTION", "latitude_offset"}, {"UNITTYPE", unit}}}});
  raster.bands.push_back(
      {{{{"DESCRIPTION", "longitude_offset"}, {"UNITTYPE", unit}, {"positive_value", "west"}}}});
  for (Band& band : raster.bands) band.values.resize(lattice.nodes());
  return raster;
}

/// Big-endian: south, west and the two spacings in degrees, rows, columns, then heights.
Raster parse_gtx(std::string_view bytes, const std::string& name) {
  constexpr std::size_t header = 40;
  constexpr float missing = -88.8888F;
  const ByteReader file(bytes, name, std::endian::big);
  const auto west = file.get<double>(8);
  const Lattice lattice = {.west = (west >= 180 ? west - 360 : west) * radians_per_degree,
                           .south = file.get<double>(0) * radians_per_degree,
                           .dx = file.get<double>(24) * radians_per_degree,
                           .dy = file.get<double>(16) * radians_per_degree,
                           .width = node_count(file.get<std::int32_t>(36), name),
                           .height = node_count(file.get<std::int32_t>(32), name)};
  check_lattice(lattice, name);
  file.require(header, lattice.nodes(), sizeof(float));
  Band band{{{{"DESCRIPTION", "geoid_undulation"}}}, std::vector<float>(lattice.nodes())};
  for (std::size_t node = 0; node < lattice.nodes(); ++node) {
    const auto value = file.get<float>(header + node * sizeof(float));
    band.values[node] = value == missing ? NAN : value;
  }
  Raster raster{lattice, {{{"TYPE", "VERTICAL_OFFSET_GEOGRAPHIC_TO_VERTICAL"}}}, {}, true};
  raster.bands.push_back(std::move(band));
  return raster;
}

/// Little-endian and in radians: after 96 bytes of text the lattice, then pairs of longitude and latitude.
Raster parse_ctable2(std::string_view bytes, const std::string& name) {
  constexpr std::size_t header = 160, record = 8;
  const ByteReader file(bytes, name, std::endian::little);
  const Lattice lattice = {file.get<double>(96),
                           file.get<double>(104),
                           file.get<double>(112),
                           file.get<double>(120),
                           node_count(file.get<std::int32_t>(128), name),
                           node_count(file.get<std::int32_t>(132), name)};
  check_lattice(lattice, name);
  file.require(header, lattice.nodes(), record);
  Raster raster = horizontal_raster(lattice, "radian");
  for (std::size_t node = 0; node < lattice.nodes(); ++node) {
    raster.bands[1].values[node] = file.get<float>(header + node * record);
    raster.bands[0].values[node] = file.get<float>(header + node * record + 4);
  }
  return raster;
}

/// NTv2 is a run of 16-byte records. A header has 11, each a key and a value; a node is one of four floats.
class Ntv2 {
 public:
  Ntv2(std::string_view bytes, const std::string& name)
      : file_(bytes, name, bytes.size() > 8 && bytes[8] == 11 ? std::endian::little : std::endian::big),
        name_(name) {}

  std::vector<Raster> parse() {
    enum Overview { num_orec, num_srec, num_file, gs_type };
    if (field<std::int32_t>(num_orec) != header_records) refuse_grid(name_, "is not of version 2 of NTv2");
    if (word(gs_type) != "SECONDS") refuse_grid(name_, "is not in seconds of arc");
    const auto count = field<std::uint32_t>(num_file);
    if (count == 0 || count > most_rasters) {
      refuse_grid(name_, fmt::format("has {} subgrids, but must have 1 to {}", count, most_rasters));
    }
    position_ += header_records * record;
    std::vector<Raster> rasters;
    while (rasters.size() < count) rasters.push_back(parse_subgrid());
    return rasters;
  }

 private:
  static constexpr std::size_t record = 16;
  static constexpr int header_records = 11;

  template <class Number>
  Number field(int index) const {
    return file_.get<Number>(position_ + index * record + 8);
  }

  std::string word(int index) const {
    const std::string_view text = file_.text(position_ + index * record + 8, 8);
    return std::string(text.substr(0, text.find_last_not_of(std::string_view(" \0", 2)) + 1));
  }

  std::size_t nodes_across(double span, double step) const {
    const double cells = span / step;
    if (!(cells > 0 && cells < 1e9)) refuse_grid(name_, "is inconsistent: a subgrid has no proper extent");
    return std::lround(cells) + 1;
  }

  Raster parse_subgrid() {
    enum Subgrid { sub_name, parent, s_lat = 4, n_lat, e_long, w_long, lat_inc, long_inc, gs_count };
    if (file_.text(position_, 8) != "SUB_NAME")
      refuse_grid(name_, "is inconsistent: a subgrid has no header");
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
    const std::size_t first = position_ + header_records * record;
    file_.require(first, lattice.nodes(), record);

    Raster raster = horizontal_raster(lattice, "arc-second");
    raster.metadata.items["grid_name"] = "'" + word(sub_name) + "'";
    if (word(parent) != "NONE") raster.metadata.items["parent_grid_name"] = "'" + word(parent) + "'";
    position_ = first;
    for (std::size_t row = 0; row < lattice.height; ++row) {
      // A row starts in the east.
      for (std::size_t column = lattice.width; column-- > 0; position_ += record) {
        raster.bands[0].values[row * lattice.width + column] = file_.get<float>(position_);
        raster.bands[1].values[row * lattice.width + column] = file_.get<float>(position_ + 4);
      }
    }
    return raster;
  }

  ByteReader file_;
  const std::string& name_;
  std::size_t position_ = 0;
};

}  // namespace

void refuse_grid(const std::string& name, std::string_view reason) { fail("the grid {} {}", name, reason); }

void check_lattice(const Lattice& lattice, const std::string& name) {
  const double widest = lattice.geographic ? 4 * pi : 1e12, highest = lattice.geographic ? pi + 1e-5 : 1e12;
  const bool proper = lattice.width >= 2 && lattice.height >= 2 && lattice.dx > 1e-10 && lattice.dy > 1e-10;
  if (!proper || !(lattice.west >= -widest && lattice.east() <= widest && lattice.south >= -highest &&
                   lattice.north() <= highest)) {
    refuse_grid(name, "is inconsistent: its origin, spacing and size describe no area");
  }
}

std::vector<Raster> parse_rasters(std::string_view bytes, const std::string& name) {
  using namespace std::string_view_literals;
  for (const auto magic : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
    if (bytes.starts_with(magic)) return parse_geotiff(bytes, name);
  }
  if (bytes.starts_with("NUM_OREC")) return Ntv2(bytes, name).parse();
  std::vector<Raster> rasters;
  if (bytes.starts_with("CTABLE V2")) {
    rasters.push_back(parse_ctable2(bytes, name));
  } else if (name.ends_with(".gtx") || name.ends_with(".GTX")) {
    rasters.push_back(parse_gtx(bytes, name));
  } else {
    refuse_grid(name, "is not a GeoTIFF, NTv2, CTable2 or GTX file");
  }
  return rasters;
}

}  // namespace warpsmith::projections
