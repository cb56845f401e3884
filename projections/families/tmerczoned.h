// Transverse Mercator zoned grid system, EPSG method 9824. Zones of +width degrees are counted eastwards from
// +lon_0, each point is projected in its own, and the zone's number is the easting's millions.
// Error: 16 nm forward and 15 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/tmerc.h"

namespace warpsmith::projections {

class ZonedTransverseMercator : public Projection {
 public:
  explicit ZonedTransverseMercator(Definition& definition)
      : transverse(make_tmerc(definition)),
        width(definition.parameters.angle("width")),
        million(1e6 / definition.frame.a) {
    definition.parameters.require(width > 0, "width", "must be greater than zero");
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    // A point on a boundary belongs to the zone in the east, however it was rounded.
    const Real nudge = 4 * rounding_error(), eastward = select(lam < -nudge, lam + two_pi, lam);
    const Real zone = floor((eastward + nudge) / width) + 1;
    const Planar point = transverse->forward(fma(zone - 0.5, -width, eastward), phi);
    return {fma(zone, million, point.x), point.y, point.failed};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real zone = rint(x / million);
    const Geodetic place = transverse->inverse(fma(zone, -million, x), y);
    return {fma(zone - 0.5, width, place.lam), place.phi,
            place.failed | (zone < 1) | (zone - 1 >= two_pi / width - 1e-6)};
  }

  std::unique_ptr<const Projection> transverse;
  Real width;
  Real million;  ///< A million metres.
};

inline Family tmerczoned_family() {
  return {.name = "tmerczoned",
          .title = "Transverse Mercator zoned grid system",
          .parameters = "width approx algo",
          .make = make_core<ZonedTransverseMercator>,
          .example = {"+proj=tmerczoned +lon_0=-180 +width=6 +k_0=0.9996 +x_0=500000 +ellps=WGS84",
                      {-170, 0, 170, 84}},
          .setups = {{"+lon_0=-180 +width=6 +k_0=0.9996 +x_0=500000", {-180, -80, 0, 84}}},
          .picture = {"+width=6", {0.01, 0, 23.99, 24}}};
}

}  // namespace warpsmith::projections
