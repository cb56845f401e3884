// The fitted strategy. Over its area of use a pipeline is one smooth function, and a polynomial found when
// planning computes it in fewer instructions than its formulas do.
#pragma once

#include "projections/math/chebyshev.h"
#include "projections/select/call.h"

namespace warpsmith::projections {

/// The fit of one candidate operation.
struct FitPatch {
  enum class Form {
    pipeline,   ///< Two polynomials in x and y.
    conformal,  ///< One complex polynomial, with curves for isometric latitudes and for a datum shift.
    core,       ///< The fast paths, with a curve for each of their costly functions of one variable.
    zone,       ///< Transverse Mercator near its meridian, by polynomials in λ² and sin²φ.
  };

  Form form = Form::pipeline;
  int candidate = 0;
  Bounds domain;  ///< In the pipeline's input coordinates.
  std::vector<Curve> curves = {};
  /// For the conformal form: whether the real axis is y going in and coming out, and the image is mirrored.
  bool swap_input = false, swap_output = false, mirrored = false;
  /// Metres from the reference in fp64: the worst on points that the fit had not seen.
  double error = 0;

  const char* form_name() const;
  int terms() const;
};

struct Fit {
  /// The one that serves most of the area comes first.
  std::vector<FitPatch> patches;
  /// Why there are none.
  std::string rejection;
};

Fit make_fit(const Plan& plan, const Call& call);

/// Transforms the points that a patch serves, and says which they are. The others' x and y become some
/// number.
Mask apply_fit(const Fit& fit, const Plan& plan, Direction direction, Point& point);

}  // namespace warpsmith::projections
