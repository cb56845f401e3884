// The hot path of a kernel: a pipeline's stages for ordinary points, each by its fast path where it has one.
// A stage states what it requires of a point, and a point that misses any requirement is done again by the
// steps' own formulas.
//
// Stages hand each other sines and cosines beside the angles. Whichever of the two nobody reads is dead code,
// so no angle is taken only to take its sine.
#pragma once

#include "projections/math/chebyshev.h"
#include "projections/step/step.h"

namespace warpsmith::projections {

/// Stands in for the costly functions of one variable: see HotPath::smooth.
using CurveSource = std::function<Real(const Real& x, const RealFunction& f, Mask& valid)>;

/// An angle on the hot path. Its range is tested only in the form in which it is read.
class Angle {
 public:
  Angle(Mask& valid, const Real& radians, const Mask& in_range, const std::optional<SinCos>& pair)
      : valid_(&valid), radians_(radians), in_range_(in_range), pair_(pair) {}

  Real radians() const { return *valid_ &= in_range_, radians_; }
  SinCos sincos() const;
  /// For a latitude.
  Real sin() const;
  bool has_pair() const { return pair_.has_value(); }

 private:
  Mask* valid_;
  Real radians_;
  Mask in_range_;
  std::optional<SinCos> pair_;
};

class HotPath {
 public:
  /// In radians. Points this near a pole or the edge of the map are left to the rules of the steps
  /// themselves.
  static constexpr double margin = 1e-7;

  /// Up to the flattening of Mars the steps' sixth-order series are exact in fp64, and those of a fast path
  /// short.
  static bool suits(const Ellipsoid& ellipsoid) { return static_cast<bool>(ellipsoid.es <= 0.012); }

  /// Runs `run(candidate, point)` for each point's own candidate. The variables are those that `run` uses.
  using Branching = std::function<void(Point& point, const Variables& variables,
                                       const std::function<void(int, Point&)>& run)>;

  explicit HotPath(const Point& start, CurveSource curves = {}) : point(start), curves_(std::move(curves)) {}

  /// Runs the stage's fast path if it has one, and otherwise its own formulas.
  void apply(const Stage& stage);
  /// Runs the stage's own formulas.
  void apply_step(const Stage& stage);
  /// Goes on by `run(candidate, path)` for each point's own candidate.
  void branch(const Branching& choose, const std::function<void(int candidate, HotPath&)>& run);
  /// Where `point` is the result of all the stages.
  Mask finish();

  /// Phrase it so that NaN does not meet it.
  void require(const Mask& condition) { valid_ &= condition; }

  /// f(x), for an analytic f. A fitted kernel has a polynomial in its place, over the range that x takes in
  /// the area of use. f must itself be free of `smooth` and `require`.
  Real smooth(const Real& x, const RealFunction& f) { return curves_ ? curves_(x, f, valid_) : f(x); }
  /// The same for a function of an angle's sine and cosine.
  Real smooth(const Angle& angle, const std::function<Real(const SinCos&)>& f);

  /// The point's x from a meridian, wrapped unless `over`, and its y, short of the poles.
  Angle longitude(const Real& meridian, bool over);
  Angle latitude();
  /// An angle that is known to be in range, for the fast path of a family inside another.
  Angle angle(const Real& radians) { return {valid_, radians, true, {}}; }
  /// Sets the point's x and y. The longitude is within ±π of the meridian.
  void set_geographic(const Real& lam, const Real& phi, const Real& meridian, bool over);
  /// Notes the sines and cosines of what set_geographic was just given.
  void note_pairs(const SinCos& lam, const SinCos& phi, const Real& meridian);

  /// Says that the requirements so far keep x and y finite.
  void assume_finite() { unchecked_ = false; }

  Point point;

 private:
  std::optional<SinCos> pair_of(const Real& angle) const;
  /// Of x and y, taken as a longitude and a latitude. Out of range, the second's cosine fails `latitude`.
  std::array<SinCos, 2> geographic_pairs() const;

  CurveSource curves_;
  Mask valid_ = true;
  std::vector<std::pair<Real, SinCos>> pairs_;
  /// Whether a step's own formulas may have made something infinite since the last requirements.
  bool unchecked_ = true;
};

}  // namespace warpsmith::projections
