#include "projections/general/hot_path.h"

#include <algorithm>

#include "projections/datum/cart.h"
#include "projections/general/variant.h"
#include "projections/math/longitude.h"
#include "projections/pipeline/conversions.h"

namespace warpsmith::projections {
namespace {

/// In radians. Points this near a pole or the edge of the map are left to the rules of the steps themselves.
constexpr double margin = 1e-7;

/// Up to the flattening of Mars the steps' sixth-order series are exact in fp64, and ours are short.
bool is_nearly_round(const Ellipsoid& ellipsoid) { return static_cast<bool>(ellipsoid.es <= 0.012); }

const GeneralVariant* find_variant(const Stage& stage) {
  static const std::vector<GeneralVariant> variants = [] {
    std::vector<GeneralVariant> all;
    for (const auto list : {azimuthal_variants, conic_variants, mercator_variants, oblique_variants,
                            pseudocylindrical_variants, winkel_variants}) {
      std::ranges::copy(list(), std::back_inserter(all));
    }
    return all;
  }();
  const auto* step = dynamic_cast<const ProjectionStep*>(stage.step.get());
  if (!step || !is_nearly_round(step->ellipsoid) || abs(step->frame.lon_0) > pi + 1e-13) return nullptr;
  const Projection& core = *step->core;
  for (const GeneralVariant& variant : variants) {
    if (*variant.core != typeid(core)) continue;
    if (stage.direction == Direction::forward ? bool(variant.forward) : bool(variant.inverse))
      return &variant;
  }
  return nullptr;
}

const Cart* as_plain_cart(const Stage& stage) {
  const auto* cart = dynamic_cast<const Cart*>(stage.step.get());
  return cart && cart->is_plain() && is_nearly_round(cart->ellipsoid) ? cart : nullptr;
}

SinCos turned(const SinCos& angle, const Real& by) {
  if (by.kind() == Value::Kind::literal && by == 0) return angle;
  const SinCos turn = emit::sincos(by);
  return {fma(angle.sin, turn.cos, angle.cos * turn.sin), fma(angle.cos, turn.cos, -angle.sin * turn.sin)};
}

}  // namespace

void project(const Frame& frame, HotPath& path, const ForwardCore& core) {
  const Angle lam = path.longitude(frame.lon_0, frame.over), phi = path.latitude();
  const auto [x, y] = core(lam, phi);
  const auto in_frame = [&](const Scaled& coordinate, const Real& origin) {
    return fma(coordinate.value, coordinate.scale * frame.a / frame.to_meter,
               (coordinate.offset * frame.a + origin) / frame.to_meter);
  };
  path.point.x = in_frame(x, frame.x_0);
  path.point.y = in_frame(y, frame.y_0);
  path.assume_finite();
}

void unproject(const Frame& frame, HotPath& path, const InverseCore& core) {
  const Real unit = frame.to_meter / frame.a;
  const Scaled x{path.point.x - frame.x_0 / frame.to_meter, unit},
      y{path.point.y - frame.y_0 / frame.to_meter, unit};
  const Located place = core(x, y);
  path.set_geographic(place.lam, place.phi, frame.lon_0, frame.over);
  path.assume_finite();
  if (place.pairs) {
    path.note_pairs((*place.pairs)[0], (*place.pairs)[1], frame.lon_0);
  } else {
    path.require(abs(place.lam) < pi - margin);
  }
}

bool is_rearrangement(const Step& step) {
  const std::type_info& type = typeid(step);
  return type == typeid(UnitConvert) || type == typeid(AxisSwap) || type == typeid(PushPop) ||
         type == typeid(LongLat) || type == typeid(Noop);
}

SinCos Angle::sincos() const { return pair_ ? *pair_ : fast::sincos(radians()); }

Real Angle::sin() const { return pair_ ? pair_->sin : fast::sin_half(radians()); }

bool HotPath::specializes(const Stage& stage) { return find_variant(stage) || as_plain_cart(stage); }

void HotPath::apply(const Stage& stage) {
  const bool forward = stage.direction == Direction::forward;
  if (const GeneralVariant* variant = find_variant(stage)) {
    const auto& step = static_cast<const ProjectionStep&>(*stage.step);
    if (forward) {
      project(step.frame, *this, std::bind_front(variant->forward, std::cref(*step.core), std::ref(*this)));
    } else {
      unproject(step.frame, *this, std::bind_front(variant->inverse, std::cref(*step.core), std::ref(*this)));
    }
  } else if (const Cart* cart = as_plain_cart(stage)) {
    (forward ? geodetic_to_geocentric : geocentric_to_geodetic)(cart->ellipsoid, *this);
    assume_finite();
  } else {
    apply_step(stage);
  }
}

void HotPath::apply_step(const Stage& stage) {
  stage.apply(point);
  unchecked_ |= !is_rearrangement(*stage.step);
}

void HotPath::branch(const Choice& choice, const std::function<void(int, HotPath&)>& run) {
  std::optional<SinCos> lam = pair_of(point.x), phi = pair_of(point.y);
  std::array<SinCos, 2> after = {SinCos{0, 1}, SinCos{0, 1}};
  Variables variables = {after[0].sin, after[0].cos, after[1].sin, after[1].cos};
  if (lam && phi) variables.insert(variables.end(), {lam->sin, lam->cos, phi->sin, phi->cos});
  choice.apply(point, variables, [&](int candidate, Point& each) {
    HotPath path(each);
    if (lam && phi) path.pairs_ = {{each.x, *lam}, {each.y, *phi}};
    run(candidate, path);
    after = path.geographic_pairs();
    each = path.point;
    each.failed |= !path.valid_;
  });
  pairs_ = {{point.x, after[0]}, {point.y, after[1]}};
  unchecked_ = true;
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
