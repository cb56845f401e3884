// Goode's interrupted homolosine, on a sphere: Snyder and Voxland (1989). It is sinusoidal up to the latitude
// at which Mollweide's parallels have their true length, and Mollweide's beyond. The world is cut into lobes,
// each with a central meridian of its own.
// Error: 8 nm forward and 9 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/moll.h"

namespace warpsmith::projections {

class InterruptedHomolosine : public FastProjection {
 public:
  /// In degrees. Each lobe reaches east to the next one. A seam belongs to the lobe in the west, unless the
  /// other claims it.
  struct Lobe {
    double west, centre;
    bool claims_seam = false;
  };
  /// Land that the map shows a second time, beyond the edge of the lobe with this centre. Only the inverse
  /// knows it.
  struct Overlap {
    double centre;
    Bounds box;
  };
  struct Layout {
    std::vector<Lobe> north, south;
    std::vector<Overlap> overlaps;
  };

  InterruptedHomolosine(Definition& definition, Layout lobes)
      : mollweide(definition),
        layout(std::move(lobes)),
        drop(mollweide.forward(0, Real::uniform(border.quad())).y - border) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    const Real centre = lobe_at(lam, phi).centre;
    Planar point = {(lam - centre) * cos(phi), phi};
    when(abs(phi) > border, {point.x, point.y}, [&] {
      point = mollweide.forward(lam - centre, phi);
      point.y -= copysign(drop, phi);
    });
    return {point.x + centre, point.y};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Span lobe = lobe_at(x, y);
    Geodetic place = {(x - lobe.centre) / cos(y), y};
    when(abs(y) > border, {place.lam, place.phi, place.failed},
         [&] { place = mollweide.inverse(x - lobe.centre, y + copysign(drop, y)); });
    const Real lam = place.lam + lobe.centre, tolerance = 4 * slack(2.5e-11);
    Mask on_map = (lam >= lobe.west - tolerance) & (lam <= lobe.east + tolerance);
    for (const auto& [centre, box] : layout.overlaps) {
      on_map |= (abs(lobe.centre - centre * degree) < 0.01) & (lam >= box.xmin * degree) &
                (lam <= box.xmax * degree) & (place.phi >= box.ymin * degree) &
                (place.phi <= box.ymax * degree);
    }
    return {select(abs(lam) > pi, copysign(pi, lam), lam), place.phi, place.failed | !on_map};
  }

  /// Neighbouring points often lie in different parts, so both are computed: Mollweide's by its own fast
  /// path, and the sinusoidal's cosine by a series that need hold only up to the border.
  Projected fast_forward(HotPath& path, const Angle& lam, const Angle& phi) const override {
    const Real latitude = phi.radians(), centre = lobe_at(lam.radians(), latitude).centre,
               offset = lam.radians() - centre;
    const Projected outer = mollweide.fast_forward(path, path.angle(offset), phi);
    const Mask polar = abs(latitude) > border;
    return {{select(polar, outer.x.get(), cosine_excess().stretch(offset, latitude)) + centre},
            {select(polar, outer.y.get() - copysign(drop, latitude), latitude)}};
  }

  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    const Real easting = x.get(), northing = y.get();
    const Span lobe = lobe_at(easting, northing);
    const Real offset = easting - lobe.centre;
    const Located outer =
        mollweide.fast_inverse(path, {offset}, {y.value + copysign(drop / y.scale, y.value), y.scale});
    const Mask polar = abs(northing) > border;
    const Real lam = select(polar, outer.lam, offset / cosine_excess().stretch(1, northing)) + lobe.centre;
    path.require((lam > lobe.west) & (lam < lobe.east));
    return {lam, select(polar, outer.phi, northing)};
  }

  Real border = (40 + Real(44) / 60 + Real(118) / 36000) * degree;  ///< 40°44'11.8".
  Mollweide mollweide;
  Layout layout;
  Real drop;  ///< Moves Mollweide's part towards the equator, to meet the other.

 private:
  struct Span {
    Real west, centre, east;
  };

  /// The lobes meet on the equator, where x is the longitude, so this serves both directions.
  Span lobe_at(const Real& x, const Real& y) const {
    const auto find = [&](const std::vector<Lobe>& lobes) {
      Span span = {-pi, lobes.front().centre * degree, pi};
      for (std::size_t i = 1; i < lobes.size(); ++i) {
        const Real seam = lobes[i].west * degree;
        const Mask east = x > seam + (lobes[i].claims_seam ? -1 : 1) * rounding_error();
        span = {select(east, seam, span.west), select(east, lobes[i].centre * degree, span.centre),
                select(east, pi, min(seam, span.east))};
      }
      return span;
    };
    const Span north = find(layout.north), south = find(layout.south);
    const Mask below = y < 0;
    return {select(below, south.west, north.west), select(below, south.centre, north.centre),
            select(below, south.east, north.east)};
  }

  Series cosine_excess() const {
    return Series::even([](const Real& phi) { return cos(phi) - 1; }, border);
  }
};

inline std::unique_ptr<const Projection> make_igh(Definition& definition) {
  // Both northern lobes show all of Greenland.
  return std::make_unique<InterruptedHomolosine>(
      definition,
      InterruptedHomolosine::Layout{.north = {{-180, -100}, {-40, 30}},
                                    .south = {{-180, -160}, {-100, -60}, {-20, 20}, {80, 140}},
                                    .overlaps = {{-100, {-40, 60, -10, 90}}, {30, {-50, 60, -40, 90}}}});
}

inline Family igh_family() {
  return {.name = "igh",
          .title = "Goode's interrupted homolosine",
          .make = make_igh,
          .fast_path = {.forward = any_point, .inverse = "inside a lobe"},
          .example = {"+proj=igh +R=6371000", most_of_world}};
}

}  // namespace warpsmith::projections
