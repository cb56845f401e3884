#include "projections/pipeline/step_kinds.h"

#include "projections/datum/gridshift.h"
#include "projections/families/aea.h"
#include "projections/families/aeqd.h"
#include "projections/families/bonne.h"
#include "projections/families/cass.h"
#include "projections/families/cea.h"
#include "projections/families/col_urban.h"
#include "projections/families/eck4.h"
#include "projections/families/eck6.h"
#include "projections/families/eqc.h"
#include "projections/families/eqdc.h"
#include "projections/families/eqearth.h"
#include "projections/families/geos.h"
#include "projections/families/gnom.h"
#include "projections/families/krovak.h"
#include "projections/families/labrd.h"
#include "projections/families/laea.h"
#include "projections/families/lcc.h"
#include "projections/families/merc.h"
#include "projections/families/moll.h"
#include "projections/families/natearth.h"
#include "projections/families/nzmg.h"
#include "projections/families/omerc.h"
#include "projections/families/ortho.h"
#include "projections/families/poly.h"
#include "projections/families/robin.h"
#include "projections/families/sinu.h"
#include "projections/families/somerc.h"
#include "projections/families/stere.h"
#include "projections/families/sterea.h"
#include "projections/families/tmerc.h"
#include "projections/families/wintri.h"
#include "projections/pipeline/conversions.h"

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

using MakeCore = std::unique_ptr<const Projection> (*)(Definition&);

std::shared_ptr<const Step> frame_core(StepParameters& parameters, MakeCore make_core) {
  Definition definition(parameters);
  std::unique_ptr<const Projection> core = make_core(definition);
  return std::make_shared<ProjectionStep>(definition, std::move(core));
}

/// For a Projection made by a function, which may choose among several.
template <MakeCore Make>
std::shared_ptr<const Step> projection(StepParameters& parameters, const Environment& /*environment*/) {
  return frame_core(parameters, Make);
}

/// For a Projection made straight from its Definition.
template <class Family>
std::shared_ptr<const Step> projection(StepParameters& parameters, const Environment& /*environment*/) {
  return frame_core(parameters, [](Definition& definition) -> std::unique_ptr<const Projection> {
    return std::make_unique<Family>(definition);
  });
}

constexpr StepKind kinds[] = {
    // Projections.
    {"aea", "aea", projection<AlbersEqualArea>},
    {"aeqd", "aeqd", projection<make_aeqd>},
    {"bonne", "bonne", projection<Bonne>},
    {"cass", "cass", projection<Cassini>},
    {"cea", "cea", projection<CylindricalEqualArea>},
    {"col_urban", "col_urban", projection<ColombiaUrban>},
    {"eck4", "eck4", projection<EckertIV>},
    {"eck6", "eck6", projection<EckertVI>},
    {"eqc", "eqc", projection<EquidistantCylindrical>},
    {"eqdc", "eqdc", projection<EquidistantConic>},
    {"eqearth", "eqearth", projection<EqualEarth>},
    {"etmerc", "tmerc", projection<make_tmerc>},
    {"geos", "geos", projection<Geostationary>},
    {"gnom", "gnom", projection<make_gnom>},
    {"krovak", "krovak", projection<Krovak>},
    {"labrd", "labrd", projection<Laborde>},
    {"laea", "laea", projection<LambertAzimuthalEqualArea>},
    {"lcc", "lcc", projection<LambertConformalConic>},
    {"merc", "merc", projection<make_merc>},
    {"mod_krovak", "mod_krovak", projection<Krovak>},
    {"moll", "moll", projection<Mollweide>},
    {"natearth", "natearth", projection<NaturalEarth>},
    {"nzmg", "nzmg", projection<NewZealandMapGrid>},
    {"omerc", "omerc", projection<ObliqueMercator>},
    {"ortho", "ortho", projection<Orthographic>},
    {"poly", "poly", projection<Polyconic>},
    {"robin", "robin", projection<Robinson>},
    {"sinu", "sinu", projection<Sinusoidal>},
    {"somerc", "somerc", projection<SwissObliqueMercator>},
    {"stere", "stere", projection<Stereographic>},
    {"sterea", "sterea", projection<ObliqueStereographic>},
    {"tmerc", "tmerc", projection<make_tmerc>},
    {"ups", "stere", projection<make_ups>},
    {"utm", "tmerc", projection<make_utm>},
    {"webmerc", "webmerc", projection<make_webmerc>},
    {"wintri", "wintri", projection<WinkelTripel>},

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
    {"gridshift", "gridshift", step<GridShift>},
    {"helmert", "helmert", step<Helmert>},
    {"hgridshift", "hgridshift", step<PlainGridShift>},
    {"molobadekas", "helmert", step<Helmert>},
    {"molodensky", "molodensky", step<Molodensky>},
    {"svdgridshift", "svdgridshift", step<PlainGridShift>},
    {"vertoffset", "vertoffset", step<VerticalOffset>},
    {"vgridshift", "vgridshift", step<PlainGridShift>},
    {"xyzgridshift", "xyzgridshift", step<GeocentricGridShift>},
};

}  // namespace

std::span<const StepKind> step_kinds() { return kinds; }

}  // namespace warpsmith::projections
