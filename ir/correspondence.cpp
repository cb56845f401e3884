// Lines are first aligned by keys that ignore names but follow the flow of values. Each aligned pair then
// votes for the symbols that stand in the same places.
#include "ir/correspondence.h"

#include <algorithm>
#include <numeric>

#include "ir/align.h"

namespace warpsmith::ptx {
namespace {

/// Computes the keys of lines. A symbol is known by the line that mentions it first, or last.
class KeyMaker {
 public:
  explicit KeyMaker(const Listing& listing) : listing_(listing), colors_(listing.symbols.size()) {}

  /// With `deep`, a key depends on all that leads to the line; without, on its direct neighbours' shapes.
  Keys flow_keys(const LineIndices& lines, bool backward, bool deep) {
    Keys keys(lines.size());
    for (size_t step = 0; step < lines.size(); ++step) {
      const size_t at = backward ? lines.size() - 1 - step : step;
      const auto symbols = listing_.symbols_of(lines[at]);
      const std::uint64_t shape = mix(1, listing_.lines[lines[at]].shape);
      std::uint64_t key = shape;
      for (const SymbolId symbol : symbols) key = mix(key, colors_[symbol]);
      keys[at] = key;
      // Parameters of one type are told apart by their order.
      const bool ordered = !backward && listing_.lines[lines[at]].role == Line::Role::parameter;
      std::uint64_t color = deep ? mix(key, ordered ? at : 0) : shape;
      for (const SymbolId symbol : symbols) {
        color = mix(color, 1);
        if (colors_[symbol] == 0) colors_[symbol] = color | 1;
      }
    }
    for (const std::uint32_t line : lines) {
      for (const SymbolId symbol : listing_.symbols_of(line)) colors_[symbol] = 0;
    }
    // A label is known by what it labels, so that a redirected branch does not look like moved labels.
    for (size_t at = lines.size(); at-- > 1;) {
      if (listing_.lines[lines[at - 1]].role == Line::Role::label) keys[at - 1] = mix(3, keys[at]);
    }
    return keys;
  }

  /// From the most telling to the least.
  std::vector<Keys> levels(const LineIndices& lines) {
    std::vector<Keys> levels(5);
    levels[1] = flow_keys(lines, false, true);
    levels[2] = flow_keys(lines, true, true);
    levels[3] = flow_keys(lines, false, false);
    levels[0].resize(lines.size());
    levels[4].resize(lines.size());
    for (size_t i = 0; i < lines.size(); ++i) {
      levels[0][i] = mix(levels[1][i], levels[2][i]);
      levels[4][i] = listing_.lines[lines[i]].shape;
    }
    return levels;
  }

