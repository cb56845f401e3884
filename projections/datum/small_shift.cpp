// The shift is worked out as a small change to the longitude and the latitude, in the frame of the point
// itself. That takes no arctangent and no root, and since the change is a ten-thousandth of the result, its
// sines and cosines need four digits fewer.
//
// Let the point be p from the axis, and move by `out` from the axis, by `east`, and by `up` along the axis.
// Then tan δλ = t = east / (p + out), and p grows by out + east·tan(δλ/2). In the plane of the new meridian,
// let the point lie n to the north of, and h above, the place on the second ellipsoid that has the old
// latitude. With M the radius of the meridian there, u = n / (M + h) and k = M′ / 2(M + h):
//
//   δφ = u − k·u² − (1/3 + M″/6M − 2k²)·u³        height = h + n·u·(1/2 − k·u/3 − u²/8)
//
// The exact formulas repeat the error of PROJ's single round of Bowring's method, so this does too. It is
// (sin φ·cos φ)³·h² / (M + h)³ times a slow function of the latitude.
#include "projections/datum/small_shift.h"

#include <algorithm>
#include <cmath>
#include <list>

#include "emit/math/own_math.h"
#include "emit/trace/tracer.h"
#include "projections/math/series.h"
#include "projections/math/wrap.h"
#include "projections/step/hot_path.h"

