#include "projections/pipeline/step_table.h"

#include <algorithm>

#include "base/fail.h"
#include "projections/datum/deformation.h"
#include "projections/datum/gridshift.h"
#include "projections/datum/horner.h"
#include "projections/datum/tinshift.h"
#include "projections/families/table/table.h"
#include "projections/pipeline/conversions.h"

namespace warpsmith::projections {
namespace {

/// For a Step made from its parameters, and from the environment if it wants that.
template <class Made>
std::shared_ptr<const Step> step(StepParameters& parameters, const Environment& environment) {
  if constexpr (std::constructible_from<Made, StepParameters&, const Environment&>) {
    return std::make_shared<Made>(parameters, environment);
  } else {
    return std::make_shared<Made>(parameters);
  }
}

struct Row {
  std::string_view name;    ///< The value of +proj.
  std::string_view family;  ///< See Stage::family.
  std::shared_ptr<const Step> (*make)(StepParameters&, const Environment&);
};

/// The projections are in families/table/.
constexpr Row rows[] = {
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
    {"topocentric", "topocentric", step<Topocentric>},
    {"unitconvert", "unitconvert", step<UnitConvert>},

    // Datum steps.
    {"affine", "affine", step<Affine>},
    {"cart", "cart", step<Cart>},
    {"defmodel", "defmodel", step<ModelledDeformation>},
    {"deformation", "deformation", step<Deformation>},
    {"geocent", "cart", step<Cart>},
    {"geogoffset", "geogoffset", step<GeographicOffset>},
    {"gridshift", "gridshift", step<GridShift>},
    {"helmert", "helmert", step<Helmert>},
    {"hgridshift", "hgridshift", step<PlainGridShift>},
    {"horner", "horner", step<Horner>},
    {"molobadekas", "helmert", step<Helmert>},
    {"molodensky", "molodensky", step<Molodensky>},
    {"svdgridshift", "svdgridshift", step<PlainGridShift>},
    {"tinshift", "tinshift", step<TinShift>},
    {"vertoffset", "vertoffset", step<VerticalOffset>},
    {"vgridshift", "vgridshift", step<PlainGridShift>},
    {"xyzgridshift", "xyzgridshift", step<GeocentricGridShift>},
};

}  // namespace

Stage make_stage(StepParameters& parameters, const Environment& environment) {
  if (const Family* family = find_family(parameters.step())) {
    return {std::string(family->name), std::make_shared<ProjectionStep>(*family, Definition(parameters))};
  }
  const Row* row = std::ranges::find(rows, parameters.step(), &Row::name);
  if (row == std::end(rows)) fail<Unsupported>("the step +proj={} is not supported", parameters.step());
  return {std::string(row->family), row->make(parameters, environment)};
}

}  // namespace warpsmith::projections
