// Tilted perspective, on a sphere: Snyder (1987), chapter 23. The camera of the vertical perspective is
// turned to the azimuth +azi, and then raised by +tilt.
// Error: 3 nm forward and 3 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/nsper.h"

namespace warpsmith::projections {

class TiltedPerspective : public Projection {
 public:
  explicit TiltedPerspective(Definition& definition)
      : vertical(definition),
        azimuth(sincos(definition.parameters.angle("azi", 0))),
        tilt(sincos(definition.parameters.angle("tilt", 0))) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    const Planar below = vertical.forward(lam, phi);
    const Complex turned = Complex{below.x, below.y} * Complex{azimuth.cos, azimuth.sin};
    const Real k = 1 / fma(turned.im, tilt.sin / vertical.height, tilt.cos);
    return {k * tilt.cos * turned.re, k * turned.im, below.failed};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real k = 1 / fma(y, -tilt.sin / vertical.height, 1);
    const Complex below = Complex{k * x, k * tilt.cos * y} * Complex{azimuth.cos, -azimuth.sin};
    return vertical.inverse(below.re, below.im);
  }

  Perspective vertical;
  SinCos azimuth, tilt;
};

inline Family tpers_family() {
  return {.name = "tpers",
          .title = "Tilted perspective",
          .parameters = "h azi tilt",
          .make = make_core<TiltedPerspective>,
          .example = {"+proj=tpers +h=5500000 +lat_0=40 +azi=20 +tilt=20 +R=6371000", {-25, 20, 25, 60}},
          .setups = {{"+h=5500000 +lat_0=40 +azi=20 +tilt=20"}},
          .picture = {"+h=5500000 +lat_0=40 +azi=20 +tilt=20"}};
}

}  // namespace warpsmith::projections
