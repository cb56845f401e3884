// Compares two listings line by line, once the new one's symbols are expressed as the old one's.
#include <algorithm>

#include "ir/align.h"
#include "ir/correspondence.h"
#include "ir/instructions.h"
#include "ir/names.h"

namespace warpsmith::ptx {
namespace {

using Change = DiffLine::Change;

/// Gains and losses by opcode, with the gravest category first.
class EffectTally {
 public:
  void add(EffectCategory category, std::string_view opcode, std::int64_t gain) {
    if (gain == 0) return;
    EffectChange& change = changes_[{category, opcode}];
    (gain > 0 ? change.gained : change.lost) += std::abs(gain);
  }

  std::vector<EffectChange> list() const {
    std::vector<EffectChange> list;
    list.reserve(changes_.size());
    for (const auto& [key, change] : changes_) {
      list.push_back(
          {std::string(to_string(key.first)), std::string(key.second), change.gained, change.lost});
    }
    return list;
  }

 private:
  std::map<std::pair<EffectCategory, std::string_view>, EffectChange> changes_;
};

class Comparison {
 public:
  Comparison(const Listing& old_listing, const Listing& new_listing, size_t context)
      : old_(old_listing),
        new_(new_listing),
        context_(context),
        link_(correspond(old_listing, new_listing)),
        old_names_(old_listing),
        fresh_numbers_(new_listing.symbols.size(), no_symbol) {
    for (SymbolId symbol = 0; symbol < old_.symbols.size(); ++symbol) {
      if (old_.symbols[symbol].module_level) old_module_names_.insert(old_.written_name(symbol));
    }
  }

  void run(Diff& diff) {
    compare_outer_lines(diff);
    for (const auto& [old_function, new_function] : link_.pairs) {
      const LineIndices old_lines = lines_of(old_function);
      const LineIndices new_lines = lines_of(new_function);
      DiffGroup group =
          compare(old_lines, new_lines, exact_keys(old_lines, false), exact_keys(new_lines, true), diff);
      if (old_function) group.old_name = old_function->node.name();
      if (new_function) group.new_name = new_function->node.name();
      if (old_function && new_function && old_function->entry && group.old_name != group.new_name) {
        diff.renamed_entries.push_back({group.old_name, group.new_name});
      }
      if (group.count > 0) diff.groups.push_back(std::move(group));
    }
    diff.effects = effects_.list();
  }

 private:
  struct Opcode {
    InstructionClass instruction_class;
    EffectCategory effect;
  };

  /// Each function on both sides stands among the outer lines as its first line, to show a change of order.
  void compare_outer_lines(Diff& diff) {
    std::unordered_map<const Function*, size_t> pair_of;
    for (size_t i = 0; i < link_.pairs.size(); ++i) {
      const auto [old_function, new_function] = link_.pairs[i];
      if (!old_function || !new_function) continue;
      pair_of[old_function] = pair_of[new_function] = i;
      stand_ins_[old_function->first_line] = new_function->first_line;
    }
    const auto lines_and_keys = [&](const Listing& listing, bool is_new) {
      LineIndices lines =
          outer_lines(listing, [&](const Function& function) { return pair_of.contains(&function); });
      Keys keys = exact_keys(lines, is_new);
      for (const Function& function : listing.functions) {
        if (!pair_of.contains(&function)) continue;
        keys[std::ranges::lower_bound(lines, function.first_line) - lines.begin()] =
            mix(2, pair_of[&function]);
      }
      return std::pair(std::move(lines), std::move(keys));
    };
    const auto [old_lines, old_keys] = lines_and_keys(old_, false);
    const auto [new_lines, new_keys] = lines_and_keys(new_, true);
    DiffGroup group = compare(old_lines, new_lines, old_keys, new_keys, diff);
    if (group.count > 0) diff.groups.push_back(std::move(group));
    stand_ins_.clear();
  }

  /// A new symbol without a counterpart gets a number that no old one has.
  std::uint64_t as_old(SymbolId symbol) const {
    return link_.old_symbol[symbol] != no_symbol ? link_.old_symbol[symbol]
                                                 : (std::uint64_t{1} << 32) + symbol;
  }

