// Geodetic TIFF Grids (proj.org/specifications/geodetictiffgrids.html), through libtiff.
#include <fmt/core.h>
#include <tiffio.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <memory>
#include <numbers>
#include <optional>
#include <span>

#include "projections/grids/raster.h"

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

/// No real grid expands further; Deflate itself stops near 1,030.
constexpr double most_expansion = 2048, spare_bytes = 1 << 22;
constexpr std::size_t most_bands = 64;

/// The file as libtiff sees it, and the first thing that libtiff has found wrong with it.
struct Source {
  std::string_view bytes;
  std::uint64_t position = 0;
  std::string complaint = {};

  static Source& of(void* handle) { return *static_cast<Source*>(handle); }

  static tmsize_t read(thandle_t handle, void* buffer, tmsize_t size) {
    Source& self = of(handle);
    if (self.position >= self.bytes.size() || size < 0) return 0;
    const std::size_t count = self.bytes.copy(static_cast<char*>(buffer), size, self.position);
    self.position += count;
    return static_cast<tmsize_t>(count);
  }

  static toff_t seek(thandle_t handle, toff_t offset, int whence) {
    Source& self = of(handle);
    const toff_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? self.position : self.bytes.size();
    return self.position = base + offset;
  }

  template <bool is_error>
  static int note(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format,
                  va_list arguments) {
    std::array<char, 256> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    // A tag that libtiff skips may have held the unit or the sign of the values.
    const bool serious = is_error || std::strstr(text.data(), "tag ignored");
    if (serious && of(handle).complaint.empty()) of(handle).complaint = text.data();
    return 1;
  }
};

std::optional<double> to_number(std::string_view text) {
  double value = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
  if (parsed.ec != std::errc()) return {};
  return value;
}

std::string_view attribute(std::string_view element, const std::string& name) {
  const std::string opening = " " + name + "=\"";
  const std::size_t start = element.find(opening);
  if (start == std::string_view::npos) return {};
  element.remove_prefix(start + opening.size());
  return element.substr(0, element.find('"'));
}

/// GDAL's metadata is a flat list of <Item name="…" sample="…">value</Item>.
void read_items(std::string_view xml, Raster& raster) {
  for (std::size_t start = xml.find("<Item"); start != std::string_view::npos; start = xml.find("<Item")) {
    const std::size_t open_end = xml.find('>', start), close = xml.find('<', open_end);
    if (close == std::string_view::npos) return;
    const std::string_view element = xml.substr(start, open_end - start);
    const std::string name(attribute(element, "name")), value(xml.substr(open_end + 1, close - open_end - 1));
    const std::optional<double> band = to_number(attribute(element, "sample"));
    if (!band) {
      raster.metadata.items[name] = value;
    } else if (*band >= 0 && *band < static_cast<double>(raster.bands.size())) {
      raster.bands[static_cast<std::size_t>(*band)].metadata.items[name] = value;
    }
    xml.remove_prefix(close);
  }
}

/// Subgrids may leave unsaid what the first grid has said.
void inherit_items(const Raster& first, Raster& later) {
  if (!later.metadata["TYPE"].empty()) return;
  const auto inherit = [](const GridItems& from, GridItems& to, std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (!from[name].empty()) to.items.emplace(name, from[name]);
    }
  };
  inherit(first.metadata, later.metadata, {"TYPE", "interpolation_method"});
  for (std::size_t i = 0; i < std::min(first.bands.size(), later.bands.size()); ++i) {
    inherit(first.bands[i].metadata, later.bands[i].metadata, {"DESCRIPTION", "UNITTYPE", "positive_value"});
  }
}

