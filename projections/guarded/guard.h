// What the guarded variants are made of.
#pragma once

#include "projections/guarded/variants.h"
#include "projections/math/latitude.h"
#include "projections/pipeline/projection.h"

namespace warpsmith::projections {

/// A variant's result for one point: x and y going forward, longitude and latitude going back. Where `hot` is
/// false the rest may be anything. Phrase it so that NaN is not hot.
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

/// The native core of a projection's stage, if it is of that class.
template <class Family>
const Family* core_of(const Stage& stage) {
  const auto* step = dynamic_cast<const ProjectionStep*>(stage.step.get());
  return step ? dynamic_cast<const Family*>(step->core.get()) : nullptr;
}

template <class Family>
bool has_core(const Stage& stage) {
  return core_of<Family>(stage) != nullptr;
}

/// For a projection's stage.
const Frame& frame_of(const Stage& stage);

/// The range of Q1.62, for the arguments of a core. Its frame has already bounded the latitude.
inline Mask within_half_turn(const Real& lam) { return abs(lam) <= pi; }

// The variants, by the file that defines them.

std::span<const Variant> fixed_point_variants();
std::span<const Variant> conformal_variants();
std::span<const Variant> inverse_variants();

}  // namespace warpsmith::projections
