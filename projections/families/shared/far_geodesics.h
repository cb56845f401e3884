// The azimuthal equidistant map of an ellipsoid, over a continent and more, with no iteration.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

/// Such an ellipsoid gets one more term in the series of its geodesics.
inline bool is_flatter_than_earth(const Ellipsoid& ellipsoid) { return ellipsoid.es.value() > 0.0069; }

/// The image of a place. It fails beyond about 120° from the origin, and is rough within a few kilometres
/// of it.
Planar equidistant_image(const Ellipsoid& ellipsoid, const SinCos& origin, const SinCos& lam,
                         const SinCos& phi);

/// The place at a point of the map, which it requires to be within three radii of the origin.
Located equidistant_place(const Ellipsoid& ellipsoid, const SinCos& origin, HotPath& path, const Scaled& x,
                          const Scaled& y);

}  // namespace warpsmith::projections
