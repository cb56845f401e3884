// What a patch has to compute: some stages over a box, in the coordinates that its polynomials use.
#pragma once

#include "projections/fit/fit.h"

namespace warpsmith::projections {

/// How the coordinates at one end of a pipeline are measured in metres.
struct Gauge {
  Real metres;                              ///< In one unit; along the equator, for an angle.
  std::optional<Ellipsoid> ellipsoid = {};  ///< Present when they are angles.
  bool swapped = false;                     ///< The longitude or easting comes second.

  /// For angles: the radians in one unit, and the units in a whole turn.
  Real radians() const { return metres / ellipsoid.value().a; }
  double turn() const { return (two_pi / radians()).value(); }
  /// In metres, between two points that are near each other.
  double distance(const Complex& a, const Complex& b) const;
};

/// Looks back from the last stage through those that only scale and rearrange. Empty if it then finds neither
/// a projection nor the end of a datum shift.
std::optional<Gauge> output_gauge(const std::vector<Stage>& stages);
std::optional<Gauge> input_gauge(const std::vector<Stage>& stages);

/// The x and y that the stages give in quadruple precision, at no time. NaN where they fail.
Complex image_under(std::span<const Stage> stages, const Complex& place, const Real& height = 0);

/// The most by which later stages enlarge an error in the longitude and latitude of the projection at this
/// position, over a box of that projection's inputs. It is at least 1, and empty if their output has no
/// measure.
std::optional<double> magnification(const std::vector<Stage>& stages, int position, const Bounds& area);

inline Complex swapped_if(bool swap, const Complex& z) { return swap ? Complex{z.im, z.re} : z; }

/// A box as its middle and its half-widths, in the doubles that a kernel subtracts.
struct Box {
  explicit Box(const Bounds& bounds, bool swap = false);
  /// A patch's domain, with the longitude or easting first.
  explicit Box(const FitPatch& patch) : Box(patch.domain, patch.ends.swap_input) {}

  Bounds bounds(bool swap = false) const;
  /// The point at s and t, from −1 to 1, along the two axes.
  Complex at(Quad s, Quad t) const;
  /// Offsets from the middle are counted in this power of two, which keeps them within ±1 and exact.
  double unit() const;
  /// The half-widths in that unit.
  std::array<double, 2> reach() const { return {half[0] / unit(), half[1] / unit()}; }

  std::array<double, 2> centre, half;
};

class FitProblem {
 public:
  /// The area is in the stages' input coordinates. Its least longitude is the greater number if it crosses
  /// the antimeridian. The tolerance is in metres.
  FitProblem(std::vector<Stage> stages, const Gauge& input, const Gauge& output, const Bounds& area,
             double tolerance);

  /// Asks instead for the difference from what other stages give, which must have the same ends.
  void subtract(std::vector<Stage> others);

  /// What the polynomials have to give at an offset from the middle of the box, in the box's unit.
  Complex target(const Complex& offset, const Real& height = 0) const;
  /// The point of the input, longitude or easting first, that has this longitude and latitude as its image.
  std::optional<Complex> preimage(const Complex& image) const;
  /// Whether the box has a finite, positive width and height. Nothing else may be asked if it has not.
  bool has_extent() const;
  /// The stage that does more than rearrange, if there is only one.
  const Stage* lone_stage() const;

  /// How far a truncated series may be from the reference, in metres. Rounding gets the rest of the budget.
  double truncation_metres() const { return blank.tolerance / 4; }
  /// The same in the units of each output.
  std::array<double, 2> truncation() const;

  std::vector<Stage> stages, subtracted;
  Gauge input, output;
  /// A patch with its domain, its ends and its tolerance, for a form to fill in.
  FitPatch blank;

 private:
  void centre_on_mirror(Box& box) const;
  void survey_output();
  /// With the longitude or easting first, in both the point and its image.
  Complex upright_image(const std::vector<Stage>& through, const Complex& place,
                        const Real& height = 0) const;
  Real unwrapped(const Real& longitude) const;

  Real middle_longitude_;
  /// The radius of the longest parallel among the results, in that of the equator. 1 for a projected end.
  double widest_parallel_ = 1;
};

}  // namespace warpsmith::projections