namespace warpsmith::projections {
namespace {

/// In radii of the ellipsoid. The series above are long enough for this much, which is 2 km on the Earth.
constexpr double longest_move = 3.3e-4, greatest_height = 2.4e-3;
/// In radians. Nearer to a pole, a map that follows may magnify the error too much.
constexpr double farthest_latitude = 1.5;
/// The rounding errors of a shift in fp32, over its `metres`.
constexpr double single_error = 5e-7;

Vector3 operator-(const Vector3& a, const Vector3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
double length(const Vector3& v) { return std::hypot(v.x.value(), v.y.value(), v.z.value()); }

/// How far the stages move a point. NaN if it fails.
Vector3 move_under(std::span<const Stage> stages, const Vector3& start, const Real& time) {
  Point point{start.x, start.y, start.z, time, false};
  for (const Stage& stage : stages) stage.apply(point);
  return Vector3{select(point.failed, not_a_number, point.x), point.y, point.z} - start;
}

/// a·b + c, where b may be a series with no terms.
Real add_product(const Real& a, const Real& b, const Real& c) {
  return b.kind() == Value::Kind::literal && b == 0 ? c : fma(a, b, c);
}

/// The functions of the latitude for one pair of ellipsoids, each a series in its sine.
struct Radii {
  /// `relative` is the error allowed in anything that is multiplied by a move of `metres`.
  Radii(const Ellipsoid& source, const Ellipsoid& target, double metres, double relative)
      : from(source),
        to(target),
        allowed(metres * relative),
        angle(metres / to.a.value()),
        normal(fit([&](const Real& s) { return from.a * from.normal_radius(s); }, from.a.value() * relative)),
        tilt(fit([&](const Real& s) { return bulge(to, s) - bulge(from, s); }, allowed)),
        gap(fit([&](const Real& s) { return gap_at(s); }, allowed)),
        rough_gap(fit([&](const Real& s) { return gap_at(s); }, 3e-7 * to.a.value())),
        mean_radius(to.a * (1 - to.es / 4)),
        excess(fit([&](const Real& s) { return (meridian(s) + gap_at(s)) / mean_radius - 1; }, relative)),
        reciprocal(Series::of([&](const Real& x) { return 1 / (mean_radius * (1 + x)); }, -greatest_excess(),
                              greatest_excess(), relative / to.a.value())),
        slope(fit([&](const Real& s) { return slope_at(s); }, 2 * allowed / (angle * angle))),
        cubic(fit([&](const Real& s) { return cubic_at(s); }, relative / (angle * angle))),
        bowring(fit([&](const Real& s) { return bowring_at(s); },
                    8 * allowed / (greatest_height * greatest_height))) {}

  static Series fit(const RealFunction& f, double tolerance) { return Series::even(f, 1, tolerance); }
  static Real bulge(const Ellipsoid& ellipsoid, const Real& s) {
    return ellipsoid.a * ellipsoid.es * ellipsoid.normal_radius(s);
  }
  /// The height of the first ellipsoid above the second.
  Real gap_at(const Real& s) const { return from.a / from.normal_radius(s) - to.a / to.normal_radius(s); }
  Real meridian(const Real& s) const { return to.a * to.meridional_radius(s); }
  double greatest_excess() const { return 0.77 * to.es.value() + 1.1 * greatest_height; }
  /// M′ / (2·sin φ·cos φ).
  Real slope_at(const Real& s) const { return 1.5 * to.es * meridian(s) * square(to.normal_radius(s)); }

  Real cubic_at(const Real& s) const {
    const Real ratio = slope_at(s) / meridian(s), product = s * s * (1 - s * s);
    return Real(1) / 3 + ratio * (1 - 2 * s * s) / 3 + (Real(10) / 9 - 2) * product * ratio * ratio;
  }

  Real bowring_at(const Real& s) const {
    const Real c = sqrt(1 - s * s), height = to.a * greatest_height / 2;
    const Meridional place = from_geocentric(to, to_geocentric(to, {0, 1}, {s, c}, height));
    const Real error = (place.rise * c - place.run * s) / (place.run * c + place.rise * s);
    const Real ratio = (meridian(s) + height) / (s * c);
    return error * ratio * square(ratio / height);
  }

  Ellipsoid from, to;
  double allowed, angle;
  Series normal, tilt, gap, rough_gap;
  /// M + h is the mean radius times 1 + x, and 1 / (M + h) is a series in x. The excess is x on the first
  /// ellipsoid.
  Real mean_radius;
  Series excess, reciprocal, slope, cubic, bowring;
};

/// A move in the frame of the point's meridian.
struct Move {
  Real out, east, up;
};

}  // namespace

std::optional<SmallShift> SmallShift::at_start_of(std::span<const Stage> stages) {
  const auto converts = [](const Stage& stage, Direction direction) {
    return stage.formulas<Cart>() && stage.direction == direction && !stage.fast_path_guard().empty();
  };
  if (stages.empty() || !converts(stages.front(), Direction::forward)) return std::nullopt;
  const auto end = std::ranges::find_if(
      stages.subspan(1), [](const Stage& stage) { return stage.kind() != Step::Kind::formula; });
  if (end == stages.end() || !converts(*end, Direction::inverse)) return std::nullopt;
  SmallShift shift{*stages.front().step->figure(), *end->step->figure(), {stages.begin() + 1, end}};

  // What the stages do shows in how they move the centre, a point on each axis, and one more.
  const Untraced untraced;
  const Real& a = shift.from.a;
  const auto move = [&](const Vector3& start, const Real& time = infinity) {
    return move_under(shift.between, start, time);
  };
  const Vector3 centre = move({0, 0, 0}), x = move({a, 0, 0}) - centre, y = move({0, a, 0}) - centre,
                z = move({0, 0, a}) - centre, other = {-a, -a, -a}, moved = move(other);
  const double negligible = 1e-17 * a.value();
  if (!(length(centre - moved - x - y - z) < negligible)) return std::nullopt;
  const bool timed = length(move(other, 1900) - moved) + length(move(other, 2100) - moved) != 0;
  const Ellipsoid &from = shift.from, &to = shift.to;
  const Real gap = max(max(abs(from.a - to.a), abs(from.b - to.b)), abs(from.a * from.es - to.a * to.es) / 2);
  // Rates get some metres of room, and the kernel tests that they stay within it.
  shift.metres = length(centre) + 1.5 * std::max({length(x), length(y), length(z)}) + gap.value() +
                 (timed ? 2e-6 * a.value() : 0);
  if (!(shift.metres < longest_move * a.value())) return std::nullopt;

  const double strain = length({x.y + y.x, y.z + z.y, z.x + x.z}) + length({x.x - y.y, x.x - z.z, 0});
  if (!timed && strain < 4 * negligible) shift.similarity = {centre, {y.z / a, z.x / a, x.y / a}, x.x / a};
  return shift;
}

struct ShiftPath::Terms {
  Terms(std::span<const SmallShift> shifts, const std::optional<Bounds>& area, double tolerance) {
    const double a = shifts.front().from.a.value();
    for (const SmallShift& shift : shifts) {
      longest = std::max(longest, shift.metres);
      similar &= shift.similarity.has_value();
      if (const auto& map = shift.similarity)
        turns |= length(map->rotation) + abs(map->growth).value() > 1e-20;
    }
    while (metres < longest) metres *= 2;
    // A dozen series add to the error, but their worst points seldom meet.
    relative = std::min(tolerance / 4 / metres, 1e-4);
    if (similar && single_error * longest < 0.75 * tolerance) format = Format::fp32;
    widest_turn = std::ldexp(8.0, std::ilogb(metres / a) + 1);
    if (similar && area && area->xmin < area->xmax) {
      const double width = (area->xmax - area->xmin) * degree.value();
      while (reach > 1.1 * width + 0.06) reach /= 2;
      if (reach < 3) meridian = (area->xmin + area->xmax) / 2 * degree.value();
    }
    for (const SmallShift& shift : shifts) {
      if (!radii_of(shift)) all_radii.emplace_back(shift.from, shift.to, metres, relative);
    }
    const auto sinc = [](const Real& x) { return sin(x) / x; };
    lam_sine = Series::even(sinc, reach, relative / reach);
    lam_cosine = Series::even([](const Real& x) { return cos(x); }, reach, relative);
    phi_sine = Series::even(sinc, farthest_latitude, relative);
    // With its zeros taken out, the cosine keeps its relative accuracy towards the poles.
    phi_cosine = Series::even([](const Real& x) { return cos(x) / (square(half_pi) - x * x); },
                              farthest_latitude, relative / 2);
    arctangent = Series::even([](const Real& t) { return atan(t) / t; }, widest_turn, relative);
    half_tangent = Series::even([](const Real& t) { return 1 / (1 + sqrt(1 + t * t)); }, widest_turn,
                                relative / widest_turn);
  }

