// Geodetic TIFF Grids (proj.org/specifications/geodetictiffgrids.html).
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <optional>
#include <span>

#include "projections/grids/raster.h"
#include "projections/grids/tiff.h"

namespace warpsmith::projections {
namespace {

enum Tag : std::uint32_t {
  pixel_scale = 33550,
  tie_point = 33922,
  transformation = 34264,
  geo_keys = 34735,
  gdal_metadata = 42112,
  gdal_no_data = 42113,
};

constexpr std::size_t most_bands = 64;

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks(" \t\r\n\0", 5);
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view attribute(std::string_view element, const std::string& name) {
  const std::size_t start = element.find(name + "=");
  if (start == std::string_view::npos || start + name.size() + 2 > element.size()) return {};
  const char quote = element[start + name.size() + 1];
  element.remove_prefix(start + name.size() + 2);
  return trimmed(element.substr(0, element.find(quote)));
}

/// GDAL's metadata is a flat list of <Item name="…" sample="…">value</Item>.
void read_items(std::string_view xml, Raster& raster, const std::string& file) {
  for (std::size_t start = xml.find("<Item"); start != std::string_view::npos; start = xml.find("<Item")) {
    const std::size_t open_end = xml.find('>', start), close = xml.find('<', open_end);
    if (close == std::string_view::npos) refuse_grid(file, "has metadata that is cut short");
    const std::string_view element = xml.substr(start, open_end - start),
                           sample = attribute(element, "sample");
    const std::string name(attribute(element, "name"));
    const std::string_view value = trimmed(xml.substr(open_end + 1, close - open_end - 1));
    if (sample.empty()) {
      raster.metadata.items[name] = value;
    } else if (const double band = read_item(sample, 0, "band", file);
               band >= 0 && band < static_cast<double>(raster.bands.size())) {
      raster.bands[static_cast<std::size_t>(band)].items[name] = value;
    }
    xml.remove_prefix(close);
  }
}

/// Subgrids of the first grid's type may leave unsaid what that has said.
void inherit_items(const Raster& first, Raster& later) {
  if (!later.metadata["TYPE"].empty() && later.metadata["TYPE"] != first.metadata["TYPE"]) return;
  const auto inherit = [](const GridItems& from, GridItems& to, std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (!from[name].empty()) to.items.emplace(name, from[name]);
    }
  };
  inherit(first.metadata, later.metadata, {"TYPE", "interpolation_method"});
  for (std::size_t to = 0; to < later.bands.size(); ++to) {
    const std::string description(later.bands[to]["DESCRIPTION"]);
    for (std::size_t from = 0; from < first.bands.size(); ++from) {
      if (description.empty() ? from != to : description != first.bands[from]["DESCRIPTION"]) continue;
      inherit(first.bands[from], later.bands[to], {"DESCRIPTION", "UNITTYPE", "positive_value"});
    }
  }
}

template <class Number>
double load(const unsigned char* bytes) {
  Number value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// How the samples of one raster are laid out and decoded. Strips are treated as tiles as wide as the image.
struct Blocks {
  std::size_t width, height, sample_bytes;
  bool tiled, separate, top_down;
  double (*load)(const unsigned char*);
  std::uint64_t directory;
  float missing;
  /// One of each for every band.
  std::vector<double> scales, offsets;
};

/// Decodes the tile, or the few strips, that hold a node. It opens the file afresh, so threads share nothing.
Window read_window(const GridFile& file, const Lattice& lattice, const Blocks& blocks, std::size_t column,
                   std::size_t row, std::span<const std::size_t> bands) {
  const Tiff tiff(file, blocks.directory);
  // Rows count in the order of the file here.
  const std::size_t span =
      blocks.height * (blocks.tiled ? 1 : nodes_in_window / (blocks.width * blocks.height) + 1);
  const std::size_t first = (blocks.top_down ? lattice.height - 1 - row : row) / span * span;
  const std::size_t end = std::min(first + span, lattice.height), left = column / blocks.width * blocks.width;
  Window window{left, blocks.top_down ? lattice.height - end : first,
                std::min(blocks.width, lattice.width - left), end - first};
  window.values.assign(bands.size(), std::vector<float>(window.width * window.height));

  const std::size_t node_bytes = blocks.sample_bytes * (blocks.separate ? 1 : blocks.scales.size());
  std::vector<unsigned char> buffer(blocks.width * blocks.height * node_bytes);
  const auto capacity = static_cast<tmsize_t>(buffer.size());
  for (std::size_t top = first; top < end; top += blocks.height) {
    const std::size_t rows = std::min(blocks.height, end - top);
    for (std::size_t i = 0; i < bands.size(); ++i) {
      const std::size_t band = bands[i];
      if (blocks.separate || i == 0) {
        const auto plane = static_cast<std::uint16_t>(blocks.separate ? band : 0);
        const tmsize_t size =
            blocks.tiled
                ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane), buffer.data(),
                                      capacity)
                : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), buffer.data(), capacity);
        tiff.check(size >= static_cast<tmsize_t>(rows * blocks.width * node_bytes));
      }
      const unsigned char* samples = buffer.data() + (blocks.separate ? 0 : band * blocks.sample_bytes);
      for (std::size_t y = 0; y < rows; ++y) {
        float* out =
            &window.values[i][(blocks.top_down ? end - 1 - top - y : top + y - first) * window.width];
        for (std::size_t x = 0; x < window.width; ++x) {
          const double raw = blocks.load(samples + (y * blocks.width + x) * node_bytes);
          out[x] = static_cast<float>(raw) == blocks.missing
                       ? NAN
                       : static_cast<float>(raw * blocks.scales[band] + blocks.offsets[band]);
        }
      }
    }
  }
  return window;
}