  Keys exact_keys(const LineIndices& lines, bool is_new) const {
    const Listing& listing = is_new ? new_ : old_;
    Keys keys;
    keys.reserve(lines.size());
    for (const std::uint32_t line : lines) {
      std::uint64_t key = mix(1, listing.lines[line].shape);
      for (const SymbolId symbol : listing.symbols_of(line)) key = mix(key, is_new ? as_old(symbol) : symbol);
      keys.push_back(key);
    }
    return keys;
  }

  /// The verdict never rests on a hash.
  bool same(std::uint32_t old_line, std::uint32_t new_line) const {
    if (const auto found = stand_ins_.find(old_line); found != stand_ins_.end())
      return found->second == new_line;
    return old_.lines[old_line].shape == new_.lines[new_line].shape &&
           std::ranges::equal(old_.symbols_of(old_line), new_.symbols_of(new_line), {}, {},
                              [&](SymbolId symbol) { return as_old(symbol); });
  }

  DiffGroup compare(const LineIndices& old_lines, const LineIndices& new_lines, const Keys& old_keys,
                    const Keys& new_keys, Diff& diff) {
    std::vector<Match> matches = align({&old_keys, 1}, {&new_keys, 1});
    std::erase_if(matches,
                  [&](Match match) { return !same(old_lines[match.old_index], new_lines[match.new_index]); });
    DiffGroup group;
    group.effects = tally(old_lines, new_lines, diff);
    if (matches.size() != old_lines.size() || matches.size() != new_lines.size()) {
      reserve_numbers(old_lines);
      make_hunks(old_lines, new_lines, matches, group);
    }
    return group;
  }

  std::vector<EffectChange> tally(const LineIndices& old_lines, const LineIndices& new_lines, Diff& diff) {
    std::unordered_map<std::string_view, std::pair<std::int64_t, std::int64_t>> counts;
    for (const std::uint32_t line : old_lines) {
      if (old_.lines[line].role == Line::Role::instruction) ++counts[old_.opcode_of(line)].first;
    }
    for (const std::uint32_t line : new_lines) {
      if (new_.lines[line].role == Line::Role::instruction) ++counts[new_.opcode_of(line)].second;
    }
    EffectTally effects;
    for (const auto& [spelling, count] : counts) {
      const auto [entry, added] = opcodes_.try_emplace(spelling);
      if (added) entry->second = {classify(spelling), effect_of(spelling)};
      const Opcode opcode = entry->second;
      diff.old_mix[opcode.instruction_class] += count.first;
      diff.new_mix[opcode.instruction_class] += count.second;
      if (opcode.effect == EffectCategory::none) continue;
      effects.add(opcode.effect, spelling, count.second - count.first);
      effects_.add(opcode.effect, spelling, count.second - count.first);
    }
    return effects.list();
  }

  void make_hunks(const LineIndices& old_lines, const LineIndices& new_lines,
                  const std::vector<Match>& matches, DiffGroup& group) {
    const auto show_unchanged = [&](size_t from, size_t to) {
      for (; from < to; ++from) {
        const std::uint32_t line = old_lines[matches[from].old_index];
        group.hunks.back().push_back({Change::none, source_line(old_, line),
                                      source_line(new_, new_lines[matches[from].new_index]), old_text(line)});
      }
    };
    size_t shown = 0;  // The matches before this one are in a hunk or passed over.
    const auto close_hunk = [&](size_t limit) {
      if (group.hunks.empty()) return;
      const size_t end = shown + std::min(context_, limit - shown);
      show_unchanged(std::exchange(shown, end), end);
    };
    const Match past_end = {static_cast<std::uint32_t>(old_lines.size()),
                            static_cast<std::uint32_t>(new_lines.size())};
    Match from = {0, 0};
    for (size_t next = 0; next <= matches.size(); ++next) {
      const Match to = next < matches.size() ? matches[next] : past_end;
      const size_t differences = std::max(to.old_index - from.old_index, to.new_index - from.new_index);
      if (differences > 0) {
        group.count += differences;
        close_hunk(next);
        if (group.hunks.empty() || next - shown > context_) group.hunks.emplace_back();
        show_unchanged(next - std::min(context_, next - shown), next);
        shown = next;
        for (size_t i = from.old_index; i < to.old_index; ++i) {
          group.hunks.back().push_back(
              {Change::removed, source_line(old_, old_lines[i]), 0, old_text(old_lines[i])});
        }
        for (size_t i = from.new_index; i < to.new_index; ++i) {
          group.hunks.back().push_back(
              {Change::added, 0, source_line(new_, new_lines[i]), new_text(new_lines[i])});
        }
      }
      from = {to.old_index + 1, to.new_index + 1};
    }
    close_hunk(matches.size());
    for (std::vector<DiffLine>& hunk : group.hunks) hunk.shrink_to_fit();
  }