 private:
  const Listing& listing_;
  std::vector<std::uint64_t> colors_;
};

/// A function with a body, on its way to a partner.
struct Candidate {
  const Function* function;
  std::uint64_t body = 0;
  std::array<std::uint32_t, 32> opcode_histogram = {};
  const Function* partner = nullptr;
};

std::vector<Candidate> candidates(const Listing& listing, KeyMaker& keys) {
  std::vector<Candidate> result;
  for (const Function& function : listing.functions) {
    if (!function.defined) continue;
    Candidate& candidate = result.emplace_back(Candidate{&function});
    for (const std::uint64_t key : keys.flow_keys(lines_of(&function), false, true)) {
      candidate.body = mix(candidate.body, key);
    }
    for (size_t line = function.first_line; line < function.end_line; ++line) {
      if (listing.lines[line].role != Line::Role::instruction) continue;
      const size_t hash = std::hash<std::string_view>()(listing.opcode_of(line));
      ++candidate.opcode_histogram[hash % candidate.opcode_histogram.size()];
    }
  }
  return result;
}

using Candidates = std::vector<Candidate*>;

void pair_up(Candidate& one, Candidate& other) {
  one.partner = other.function;
  other.partner = one.function;
}

/// Groups the unpaired candidates by a key, and hands each group's two sides to `pair`.
template <class Key, class Pair>
void pair_by(std::vector<Candidate>& old_side, std::vector<Candidate>& new_side, Key key, Pair pair) {
  std::unordered_map<std::uint64_t, std::pair<Candidates, Candidates>> groups;
  for (Candidate& candidate : old_side) {
    if (!candidate.partner) groups[key(candidate)].first.push_back(&candidate);
  }
  for (Candidate& candidate : new_side) {
    if (!candidate.partner) groups[key(candidate)].second.push_back(&candidate);
  }
  for (auto& [shared_key, group] : groups) pair(group.first, group.second);
}

void pair_in_order(const Candidates& one, const Candidates& other) {
  for (size_t i = 0; i < std::min(one.size(), other.size()); ++i) pair_up(*one[i], *other[i]);
}

/// Keeps the order, and skips the surplus of the longer side where the instruction mix fits worst.
void pair_by_likeness(const Candidates& one, const Candidates& other) {
  if (one.size() > other.size()) return pair_by_likeness(other, one);
  constexpr size_t lookahead = 64;
  size_t next = 0;
  for (size_t i = 0; i < one.size(); ++i) {
    const auto distance = [&](const Candidate* candidate) {
      std::uint64_t sum = 0;
      for (size_t bucket = 0; bucket < candidate->opcode_histogram.size(); ++bucket) {
        sum += std::abs(std::int64_t{candidate->opcode_histogram[bucket]} - one[i]->opcode_histogram[bucket]);
      }
      return sum;
    };
    const size_t spare = std::min((other.size() - next) - (one.size() - i), lookahead);
    const auto best =
        std::ranges::min_element(other.begin() + next, other.begin() + next + spare + 1, {}, distance);
    pair_up(*one[i], **best);
    next = best - other.begin() + 1;
  }
}

/// Template instances often have equal bodies. Their place among the others tells which of them has changed.
void pair_twins_by_place(std::vector<Candidate>& old_side, std::vector<Candidate>& new_side) {
  const auto keys_of = [](const std::vector<Candidate>& side, bool is_old) {
    Keys keys;
    keys.reserve(side.size());
    for (const Candidate& candidate : side) {
      const Function* old_function = is_old ? candidate.function : candidate.partner;
      keys.push_back(candidate.partner ? mix(4, old_function->first_line) : candidate.body);
    }
    return keys;
  };
  const Keys old_keys = keys_of(old_side, true);
  const Keys new_keys = keys_of(new_side, false);
  for (const Match match : align({&old_keys, 1}, {&new_keys, 1})) {
    Candidate& one = old_side[match.old_index];
    Candidate& other = new_side[match.new_index];
    if (!one.partner && !other.partner) pair_up(one, other);
  }
}

/// Whether nothing outside the module can name the function.
bool is_private(const Candidate& candidate) {
  const Node node = candidate.function->node;
  return !candidate.function->entry && !node.has_keyword(".visible") && !node.has_keyword(".weak");
}

/// Whether a private function of one side has a name that the other side lacks.
bool has_own_private_name(const std::vector<Candidate>& side, const std::vector<Candidate>& other) {
  std::unordered_set<std::string_view> names;
  for (const Candidate& candidate : other) names.insert(candidate.function->node.name());
  return std::ranges::any_of(side, [&](const Candidate& candidate) {
    return is_private(candidate) && !names.contains(candidate.function->node.name());
  });
}

std::vector<FunctionPair> pair_functions(std::vector<Candidate> old_side, std::vector<Candidate> new_side) {
  const auto body = [](const Candidate& candidate) { return candidate.body; };
  const auto name = [](const Candidate& candidate) {
    return std::hash<std::string_view>()(candidate.function->node.name());
  };
  // Names come before bodies: two kernels that trade bodies have both changed. Only where the private
  // functions have been renamed may one of their names have been handed to another.
  const bool renamed = has_own_private_name(old_side, new_side) && has_own_private_name(new_side, old_side);
  pair_by(old_side, new_side, name, [&](const Candidates& one, const Candidates& other) {
    if (!renamed || (!one.empty() && !is_private(*one[0]))) pair_in_order(one, other);
  });
  pair_by(old_side, new_side, body, [](const Candidates& one, const Candidates& other) {
    if (one.size() == other.size()) pair_in_order(one, other);
  });
  pair_by(old_side, new_side, name, pair_in_order);
  pair_twins_by_place(old_side, new_side);
  pair_by(old_side, new_side, body, pair_in_order);
  pair_by(
      old_side, new_side, [](const Candidate& candidate) { return candidate.function->entry; },
      pair_by_likeness);

  std::vector<FunctionPair> pairs;
  pairs.reserve(old_side.size());
  for (const Candidate& candidate : old_side) pairs.push_back({candidate.function, candidate.partner});
  for (const Candidate& candidate : new_side) {
    if (!candidate.partner) pairs.push_back({nullptr, candidate.function});
  }
  return pairs;
}

class Election {
 public:
  Election(const Listing& old_listing, const Listing& new_listing)
      : old_(old_listing),
        new_(new_listing),
        old_symbol_(new_listing.symbols.size(), no_symbol),
        taken_(old_listing.symbols.size()),
        seen_(old_listing.symbols.size()) {}

  void elect(SymbolId old_symbol, SymbolId new_symbol) {
    if (taken_[old_symbol] || old_symbol_[new_symbol] != no_symbol) return;
    taken_[old_symbol] = true;
    old_symbol_[new_symbol] = old_symbol;
  }