class Reader {
 public:
  explicit Reader(const GridFile& file) : file_(file) {}

  std::vector<Raster> read() {
    std::vector<Raster> rasters;
    for (std::size_t directories = 1;; ++directories) {
      if (directories > 4 * most_rasters || rasters.size() == most_rasters) {
        refuse_grid(name_, fmt::format("has more than {} subgrids", most_rasters));
      }
      // Overviews and masks are passed over.
      if ((tiff_.scalar<std::uint32_t>(TIFFTAG_SUBFILETYPE) & ~std::uint32_t{FILETYPE_PAGE}) == 0) {
        rasters.push_back(read_raster(rasters.empty() ? nullptr : &rasters.front()));
      }
      if (TIFFLastDirectory(tiff_)) break;
      tiff_.check(TIFFReadDirectory(tiff_) != 0);
    }
    if (rasters.empty()) refuse_grid(name_, "holds nothing but overviews");
    return rasters;
  }

 private:
  std::optional<int> geo_key(int wanted) const {
    const auto keys = tiff_.array<std::uint16_t>(geo_keys, TIFF_SHORT);
    for (std::size_t i = 4; i + 3 < keys.size(); i += 4) {
      if (keys[i] == wanted) return keys[i + 3];
    }
    return {};
  }

  /// Also says whether the file's first row is the northernmost.
  Lattice read_lattice(bool& top_down) const {
    constexpr int model_type_key = 1024, projected = 1, geographic = 2;
    constexpr int raster_type_key = 1025, pixel_is_area = 1;
    double x = 0, y = 0, across = 0, down = 0;
    const auto matrix = tiff_.array<double>(transformation, TIFF_DOUBLE);
    const auto scale = tiff_.array<double>(pixel_scale, TIFF_DOUBLE),
               tie = tiff_.array<double>(tie_point, TIFF_DOUBLE);
    if (matrix.size() == 16) {
      if (matrix[1] != 0 || matrix[4] != 0) refuse_grid(name_, "is rotated");
      x = matrix[3], y = matrix[7], across = matrix[0], down = -matrix[5];
    } else if (scale.size() == 3 && tie.size() == 6) {
      across = scale[0], down = scale[1], x = tie[3] - tie[0] * across, y = tie[4] + tie[1] * down;
    } else {
      refuse_grid(name_, "is a TIFF file without georeferencing");
    }
    if (geo_key(raster_type_key) == pixel_is_area) x += across / 2, y -= down / 2;
    const int model = geo_key(model_type_key).value_or(geographic);
    if (model != geographic && model != projected) refuse_grid(name_, "is neither geographic nor projected");

    const double unit = model == geographic ? std::numbers::pi / 180 : 1;
    const std::size_t width = tiff_.scalar<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
    const std::size_t height = tiff_.scalar<std::uint32_t>(TIFFTAG_IMAGELENGTH);
    top_down = down > 0;
    const double south = top_down ? y - down * static_cast<double>(height - 1) : y;
    const Lattice lattice = {x * unit, south * unit, across * unit,      std::abs(down) * unit,
                             width,    height,       model == geographic};
    check_lattice(lattice, name_);
    return lattice;
  }

