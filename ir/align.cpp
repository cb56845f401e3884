// Keys that occur once on each side anchor the alignment (Cohen's patience method). What is left between
// anchors goes to Myers's greedy search, cut off at a fixed number of edits to bound the cost.
#include "ir/align.h"

#include <algorithm>
#include <bit>

namespace warpsmith::ptx {
namespace {

struct Gap {
  std::uint32_t old_begin, old_end, new_begin, new_end;

  bool one_sided() const { return old_begin == old_end || new_begin == new_end; }
};

/// The longest chain that ascends on both sides, of matches that are sorted by the old side.
std::vector<Match> longest_chain(const std::vector<Match>& matches) {
  std::vector<int> ends;
  std::vector<int> previous(matches.size());
  for (size_t i = 0; i < matches.size(); ++i) {
    const auto place = std::ranges::lower_bound(ends, matches[i].new_index, {},
                                                [&](int end) { return matches[end].new_index; });
    previous[i] = place == ends.begin() ? -1 : place[-1];
    if (place == ends.end()) {
      ends.push_back(i);
    } else {
      *place = i;
    }
  }
  std::vector<Match> chain(ends.size());
  int at = ends.empty() ? -1 : ends.back();
  for (size_t i = chain.size(); i-- > 0; at = previous[at]) chain[i] = matches[at];
  return chain;
}

std::vector<Match> anchors(const Keys& old_keys, const Keys& new_keys, Gap gap) {
  constexpr std::uint32_t none = ~0U;
  constexpr std::uint32_t several = none - 1;
  struct Slot {
    std::uint32_t old_index = none;
    std::uint32_t new_index = none;
  };
  std::vector<Slot> slots(std::bit_ceil(2 * size_t{gap.old_end - gap.old_begin}));
  const auto slot_of = [&](std::uint64_t key) -> Slot& {
    for (size_t at = mix(0, key) >> 20;; ++at) {
      Slot& slot = slots[at & (slots.size() - 1)];
      if (slot.old_index == none || old_keys[slot.old_index] == key) return slot;
    }
  };
  for (std::uint32_t i = gap.old_begin; i < gap.old_end; ++i) {
    Slot& slot = slot_of(old_keys[i]);
    slot = {i, slot.old_index == none ? none : several};
  }
  for (std::uint32_t i = gap.new_begin; i < gap.new_end; ++i) {
    Slot& slot = slot_of(new_keys[i]);
    if (slot.old_index != none) slot.new_index = slot.new_index == none ? i : several;
  }
  std::vector<Match> unique;
  for (std::uint32_t i = gap.old_begin; i < gap.old_end; ++i) {
    const std::uint32_t partner = slot_of(old_keys[i]).new_index;
    if (partner < several) unique.push_back({i, partner});
  }
  return longest_chain(unique);
}

class Aligner {
 public:
  Aligner(std::span<const Keys> old_levels, std::span<const Keys> new_levels)
      : old_levels_(old_levels), new_levels_(new_levels) {}

  std::vector<Match> run() && {
    fill({0, static_cast<std::uint32_t>(old_levels_[0].size()), 0,
          static_cast<std::uint32_t>(new_levels_[0].size())},
         0, 0);
    return std::move(matches_);
  }

 private:
  /// A key that repeats in a gap may be unique in a part of it, but each round costs a pass.
  static constexpr int rounds_a_level = 2;
  static constexpr int max_edits = 96;

  void fill(Gap gap, size_t level, int round) {
    const Keys& old_keys = old_levels_[level];
    const Keys& new_keys = new_levels_[level];
    while (!gap.one_sided() && old_keys[gap.old_begin] == new_keys[gap.new_begin]) {
      matches_.push_back({gap.old_begin++, gap.new_begin++});
    }
    const Gap whole = gap;
    while (!gap.one_sided() && old_keys[gap.old_end - 1] == new_keys[gap.new_end - 1]) {
      --gap.old_end;
      --gap.new_end;
    }
    if (!gap.one_sided()) fill_middle(gap, level, round);
    while (gap.old_end < whole.old_end) matches_.push_back({gap.old_end++, gap.new_end++});
  }

