// The fitted strategy. Over its area of use a pipeline is one smooth function, and a polynomial found when
// planning computes it in fewer instructions than its formulas do.
//
// Where a few candidate operations serve the area and change only x and y, each is fitted whole, or as its
// difference from the first. Otherwise the projection at each end is fitted on its own, and what lies between
// them runs as usual: a choice among many candidates, a grid, or a datum shift that reads times or gives new
// heights.
#pragma once

#include "projections/fit/surface.h"
#include "projections/select/call.h"

namespace warpsmith::projections {

/// In metres.
inline constexpr double greatest_fitted_height = 12000;

/// How a patch's coordinates become those of its polynomials, and back. The polynomials always have the
/// longitude or easting first, and their longitudes do not jump at the antimeridian.
struct PatchEnds {
  bool swap_input = false, swap_output = false;
  /// A whole turn in the unit of a longitude whose range comes to the antimeridian. Otherwise zero.
  double input_turn = 0, output_turn = 0;
  /// Whether results beyond the antimeridian are brought back by a turn. If not, the patch leaves them.
  bool wraps_output = false;
  /// Added last, so that a large result is rounded at its full size only once.
  std::array<double, 2> origin = {};
};

/// Polynomials that take the place of some stages, for the points in a box. They change only x and y.
struct FitPatch {
  enum class Form {
    pipeline,   ///< Two polynomials in x and y.
    conformal,  ///< One complex polynomial, with curves for isometric latitudes and for a datum shift.
    core,       ///< A fast path, with a curve for each of its costly functions of one variable.
    zone,       ///< Transverse Mercator near its meridian, by polynomials in λ² and sin²φ.
    polar,      ///< Between such a zone and Mercator, through the polar stereographic plane.
  };

  Form form = Form::pipeline;
  int candidate = 0;
  /// The position of the one stage that it replaces, which all candidates have. Empty for a whole candidate.
  std::optional<int> stage = {};
  /// Whether that candidate, or a twin of it, is chosen throughout the domain.
  bool always_chosen = false;
  /// Whether it gives only what the candidate's result differs by from that of the first patch.
  bool is_difference = false;
  /// Whether the candidate of a difference serves only a small part of the area.
  bool seldom_chosen = false;
  /// Whether the result depends on z, which must then be within `greatest_fitted_height` of zero.
  bool reads_height = false;
  /// In the input coordinates of what it replaces. Longitudes may go on past the antimeridian.
  Bounds domain;
  PatchEnds ends = {};
  std::vector<Curve> curves = {};
  /// One for x and one for y, if the form has any. Further pairs go with the powers of the height.
  std::vector<Surface> surfaces = {};
  /// For the conformal form: whether the image is mirrored. For the polar form: whether the pole is the
  /// southern.
  bool mirrored = false;
  /// Its part of the call's tolerance, in metres at its own output.
  double tolerance = finest_tolerance;
  /// Metres from the reference in fp64: the worst on points that the fit had not seen.
  double error = 0;
  /// Of a point inside, in fp64.
  int instructions = 0;

  const char* form_name() const;
  int terms() const;
};

struct Fit {
  /// That of the main candidate comes first, then those of other candidates, then those of single stages.
  std::vector<FitPatch> patches;
  /// The part of the tolerance that the patches of single stages leave to a datum shift between them, if it
  /// is more than usual. It allows for the last patch's scale, and so holds only within that one's domain.
  double shift_part = 0;
  /// The box of the plan's input coordinates that they were made for.
  Bounds area;
  /// Why there are none.
  std::string rejection;
};

Fit make_fit(const Plan& plan, const Call& call);

/// Replaces x and y where `eligible` holds and the patch serves the point, and says where that is. The
/// others' become some number. The stages are those that the patch replaces. Cheaper arithmetic may move the
/// results by `budget` metres.
Mask apply_patch(const FitPatch& patch, const std::vector<Stage>& stages, const Mask& eligible, double budget,
                 Point& point);

/// The same for the patches of whole candidates, each where its candidate is chosen.
Mask apply_candidate_patches(const Fit& fit, const Plan& plan, Direction direction, Point& point);

}  // namespace warpsmith::projections
