#include "projections/fit/shared_core.h"

#include <algorithm>
#include <bit>
#include <map>
#include <sstream>

#include "base/recent.h"
#include "projections/step/projection.h"

namespace warpsmith::projections {
namespace {

using QuadBits = std::array<std::uint64_t, 2>;

/// What one core has given in one direction.
struct Results {
  static constexpr std::size_t capacity = 1024;

  std::mutex mutex;
  std::map<std::array<QuadBits, 2>, Planar> by_arguments;
};

Planar evaluate(const Projection& core, Direction direction, const Real& a, const Real& b) {
  if (direction == Direction::forward) return core.forward(a, b);
  const auto [lam, phi, failed] = core.inverse(a, b);
  return {lam, phi, failed};
}

class SharedCore : public Projection {
 public:
  SharedCore(std::shared_ptr<const Projection> core, std::shared_ptr<Results> results)
      : core_(std::move(core)), results_(std::move(results)) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    return recall(Direction::forward, lam, phi);
  }
  Geodetic inverse(const Real& x, const Real& y) const override {
    const auto [lam, phi, failed] = recall(Direction::inverse, x, y);
    return {lam, phi, failed};
  }

 private:
  Planar recall(Direction direction, const Real& first, const Real& second) const {
    constexpr double shift = 0x1.8p12;
    const Quad a = first.quad() + shift - shift, b = second.quad() + shift - shift;
    const std::array key = {std::bit_cast<QuadBits>(a), std::bit_cast<QuadBits>(b)};
    auto& known = results_->by_arguments;
    std::unique_lock lock(results_->mutex);
    if (const auto found = known.find(key); found != known.end()) return found->second;
    lock.unlock();
    const Planar result = evaluate(*core_, direction, Real::uniform(a), Real::uniform(b));
    lock.lock();
    if (known.size() == Results::capacity) known.clear();
    return known[key] = result;
  }

  std::shared_ptr<const Projection> core_;
  std::shared_ptr<Results> results_;
};

/// The stage's words, but for those that place its frame. A family might let its core read those too, so the
/// core's result at one point is added. Empty if there is none there.
std::string core_identity(const Stage& stage) {
  const Planar probe = evaluate(*stage.step->projection()->core, stage.direction, 0.0137, 0.371);
  if (stage.origin.empty() || probe.failed || !is_finite(probe.x + probe.y)) return {};
  const std::array values = {probe.x.quad(), probe.y.quad(), Quad(stage.direction == Direction::forward)};
  std::string identity(reinterpret_cast<const char*>(values.data()), sizeof values);
  constexpr std::array of_the_frame = {"lon_0", "x_0", "y_0", "zone", "south"};
  std::istringstream words(stage.origin);
  for (std::string word; std::getline(words, word, '\0');) {
    if (std::ranges::count(of_the_frame, word.substr(0, word.find('='))) == 0) identity += word + ' ';
  }
  return identity;
}

}  // namespace

std::vector<Stage> with_shared_core(std::vector<Stage> stages) {
  if (std::ranges::count(stages, false, &Stage::only_rearranges) != 1) return stages;
  Stage& stage = *std::ranges::find(stages, false, &Stage::only_rearranges);
  const std::string identity = stage.step->projection() ? core_identity(stage) : "";
  if (identity.empty()) return stages;
  static auto& cores = *new Recent<Results>(16);
  std::shared_ptr<Results> results = cores.recall(identity);
  if (!results) results = cores.remember(identity, std::make_shared<Results>());
  const auto step = std::make_shared<ProjectionStep>(*stage.step->projection());
  step->core = std::make_shared<SharedCore>(step->core, std::move(results));
  stage.step = step;
  return stages;
}

}  // namespace warpsmith::projections
