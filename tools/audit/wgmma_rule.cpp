// Finds the accumulators of wgmma that are read while it may still be writing them. The check follows the
// text of a function, and goes into the functions that it calls.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "tools/audit/rules.h"

namespace warpsmith::audit {
namespace {

/// Whether two places are surely in one row of registers, and may be the same element of it.
bool overlaps(const Place& one, const Place& other) {
  if (!one.variable || one.variable != other.variable || one.path.size() != other.path.size()) return false;
  for (std::size_t i = 0; i < one.path.size(); ++i) {
    const bool known = one.path[i] && other.path[i];
    if (known ? one.path[i] != other.path[i] : i + 1 < one.path.size()) return false;
  }
  return true;
}

class Walk {
 public:
  Walk(const TranslationUnit& unit, std::span<const Assembly> assemblies, std::vector<Verdict>& verdicts)
      : unit_(unit), assemblies_(assemblies), verdicts_(verdicts) {}

  void function(const Function& function, const std::map<const void*, Place>& arguments, int depth) {
    const auto resolved = [&](const Place& place) {
      const auto argument = arguments.find(place.variable);
      if (argument == arguments.end()) return place;
      Place outer = argument->second;
      outer.path.insert(outer.path.end(), place.path.begin(), place.path.end());
      return outer;
    };
    for (const Event& event : function.events) {
      if (++steps_ > max_steps) return;
      if (event.kind == Event::Kind::statement) statement(assemblies_[event.site], resolved);
      if (event.kind == Event::Kind::read)
        read(resolved(event.places[0]), fmt::format("line {}", event.line));
      if (event.kind != Event::Kind::call) continue;
      const auto callee = unit_.functions.find(event.callee);
      if (callee == unit_.functions.end() || depth == max_depth) {
        if (event.named_wait) in_flight_.clear();
        continue;
      }
      std::map<const void*, Place> passed = arguments;
      const std::vector<const void*>& parameters = callee->second.parameters;
      for (std::size_t i = 0; i < std::min(parameters.size(), event.places.size()); ++i) {
        if (parameters[i]) passed[parameters[i]] = resolved(event.places[i]);
      }
      this->function(callee->second, passed, depth + 1);
    }
  }

 private:
  static constexpr int max_depth = 8;
  static constexpr std::size_t max_steps = 200'000;

  struct InFlight {
    Place place;
    const Site* site;
    int commits = 0;  ///< Since it was issued.
  };

  template <class Resolve>
  void statement(const Assembly& assembly, const Resolve& resolved) {
    const Site& site = *assembly.site;
    for (const Instruction& instruction : assembly.instructions) {
      if (instruction.is("wgmma.commit_group")) {
        for (InFlight& registers : in_flight_) ++registers.commits;
      } else if (instruction.is("wgmma.wait_group")) {
        wait(instruction.arguments.empty() ? "" : instruction.arguments[0]);
      }
      for (const Use& use : instruction.uses) {
        const Place place = resolved(site.operands[use.operand].place);
        if (use.written && instruction.is("wgmma.mma_async")) {
          std::erase_if(in_flight_, [&](const InFlight& old) { return old.place == place; });
          in_flight_.push_back({place, &site});
        } else if (!use.written) {
          read(place, fmt::format("'{}' on line {}", instruction.spelling, site.location.line));
        }
      }
    }
  }

  /// All but the newest `pending` groups are complete. What was never committed is in no group.
  void wait(std::string_view pending) {
    int newest = 0;
    std::from_chars(pending.data(), pending.data() + pending.size(), newest);
    std::erase_if(in_flight_, [&](const InFlight& registers) { return registers.commits > newest; });
  }

  void read(const Place& place, const std::string& reader) {
    const auto found = std::ranges::find_if(
        in_flight_, [&](const InFlight& registers) { return overlaps(registers.place, place); });
    if (found == in_flight_.end()) return;
    const Site* site = found->site;
    verdicts_.push_back(
        {site, Rule::read_before_wait, Severity::error,
         fmt::format("{} reads a result of this 'wgmma.mma_async', which may still be running", reader),
         "put wgmma.commit_group, and a wgmma.wait_group that covers it, before the read"});
    std::erase_if(in_flight_, [&](const InFlight& registers) { return registers.site == site; });
  }

  const TranslationUnit& unit_;
  std::span<const Assembly> assemblies_;
  std::vector<Verdict>& verdicts_;
  std::vector<InFlight> in_flight_;
  std::size_t steps_ = 0;
};

}  // namespace

void check_wgmma(const TranslationUnit& unit, std::span<const Assembly> assemblies,
                 std::vector<Verdict>& verdicts) {
  const auto multiplies = [](const Assembly& assembly) {
    return std::ranges::any_of(assembly.instructions,
                               [](const Instruction& each) { return each.is("wgmma.mma_async"); });
  };
  if (std::ranges::none_of(assemblies, multiplies)) return;
  for (const auto& [key, function] : unit.functions)
    Walk(unit, assemblies, verdicts).function(function, {}, 0);
}

}  // namespace warpsmith::audit
