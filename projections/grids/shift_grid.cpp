// Which bands of which rasters a step reads, in what unit, and how the rasters nest.
#include "projections/grids/shift_grid.h"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>
#include <optional>

#include "projections/grids/low_rank.h"

namespace warpsmith::projections {
namespace {

using Kind = GridUse::Kind;
using std::numbers::pi;

/// A band, and the factor that brings it to the unit and sign in which it is kept. Where the factor is 0, no
/// band is read.
struct Channel {
  const GridItems* band;
  double factor = 1;
};
using Channels = std::vector<Channel>;

/// Where the values of one patch come from.
struct Source {
  Raster raster;
  /// The patch's own, and the largest magnitude that is data.
  std::size_t offset, width;
  double largest;
  /// A factor for each channel, and a band for each factor but 0.
  std::vector<double> factors = {};
  std::vector<std::size_t> bands = {};

  void load(std::size_t index, emit::PagedFloats::Sink sink) const {
    const std::size_t node = (index - offset) / factors.size(), given_width = raster.lattice.width;
    const Window window = raster.read(node % width % given_width, node / width, bands);
    auto values = window.values.begin();
    for (std::size_t channel = 0; channel < factors.size(); ++channel) {
      const float* next = factors[channel] == 0 ? nullptr : values++->data();
      for (std::size_t row = window.bottom; row < window.bottom + window.height; ++row) {
        for (std::size_t column = window.left; column < window.left + window.width; ++column) {
          // PROJ too rounds to single precision after converting, which moves a point by micrometres.
          auto value = next ? static_cast<float>(*next++ * factors[channel]) : 0;
          if (!std::isfinite(value) || std::abs(value) > largest) value = NAN;
          for (std::size_t copy = column; copy < width; copy += given_width) {
            sink.put(offset + (row * width + copy) * factors.size() + channel, value);
          }
        }
      }
    }
  }
};

class Selector {
 public:
  Selector(const GridUse& use, const std::string& name) : use_(use), name_(name) {}

  OpenGrid select(const std::vector<Raster>& rasters) {
    const bool typed = use_.kind == Kind::typed_horizontal || use_.kind == Kind::typed_three_d ||
                       use_.kind == Kind::typed_vertical;
    for (const Raster& raster : rasters) {
      if (typed && kind_of(raster) != use_.kind) continue;
      const Channels channels = channels_of(raster);
      // Further rasters may hold other things, such as accuracies.
      if (channels.empty() && !grid_.patches.empty()) continue;
      if (channels.empty() && !typed && &raster != &rasters.back()) continue;
      if (channels.empty()) refuse_grid(name_, fmt::format("holds no {}", wanted()));
      if (!raster.lattice.geographic && !typed && !is_displacement())
        refuse_grid(name_, "is projected: use +proj=gridshift");
      add(raster, channels, typed);
    }
    const auto sources = std::make_shared<const std::vector<Source>>(std::move(sources_));
    grid_.load = [sources](std::size_t index, emit::PagedFloats::Sink sink) {
      std::prev(std::ranges::upper_bound(*sources, index, {}, &Source::offset))->load(index, sink);
    };
    return std::move(grid_);
  }

 private:
  bool is_displacement() const {
    return use_.kind >= Kind::horizontal_displacement && use_.kind <= Kind::three_d_displacement;
  }

  const char* wanted() const {
    if (is_displacement()) return "displacements of the kind that its model names";
    if (use_.kind == Kind::velocity) return "velocities";
    if (use_.kind == Kind::translation) return "geocentric translations";
    if (use_.kind == Kind::typed_three_d) return "shifts in three dimensions";
    const bool vertical = use_.kind == Kind::vertical || use_.kind == Kind::typed_vertical;
    return vertical ? "vertical shifts" : "horizontal shifts";
  }

  Kind kind_of(const Raster& raster) const {
    const std::string_view type = raster.metadata["TYPE"];
    if (type == "HORIZONTAL_OFFSET") return Kind::typed_horizontal;
    if (type == "GEOGRAPHIC_3D_OFFSET") return Kind::typed_three_d;
    if (type == "ELLIPSOIDAL_HEIGHT_OFFSET" || type.starts_with("VERTICAL_OFFSET_"))
      return Kind::typed_vertical;
    refuse_grid(name_, type.empty() ? "does not say its TYPE"
                                    : fmt::format("is of the TYPE {}, which gridshift cannot apply", type));
  }

