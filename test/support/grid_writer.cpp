#include "test/support/grid_writer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace warpsmith::test {
namespace {

struct Bytes {
  std::endian order;
  std::string text = {};

  template <class... Number>
  void put(Number... values) {
    const auto one = [&](auto value) {
      auto raw = std::bit_cast<std::array<char, sizeof value>>(value);
      if (order != std::endian::native) std::ranges::reverse(raw);
      text.append(raw.data(), raw.size());
    };
    (one(values), ...);
  }
  void word(std::string value, std::size_t length = 8) {
    value.resize(length, ' ');
    text += value;
  }
};

float node(const MadeGrid& grid, int band, int column, int row) {
  return grid.value(band, grid.west + column * grid.spacing, grid.south + row * grid.spacing);
}

}  // namespace

std::function<float(int, double, double)> ripples(int seed) {
  return [seed](int band, double longitude, double latitude) {
    return static_cast<float>(seed - 3 * band + std::sin(longitude * (1 + band) + seed) * std::cos(latitude));
  };
}

std::string ntv2_bytes(const std::vector<MadeGrid>& grids, std::endian order) {
  Bytes out{order};
  const auto count = [&](const char* key, std::size_t value) {
    out.word(key), out.put(static_cast<std::int32_t>(value), 0);
  };
  const auto text = [&](const char* key, const std::string& value) { out.word(key), out.word(value); };
  const auto seconds = [&](const char* key, double degrees) { out.word(key), out.put(degrees * 3600); };
  count("NUM_OREC", 11), count("NUM_SREC", 11), count("NUM_FILE", grids.size()), text("GS_TYPE", "SECONDS");
  for (const char* key : {"VERSION", "SYSTEM_F", "SYSTEM_T", "MAJOR_F", "MINOR_F", "MAJOR_T", "MINOR_T"}) {
    text(key, "");
  }
  for (const MadeGrid& grid : grids) {
    text("SUB_NAME", grid.name), text("PARENT", grid.parent), text("CREATED", ""), text("UPDATED", "");
    seconds("S_LAT", grid.south), seconds("N_LAT", grid.south + (grid.height - 1) * grid.spacing);
    seconds("E_LONG", -grid.west - (grid.width - 1) * grid.spacing), seconds("W_LONG", -grid.west);
    seconds("LAT_INC", grid.spacing), seconds("LONG_INC", grid.spacing);
    count("GS_COUNT", grid.width * grid.height);
    for (int row = 0; row < grid.height; ++row) {
      for (int column = grid.width - 1; column >= 0; --column) {
        out.put(node(grid, 0, column, row), -node(grid, 1, column, row), 0.0F, 0.0F);
      }
    }
  }
  return out.text;
}

std::string ctable2_bytes(const MadeGrid& grid) {
  constexpr double degree = std::numbers::pi / 180;
  Bytes out{std::endian::little};
  out.word("CTABLE V2.0", 96);
  out.put(grid.west * degree, grid.south * degree, grid.spacing * degree, grid.spacing * degree, grid.width,
          grid.height);
  out.text.resize(160);
  for (int row = 0; row < grid.height; ++row) {
    for (int column = 0; column < grid.width; ++column) {
      out.put(static_cast<float>(-node(grid, 1, column, row) * degree / 3600),
              static_cast<float>(node(grid, 0, column, row) * degree / 3600));
    }
  }
  return out.text;
}

std::string gtx_bytes(const MadeGrid& grid) {
  Bytes out{std::endian::big};
  out.put(grid.south, grid.west, grid.spacing, grid.spacing, grid.height, grid.width);
  for (int row = 0; row < grid.height; ++row) {
    for (int column = 0; column < grid.width; ++column) out.put(node(grid, 0, column, row));
  }
  return out.text;
}

std::string geotiff_bytes(const MadeGrid& grid, int bands, const std::string& items) {
  using Short = std::uint16_t;
  using Long = std::uint32_t;
  enum Type : Short { ascii = 2, short_type = 3, long_type = 4, double_type = 12 };
  const Short tag_count = bands > 1 ? 16 : 15;
  const Long data_start = 8 + 2 + 12 * tag_count + 4;

  // The directory comes first, then what it points to, with the samples last.
  Bytes out{std::endian::little, "II"}, data{std::endian::little};
  out.put(Short{42}, Long{8}, tag_count);
  const auto number = [&](Short tag, Type type, std::size_t value) {
    out.put(tag, type, Long{1}, Long(value));
  };
  const auto array = [&](Short tag, Type type, std::size_t count) {
    out.put(tag, type, Long(count), Long(data_start + data.text.size()));
  };
  const std::string metadata = "<GDALMetadata>" + items + "</GDALMetadata>" + '\0';
  const std::size_t samples_start = data_start + 9 * sizeof(double) + 12 * sizeof(Short) + metadata.size();
  number(256, long_type, grid.width), number(257, long_type, grid.height);
  number(258, short_type, 32), number(259, short_type, 1), number(262, short_type, 1);
  number(273, long_type, samples_start), number(277, short_type, bands), number(278, long_type, grid.height);
  number(279, long_type, sizeof(float) * grid.width * grid.height * bands);
  number(284, short_type, 1);
  if (bands > 1) out.put(Short{338}, short_type, Long(bands - 1), Long{0});
  number(339, short_type, 3);
  array(33550, double_type, 3), data.put(grid.spacing, grid.spacing, 0.0);
  array(33922, double_type, 6);
  data.put(0.0, 0.0, 0.0, grid.west, grid.south + (grid.height - 1) * grid.spacing, 0.0);
  array(34735, short_type, 12);
  for (const int key : {1, 1, 0, 2, 1024, 0, 1, 2, 1025, 0, 1, 2}) data.put(Short(key));
  array(42112, ascii, metadata.size()), data.text += metadata;
  out.put(Long{0});
  for (int row = grid.height - 1; row >= 0; --row) {
    for (int column = 0; column < grid.width; ++column) {
      for (int band = 0; band < bands; ++band) data.put(node(grid, band, column, row));
    }
  }
  return out.text + data.text;
}

}  // namespace warpsmith::test