  const Radii* radii_of(const SmallShift& shift) const {
    const auto same = [](const Ellipsoid& a, const Ellipsoid& b) { return a.a == b.a && a.es == b.es; };
    for (const Radii& each : all_radii) {
      if (same(each.from, shift.from) && same(each.to, shift.to)) return &each;
    }
    return nullptr;
  }

  /// Of the longitude from the meridian. Where the series serve the whole world, it wraps the longitude
  /// first.
  SinCos longitude(Real& lam) const {
    const bool worldwide = reach > 3;
    if (worldwide)
      region(Frequency::fallback, needs_wrapping(lam), {lam}, [&] { lam = wrap_longitude_once(lam); });
    const Real offset = worldwide ? lam : lam - Real::uniform(meridian);
    const Mask far = worldwide ? false : abs(offset) > reach;
    const UseFormat narrow(format);
    SinCos pair = {offset * (*lam_sine)(offset), (*lam_cosine)(offset)};
    region(Frequency::fallback, far, {pair.sin, pair.cos}, [&] {
      const UseFormat wide(Format::fp64);
      pair = fast::sincos(offset);
    });
    return pair;
  }

  Move by_similarity(const SmallShift::Similarity& map, const SinCos& lam, const Real& p,
                     const Real& z) const {
    const SinCos turn = sincos(Real(meridian));
    const auto in_frame = [&](const Vector3& v) {
      const Real x = Real::uniform((v.x * turn.cos + v.y * turn.sin).quad()),
                 y = Real::uniform((v.y * turn.cos - v.x * turn.sin).quad());
      return Move{fma(x, lam.cos, y * lam.sin), fma(y, lam.cos, -(x * lam.sin)), Real::uniform(v.z.quad())};
    };
    const Move shift = in_frame(map.translation);
    if (!turns) return shift;
    const Move spin = in_frame(map.rotation);
    const Real growth = Real::uniform(map.growth.quad());
    return {fma(growth, p, fma(spin.east, z, shift.out)), fma(spin.up, p, fma(-spin.out, z, shift.east)),
            fma(growth, z, fma(-spin.east, p, shift.up))};
  }

  Move by_stages(const SmallShift& shift, const SinCos& lam, const Real& p, const Real& z,
                 HotPath& path) const {
    const Vector3 move = move_under(shift.between, {p * lam.cos, p * lam.sin, z}, path.point.t);
    path.require(abs(move.x) + abs(move.y) + abs(move.z) < Real::uniform(2 * metres));
    return {fma(move.x, lam.cos, move.y * lam.sin), fma(move.y, lam.cos, -(move.x * lam.sin)), move.z};
  }

