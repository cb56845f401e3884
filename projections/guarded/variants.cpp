// Finds a guarded variant, and joins its formula to the native ones.
#include "projections/guarded/guard.h"

namespace warpsmith::projections {
namespace {

class GuardedCore : public Projection {
 public:
  GuardedCore(std::shared_ptr<const Projection> native, Direction direction, Formula formula)
      : native_(std::move(native)), direction_(direction), formula_(std::move(formula)) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    if (direction_ != Direction::forward) return native_->forward(lam, phi);
    const Attempt attempt = formula_(lam, phi);
    Planar result = {attempt.first, attempt.second, attempt.failed};
    when_rarely(!attempt.hot, {result.x, result.y, result.failed},
                [&] { result = native_->forward(lam, phi); });
    return result;
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    if (direction_ != Direction::inverse) return native_->inverse(x, y);
    const Attempt attempt = formula_(x, y);
    Geodetic result = {attempt.first, attempt.second, attempt.failed};
    when_rarely(!attempt.hot, {result.lam, result.phi, result.failed},
                [&] { result = native_->inverse(x, y); });
    return result;
  }

 private:
  std::shared_ptr<const Projection> native_;
  Direction direction_;
  Formula formula_;
};

}  // namespace

const Frame& frame_of(const Stage& stage) { return dynamic_cast<const ProjectionStep&>(*stage.step).frame; }

std::shared_ptr<const Step> with_guard(const Stage& stage, const Mask& setup_passes, Formula formula) {
  if (!(setup_passes & (frame_of(stage).a <= max_variant_scale))) return stage.step;
  auto step = std::make_shared<ProjectionStep>(dynamic_cast<const ProjectionStep&>(*stage.step));
  step->core = std::make_shared<GuardedCore>(step->core, stage.direction, std::move(formula));
  return step;
}

const Variant* find_variant(std::string_view id) {
  for (const auto group : {fixed_point_variants(), conformal_variants(), inverse_variants()}) {
    for (const Variant& variant : group) {
      if (variant.id == id) return &variant;
    }
  }
  return nullptr;
}

}  // namespace warpsmith::projections
