// Any bytes are either refused by name or give patches and triangles that lie within their values.
// Sources: projections/grids/[!cg]*.cpp projections/grids/geotiff.cpp projections/grids/grid_file.cpp
// Sources: emit/trace/paged_floats.cpp
// Libraries: -ltiff
// Seeds: test/data/grids
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "projections/grids/deformation_model.h"
#include "projections/grids/triangulation.h"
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
  const GridFile file(bytes, name);
  for (const auto kind : {low_rank, horizontal, vertical, translation, velocity, horizontal_displacement,
                          three_d_displacement, typed_horizontal, typed_three_d, typed_vertical}) {
    unless_refused(name, [&] { check(read_grid(file, {kind})); });
  }
  unless_refused(name, [&] { read_deformation_model(file); });
  unless_refused(name, [&] {
    const Triangulation mesh = read_triangulation(file);
    for (const auto& corners : mesh.triangles) {
      if (std::ranges::max(corners) >= mesh.vertices.size()) std::abort();
    }
  });
  return 0;
}
