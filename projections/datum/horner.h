// horner: a polynomial map of the plane, with real or complex coefficients (IOGP Guidance Note 7-2,
// "Polynomial transformations").
#pragma once

#include "projections/step/catalog.h"
#include "projections/step/step.h"

namespace warpsmith::projections {

class Horner : public Step {
 public:
  explicit Horner(StepParameters& parameters);
  void forward(Point& point) const override { apply(forward_, point); }
  /// By the inverse polynomials, or without them by Newton's method.
  void inverse(Point& point) const override;

 private:
  using Pair = std::array<Real, 2>;

  struct Map {
    Pair origin;
    /// The easting's coefficients are rows of rising powers of the easting, one row for each power of the
    /// northing. The northing's are the other way round.
    std::vector<Real> easting, northing;
    /// Or else the real and imaginary parts of those of a polynomial in northing + i·easting.
    std::vector<Real> complex;
  };

  Map read_map(StepParameters& parameters, const std::string& prefix) const;
  /// Of an offset from the origin.
  Pair evaluate(const Map& map, const Real& east, const Real& north) const;
  void apply(const Map& map, Point& point) const;

  int degree_;
  Real range_;
  /// Whether a complex polynomial takes a westing, and a southing.
  bool west_, south_;
  Map forward_;
  std::optional<Map> inverse_;
};

}  // namespace warpsmith::projections
