#include "projections/table.h"

#include "projections/datum/offsets.h"
#include "projections/projection.h"
#include "projections/steps/simple.h"

namespace warpsmith::projections {
namespace {

/// For a Step made from its parameters, and from the environment if it wants that.
template <class Kind>
std::shared_ptr<const Step> step(StepParameters& parameters, const Environment& environment) {
  if constexpr (std::constructible_from<Kind, StepParameters&, const Environment&>) {
    return std::make_shared<Kind>(parameters, environment);
  } else {
    return std::make_shared<Kind>(parameters);
  }
}

/// For a Projection made from a Definition, which `Preset` may fill in first.
template <class Family, void (*Preset)(Definition&) = nullptr>
std::shared_ptr<const Step> projection(StepParameters& parameters, const Environment& /*environment*/) {
  Definition definition(parameters);
  if constexpr (Preset != nullptr) Preset(definition);
  std::unique_ptr<const Projection> core = std::make_unique<Family>(definition);
  return std::make_shared<ProjectionStep>(definition, std::move(core));
}

constexpr StepKind kinds[] = {
    // Projections.

    // Conversions.
    {"axisswap", "axisswap", step<AxisSwap>},
    {"geoc", "geoc", step<GeocentricLatitude>},
    {"latlon", "longlat", step<LongLat>},
    {"latlong", "longlat", step<LongLat>},
    {"longlat", "longlat", step<LongLat>},
    {"lonlat", "longlat", step<LongLat>},
    {"noop", "noop", step<Noop>},
    {"pop", "pop", step<PushPop>},
    {"push", "push", step<PushPop>},
    {"set", "set", step<Set>},
    {"unitconvert", "unitconvert", step<UnitConvert>},

    // Datum steps.
    {"affine", "affine", step<Affine>},
    {"cart", "cart", step<Cart>},
    {"geocent", "cart", step<Cart>},
    {"geogoffset", "geogoffset", step<GeographicOffset>},
    {"helmert", "helmert", step<Helmert>},
    {"molobadekas", "helmert", step<Helmert>},
    {"molodensky", "molodensky", step<Molodensky>},
    {"vertoffset", "vertoffset", step<VerticalOffset>},
};

}  // namespace

std::span<const StepKind> step_kinds() { return kinds; }

}  // namespace warpsmith::projections
