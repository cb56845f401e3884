// What the guarded strategies are made of.
#pragma once

#include "projections/guarded/guarded.h"
#include "projections/math/latitude.h"
#include "projections/step/projection.h"

namespace warpsmith::projections {

/// A strategy's result for one point: x and y going forward, longitude and latitude going back. Where `hot`
/// is false the rest may be anything. Phrase it so that NaN is not hot.
struct Attempt {
  Real first, second;
  Mask hot;
  Mask failed = false;
};

using Formula = std::function<Attempt(const Real&, const Real&)>;

/// The stage's step with a core that tries the formula in the stage's direction, and recomputes cold points
/// natively. The step itself when the setup fails its guard or the scale is too large. The result keeps the
/// native core alive, so the formula may refer to it.
std::shared_ptr<const Step> with_guard(const Stage& stage, const Mask& setup_passes, Formula formula);

template <class Formulas>
bool has_formulas(const Stage& stage) {
  return stage.formulas<Formulas>() != nullptr;
}

/// For a projection's stage.
inline const Frame& frame_of(const Stage& stage) { return stage.step->projection()->frame; }

/// The range of Q1.62, for the arguments of a core. Its frame has already bounded the latitude.
inline Mask within_half_turn(const Real& lam) { return abs(lam) <= pi; }

// The strategies, by the file that defines them. One that gives no example has its family's, and one that
// gives no bound is within 1e-8 m of native.

std::vector<Strategy> fixed_point_strategies();
std::vector<Strategy> conformal_strategies();
std::vector<Strategy> inverse_strategies();

}  // namespace warpsmith::projections
