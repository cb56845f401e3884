#include "projections/step/hot_path.h"

#include <utility>

#include "emit/math/own_math.h"
#include "projections/step/longitude.h"

namespace warpsmith::projections {
namespace {

SinCos turned(const SinCos& angle, const Real& by) {
  if (by.kind() == Value::Kind::literal && by == 0) return angle;
  const SinCos turn = emit::sincos(by);
  return {fma(angle.sin, turn.cos, angle.cos * turn.sin), fma(angle.cos, turn.cos, -angle.sin * turn.sin)};
}

}  // namespace

SinCos Angle::sincos() const { return pair_ ? *pair_ : fast::sincos(radians()); }

Real Angle::sin() const { return pair_ ? pair_->sin : fast::sin_half(radians()); }

void HotPath::apply(const Stage& stage) {
  if (stage.fast_path_guard().empty()) return apply_step(stage);
  stage.step->fast_path(stage.direction, *this);
}

void HotPath::apply_step(const Stage& stage) {
  stage.apply(point);
  unchecked_ |= !stage.only_rearranges();
}

void HotPath::branch(const Branching& choose, const std::function<void(int, HotPath&)>& run) {
  std::optional<SinCos> lam = pair_of(point.x), phi = pair_of(point.y);
  std::array<SinCos, 2> after = {SinCos{0, 1}, SinCos{0, 1}};
  Variables variables = {after[0].sin, after[0].cos, after[1].sin, after[1].cos};
  if (lam && phi) variables.insert(variables.end(), {lam->sin, lam->cos, phi->sin, phi->cos});
  choose(point, variables, [&](int candidate, Point& each) {
    HotPath path(each);
    if (lam && phi) path.pairs_ = {{each.x, *lam}, {each.y, *phi}};
    run(candidate, path);
    after = path.geographic_pairs();
    const Mask done = path.finish();
    each = path.point;
    each.failed = !done;
  });
  pairs_ = {{point.x, after[0]}, {point.y, after[1]}};
  unchecked_ = false;
}

Mask HotPath::finish() {
  if (unchecked_) require(is_finite(point.x) & is_finite(point.y));
  require(!std::exchange(point.failed, false));
  point.stacks = {};
  return valid_;
}

Real HotPath::smooth(const Angle& angle, const std::function<Real(const SinCos&)>& f) {
  if (angle.has_pair()) return f(angle.sincos());
  return smooth(angle.radians(), [f](const Real& radians) { return f(fast::sincos(radians)); });
}

std::optional<SinCos> HotPath::pair_of(const Real& angle) const {
  for (const auto& [known, pair] : pairs_) {
    if (known.same_as(angle)) return pair;
  }
  return std::nullopt;
}

std::array<SinCos, 2> HotPath::geographic_pairs() const {
  const std::optional<SinCos> lam = pair_of(point.x), phi = pair_of(point.y);
  if (lam && phi) return {*lam, *phi};
  const SinCos latitude = fast::sincos(point.y);
  const Mask in_range = (abs(point.x) < 10) & (abs(point.y) < half_pi);
  return {fast::sincos(point.x), SinCos{latitude.sin, select(in_range, latitude.cos, 0)}};
}

Angle HotPath::longitude(const Real& meridian, bool over) {
  std::optional<SinCos> pair = pair_of(point.x);
  if (pair) pair = turned(*pair, -meridian);
  const Real offset = point.x - meridian, lam = over ? offset : wrap_longitude_once(offset);
  return {valid_, lam, (abs(lam) < pi - margin) & (abs(point.x) < 10), pair};
}

Angle HotPath::latitude() {
  const std::optional<SinCos> pair = pair_of(point.y);
  if (pair) require(pair->cos > margin);
  return {valid_, point.y, abs(point.y) < half_pi - margin, pair};
}

void HotPath::set_geographic(const Real& lam, const Real& phi, const Real& meridian, bool over) {
  point.x = over ? lam + meridian : wrap_longitude_once(lam + meridian);
  point.y = phi;
}

void HotPath::note_pairs(const SinCos& lam, const SinCos& phi, const Real& meridian) {
  pairs_ = {{point.x, turned(lam, meridian)}, {point.y, phi}};
}

}  // namespace warpsmith::projections