  void fill_middle(Gap gap, size_t level, int round) {
    std::vector<Match> fixed;
    if (round < rounds_a_level) fixed = anchors(old_levels_[level], new_levels_[level], gap);
    if (fixed.empty() && level + 1 < old_levels_.size()) return fill(gap, level + 1, 0);
    if (fixed.empty()) {
      while (!gap.one_sided()) search(gap);
      return;
    }
    for (const Match anchor : fixed) {
      fill({gap.old_begin, anchor.old_index, gap.new_begin, anchor.new_index}, level, round + 1);
      matches_.push_back(anchor);
      gap.old_begin = anchor.old_index + 1;
      gap.new_begin = anchor.new_index + 1;
    }
    fill(gap, level, round + 1);
  }

  /// How far along the old side `edits` edits reach on a diagonal (old minus new); negative for nowhere.
  std::int64_t& reach(int edits, int diagonal) {
    return reach_[edits * (edits + 1) / 2 + (diagonal + edits) / 2];
  }

  struct Step {
    std::int64_t start;
    int from_diagonal;
  };

  /// The better of the insertion and the deletion that lead onto a diagonal.
  Step last_edit(int edits, int diagonal, Gap gap) {
    if (edits == 0) return {0, 0};
    Step best = {-1, 0};
    if (diagonal < edits) {
      const std::int64_t x = reach(edits - 1, diagonal + 1);
      if (x >= 0 && x - diagonal <= gap.new_end - gap.new_begin) best = {x, diagonal + 1};
    }
    if (diagonal > -edits) {
      const std::int64_t x = reach(edits - 1, diagonal - 1);
      if (x >= 0 && x < gap.old_end - gap.old_begin && x >= best.start) best = {x + 1, diagonal - 1};
    }
    return best;
  }

  /// Follows the path that gets furthest within `max_edits`, and shrinks the gap to what lies after it.
  void search(Gap& gap) {
    const std::uint64_t* const old_keys = old_levels_.back().data() + gap.old_begin;
    const std::uint64_t* const new_keys = new_levels_.back().data() + gap.new_begin;
    const std::int64_t old_size = gap.old_end - gap.old_begin;
    const std::int64_t new_size = gap.new_end - gap.new_begin;
    reach_.resize((max_edits + 1) * (max_edits + 2) / 2);

    std::int64_t progress = -1;
    int edits = 0;
    int diagonal = 0;
    for (int d = 0; d <= max_edits && progress < old_size + new_size; ++d) {
      for (int k = -d; k <= d; k += 2) {
        std::int64_t x = last_edit(d, k, gap).start;
        while (x >= 0 && x < old_size && x - k < new_size && old_keys[x] == new_keys[x - k]) ++x;
        reach(d, k) = x;
        // Among equals, stay near the middle, so that lines that have nothing in common pair off.
        const bool better =
            2 * x - k > progress || (2 * x - k == progress && std::abs(k) < std::abs(diagonal));
        if (x < 0 || !better) continue;
        progress = 2 * x - k;
        edits = d;
        diagonal = k;
      }
    }

    const Gap before = gap;
    gap.old_begin += reach(edits, diagonal);
    gap.new_begin += reach(edits, diagonal) - diagonal;
    const size_t first_match = matches_.size();
    for (; edits >= 0; --edits) {
      const Step step = last_edit(edits, diagonal, before);
      for (std::int64_t x = reach(edits, diagonal); x-- > step.start;) {
        matches_.push_back({static_cast<std::uint32_t>(before.old_begin + x),
                            static_cast<std::uint32_t>(before.new_begin + x - diagonal)});
      }
      diagonal = step.from_diagonal;
    }
    std::reverse(matches_.begin() + first_match, matches_.end());
  }

  std::span<const Keys> old_levels_;
  std::span<const Keys> new_levels_;
  std::vector<Match> matches_;
  std::vector<std::int64_t> reach_;
};

}  // namespace

std::vector<Match> align(std::span<const Keys> old_levels, std::span<const Keys> new_levels) {
  return Aligner(old_levels, new_levels).run();
}

}  // namespace warpsmith::ptx
