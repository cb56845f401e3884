// General oblique transformation: Snyder (1987), chapter 5. The sphere is rotated, and then projected by the
// family that +o_proj names. With +o_proj=longlat the result is the rotated longitude and latitude
// themselves, as weather and climate models use them. As in PROJ, geodetic latitudes are rotated as if they
// were a sphere's.
// Error: 2 nm forward and 2 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/directions.h"
#include "projections/families/table/table.h"
#include "projections/step/longitude.h"

namespace warpsmith::projections {

/// The rotation alone. Its results are in radians, and no axis, unit or false origin applies to them.
class RotatedPole : public FastProjection {
 public:
  explicit RotatedPole(StepParameters& parameters) {
    const Geodetic given = parameters.has("o_alpha") ? pole_by_azimuth(parameters)
                           : parameters.has("o_lat_p")
                               ? Geodetic{parameters.angle("o_lon_p", 0), parameters.angle("o_lat_p")}
                               : pole_by_points(parameters);
    pole_longitude = wrap_longitude(given.lam);
    pole = sincos(given.phi);
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    const Global point = rotated(sincos(lam), sincos(phi), pole.cos);
    return {wrap_longitude_once(point.longitude() + pole_longitude), point.latitude()};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Global point = rotated(sincos(x - pole_longitude), sincos(y), -pole.cos);
    return {point.longitude(), point.latitude()};
  }

  /// The rotation takes sines and cosines, so after a datum shift or an inverse projection no angle is
  /// formed.
  Projected fast_forward(HotPath& path, const Angle& lam, const Angle& phi) const override {
    const Bearing bearing(path, rotated(lam.sincos(), phi.sincos(), pole.cos));
    return {{wrap_longitude_once(bearing.longitude + pole_longitude)}, {bearing.latitude}};
  }

  /// The rotated vector has length 1, so its components are the sines and cosines for the next stage.
  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    const Real longitude = x.get(), latitude = y.get();
    path.require((abs(longitude) < 10) & (abs(latitude) < 10));
    const Global point = rotated(fast::sincos(longitude - pole_longitude), fast::sincos(latitude), -pole.cos);
    const Bearing bearing(path, point);
    const Real per_parallel = 1 / bearing.parallel;
    return {bearing.longitude, bearing.latitude,
            std::array{SinCos{point.y * per_parallel, point.x * per_parallel},
                       SinCos{point.z, bearing.parallel}}};
  }

  /// Where the north pole lies after the rotation.
  Real pole_longitude;
  SinCos pole;

 private:
  /// Turns a point about the y axis, by the pole's colatitude. `tilt` is the sine of that, with the
  /// direction's sign.
  Global rotated(const SinCos& lam, const SinCos& phi, const Real& tilt) const {
    const Real x = phi.cos * lam.cos;
    return {fma(pole.sin, x, tilt * phi.sin), phi.cos * lam.sin, fma(pole.sin, phi.sin, -tilt * x)};
  }

  /// Snyder's 9-7 and 9-8: the pole of the great circle through a centre.
  static Geodetic pole_by_azimuth(StepParameters& parameters) {
    const SinCos azimuth = sincos(parameters.angle("o_alpha")),
                 centre = sincos(parameters.latitude("o_lat_c", 0));
    parameters.require(centre.cos > 1e-10, "o_lat_c", "must not be a pole");
    return {parameters.angle("o_lon_c", 0) + atan2(-azimuth.cos, -azimuth.sin * centre.sin),
            clamped_asin(centre.cos * azimuth.sin)};
  }

