// Any bytes are either refused by name or give patches that lie within their values.
// Sources: projections/grids/raster.cpp projections/grids/geotiff.cpp projections/grids/shift_grid.cpp
// Sources: projections/grids/low_rank.cpp
// Libraries: -ltiff
// Seeds: test/data/grids
#include <cstdint>
#include <cstdlib>

#include "projections/grids/shift_grid.h"
#include "warpsmith/error.h"

using namespace warpsmith::projections;

namespace {

void check(const ShiftGrid& grid) {
  for (int i = 0; i < std::ssize(grid.patches); ++i) {
    const Patch& patch = grid.patches[i];
    const Lattice& lattice = patch.lattice;
    const std::size_t size = patch.rank == 0 ? lattice.nodes() * grid.channels
                                             : patch.rank * (lattice.height + lattice.width * grid.channels);
    if (lattice.width < 2 || lattice.height < 2 || patch.parent >= i) std::abort();
    if (patch.offset + size > grid.values.size()) std::abort();
  }
}

template <class Action>
void unless_refused(const std::string& name, const Action& action) {
  try {
    action();
  } catch (const warpsmith::InvalidInput& error) {
    if (std::string_view(error.what()).find(name) == std::string_view::npos) std::abort();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using enum GridUse::Kind;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  // With this name, what is no other format is read as GTX.
  const std::string name = "input.gtx";
  unless_refused(name, [&] { check(parse_shift_grid(bytes, {low_rank}, name)); });
  unless_refused(name, [&] {
    const std::vector<Raster> rasters = parse_rasters(bytes, name);
    for (const auto kind :
         {horizontal, vertical, translation, typed_horizontal, typed_three_d, typed_vertical}) {
      unless_refused(name, [&] { check(select_shifts(rasters, {kind}, name)); });
    }
  });
  return 0;
}
