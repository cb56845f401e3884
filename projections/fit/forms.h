// The forms of a patch: how each is found, and how it is evaluated.
#pragma once

#include "projections/fit/fit.h"
#include "projections/math/ellipsoid.h"
#include "projections/math/numerics.h"

namespace warpsmith::projections {

/// How far a truncated series may be from the reference, in metres. Rounding gets the rest of the budget.
inline constexpr double truncation_metres = 1e-9;

/// How the coordinates at one end of a pipeline are measured in metres.
struct Gauge {
  Real metres;                              ///< In one unit; along the equator, for an angle.
  std::optional<Ellipsoid> ellipsoid = {};  ///< Present when they are angles.
};

/// Looks back from the last stage through those that only scale and rearrange. Empty if it then finds neither
/// a projection nor the end of a datum shift.
std::optional<Gauge> output_gauge(const std::vector<Stage>& stages);

/// One candidate over a box.
struct FitProblem {
  std::vector<Stage> stages;
  Real time;
  Bounds domain;
  Gauge input, output;

  /// The reference's x and y as one number; NaN where it fails.
  Complex reference(const Real& x, const Real& y) const;
  /// In output units.
  double tolerance() const { return truncation_metres / output.metres.value(); }
};

/// Each may give up where it would take more than `most_instructions`.
std::optional<FitPatch> fit_pipeline(const FitProblem& problem, int most_instructions);
std::optional<FitPatch> fit_conformal(const FitProblem& problem, int most_instructions);
std::optional<FitPatch> fit_zone(const FitProblem& problem, int most_instructions);
std::optional<FitPatch> fit_core(const FitProblem& problem, int most_instructions);

using PlaneFunction = std::function<Complex(const Real& x, const Real& y)>;
/// Two polynomials in x and y that match f over the domain, row by row: all that the pipeline form consists
/// of.
std::optional<std::vector<Curve>> fit_surface(const FitProblem& problem, const PlaneFunction& f,
                                              int most_instructions);

/// Each is given the offsets of a point's x and y from the middle of the domain.
Complex apply_surface(std::span<const Curve> curves, const Complex& offset);
Complex apply_conformal(const FitPatch& patch, const Complex& offset);
/// These return where they have succeeded.
Mask apply_zone(const FitPatch& patch, const std::vector<Stage>& stages, Point& point);
Mask apply_core(const FitPatch& patch, const std::vector<Stage>& stages, Point& point);

/// A box as its middle and its half-widths, in the doubles that a kernel subtracts.
struct Box {
  explicit Box(const Bounds& bounds)
      : centre{(bounds.xmin + bounds.xmax) / 2, (bounds.ymin + bounds.ymax) / 2},
        half{(bounds.xmax - bounds.xmin) / 2, (bounds.ymax - bounds.ymin) / 2} {}

  /// The coordinate at t, from −1 to 1, along an axis.
  Real at(int axis, Quad t) const { return Real::uniform(centre[axis] + half[axis] * t); }

  std::array<double, 2> centre, half;
};

}  // namespace warpsmith::projections