  /// Snyder's 9-1 and 9-2: the pole of the great circle through two points.
  static Geodetic pole_by_points(StepParameters& parameters) {
    const Real lat_1 = parameters.latitude("o_lat_1", 0), lat_2 = parameters.latitude("o_lat_2", 0);
    parameters.require((abs(lat_1) > 1e-10) & (abs(lat_1 - lat_2) > 1e-10), "o_lat_1",
                       "must differ from 0 and from +o_lat_2, unless +o_lat_p or +o_alpha is given");
    parameters.require(cos(lat_1) > 1e-10, "o_lat_1", "must not be a pole");
    parameters.require(cos(lat_2) > 1e-10, "o_lat_2", "must not be a pole");
    const Real lon_1 = parameters.angle("o_lon_1", 0), lon_2 = parameters.angle("o_lon_2", 0);
    const Real first = cos(lat_1) * sin(lat_2), second = sin(lat_1) * cos(lat_2);
    const Real lam =
        atan2(first * cos(lon_1) - second * cos(lon_2), second * sin(lon_2) - first * sin(lon_1));
    return {lam, atan(-cos(lam - lon_1) / tan(lat_1))};
  }
};

/// The rotation, and then another family's core. As in PROJ, what that family would change in the frame is
/// ignored.
class ObliqueAspect : public Projection {
 public:
  ObliqueAspect(const Family& family, Definition definition)
      : rotation(definition.parameters), core(family.make(definition)) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    const Planar rotated = rotation.forward(lam, phi);
    return core->forward(rotated.x, rotated.y);
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Geodetic rotated = core->inverse(x, y);
    Geodetic place = rotation.inverse(rotated.lam, rotated.phi);
    place.failed = rotated.failed;
    return place;
  }

  bool has_inverse() const override { return core->has_inverse(); }

  RotatedPole rotation;
  std::unique_ptr<const Projection> core;
};

inline std::unique_ptr<const Projection> make_ob_tran(Definition& definition) {
  StepParameters& parameters = definition.parameters;
  const std::string name = definition.name = parameters.text("o_proj");
  Frame& frame = definition.frame;
  // A rotated pole's meridian is often given as 180° plus that of the pole.
  if (!frame.over) frame.lon_0 = wrap_longitude(frame.lon_0);
  if (name == "longlat" || name == "latlong" || name == "lonlat" || name == "latlon") {
    frame = {
        .a = 1, .lon_0 = frame.lon_0, .x_0 = 0, .y_0 = 0, .to_meter = 1, .over = frame.over, .angular = true};
    return std::make_unique<RotatedPole>(parameters);
  }
  const Family* family = find_family(name);
  parameters.require(family && name != "ob_tran", "o_proj", "is not a projection that can be rotated");
  return std::make_unique<ObliqueAspect>(*family, definition);
}

inline Family ob_tran_family() {
  return {.name = "ob_tran",
          .title = "General oblique transformation, and rotated pole",
          .parameters = "o_proj o_lat_p o_lon_p o_alpha o_lon_c o_lat_c o_lon_1 o_lat_1 o_lon_2 o_lat_2",
          .make = make_ob_tran,
          .fast_path = {.forward = "off the rotated poles",
                        .inverse = "within 10 rad",
                        .setups = "+o_proj=longlat"},
          .example = {"+proj=pipeline +step +proj=ob_tran +o_proj=longlat +o_lat_p=39.25 +lon_0=18 "
                      "+ellps=WGS84 +step +proj=unitconvert +xy_in=rad +xy_out=deg",
                      {-20, 25, 50, 72}},
          .setups = {{"+proj=pipeline +step +proj=ob_tran +o_proj=longlat +o_lat_p=39.25 +o_lon_p=20 "
                      "+lon_0=198 +ellps=WGS84 +step +proj=unitconvert +xy_in=rad +xy_out=deg"},
                     {"+o_proj=moll +o_lat_p=45 +o_lon_p=-90 +lon_0=-90 +R=6371000"},
                     {"+o_proj=merc +o_alpha=30 +o_lon_c=10 +o_lat_c=40 +ellps=WGS84"},
                     {"+o_proj=eqc +o_lon_1=10 +o_lat_1=20 +o_lon_2=70 +o_lat_2=50 +R=6371000"}},
          .picture = {"+o_proj=moll +o_lat_p=45 +o_lon_p=-90"}};
}

}  // namespace warpsmith::projections
