// Which bands of which rasters a step reads, in what unit, and how the rasters nest.
#include "projections/grids/shift_grid.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <numbers>
#include <optional>

#include "projections/grids/low_rank.h"

namespace warpsmith::projections {
namespace {

using Kind = GridUse::Kind;
using std::numbers::pi;

/// A band, and the factor that brings it to the unit and sign in which it is kept.
struct Channel {
  const Band* band;
  double factor = 1;
};
using Channels = std::vector<Channel>;

class Selector {
 public:
  Selector(const GridUse& use, const std::string& name) : use_(use), name_(name) {}

  ShiftGrid select(const std::vector<Raster>& rasters) {
    const bool typed = use_.kind == Kind::typed_horizontal || use_.kind == Kind::typed_three_d ||
                       use_.kind == Kind::typed_vertical;
    for (const Raster& raster : rasters) {
      if (typed && kind_of(raster) != use_.kind) continue;
      const Channels channels = channels_of(raster);
      // Further rasters may hold other things, such as accuracies.
      if (channels.empty() && !grid_.patches.empty()) continue;
      if (channels.empty() && !typed && &raster != &rasters.back()) continue;
      if (channels.empty()) refuse_grid(name_, fmt::format("holds no {}", wanted()));
      if (!raster.lattice.geographic && !typed) refuse_grid(name_, "is projected: use +proj=gridshift");
      add(raster, channels, typed);
    }
    return std::move(grid_);
  }

 private:
  const char* wanted() const {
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
  static const Band* find_band(const Raster& raster, std::initializer_list<std::string_view> descriptions,
                               std::size_t usual) {
    bool described = false;
    for (const Band& band : raster.bands) {
      const std::string_view description = band.metadata["DESCRIPTION"];
      if (std::ranges::find(descriptions, description) != descriptions.end()) return &band;
      described |= !description.empty();
    }
    return described || usual >= raster.bands.size() ? nullptr : &raster.bands[usual];
  }

  Channel angular(const Band* band) const {
    if (!band) return {};
    const std::string_view unit = band->metadata["UNITTYPE"];
    constexpr double second = pi / 180 / 3600;
    const double radians = unit == "radian" ? 1 : unit == "degree" ? pi / 180 : second;
    if (radians == second && !unit.empty() && unit != "arc-second") refuse_unit(unit);
    return {band, sign_of(*band) * (use_.kind == Kind::horizontal ? radians : radians / second)};
  }

  Channel linear(const Band* band) const {
    if (!band) return {};
    // vgridshift takes the values as they are: its +multiplier converts them.
    const std::string_view unit = band->metadata["UNITTYPE"];
    if (use_.kind != Kind::vertical && !unit.empty() && unit != "metre") refuse_unit(unit);
    return {band, sign_of(*band)};
  }

  /// As in PROJ, a direction counts only on a band that also says what it holds.
  static double sign_of(const Band& band) {
    if (band.metadata["DESCRIPTION"].empty()) return 1;
    const std::string_view positive = band.metadata["positive_value"];
    return positive == "west" || positive == "south" ? -1 : 1;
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
      const std::string_view text = channels[i].band->metadata["constant_offset"];
      if (text.empty()) continue;
      const auto parsed = std::from_chars(text.data(), text.data() + text.size(), grid_.constant[i]);
      if (parsed.ec != std::errc() || !std::isfinite(grid_.constant[i])) {
        refuse_grid(name_, "has a constant_offset that is not a number");
      }
    }
  }

  void add(const Raster& raster, const Channels& channels, bool typed) {
    const Lattice& given = raster.lattice;
    Patch patch{given, find_parent(raster), false, grid_.values.size()};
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

    const double largest = raster.large_means_missing ? use_.largest_height : INFINITY;
    grid_.values.resize(patch.offset + patch.lattice.nodes() * channels.size());
    float* out = &grid_.values[patch.offset];
    for (std::size_t row = 0; row < given.height; ++row) {
      for (std::size_t column = 0; column < patch.lattice.width; ++column) {
        const std::size_t node = row * given.width + (column == given.width ? 0 : column);
        for (const auto& [band, factor] : channels) {
          // PROJ too rounds to single precision after converting, which moves a point by micrometres.
          const auto value = static_cast<float>(band->values[node] * factor);
          *out++ = std::isfinite(value) && std::abs(value) <= largest ? value : NAN;
        }
      }
    }
    if (const std::string_view name = raster.metadata["grid_name"]; !name.empty()) {
      names_[std::string(name)] = static_cast<int>(grid_.patches.size());
    }
    grid_.channels = static_cast<int>(channels.size());
    grid_.patches.push_back(patch);
  }

  const GridUse& use_;
  const std::string& name_;
  ShiftGrid grid_;
  std::map<std::string, int, std::less<>> names_;
};

}  // namespace

ShiftGrid select_shifts(const std::vector<Raster>& rasters, const GridUse& use, const std::string& name) {
  return Selector(use, name).select(rasters);
}

ShiftGrid parse_shift_grid(std::string_view bytes, const GridUse& use, const std::string& name) {
  if (use.kind == Kind::low_rank) return parse_low_rank(bytes, name);
  if (is_low_rank(bytes)) refuse_grid(name, "is an approximation, which only +proj=svdgridshift applies");
  return select_shifts(parse_rasters(bytes, name), use, name);
}

}  // namespace warpsmith::projections
