// A map projection: a family's formulas (the core) inside the frame that all families share.
#pragma once

#include "projections/step/hot_path.h"
#include "projections/step/parameters.h"

namespace warpsmith::projections {

struct Family;
class FastProjection;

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

  /// Where it is false, `inverse` is never called.
  virtual bool has_inverse() const { return true; }
  virtual Known known() const { return {}; }
  virtual const FastProjection* with_fast_path() const { return nullptr; }
};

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

/// Formulas that have a fast path, in each direction for which the family's record gives a guard. Those
/// directions override their function.
class FastProjection : public Projection {
 public:
  virtual Projected fast_forward(HotPath& path, const Angle& lam, const Angle& phi) const;
  /// The coordinates come with no offset.
  virtual Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const;

  const FastProjection* with_fast_path() const final { return this; }
};

/// What lies between a core and the coordinates of a pipeline. Its numbers are uniforms.
struct Frame {
  Real a;             ///< Metres in the core's unit of length.
  Real lon_0;         ///< The central meridian, from Greenwich: +lon_0 and +pm together.
  Real x_0, y_0;      ///< The false origin, in metres.
  Real to_meter;      ///< Metres in the unit of the projected coordinates.
  bool over = false;  ///< Longitudes are not wrapped.
  /// The core gives angles, as a rotated pole does. As in PROJ, a pipeline does not convert them to degrees.
  bool angular = false;

  /// The four edges of the frame, which change x, y and failed. Going forward they are applied in the order
  /// geographic_to_core, the core, core_to_projected.
  void geographic_to_core(Point& point) const;
  void core_to_projected(Point& point) const;
  void projected_to_core(Point& point) const;
  void core_to_geographic(Point& point) const;
};

/// Applies a projection's frame around a core, to the path's point.
using ForwardCore = std::function<Projected(const Angle& lam, const Angle& phi)>;
using InverseCore = std::function<Located(const Scaled& x, const Scaled& y)>;
void project(const Frame& frame, HotPath& path, const ForwardCore& core);
void unproject(const Frame& frame, HotPath& path, const InverseCore& core);

/// What a family's constructor is given. It may change any of it, as utm does.
struct Definition {
  explicit Definition(StepParameters& step_parameters);

  /// Replaces +lon_0, keeping the prime meridian.
  void set_central_meridian(const Real& lon_0) { frame.lon_0 = lon_0 + prime_meridian; }
  /// For the families that PROJ computes on a sphere of radius a, whatever the ellipsoid.
  void use_sphere() { ellipsoid = Ellipsoid(ellipsoid.a, 0); }
  /// For a family that is built on the equatorial aspect of another.
  const Definition& on_equator_of_sphere();
  void require_ellipsoid() const;
  /// The radius of the parallel +lat_ts, along which a cylindrical projection is true to scale.
  Real true_scale_radius() const;

  StepParameters& parameters;
  std::string name;  ///< The value of +proj, or of +o_proj for a family inside ob_tran.
  Ellipsoid ellipsoid;
  Frame frame;
  Real prime_meridian, lat_0, k_0;
};

/// A guarded strategy runs a copy of the step with another core.
class ProjectionStep : public Step {
 public:
  ProjectionStep(const Family& family, Definition definition);

  void forward(Point& point) const override;
  void inverse(Point& point) const override;
  Units input_units() const override { return Units::radians; }
  Units output_units() const override { return frame.angular ? Units::any : Units::projected; }
  Kind kind() const override { return Kind::projection; }
  bool has_inverse() const override { return core->has_inverse(); }
  const Ellipsoid* figure() const override { return &ellipsoid; }
  const ProjectionStep* projection() const override { return this; }
  Known known() const override { return core->known(); }
  std::string fast_path_guard(Direction direction) const override;
  void fast_path(Direction direction, HotPath& path) const override;

  /// Made first, because it may change the definition.
  std::shared_ptr<const Projection> core;
  Frame frame;
  Ellipsoid ellipsoid;

 private:
  const Family* family_;
};

}  // namespace warpsmith::projections