template <class Number>
double load(const unsigned char* bytes) {
  Number value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

class Reader {
 public:
  Reader(std::string_view bytes, const std::string& name)
      : source_{bytes},
        name_(name),
        budget_(static_cast<double>(bytes.size()) * most_expansion + spare_bytes) {
    const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                               TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), Source::note<true>, &source_);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), Source::note<false>, &source_);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), static_cast<tmsize_t>(budget_));
    // Read-only, not mapped, and with strips as the file has them.
    tiff_.reset(TIFFClientOpenExt(
        "TIFF", "rmc", &source_, Source::read, [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; },
        Source::seek, [](thandle_t) { return 0; },
        [](thandle_t handle) -> toff_t { return Source::of(handle).bytes.size(); }, nullptr, nullptr,
        options.get()));
    check(tiff_ != nullptr);
  }

  std::vector<Raster> read() {
    std::vector<Raster> rasters;
    for (std::size_t directories = 1;; ++directories) {
      if (directories > 4 * most_rasters || rasters.size() == most_rasters) {
        refuse_grid(name_, fmt::format("has more than {} subgrids", most_rasters));
      }
      // Overviews and masks are passed over.
      if ((scalar<std::uint32_t>(TIFFTAG_SUBFILETYPE) & ~std::uint32_t{FILETYPE_PAGE}) == 0) {
        rasters.push_back(read_raster(rasters.empty() ? nullptr : &rasters.front()));
      }
      if (TIFFLastDirectory(tiff_.get())) break;
      check(TIFFReadDirectory(tiff_.get()) != 0);
    }
    if (rasters.empty()) refuse_grid(name_, "holds nothing but overviews");
    return rasters;
  }

 private:
  /// How the samples are laid out. Strips are treated as tiles as wide as the image.
  struct Blocks {
    std::size_t width, height, sample_bytes;
    bool tiled, separate;
    double (*load)(const unsigned char*);
  };

  void check(bool succeeded) const {
    if (succeeded && source_.complaint.empty()) return;
    refuse_grid(name_, "is truncated or inconsistent" +
                           (source_.complaint.empty() ? "" : " (" + source_.complaint + ")"));
  }

  template <class Number>
  Number scalar(std::uint32_t tag) const {
    Number value = 0;
    TIFFGetFieldDefaulted(tiff_.get(), tag, &value);
    return value;
  }

  /// A tag that libtiff does not know by itself. How it hands one over depends on whether another library in
  /// the process, such as libproj or GDAL, has declared it.
  template <class Element>
  std::span<const Element> array(Tag tag, TIFFDataType type) const {
    const TIFFField* field = TIFFFindField(tiff_.get(), tag, TIFF_ANY);
    if (!field || TIFFFieldDataType(field) != type) return {};
    const Element* data = nullptr;
    if (!TIFFFieldPassCount(field)) {
      if (type != TIFF_ASCII || !TIFFGetField(tiff_.get(), tag, &data) || !data) return {};
      return {data, std::strlen(reinterpret_cast<const char*>(data))};
    }
    std::uint32_t long_count = 0;
    std::uint16_t short_count = 0;
    const int found = TIFFFieldReadCount(field) == TIFF_VARIABLE2
                          ? TIFFGetField(tiff_.get(), tag, &long_count, &data)
                          : TIFFGetField(tiff_.get(), tag, &short_count, &data);
    return {data, found && data ? std::size_t{long_count} + short_count : 0};
  }

  std::string_view text(Tag tag) const {
    const auto characters = array<char>(tag, TIFF_ASCII);
    return {characters.data(), characters.size()};
  }

  std::optional<int> geo_key(int wanted) const {
    const auto keys = array<std::uint16_t>(geo_keys, TIFF_SHORT);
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
    const auto matrix = array<double>(transformation, TIFF_DOUBLE);
    const auto scale = array<double>(pixel_scale, TIFF_DOUBLE), tie = array<double>(tie_point, TIFF_DOUBLE);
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
    const std::size_t width = scalar<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
    const std::size_t height = scalar<std::uint32_t>(TIFFTAG_IMAGELENGTH);
    top_down = down > 0;
    const double south = top_down ? y - down * static_cast<double>(height - 1) : y;
    const Lattice lattice = {x * unit, south * unit, across * unit,      std::abs(down) * unit,
                             width,    height,       model == geographic};
    check_lattice(lattice, name_);
    return lattice;
  }

  Blocks read_blocks(const Lattice& lattice) const {
    Blocks blocks{};
    const int bits = scalar<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
    const int format = scalar<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
    if (format == SAMPLEFORMAT_IEEEFP && bits == 32) blocks.load = load<float>;
    if (format == SAMPLEFORMAT_IEEEFP && bits == 64) blocks.load = load<double>;
    if (format == SAMPLEFORMAT_INT && bits == 16) blocks.load = load<std::int16_t>;
    if (format == SAMPLEFORMAT_INT && bits == 32) blocks.load = load<std::int32_t>;
    if (format == SAMPLEFORMAT_UINT && bits == 16) blocks.load = load<std::uint16_t>;
    if (format == SAMPLEFORMAT_UINT && bits == 32) blocks.load = load<std::uint32_t>;
    if (!blocks.load) refuse_grid(name_, "has samples that are not floats or integers of 16 or 32 bits");
    blocks.sample_bytes = bits / 8;
    blocks.separate = scalar<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    blocks.tiled = TIFFIsTiled(tiff_.get()) != 0;
    blocks.width = blocks.tiled ? scalar<std::uint32_t>(TIFFTAG_TILEWIDTH) : lattice.width;
    blocks.height = blocks.tiled
                        ? scalar<std::uint32_t>(TIFFTAG_TILELENGTH)
                        : std::min<std::size_t>(scalar<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), lattice.height);
    check(blocks.width > 0 && blocks.height > 0);
    return blocks;
  }

  /// Before any sample is read: the blocks must lie in the file, and be able to hold what the header says.
  void check_sizes(const Raster& raster, const Blocks& blocks) {
    const std::uint32_t count =
        blocks.tiled ? TIFFNumberOfTiles(tiff_.get()) : TIFFNumberOfStrips(tiff_.get());
    const std::size_t file_size = source_.bytes.size();
    double stored = 0;
    for (std::uint32_t block = 0; block < count; ++block) {
      const std::uint64_t offset = TIFFGetStrileOffset(tiff_.get(), block);
      const std::uint64_t size = TIFFGetStrileByteCount(tiff_.get(), block);
      check(size > 0 && offset <= file_size && size <= file_size - offset);
      stored += static_cast<double>(size);
    }
    const auto per_node = static_cast<double>(raster.bands.size() * blocks.sample_bytes);
    const double needed = static_cast<double>(raster.lattice.nodes()) * per_node;
    const bool compressed = scalar<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE;
    budget_ -= needed;
    if (static_cast<double>(blocks.width * blocks.height) * per_node > budget_ ||
        needed > (compressed ? stored * most_expansion + spare_bytes : stored)) {
      refuse_grid(name_, "is inconsistent: it is too small for the number of nodes that it declares");
    }
  }

  Raster read_raster(const Raster* first) {
    bool top_down = true;
    Raster raster{read_lattice(top_down)};
    const std::size_t band_count = scalar<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    if (band_count == 0 || band_count > most_bands)
      refuse_grid(name_, fmt::format("has {} bands", band_count));
    raster.bands.resize(band_count);
    read_items(text(gdal_metadata), raster);
    if (first) inherit_items(*first, raster);
    const Blocks blocks = read_blocks(raster.lattice);
    check_sizes(raster, blocks);

    std::vector<std::size_t> wanted;
    for (std::size_t band = 0; band < band_count; ++band) {
      if (!raster.bands[band].metadata["DESCRIPTION"].ends_with("_accuracy")) wanted.push_back(band);
    }
    if (blocks.separate) {
      for (const std::size_t& band : wanted) read_plane(raster, blocks, {&band, 1}, top_down);
    } else if (!wanted.empty()) {
      read_plane(raster, blocks, wanted, top_down);
    }
    return raster;
  }

  /// Decodes the blocks that hold these bands.
  void read_plane(Raster& raster, const Blocks& blocks, std::span<const std::size_t> bands, bool top_down) {
    const std::size_t width = raster.lattice.width, height = raster.lattice.height;
    const std::size_t node_bytes = blocks.sample_bytes * (blocks.separate ? 1 : raster.bands.size());
    const auto plane = static_cast<std::uint16_t>(blocks.separate ? bands[0] : 0);
    const auto missing = static_cast<float>(to_number(text(gdal_no_data)).value_or(NAN));
    std::vector<unsigned char> buffer(blocks.width * blocks.height * node_bytes);
    const auto capacity = static_cast<tmsize_t>(buffer.size());
    TIFF* tiff = tiff_.get();

    for (std::size_t top = 0; top < height; top += blocks.height) {
      for (std::size_t left = 0; left < width; left += blocks.width) {
        const std::size_t rows = std::min(blocks.height, height - top);
        const std::size_t columns = std::min(blocks.width, width - left);
        const tmsize_t size =
            blocks.tiled
                ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane), buffer.data(),
                                      capacity)
                : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), buffer.data(), capacity);
        check(size >= static_cast<tmsize_t>(rows * blocks.width * node_bytes));
        for (const std::size_t index : bands) {
          Band& band = raster.bands[index];
          band.values.resize(width * height);
          const double scale = to_number(band.metadata["SCALE"]).value_or(1);
          const double offset = to_number(band.metadata["OFFSET"]).value_or(0);
          const unsigned char* samples = buffer.data() + (blocks.separate ? 0 : index * blocks.sample_bytes);
          for (std::size_t row = 0; row < rows; ++row) {
            float* out = &band.values[(top_down ? height - 1 - top - row : top + row) * width + left];
            for (std::size_t column = 0; column < columns; ++column) {
              const double raw = blocks.load(samples + (row * blocks.width + column) * node_bytes);
              out[column] =
                  static_cast<float>(raw) == missing ? NAN : static_cast<float>(raw * scale + offset);
            }
          }
        }
      }
    }
  }

  Source source_;
  const std::string& name_;
  /// The decoded bytes that a file of this size may still plausibly hold.
  double budget_;
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

}  // namespace

std::vector<Raster> parse_geotiff(std::string_view bytes, const std::string& name) {
  return Reader(bytes, name).read();
}

}  // namespace warpsmith::projections