  /// The band with one of the descriptions; in a raster that describes none, that at the usual position.
  static const GridItems* find_band(const Raster& raster,
                                    std::initializer_list<std::string_view> descriptions, std::size_t usual) {
    bool described = false;
    for (const GridItems& band : raster.bands) {
      const std::string_view description = band["DESCRIPTION"];
      if (std::ranges::find(descriptions, description) != descriptions.end()) return &band;
      described |= !description.empty();
    }
    return described || usual >= raster.bands.size() ? nullptr : &raster.bands[usual];
  }

  Channel angular(const GridItems* band) const {
    if (!band) return {};
    const std::string_view unit = (*band)["UNITTYPE"];
    constexpr double second = pi / 180 / 3600;
    const double radians = unit == "radian" ? 1 : unit == "degree" ? pi / 180 : second;
    if (radians == second && !unit.empty() && unit != "arc-second") refuse_unit(unit);
    return {band, sign_of(*band) * (use_.kind == Kind::horizontal ? radians : radians / second)};
  }

  Channel linear(const GridItems* band) const {
    if (!band) return {};
    // vgridshift takes the values as they are: its +multiplier converts them.
    const std::string_view unit = (*band)["UNITTYPE"];
    if (use_.kind != Kind::vertical && !unit.empty() && unit != "metre") refuse_unit(unit);
    return {band, sign_of(*band)};
  }

  Channel velocity(const GridItems* band) const {
    if (!band) return {};
    const std::string_view unit = (*band)["UNITTYPE"];
    if (unit == "metres per year" || unit == "m/year") return {band, 1000 * sign_of(*band)};
    if (!unit.empty() && unit != "millimetres per year" && unit != "mm/year") refuse_unit(unit);
    return {band, sign_of(*band)};
  }

  Channel displacement(const GridItems* band) const {
    if (!band) return {};
    const std::string_view unit = (*band)["UNITTYPE"];
    if (!unit.empty() && unit != (use_.in_degrees ? "degree" : "metre")) refuse_unit(unit);
    return {band, sign_of(*band)};
  }

  /// As in PROJ, a direction counts only on a band that also says what it holds.
  double sign_of(const GridItems& band) const {
    if (band["DESCRIPTION"].empty()) return 1;
    const std::string_view positive = band["positive_value"];
    if (positive == "west" || positive == "south") return -1;
    if (positive.empty() || positive == "east" || positive == "north" || positive == "up") return 1;
    refuse_grid(name_, fmt::format("has the positive_value '{}', which is not supported", positive));
  }

  [[noreturn]] void refuse_unit(std::string_view unit) const {
    refuse_grid(name_, fmt::format("is in the unit '{}', which is not supported", unit));
  }

  /// Empty unless the raster has them all.
  Channels channels_of(const Raster& raster) const {
    Channels channels;
    const bool three_d = use_.kind == Kind::typed_three_d;
    if (use_.kind == Kind::translation) {
      channels = {linear(find_band(raster, {"x_translation"}, 0)),
                  linear(find_band(raster, {"y_translation"}, 1)),
                  linear(find_band(raster, {"z_translation"}, 2))};
    } else if (use_.kind == Kind::velocity) {
      channels = {velocity(find_band(raster, {"east_velocity"}, 0)),
                  velocity(find_band(raster, {"north_velocity"}, 1)),
                  velocity(find_band(raster, {"up_velocity"}, 2))};
    } else if (is_displacement()) {
      channels.assign(3, {&raster.metadata, 0});
      const bool flat = use_.kind == Kind::horizontal_displacement,
                 upright = use_.kind == Kind::vertical_displacement;
      if (!upright) channels[0] = displacement(find_band(raster, {"east_offset"}, 0));
      if (!upright) channels[1] = displacement(find_band(raster, {"north_offset"}, 1));
      if (!flat)
        channels[2] =
            linear(find_band(raster, {"vertical_offset"}, upright && raster.bands.size() == 1 ? 0 : 2));
    } else if (use_.kind == Kind::horizontal || use_.kind == Kind::typed_horizontal || three_d) {
      channels = raster.lattice.geographic ? Channels{angular(find_band(raster, {"longitude_offset"}, 1)),
                                                      angular(find_band(raster, {"latitude_offset"}, 0))}
                                           : Channels{linear(find_band(raster, {"easting_offset"}, 0)),
                                                      linear(find_band(raster, {"northing_offset"}, 1))};
    }
    if (use_.kind == Kind::vertical || use_.kind == Kind::typed_vertical || three_d) {
      channels.push_back(linear(find_band(
          raster, {"geoid_undulation", "vertical_offset", "hydroid_height", "ellipsoidal_height_offset"},
          three_d ? 2 : 0)));
    }
    if (std::ranges::any_of(channels, [](const Channel& channel) { return !channel.band; })) return {};
    return channels;
  }

