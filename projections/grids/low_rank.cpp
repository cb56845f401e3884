// The file of a compressed grid. Its layout is in docs/grids.md.
#include "projections/grids/low_rank.h"

#include <fmt/core.h>

#include <cstdint>

#include "projections/grids/byte_reader.h"

namespace warpsmith::projections {
namespace {

constexpr std::string_view magic = "WSLOWRNK";
constexpr std::uint32_t format_version = 1;
constexpr std::size_t file_header = 32, patch_header = 48;

std::size_t factor_count(const Patch& patch, int channels) {
  return patch.rank * (patch.lattice.height + patch.lattice.width * channels);
}

template <class Number>
void append(std::string& bytes, Number value) {
  auto raw = std::bit_cast<std::array<char, sizeof(Number)>>(value);
  if (std::endian::native != std::endian::little) std::ranges::reverse(raw);
  bytes.append(raw.data(), raw.size());
}

}  // namespace

std::string format_low_rank(const CompressedGrid& compressed) {
  const ShiftGrid& grid = compressed.grid;
  std::string bytes(magic);
  append<std::uint32_t>(bytes, format_version);
  append<std::uint32_t>(bytes, grid.channels);
  append<std::uint64_t>(bytes, grid.patches.size());
  append(bytes, compressed.worst_error);
  for (const Patch& patch : grid.patches) {
    const Lattice& lattice = patch.lattice;
    for (const double value : {lattice.west, lattice.south, lattice.dx, lattice.dy}) append(bytes, value);
    for (const std::size_t value : {lattice.width, lattice.height, patch.rank}) {
      append<std::uint32_t>(bytes, value);
    }
    append<std::int32_t>(bytes, patch.parent);
    for (std::size_t i = 0; i < factor_count(patch, grid.channels); ++i) {
      append(bytes, grid.values[patch.offset + i]);
    }
  }
  return bytes;
}

bool is_low_rank(std::string_view bytes) { return bytes.starts_with(magic); }

ShiftGrid parse_low_rank(std::string_view bytes, const std::string& name) {
  if (!is_low_rank(bytes)) refuse_grid(name, "was not written by `warpsmith compress-grid`");
  const ByteReader file(bytes, name, std::endian::little);
  if (const auto version = file.get<std::uint32_t>(8); version != format_version) {
    refuse_grid(name, fmt::format("is of version {}, but this release reads {}", version, format_version));
  }
  ShiftGrid grid;
  grid.channels = file.get<std::int32_t>(12);
  const auto count = file.get<std::uint64_t>(16);
  if (grid.channels < 1 || grid.channels > 2 || count == 0 || count > most_rasters) {
    refuse_grid(name, "is inconsistent: it has an impossible number of channels or subgrids");
  }
  std::size_t position = file_header;
  while (grid.patches.size() < count) {
    const auto real = [&](std::size_t offset) { return file.get<double>(position + offset); };
    const auto size = [&](std::size_t offset) { return file.get<std::uint32_t>(position + offset); };
    const Patch patch = {.lattice = {real(0), real(8), real(16), real(24), size(32), size(36)},
                         .parent = file.get<std::int32_t>(position + 44),
                         .offset = grid.values.size(),
                         .rank = size(40)};
    check_lattice(patch.lattice, name);
    if (patch.rank == 0 || patch.rank > std::min<std::size_t>(patch.lattice.height, 1 << 16) ||
        patch.parent < -1 || patch.parent >= std::ssize(grid.patches)) {
      refuse_grid(name, "is inconsistent: a subgrid has an impossible rank or parent");
    }
    position += patch_header;
    file.require(position, factor_count(patch, grid.channels), sizeof(float));
    for (std::size_t i = factor_count(patch, grid.channels); i > 0; --i, position += sizeof(float)) {
      grid.values.push_back(file.get<float>(position));
      if (!std::isfinite(grid.values.back())) refuse_grid(name, "is inconsistent: a factor is not finite");
    }
    grid.patches.push_back(patch);
  }
  if (position != bytes.size()) refuse_grid(name, "is inconsistent: it is longer than its header says");
  return grid;
}

}  // namespace warpsmith::projections