  /// The greatest `metres` of the shifts, and a power of two that is no less.
  double longest = 0, metres = 1;
  double relative;
  /// That of the changes, which are then added in fp64.
  Format format = Format::fp64;
  /// The greatest tan δλ, which a move reaches only within some 800 km of a pole.
  double widest_turn;
  /// Whether all the shifts are similarities, and whether any is more than a translation.
  bool similar = true, turns = false;
  double meridian = 0, reach = 3.2;
  std::list<Radii> all_radii;
  std::optional<Series> lam_sine, lam_cosine, phi_sine, phi_cosine, arctangent, half_tangent;
};

ShiftPath::ShiftPath(std::span<const SmallShift> shifts, const std::optional<Bounds>& area,
                     double tolerance) {
  const Untraced untraced;
  terms_ = std::make_unique<const Terms>(shifts, area, std::max(tolerance, 2e-9));
}

ShiftPath::~ShiftPath() = default;

void ShiftPath::apply(const SmallShift& shift, HotPath& path) const {
  const Terms& terms = *terms_;
  const Radii& radii = *terms.radii_of(shift);
  Point& point = path.point;
  const Real &phi = point.y, &h = point.z;
  const SinCos lam = terms.longitude(point.x);
  const Real to_poles = fma(-phi, phi, square(half_pi));
  std::optional<UseFormat> format(std::in_place, terms.format);
  const Real s = phi * (*terms.phi_sine)(phi), c = to_poles * (*terms.phi_cosine)(phi);
  const Real normal = radii.normal(s), p = (normal + h) * c, z = fma(normal, shift.from.one_es, h) * s;
  const Move move = terms.similar ? terms.by_similarity(shift.similarity.value(), lam, p, z)
                                  : terms.by_stages(shift, lam, p, z, path);

  const Real t = move.east / (p + move.out);
  const Real widening = add_product(move.east * t, (*terms.half_tangent)(t), move.out);
  const Real north = fma(c, add_product(s, radii.tilt(s), move.up), -(s * widening));
  const Real rise = fma(c, widening, s * move.up), lift = rise + h;
  const Real per_radius = radii.reciprocal(fma(lift, 1 / radii.mean_radius, radii.excess(s))),
             u = north * per_radius;
  const Real product = s * c, k = add_product(product * per_radius, radii.slope(s), 0);
  const Real bend = add_product(u, radii.cubic(s), k);
  Real turn = add_product(-(u * u), bend, u);
  Real climb = fma(north * u, fma(-u, fma(k, 1. / 3, u * 0.125), 0.5), rise + radii.gap(s));

  // Bowring's error is at most e⁶·h² / 5a, and counts only high above the ellipsoid or deep below it.
  const double a = shift.to.a.value(), highest = greatest_height * a;
  const double harmless = std::sqrt(5 * a * radii.allowed / std::pow(shift.to.es.value(), 3));
  const Real rough_height = lift + radii.rough_gap(s);
  const auto add_bowring_error = [&] {
    const Real error = radii.bowring(s) * square(product * (rough_height * per_radius));
    turn = fma(error, product * per_radius, turn);
    climb = fma(error, s * s, climb);
  };
  const bool has_heights = h.is_varying() || h != 0;
  if (has_heights) path.require(abs(rough_height) < Real::uniform(highest));
  if (harmless < (has_heights ? highest : terms.similar ? terms.longest : 2 * terms.metres)) {
    region(Frequency::fallback, has_heights ? true : abs(rough_height) > Real::uniform(harmless),
           {turn, climb}, add_bowring_error);
  }

  path.require(abs(t) < terms.widest_turn);
  const Real ratio = (*terms.arctangent)(t), step = t * ratio;
  format.reset();
  const Real new_lam = terms.format == Format::fp64 ? fma(t, ratio, point.x) : point.x + step;
  const Real margin = Real::uniform(HotPath::margin + 100 * radii.allowed / a);
  path.require((abs(phi) < farthest_latitude) & (abs(new_lam) < pi - margin));
  path.set_geographic(new_lam, phi + turn, 0, true);
  point.z = h + climb;
  path.assume_finite();
}

}  // namespace warpsmith::projections
