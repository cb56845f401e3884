// A map projection: a family's formulas (the core) inside the frame that all families share.
#pragma once

#include "projections/pipeline/ellipsoid.h"
#include "projections/pipeline/parameters.h"
#include "projections/pipeline/step.h"

namespace warpsmith::projections {

struct Planar {
  Real x, y;
  Mask failed = false;
};

struct Geodetic {
  Real lam, phi;
  Mask failed = false;
};

/// A family's formulas, on a figure whose semi-major axis is 1 and with longitudes from the central meridian.
class Projection {
 public:
  virtual ~Projection() = default;
  /// |phi| ≤ π/2, and |lam| ≤ π + 1e-12 unless the frame is `over`.
  virtual Planar forward(const Real& lam, const Real& phi) const = 0;
  virtual Geodetic inverse(const Real& x, const Real& y) const = 0;
};

/// What lies between a core and the coordinates of a pipeline. Its numbers are uniforms.
struct Frame {
  Real a;             ///< Metres in the core's unit of length.
  Real lon_0;         ///< The central meridian, from Greenwich: +lon_0 and +pm together.
  Real x_0, y_0;      ///< The false origin, in metres.
  Real to_meter;      ///< Metres in the unit of the projected coordinates.
  bool over = false;  ///< Longitudes are not wrapped.

  /// The four edges of the frame, which change x, y and failed. Going forward they are applied in the order
  /// geographic_to_core, the core, core_to_projected.
  void geographic_to_core(Point& point) const;
  void core_to_projected(Point& point) const;
  void projected_to_core(Point& point) const;
  void core_to_geographic(Point& point) const;
};

/// What a family's constructor is given. It may change any of it, as utm does.
struct Definition {
  explicit Definition(StepParameters& step_parameters);

  /// Replaces +lon_0, keeping the prime meridian.
  void set_central_meridian(const Real& lon_0) { frame.lon_0 = lon_0 + prime_meridian; }
  /// For the families that PROJ computes on a sphere of radius a, whatever the ellipsoid.
  void use_sphere() { ellipsoid = Ellipsoid(ellipsoid.a, 0); }
  void require_ellipsoid() const;
  /// The radius of the parallel +lat_ts, along which a cylindrical projection is true to scale.
  Real true_scale_radius() const;

  StepParameters& parameters;
  Ellipsoid ellipsoid;
  Frame frame;
  Real prime_meridian, lat_0, k_0;
};

/// A variant of a projection is a copy of its step with another core.
class ProjectionStep : public Step {
 public:
  ProjectionStep(const Definition& definition, std::shared_ptr<const Projection> formulas)
      : frame(definition.frame), ellipsoid(definition.ellipsoid), core(std::move(formulas)) {}

  void forward(Point& point) const override;
  void inverse(Point& point) const override;
  Units input_units() const override { return Units::radians; }
  Units output_units() const override { return Units::other; }

  Frame frame;
  Ellipsoid ellipsoid;
  std::shared_ptr<const Projection> core;
};

}  // namespace warpsmith::projections
