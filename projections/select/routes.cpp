#include "projections/select/routes.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <map>
#include <ranges>

namespace warpsmith::projections {
namespace {

using Region = ChoiceRules::Region;

constexpr int most_regions_tried = 3, most_attempts = most_regions_tried + 1;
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

bool displaces(ChoiceRules::Tie tie, const Region& later, const Region& earlier) {
  if (later.offshore) return false;
  // Nothing is more accurate than an earlier region of unknown accuracy.
  if (later.accuracy != earlier.accuracy) {
    return later.accuracy && earlier.accuracy && *later.accuracy < *earlier.accuracy;
  }
  if (tie == ChoiceRules::Tie::smaller_size) {
    return later.size < earlier.size && (!later.unnamed || earlier.unnamed) && !earlier.favoured;
  }
  // The boxes of the source decide, whichever the direction.
  const Bounds &inner = later.source, &outer = earlier.source;
  return later.accuracy && inner.xmin > outer.xmin && inner.ymin > outer.ymin && inner.xmax < outer.xmax &&
         inner.ymax < outer.ymax;
}

/// The candidates that a point tries when it lies in these regions, which are in their order.
std::vector<int> attempts(const ChoiceRules& rules, std::vector<int> holding) {
  std::vector<int> tried;
  const auto add = [&](int candidate) {
    if (std::ranges::find(tried, candidate) == tried.end()) tried.push_back(candidate);
  };
  for (int round = 0; round < most_regions_tried && !holding.empty(); ++round) {
    auto best = holding.begin();
    for (auto other = best + 1; other != holding.end(); ++other) {
      if (displaces(rules.tie, rules.regions[*other], rules.regions[*best])) best = other;
    }
    const int candidate = rules.regions[*best].candidate;
    if (candidate == ChoiceRules::refused) return tried;
    add(candidate);
    if (!rules.retries) return tried;
    holding.erase(best);
  }
  if (rules.last_resort != ChoiceRules::refused) add(rules.last_resort);
  return tried;
}

/// Gives each new candidate the next case.
std::uint64_t encode(const std::vector<int>& tried, std::vector<int>& candidates) {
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

}  // namespace

Routes find_routes(const ChoiceRules& rules, Direction direction) {
  std::vector<Span> x_spans, y_spans;
  for (const Region& region : rules.regions) {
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
        for (auto bits = rows.members[row][word] & columns.members[column][word]; bits != 0; bits &= bits - 1)
          holding.push_back(static_cast<int>(word) * 64 + std::countr_zero(bits));
      }
      if (cells.empty() || holding != previous) {
        lists.push_back(attempts(rules, holding));
        std::swap(holding, previous);
      }
      cells.push_back(std::ssize(lists) - 1);
      const double share = rows.shares[row] * columns.shares[column];
      if (share > 0 && !lists.back().empty()) shares[lists.back().front()] += share;
    }
  }

  std::vector<int> candidates;
  std::ranges::copy(shares | std::views::keys, std::back_inserter(candidates));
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

}  // namespace warpsmith::projections
