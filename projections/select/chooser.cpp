// proj_trans scans every box for every point. The outcome is the same throughout each cell between the boxes'
// edges, so the scan is done here once a cell, when planning, and a kernel only has to find a point's cell.
#include "projections/select/chooser.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <map>
#include <mutex>

#include "base/fail.h"
#include "emit/trace/tracer.h"
#include "projections/math/cell_map.h"

namespace warpsmith::projections {
namespace {

using Region = ChoiceRules::Region;

/// A route is the cases that a point tries, in 16-bit fields from the low locator. `stop` ends it.
constexpr int most_regions_tried = 3, most_attempts = most_regions_tried + 1, field_bits = 16;
constexpr std::int64_t stop = (1 << field_bits) - 1;

/// With this share of the focus, a candidate is worth a test of its own before the search.
constexpr double dominant_share = 0.8;

/// A region along one axis.
struct Span {
  double low, high;
  /// Data is expected where some operation has a known accuracy. The box around those is the focus.
  bool in_focus;
};

/// The boxes' edges along one axis. For each cell between them, the set of regions that span it, and its
/// share of the focus.
struct Bands {
  std::vector<double> lines, shares;
  std::vector<std::vector<std::uint64_t>> members;

  explicit Bands(const std::vector<Span>& spans) {
    double least = DBL_MAX, greatest = -DBL_MAX;
    for (const auto& [low, high, in_focus] : spans) {
      if (low > -DBL_MAX) lines.push_back(low);
      if (high < DBL_MAX) lines.push_back(std::nextafter(high, INFINITY));
      if (in_focus && std::isfinite(high - low))
        least = std::min(least, low), greatest = std::max(greatest, high);
    }
    std::ranges::sort(lines);
    lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
    for (std::size_t cell = 0; cell <= lines.size(); ++cell) {
      const double start = cell == 0 ? -DBL_MAX : lines[cell - 1];
      const double end = cell == lines.size() ? DBL_MAX : lines[cell];
      shares.push_back(
          start >= least && start < greatest ? (std::min(end, greatest) - start) / (greatest - least) : 0);
      auto& set = members.emplace_back(spans.size() / 64 + 1);
      for (std::size_t i = 0; i < spans.size(); ++i) {
        if (spans[i].low <= start && start <= spans[i].high) set[i / 64] |= std::uint64_t{1} << i % 64;
      }
    }
  }
};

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
    // Where nearly all points take the first case, a few comparisons spare them the search.
    std::optional<Mask> settled =
        routes.usual == 1 ? plainly_first(direction, point.x, point.y) : std::nullopt;
    const bool only_wraps = locator.wrapped && locator.locate.empty();
    Word index = settled ? 0 : index_at(only_wraps ? point : located(direction, point));
    if (!settled) settled = only_wraps ? abs(*locator.wrapped == 0 ? point.x : point.y) <= 180 : Mask(true);
    region(Frequency::fallback, !*settled, {index}, [&] { index = index_at(located(direction, point)); });
    return {index, routes.candidates, routes.usual};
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
  struct Routes {
    /// The candidate of each case. Those that no point can reach have none, and are never compiled.
    std::vector<int> candidates;
    CellMap first, whole;
    int longest;
    /// The cases are in the order of their shares of the focus, and this many have a share to speak of.
    int usual;
  };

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

  bool displaces(const Region& later, const Region& earlier) const {
    if (later.offshore) return false;
    // Nothing is more accurate than an earlier region of unknown accuracy.
    if (later.accuracy != earlier.accuracy) {
      return later.accuracy && earlier.accuracy && *later.accuracy < *earlier.accuracy;
    }
    if (rules_.tie == ChoiceRules::Tie::smaller_size) {
      return later.size < earlier.size && (!later.unnamed || earlier.unnamed) && !earlier.favoured;
    }
    // The boxes of the source decide, whichever the direction.
    const Bounds &inner = later.source, &outer = earlier.source;
    return later.accuracy && inner.xmin > outer.xmin && inner.ymin > outer.ymin && inner.xmax < outer.xmax &&
           inner.ymax < outer.ymax;
  }