  Blocks read_blocks(const Lattice& lattice) const {
    Blocks blocks{};
    const int bits = tiff_.scalar<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
    const int format = tiff_.scalar<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
    if (format == SAMPLEFORMAT_IEEEFP && bits == 32) blocks.load = load<float>;
    if (format == SAMPLEFORMAT_IEEEFP && bits == 64) blocks.load = load<double>;
    if (format == SAMPLEFORMAT_INT && bits == 16) blocks.load = load<std::int16_t>;
    if (format == SAMPLEFORMAT_INT && bits == 32) blocks.load = load<std::int32_t>;
    if (format == SAMPLEFORMAT_UINT && bits == 16) blocks.load = load<std::uint16_t>;
    if (format == SAMPLEFORMAT_UINT && bits == 32) blocks.load = load<std::uint32_t>;
    if (!blocks.load) refuse_grid(name_, "has samples that are not floats or integers of 16 or 32 bits");
    blocks.sample_bytes = bits / 8;
    blocks.separate = tiff_.scalar<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    blocks.tiled = TIFFIsTiled(tiff_) != 0;
    blocks.width = blocks.tiled ? tiff_.scalar<std::uint32_t>(TIFFTAG_TILEWIDTH) : lattice.width;
    blocks.height = blocks.tiled ? tiff_.scalar<std::uint32_t>(TIFFTAG_TILELENGTH)
                                 : std::min<std::size_t>(tiff_.scalar<std::uint32_t>(TIFFTAG_ROWSPERSTRIP),
                                                         lattice.height);
    tiff_.check(blocks.width > 0 && blocks.height > 0);
    return blocks;
  }

  /// Before any sample is read: the blocks must lie in the file, and be able to hold what the header says.
  void check_sizes(const Raster& raster, const Blocks& blocks) {
    const std::uint32_t count = blocks.tiled ? TIFFNumberOfTiles(tiff_) : TIFFNumberOfStrips(tiff_);
    const std::size_t file_size = file_.size();
    double stored = 0;
    for (std::uint32_t block = 0; block < count; ++block) {
      const std::uint64_t offset = TIFFGetStrileOffset(tiff_, block);
      const std::uint64_t size = TIFFGetStrileByteCount(tiff_, block);
      tiff_.check(size > 0 && offset <= file_size && size <= file_size - offset);
      stored += static_cast<double>(size);
    }
    const auto per_node = static_cast<double>(raster.bands.size() * blocks.sample_bytes);
    const double needed = static_cast<double>(raster.lattice.nodes()) * per_node;
    const bool compressed = tiff_.scalar<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE;
    budget_ -= needed;
    if (static_cast<double>(blocks.width * blocks.height) * per_node > budget_ ||
        needed > (compressed ? plausible_bytes(stored) : stored)) {
      refuse_grid(name_, "is inconsistent: it is too small for the number of nodes that it declares");
    }
  }

  Raster read_raster(const Raster* first) {
    bool top_down = true;
    Raster raster{read_lattice(top_down)};
    const std::size_t band_count = tiff_.scalar<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    if (band_count == 0 || band_count > most_bands) file_.refuse(fmt::format("has {} bands", band_count));
    raster.bands.resize(band_count);
    read_items(tiff_.text(gdal_metadata), raster, name_);
    if (first) inherit_items(*first, raster);
    Blocks blocks = read_blocks(raster.lattice);
    check_sizes(raster, blocks);

    blocks.top_down = top_down;
    blocks.directory = TIFFCurrentDirOffset(tiff_);
    blocks.missing =
        static_cast<float>(read_item(trimmed(tiff_.text(gdal_no_data)), NAN, "no-data value", name_));
    for (const GridItems& band : raster.bands) {
      blocks.scales.push_back(read_item(band["SCALE"], 1, "SCALE", name_));
      blocks.offsets.push_back(read_item(band["OFFSET"], 0, "OFFSET", name_));
    }
    raster.read = std::bind_front(read_window, file_, raster.lattice, std::move(blocks));
    return raster;
  }

  const GridFile& file_;
  const std::string& name_ = file_.name();
  const Tiff tiff_{file_};
  /// The decoded bytes that a file of this size may still plausibly hold.
  double budget_ = plausible_bytes(static_cast<double>(file_.size()));
};

}  // namespace

std::vector<Raster> open_geotiff(const GridFile& file) { return Reader(file).read(); }

}  // namespace warpsmith::projections
