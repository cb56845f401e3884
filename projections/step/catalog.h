// What PROJ strings may call by name: ellipsoids, datums, units and prime meridians.
#pragma once

#include <optional>
#include <string_view>

#include "projections/math/ellipsoid.h"
#include "projections/step/parameters.h"

namespace warpsmith::projections {

struct NamedEllipsoid {
  std::string_view name;
  double a, rf, b = 0;  ///< Defined by b where that is not zero.
};

struct NamedDatum {
  std::string_view name, ellipsoid;
  std::string_view shift_name, shift;  ///< "towgs84" or "nadgrids", and its value.
};

const NamedEllipsoid* find_ellipsoid(std::string_view name);
const NamedDatum* find_datum(std::string_view name);
/// Metres in a unit of length, and radians in a unit of angle.
std::optional<emit::Real> find_linear_unit(std::string_view name);
std::optional<emit::Real> find_angular_unit(std::string_view name);

/// Metres in the unit that is named by one parameter (+units) or measured by another (+to_meter).
emit::Real read_linear_unit(StepParameters& parameters, std::string_view named, std::string_view measured,
                            const emit::Real& otherwise = 1);
/// From +R, or +ellps, +a and one of +rf, +f, +es, +e and +b, and a spherification such as +R_A. GRS80 when
/// there is none of them.
Ellipsoid read_ellipsoid(StepParameters& parameters);
/// Radians east of Greenwich of +pm, a name or an angle.
emit::Real read_prime_meridian(StepParameters& parameters);

}  // namespace warpsmith::projections