  /// The candidates that a point tries when it lies in these regions, which are in their order.
  std::vector<int> attempts(std::vector<int> holding) const {
    std::vector<int> tried;
    const auto add = [&](int candidate) {
      if (std::ranges::find(tried, candidate) == tried.end()) tried.push_back(candidate);
    };
    for (int round = 0; round < most_regions_tried && !holding.empty(); ++round) {
      auto best = holding.begin();
      for (auto other = best + 1; other != holding.end(); ++other) {
        if (displaces(rules_.regions[*other], rules_.regions[*best])) best = other;
      }
      const int candidate = rules_.regions[*best].candidate;
      if (candidate == ChoiceRules::refused) return tried;
      add(candidate);
      if (!rules_.retries) return tried;
      holding.erase(best);
    }
    if (rules_.last_resort != ChoiceRules::refused) add(rules_.last_resort);
    return tried;
  }

  Routes find_routes(Direction direction) const {
    std::vector<Span> x_spans, y_spans;
    for (const Region& region : rules_.regions) {
      const Bounds& box = direction == Direction::forward ? region.source : region.target;
      x_spans.push_back({box.xmin, box.xmax, region.accuracy.has_value()});
      y_spans.push_back({box.ymin, box.ymax, region.accuracy.has_value()});
    }
    const Bands columns(x_spans), rows(y_spans);

    // Neighbouring cells that lie in the same regions share an entry of `lists`.
    std::vector<std::vector<int>> lists;
    std::vector<std::int64_t> cells;
    std::map<int, double> shares;
    std::vector<int> holding, previous;
    for (std::size_t row = 0; row < rows.members.size(); ++row) {
      for (std::size_t column = 0; column < columns.members.size(); ++column) {
        holding.clear();
        for (std::size_t word = 0; word < rows.members[row].size(); ++word) {
          for (auto bits = rows.members[row][word] & columns.members[column][word]; bits != 0;
               bits &= bits - 1)
            holding.push_back(static_cast<int>(word) * 64 + std::countr_zero(bits));
        }
        if (cells.empty() || holding != previous) {
          lists.push_back(attempts(holding));
          std::swap(holding, previous);
        }
        cells.push_back(std::ssize(lists) - 1);
        const double share = rows.shares[row] * columns.shares[column];
        if (share > 0 && !lists.back().empty()) shares[lists.back().front()] += share;
      }
    }

    std::vector<int> candidates;
    for (const auto& [candidate, share] : shares) candidates.push_back(candidate);
    std::ranges::stable_sort(candidates, std::greater(), [&](int candidate) { return shares[candidate]; });
    const bool dominant = !shares.empty() && shares[candidates.front()] >= dominant_share;
    const int usual = dominant ? 1 : shares.empty() ? INT_MAX : static_cast<int>(shares.size());
    std::vector<std::int64_t> routes, first, whole;
    int longest = 0;
    for (const std::vector<int>& tried : lists) {
      longest = std::max(longest, static_cast<int>(tried.size()));
      routes.push_back(static_cast<std::int64_t>(encode(tried, candidates)));
    }
    for (const std::int64_t list : cells) {
      whole.push_back(routes[list]);
      first.push_back(routes[list] & stop);
    }
    return {std::move(candidates), CellMap(columns.lines, rows.lines, first),
            CellMap(columns.lines, rows.lines, whole), longest, usual};
  }

  /// Gives each new candidate the next case.
  static std::uint64_t encode(const std::vector<int>& tried, std::vector<int>& candidates) {
    std::uint64_t route = 0;
    for (std::size_t i = 0; i < most_attempts; ++i) {
      std::uint64_t field = stop;
      if (i < tried.size()) {
        field = std::ranges::find(candidates, tried[i]) - candidates.begin();
        if (field == candidates.size()) candidates.push_back(tried[i]);
      }
      route |= field << (i * field_bits);
    }
    return route;
  }

  /// Most callers go one way only, so a direction is worked out when it is first wanted.
  const Routes& routes_for(Direction direction) const {
    const int index = direction == Direction::forward ? 0 : 1;
    std::call_once(found_[index], [&] { routes_[index] = find_routes(direction); });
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