  static std::uint32_t source_line(const Listing& listing, std::uint32_t line) {
    return listing.tree->line_of(listing.lines[line].source_offset);
  }

  /// Makes the numbers of symbols that only the new side has start after the old side's.
  void reserve_numbers(const LineIndices& old_lines) {
    next_number_.clear();
    for (const std::uint32_t line : old_lines) {
      for (const SymbolId symbol : old_.symbols_of(line)) {
        std::uint32_t& next = next_number_[old_.symbols[symbol].stem];
        next = std::max(next, old_names_.number(symbol) + 1);
      }
    }
  }

  /// Functions and module-level variables keep their written names, which say more than a number.
  void append_old_name(SymbolId symbol, std::string& out) const {
    if (!old_.symbols[symbol].module_level) return old_names_.append(symbol, out);
    out += old_.written_name(symbol);
  }

  void append_new_name(SymbolId symbol, std::string& out) {
    if (link_.old_symbol[symbol] != no_symbol) return append_old_name(link_.old_symbol[symbol], out);
    if (new_.symbols[symbol].module_level) {
      out += new_.written_name(symbol);
      if (old_module_names_.contains(new_.written_name(symbol))) out += '\'';
      return;
    }
    const std::uint32_t stem = new_.symbols[symbol].stem;
    if (fresh_numbers_[symbol] == no_symbol) fresh_numbers_[symbol] = next_number_[stem]++;
    old_names_.append(stem, fresh_numbers_[symbol], out);
  }

  const std::string& old_text(std::uint32_t line) {
    text_.clear();
    old_.print(line, [&](SymbolId symbol, std::string& out) { append_old_name(symbol, out); }, text_);
    return text_;
  }

  const std::string& new_text(std::uint32_t line) {
    text_.clear();
    new_.print(line, [&](SymbolId symbol, std::string& out) { append_new_name(symbol, out); }, text_);
    return text_;
  }

  const Listing& old_;
  const Listing& new_;
  const size_t context_;
  const Correspondence link_;
  const CanonicalNames old_names_;
  std::unordered_set<std::string_view> old_module_names_;
  std::vector<std::uint32_t> fresh_numbers_;
  std::map<std::uint32_t, std::uint32_t> next_number_;
  /// While the outer lines are compared: the first lines of paired functions, old to new.
  std::map<std::uint32_t, std::uint32_t> stand_ins_;
  std::unordered_map<std::string_view, Opcode> opcodes_;
  EffectTally effects_;
  std::string text_;
};

}  // namespace

std::size_t Diff::count() const {
  size_t sum = 0;
  for (const DiffGroup& group : groups) sum += group.count;
  return sum;
}

Diff diff(const Module& old_module, const Module& new_module, const DiffOptions& options) {
  Interner strings;
  const Resolve resolve = options.canonical ? Resolve::renamable : Resolve::synonyms;
  const Listing old_listing = make_listing(old_module, resolve, strings, options);
  const Listing new_listing = make_listing(new_module, resolve, strings, options);
  Diff result = {old_module.file_name(), new_module.file_name()};
  Comparison(old_listing, new_listing, options.context).run(result);
  return result;
}

}  // namespace warpsmith::ptx
