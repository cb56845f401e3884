#include "projections/body/strategies.h"

#include <fmt/core.h>

#include "projections/datum/cart.h"
#include "projections/families/table/table.h"

namespace warpsmith::projections {
namespace {

constexpr const char* near_reference = "within 1e-8 m of the reference, or no further than native";
constexpr const char* own_functions =
    "Warpsmith's own special functions, with the same bits on the CPU and the GPU";

/// `guard` is empty where there is no fast path, and `setups` where every setup has it.
Strategy general(std::string id, std::string_view family, std::optional<Direction> direction,
                 const Example& example, const std::string& guard, std::string_view setups) {
  Strategy strategy = {.id = std::move(id),
                       .kind = Strategy::Kind::general,
                       .family = family,
                       .direction = direction,
                       .operations = fmt::format("no fast path: the family's formulas on {}", own_functions),
                       .domain = "every setup",
                       .guard = "none",
                       .error_contract = near_reference,
                       .example = example};
  if (guard.empty()) return strategy;
  strategy.has_fast_path = true;
  strategy.operations = fmt::format("a fast path, on {}", own_functions);
  strategy.domain +=
      fmt::format("; the fast path needs e^2 <= 0.012{}{}", setups.empty() ? "" : " and ", setups);
  strategy.guard = guard;
  return strategy;
}

Strategy fitted() {
  return {
      .id = "pipeline.fitted",
      .kind = Strategy::Kind::fitted,
      .family = "pipeline",
      .operations = "polynomials fitted when planning",
      .domain = "a plan with an area of use or of interest, whose stages are all general",
      .guard = "inside the fitted box",
      .error_contract = near_reference,
      .example = {"+proj=pipeline +step +proj=push +v_3 +step +proj=cart +ellps=WGS84 +step +inv "
                  "+proj=helmert +x=446.448 +y=-125.157 +z=542.06 +rx=0.15 +ry=0.247 +rz=0.842 +s=-20.489 "
                  "+convention=position_vector +step +inv +proj=cart +ellps=airy +step +proj=pop +v_3 +step "
                  "+proj=tmerc +lat_0=49 +lon_0=-2 +k=0.9996012717 +x_0=400000 +y_0=-100000 +ellps=airy",
                  {-6, 50, 1, 58},
                  Bounds{3, 40, 10, 48}}};
}

std::vector<Strategy> list_strategies() {
  std::vector<Strategy> all = guarded_strategies();
  for (const Family& family : families()) {
    for (const Direction direction : {Direction::forward, Direction::inverse}) {
      const char* way = direction == Direction::forward ? "forward" : "inverse";
      all.push_back(general(fmt::format("{}.{}.general", family.name, way), family.name, direction,
                            family.example, family.fast_path.words(direction), family.fast_path.setups));
    }
  }
  all.push_back(general("helmert.general", "helmert", {}, datum_shift_example, geocentric_guard,
                        "geocentric coordinates in metres from Greenwich"));
  all.push_back(fitted());
  return all;
}

}  // namespace

std::span<const Strategy> strategies() {
  static const auto& all = *new std::vector<Strategy>(list_strategies());
  return all;
}

}  // namespace warpsmith::projections