  /// By name where the file gives names, and otherwise the innermost earlier patch around it.
  int find_parent(const Raster& raster) const {
    const std::string_view parent_name = raster.metadata["parent_grid_name"];
    if (const auto named = names_.find(parent_name); named != names_.end()) return named->second;
    if (parent_name.empty() && !raster.metadata["grid_name"].empty()) return -1;
    const Lattice& inner = raster.lattice;
    const double slack = 1e-9 * (inner.dx + inner.dy);
    int parent = -1;
    for (int i = 0; i < std::ssize(grid_.patches); ++i) {
      const Lattice& outer = grid_.patches[i].lattice;
      if (grid_.patches[i].parent == parent && outer.west <= inner.west + slack &&
          outer.south <= inner.south + slack && outer.east() >= inner.east() - slack &&
          outer.north() >= inner.north() - slack) {
        parent = i;
      }
    }
    return parent;
  }

  void read_constant(const Channels& channels) {
    for (std::size_t i = 0; i < 2; ++i) {
      const std::string_view text = (*channels[i].band)["constant_offset"];
      grid_.constant[i] = read_item(text, grid_.constant[i], "constant_offset", name_);
      if (!std::isfinite(grid_.constant[i])) refuse_grid(name_, "has a constant_offset that is not finite");
    }
  }

  void add(const Raster& raster, const Channels& channels, bool typed) {
    const Lattice& given = raster.lattice;
    Patch patch{given, find_parent(raster), false, grid_.size};
    if (!grid_.patches.empty() && grid_.patches[0].lattice.geographic != given.geographic) {
      refuse_grid(name_, "mixes geographic and projected subgrids");
    }
    if (typed) {
      const std::string_view method = raster.metadata["interpolation_method"];
      patch.biquadratic = method == "biquadratic";
      if (!patch.biquadratic && !method.empty() && method != "bilinear") {
        refuse_grid(name_, fmt::format("asks for the interpolation '{}', which is not supported", method));
      }
      if (channels.size() >= 2) read_constant(channels);
    }
    // A grid that goes round the globe gets its first column again, to close its last cell.
    const bool closes = std::abs(static_cast<double>(given.width) * given.dx - 2 * pi) < 1e-3 * given.dx;
    if (given.geographic && closes) ++patch.lattice.width;

    Source& source =
        sources_.emplace_back(Source{raster, patch.offset, patch.lattice.width,
                                     raster.large_means_missing ? use_.largest_height : INFINITY});
    for (const auto& [band, factor] : channels) {
      source.factors.push_back(factor);
      if (factor != 0) source.bands.push_back(band - raster.bands.data());
    }
    grid_.size += patch.lattice.nodes() * channels.size();
    if (const std::string_view name = raster.metadata["grid_name"]; !name.empty()) {
      names_[std::string(name)] = static_cast<int>(grid_.patches.size());
    }
    grid_.channels = static_cast<int>(channels.size());
    grid_.patches.push_back(patch);
  }

  const GridUse& use_;
  const std::string& name_;
  OpenGrid grid_;
  std::vector<Source> sources_;
  std::map<std::string, int, std::less<>> names_;
};

}  // namespace

OpenGrid open_grid(const GridFile& file, const GridUse& use) {
  if (use.kind == Kind::low_rank) {
    ShiftGrid grid = parse_low_rank(file.read(0, file.size()), file.name());
    const std::size_t size = grid.values.size();
    const auto values = std::make_shared<const std::vector<float>>(std::move(grid.values));
    return {std::move(grid), size, [values](std::size_t /*index*/, emit::PagedFloats::Sink sink) {
              for (std::size_t i = 0; i < values->size(); ++i) sink.put(i, (*values)[i]);
            }};
  }
  if (is_low_rank(file.read(0, std::min<std::size_t>(file.size(), 16)))) {
    file.refuse("is an approximation, which only +proj=svdgridshift applies");
  }
  return Selector(use, file.name()).select(open_rasters(file));
}

ShiftGrid read_grid(const GridFile& file, const GridUse& use) {
  const OpenGrid grid = open_grid(file, use);
  const emit::PagedFloats values(grid.size, grid.load);
  values.load_all();
  return {grid, {values.data(), values.data() + grid.size}};
}

}  // namespace warpsmith::projections
