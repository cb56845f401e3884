// Joins a guarded formula to the native ones.
#include "projections/guarded/guard.h"

#include "projections/families/table/table.h"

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

std::shared_ptr<const Step> with_guard(const Stage& stage, const Mask& setup_passes, Formula formula) {
  if (!(setup_passes & (frame_of(stage).a <= max_guarded_scale))) return stage.step;
  auto step = std::make_shared<ProjectionStep>(*stage.step->projection());
  step->core = std::make_shared<GuardedCore>(step->core, stage.direction, std::move(formula));
  return step;
}

std::vector<Strategy> guarded_strategies() {
  std::vector<Strategy> all;
  for (const auto list : {fixed_point_strategies, inverse_strategies, conformal_strategies}) {
    for (Strategy& strategy : list()) {
      if (strategy.error_contract.empty()) strategy.error_contract = "under 1e-8 m from native";
      if (strategy.example.pipeline.empty()) strategy.example = find_family(strategy.family)->example;
      all.push_back(std::move(strategy));
    }
  }
  return all;
}

}  // namespace warpsmith::projections
