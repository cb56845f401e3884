// How a family's general variant is written and listed.
#pragma once

#include <typeinfo>

#include "emit/math/own_math.h"
#include "projections/general/hot_path.h"
#include "projections/math/series.h"

namespace warpsmith::projections {

/// One coordinate in a core's unit, as value·scale + offset with the last two known. The frame merges them
/// with its own, which saves a rounding and an instruction.
struct Scaled {
  Real value, scale = 1, offset = 0;

  Real get() const { return times(1); }
  Real times(const Real& factor) const { return fma(value, scale * factor, offset * factor); }
};

struct Projected {
  Scaled x, y;
};

struct Located {
  Real lam, phi;
  /// Of lam and phi, where they come cheaply. The longitude is then taken to be within ±π.
  std::optional<std::array<SinCos, 2>> pairs = {};
};

/// Applies a projection's frame around a core, to the path's point.
using ForwardCore = std::function<Projected(const Angle& lam, const Angle& phi)>;
using InverseCore = std::function<Located(const Scaled& x, const Scaled& y)>;
void project(const Frame& frame, HotPath& path, const ForwardCore& core);
void unproject(const Frame& frame, HotPath& path, const InverseCore& core);

/// The variant for one class of core. A direction left null uses the core's own formulas.
struct GeneralVariant {
  const std::type_info* core;
  Projected (*forward)(const Projection&, HotPath&, const Angle& lam, const Angle& phi) = nullptr;
  /// The coordinates come with no offset.
  Located (*inverse)(const Projection&, HotPath&, const Scaled& x, const Scaled& y) = nullptr;
};

/// Lists functions that take the core as its own class.
template <class Core, auto forward, auto inverse>
GeneralVariant general_variant() {
  GeneralVariant variant{&typeid(Core)};
  if constexpr (!std::is_null_pointer_v<decltype(forward)>) {
    variant.forward = [](const Projection& core, HotPath& path, const Angle& lam, const Angle& phi) {
      return forward(static_cast<const Core&>(core), path, lam, phi);
    };
  }
  if constexpr (!std::is_null_pointer_v<decltype(inverse)>) {
    variant.inverse = [](const Projection& core, HotPath& path, const Scaled& x, const Scaled& y) {
      return inverse(static_cast<const Core&>(core), path, x, y);
    };
  }
  return variant;
}

std::vector<GeneralVariant> azimuthal_variants();
std::vector<GeneralVariant> conic_variants();
std::vector<GeneralVariant> mercator_variants();
std::vector<GeneralVariant> oblique_variants();
std::vector<GeneralVariant> pseudocylindrical_variants();
std::vector<GeneralVariant> winkel_variants();

/// The stages of a datum shift.
void geodetic_to_geocentric(const Ellipsoid& ellipsoid, HotPath& path);
void geocentric_to_geodetic(const Ellipsoid& ellipsoid, HotPath& path);

}  // namespace warpsmith::projections