  void vote(std::uint32_t old_line, std::uint32_t new_line) {
    const auto old_symbols = old_.symbols_of(old_line);
    const auto new_symbols = new_.symbols_of(new_line);
    if (old_symbols.size() != new_symbols.size()) return;
    const bool alike = old_.lines[old_line].shape == new_.lines[new_line].shape;
    const Line::Role role = old_.lines[old_line].role;
    for (size_t i = 0; i < old_symbols.size(); ++i) {
      const Symbol& one = old_.symbols[old_symbols[i]];
      const Symbol& other = new_.symbols[new_symbols[i]];
      if (one.stem != other.stem || one.module_level != other.module_level) continue;
      // A definition breaks a tie with a use, so that the difference shows at the use.
      const bool defines = role != Line::Role::instruction || (one.scalar_register && !seen_[old_symbols[i]]);
      seen_[old_symbols[i]] = true;
      const std::uint32_t weight = !alike ? 1 : defines ? 6 : 4;
      (one.module_level ? module_votes_ : local_votes_).push_back({old_symbols[i], new_symbols[i], weight});
    }
  }

  void count_local_votes() { count(local_votes_); }

  std::vector<SymbolId> finish() && {
    count(module_votes_);
    return std::move(old_symbol_);
  }

 private:
  struct Vote {
    SymbolId old_symbol;
    SymbolId new_symbol;
    std::uint32_t weight;
  };

  void count(std::vector<Vote>& votes) {
    const auto ballot = [](const Vote& vote) {
      return std::uint64_t{vote.old_symbol} << 32 | vote.new_symbol;
    };
    std::ranges::sort(votes, {}, ballot);
    size_t distinct = 0;
    for (const Vote vote : votes) {
      if (distinct > 0 && ballot(votes[distinct - 1]) == ballot(vote)) {
        votes[distinct - 1].weight += vote.weight;
      } else {
        votes[distinct++] = vote;
      }
    }
    votes.resize(distinct);
    std::ranges::sort(votes, {}, [&](const Vote& vote) { return std::pair(~vote.weight, ballot(vote)); });
    // The heaviest votes now come first.
    for (const Vote vote : votes) elect(vote.old_symbol, vote.new_symbol);
    votes.clear();
  }

  const Listing& old_;
  const Listing& new_;
  std::vector<SymbolId> old_symbol_;
  std::vector<bool> taken_;
  std::vector<bool> seen_;
  std::vector<Vote> local_votes_;
  std::vector<Vote> module_votes_;
};

}  // namespace

LineIndices lines_of(const Function* function) {
  if (!function) return {};
  LineIndices lines(function->end_line - function->first_line);
  std::iota(lines.begin(), lines.end(), function->first_line);
  return lines;
}

LineIndices outer_lines(const Listing& listing, const std::function<bool(const Function&)>& include) {
  LineIndices lines;
  std::uint32_t next = 0;
  for (const Function& function : listing.functions) {
    if (!function.defined) continue;
    while (next < function.first_line) lines.push_back(next++);
    if (include(function)) lines.push_back(next);
    next = function.end_line;
  }
  while (next < listing.lines.size()) lines.push_back(next++);
  return lines;
}

Correspondence correspond(const Listing& old_listing, const Listing& new_listing) {
  KeyMaker old_keys(old_listing);
  KeyMaker new_keys(new_listing);
  std::vector<FunctionPair> pairs =
      pair_functions(candidates(old_listing, old_keys), candidates(new_listing, new_keys));
  Election election(old_listing, new_listing);
  if (old_listing.mentions.empty()) return {std::move(pairs), std::move(election).finish()};

  const auto poll = [&](const LineIndices& old_lines, const LineIndices& new_lines) {
    std::vector<Match> matches = align(old_keys.levels(old_lines), new_keys.levels(new_lines));
    matches.push_back(
        {static_cast<std::uint32_t>(old_lines.size()), static_cast<std::uint32_t>(new_lines.size())});
    Match from = {0, 0};
    for (const Match to : matches) {
      // Unmatched runs of equal length are likely the same lines, edited.
      if (to.old_index - from.old_index != to.new_index - from.new_index) from = to;
      while (from.old_index <= to.old_index && from.old_index < old_lines.size()) {
        election.vote(old_lines[from.old_index++], new_lines[from.new_index++]);
      }
    }
    election.count_local_votes();
  };
  const auto no_function = [](const Function&) { return false; };
  poll(outer_lines(old_listing, no_function), outer_lines(new_listing, no_function));
  for (const auto& [old_function, new_function] : pairs) {
    if (!old_function || !new_function) continue;
    if (old_function->symbol != no_symbol && new_function->symbol != no_symbol) {
      election.elect(old_function->symbol, new_function->symbol);
    }
    poll(lines_of(old_function), lines_of(new_function));
  }
  return {std::move(pairs), std::move(election).finish()};
}

}  // namespace warpsmith::ptx
