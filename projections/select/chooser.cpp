// The kernel's side of the choice: it finds a point's cell, and tries the candidates of that cell's route.
#include "projections/select/chooser.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <mutex>

#include "base/fail.h"
#include "emit/trace/tracer.h"
#include "projections/select/routes.h"

namespace warpsmith::projections {
namespace {

using Region = ChoiceRules::Region;

class BoxChooser : public Chooser {
 public:
  explicit BoxChooser(ChoiceRules rules) : rules_(std::move(rules)) {
    if (std::ssize(rules_.regions) >= stop) fail<Unsupported>("there are too many candidate operations");
  }

  void apply(Direction direction, Point& point,
             const std::function<void(const Choice&, Point&)>& run) const override {
    const Routes& routes = routes_for(direction);
    const Point given = point;
    const Point place = located(direction, given);
    // The operations between CRSs do not change the time. One that is known stays so, and rates fold.
    Variables variables = {point.x, point.y, point.z, point.failed};
    if (given.t.is_varying()) variables.emplace_back(point.t);

    Word current = routes.first.at(place.x, place.y);
    const auto attempt = [&] {
      Point trial = {given.x, given.y, given.z, given.t, false};
      run({current, routes.candidates}, trial);
      point.x = trial.x, point.y = trial.y, point.z = trial.z;
      if (given.t.is_varying()) point.t = trial.t;
      point.failed = trial.failed | !is_finite(trial.x);
    };
    if (routes.longest <= 1) {
      attempt();
    } else {
      Word shift = 0;
      Variables carried = variables;
      carried.insert(carried.end(), {current, shift});
      iterate(routes.longest, carried, [&] {
        attempt();
        shift = shift + field_bits;
        current = stop;
        when_rarely(point.failed, {current},
                    [&] { current = (routes.whole.at(place.x, place.y) >> shift) & stop; });
        return current != stop;
      });
    }
    point.failed |= given.failed;
  }

  Choice first_choice(Direction direction, const Point& point) const override {
    const Routes& routes = routes_for(direction);
    const auto index_at = [&](const Point& place) { return routes.first.at(place.x, place.y) & stop; };
    const ChoiceRules::Locator& locator = locator_for(direction);
    const auto search = [&] { return index_at(located(direction, point)); };
    const auto search_unless = [&](const Mask& settled, Word index) {
      region(Frequency::fallback, !settled, {index}, [&] { index = search(); });
      return Choice{index, routes.candidates, routes.usual};
    };
    // Where nearly all points take the first case, a few comparisons spare them the search.
    if (const auto first = routes.usual == 1 ? plainly_first(direction, point.x, point.y) : std::nullopt)
      return search_unless(*first, 0);
    if (!locator.wrapped || !locator.locate.empty()) return {search(), routes.candidates, routes.usual};
    // Only a longitude beyond ±180° has to be located first.
    const Word index = index_at(point);
    return search_unless(abs(*locator.wrapped == 0 ? point.x : point.y) <= 180, index);
  }

  Mask is_first_choice(Direction direction, int candidate, const Real& x, const Real& y) const override {
    const Routes& routes = routes_for(direction);
    const auto found = std::ranges::find(routes.candidates, candidate);
    if (found == routes.candidates.end() || !locator_for(direction).locate.empty()) return false;
    // This is asked for the points of a fit, which lie about the candidate's area. Unless that comes near the
    // antimeridian, none of them needs wrapping.
    const std::optional<int> wrapped = locator_for(direction).wrapped;
    const bool may_wrap = std::ranges::any_of(rules_.regions, [&](const Region& region) {
      const Bounds& box = direction == Direction::forward ? region.source : region.target;
      return region.candidate == candidate &&
             (wrapped == 0 ? std::max(-box.xmin, box.xmax) : std::max(-box.ymin, box.ymax)) > 150;
    });
    const Point given{x, y, 0, infinity, false}, place = may_wrap ? located(direction, given) : given;
    return routes.first.equals(found - routes.candidates.begin(), place.x, place.y);
  }

  std::vector<Territory> territories(Direction direction, const Bounds& box) const override {
    const ChoiceRules::Locator& locator = locator_for(direction);
    if (!locator.locate.empty()) return {{ChoiceRules::refused, box}};
    const Routes& routes = routes_for(direction);
    std::vector<Territory> found;
    for (const double turn : {0, -360, 360}) {
      std::array low = {box.xmin, box.ymin}, high = {box.xmax, box.ymax}, shift = {0.0, 0.0};
      if (const std::optional<int> axis = locator.wrapped) {
        shift[*axis] = turn;
        low[*axis] = std::max(low[*axis] - turn, -180.0);
        high[*axis] = std::min(high[*axis] - turn, 180.0);
      } else if (turn != 0) {
        break;
      }
      if (low[0] > high[0] || low[1] > high[1]) continue;
      for (const auto& [position, from, to] : routes.first.pieces(low, high)) {
        found.push_back({position == stop ? ChoiceRules::refused : routes.candidates[position],
                         {from[0] + shift[0], from[1] + shift[1], to[0] + shift[0], to[1] + shift[1]}});
      }
    }
    return found;
  }

 private:
  const ChoiceRules::Locator& locator_for(Direction direction) const {
    return direction == Direction::forward ? rules_.source : rules_.target;
  }

  Point located(Direction direction, Point point) const {
    const ChoiceRules::Locator& locator = locator_for(direction);
    for (const Stage& stage : locator.locate) stage.apply(point);
    if (locator.wrapped) {
      Real& longitude = *locator.wrapped == 0 ? point.x : point.y;
      when_rarely(abs(longitude) > 180, {longitude}, [&] { longitude -= 360 * rint(longitude / 360); });
    }
    return point;
  }

  /// Where the first case is the one tried first, apart from longitudes beyond ±180°.
  std::optional<Mask> plainly_first(Direction direction, const Real& x, const Real& y) const {
    const ChoiceRules::Locator& locator = locator_for(direction);
    if (!locator.locate.empty()) return std::nullopt;
    const CellMap& map = routes_for(direction).first;
    std::optional<Mask> found = map.plainly_equals(0, x, y);
    if (!found || !locator.wrapped) return found;
    const int axis = *locator.wrapped;
    const auto goes_beyond = [&](const CellMap::Piece& piece) {
      return piece.value == 0 && std::max(-piece.low[axis], piece.high[axis]) > 180;
    };
    if (std::ranges::any_of(map.pieces({-DBL_MAX, -DBL_MAX}, {DBL_MAX, DBL_MAX}), goes_beyond))
      *found &= abs(axis == 0 ? x : y) <= 180;
    return found;
  }

  /// Most callers go one way only, so a direction is worked out when it is first wanted.
  const Routes& routes_for(Direction direction) const {
    const int index = direction == Direction::forward ? 0 : 1;
    std::call_once(found_[index], [&] { routes_[index] = find_routes(rules_, direction); });
    return *routes_[index];
  }

  friend const ChoiceRules& projections::rules_of(const Chooser& chooser);

  ChoiceRules rules_;
  mutable std::array<std::once_flag, 2> found_;
  mutable std::array<std::optional<Routes>, 2> routes_;
};

}  // namespace

std::shared_ptr<const Chooser> make_chooser(ChoiceRules rules) {
  return std::make_shared<BoxChooser>(std::move(rules));
}

const ChoiceRules& rules_of(const Chooser& chooser) {
  return dynamic_cast<const BoxChooser&>(chooser).rules_;
}

}  // namespace warpsmith::projections
