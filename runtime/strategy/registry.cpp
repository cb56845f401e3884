// The records of the registry. The IDs, domains and bounds of the guarded variants are vibeProj's.
#include "runtime/strategy/registry.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/strategy/resolver.h"

namespace warpsmith::runtime {
namespace {

using Role = Implementation::Role;

constexpr int guarded_priority = 10, general_priority = 100, fitted_priority = 200;

constexpr Bounds world = {-170, -80, 170, 80}, polar_cap = {-170, 89.91, 170, 89.99};

constexpr Example sinu = {"+proj=sinu +ellps=WGS84", world, polar_cap};
constexpr Example merc = {"+proj=merc +ellps=WGS84", world, polar_cap};
constexpr Example utm = {"+proj=utm +zone=31 +ellps=WGS84", {0, 0, 6, 84}, Bounds{7, 0, 30, 84}};
constexpr Example lcc = {
    "+proj=lcc +lat_0=46.5 +lon_0=3 +lat_1=49 +lat_2=44 +x_0=700000 +y_0=6600000 +ellps=GRS80",
    {-9, 41, 10, 51}};
constexpr Example stere = {"+proj=stere +lat_0=-90 +lat_ts=-71 +ellps=WGS84", {-180, -89, 180, -60}};
constexpr Example ortho = {"+proj=ortho +R=6371000", {-70, -70, 70, 70}, Bounds{-70, 72, 70, 80}};
constexpr Example geos = {"+proj=geos +h=35785831 +sweep=y +ellps=WGS84", {-50, -50, 50, 50}};
constexpr Example krovak = {
    "+proj=krovak +lat_0=49.5 +lon_0=24.8333333333333 +alpha=30.2881397527778 +k=0.9999 +ellps=bessel",
    {12, 47.7, 22, 51},
    Bounds{-20, 80.5, 0, 85}};
constexpr Example datum_shift = {
    "+proj=pipeline +step +proj=push +v_3 +step +proj=cart +ellps=airy +step +proj=helmert +x=446.448 "
    "+y=-125.157 +z=542.06 +rx=0.15 +ry=0.247 +rz=0.842 +s=-20.489 +convention=position_vector "
    "+step +inv +proj=cart +ellps=WGS84 +step +proj=pop +v_3",
    {-6, 50, 1, 58},
    Bounds{-170, 89, 170, 89.9}};
constexpr Example datum_chain = {
    "+proj=pipeline +step +proj=push +v_3 +step +proj=cart +ellps=WGS84 +step +inv +proj=helmert +x=446.448 "
    "+y=-125.157 +z=542.06 +rx=0.15 +ry=0.247 +rz=0.842 +s=-20.489 +convention=position_vector "
    "+step +inv +proj=cart +ellps=airy +step +proj=pop +v_3 +step +proj=tmerc +lat_0=49 +lon_0=-2 "
    "+k=0.9996012717 +x_0=400000 +y_0=-100000 +ellps=airy",
    {-6, 50, 1, 58},
    Bounds{3, 40, 10, 48}};

struct Family {
  const char* name;
  Example example;
};

constexpr Family families[] = {
    {"aea", {"+proj=aea +lat_0=23 +lon_0=-96 +lat_1=29.5 +lat_2=45.5 +ellps=GRS80", {-124, 25, -67, 49}}},
    {"aeqd", {"+proj=aeqd +lat_0=45 +R=6371000", {-60, 0, 60, 80}}},
    {"bonne", {"+proj=bonne +lat_1=60 +ellps=WGS84", {-60, 0, 60, 80}}},
    {"cass",
     {"+proj=cass +lat_0=52.4186482777778 +lon_0=13.6272036666667 +x_0=40000 +y_0=10000 +ellps=bessel",
      {12, 51, 15, 54}}},
    {"cea", {"+proj=cea +lat_ts=30 +ellps=WGS84", world}},
    {"col_urban",
     {"+proj=col_urban +lat_0=4.68048611111111 +lon_0=-74.1465916666667 +x_0=92334.879 +y_0=109320.965 "
      "+h_0=2550 +ellps=GRS80",
      {-74.3, 4.4, -73.9, 4.9}}},
    {"eck4", {"+proj=eck4 +ellps=WGS84", world}},
    {"eck6", {"+proj=eck6 +ellps=WGS84", world}},
    {"eqc", {"+proj=eqc +ellps=WGS84", world}},
    {"eqdc", {"+proj=eqdc +lat_0=39 +lon_0=-96 +lat_1=33 +lat_2=45 +ellps=GRS80", {-124, 25, -67, 49}}},
    {"eqearth", {"+proj=eqearth +ellps=WGS84", world}},
    {"geos", geos},
    {"gnom", {"+proj=gnom +lat_0=45 +R=6371000", {-30, 20, 30, 70}}},
    {"krovak", krovak},
    {"labrd",
     {"+proj=labrd +lat_0=-18.9 +lon_0=46.4372291666667 +azi=18.9 +k=0.9995 +x_0=400000 +y_0=800000 "
      "+ellps=intl",
      {43, -25.6, 50.6, -11.9}}},
    {"laea", {"+proj=laea +lat_0=52 +lon_0=10 +x_0=4321000 +y_0=3210000 +ellps=GRS80", {-30, 25, 44, 84}}},
    {"lcc", lcc},
    {"merc", merc},
    {"mod_krovak",
     {"+proj=mod_krovak +lat_0=49.5 +lon_0=24.8333333333333 +alpha=30.2881397222222 +k=0.9999 "
      "+x_0=5000000 +y_0=5000000 +ellps=bessel",
      {12, 48.5, 19, 51}}},
    {"moll", {"+proj=moll +ellps=WGS84", world}},
    {"natearth", {"+proj=natearth +R=6371000", world}},
    {"nzmg",
     {"+proj=nzmg +lat_0=-41 +lon_0=173 +x_0=2510000 +y_0=6023150 +ellps=intl",
      {166.4, -47.3, 178.6, -34.1}}},
    {"omerc",
     {"+proj=omerc +no_uoff +lat_0=4 +lonc=102.25 +alpha=323.025796466667 +gamma=323.130102361111 "
      "+k=0.99984 +x_0=804671 +ellps=GRS80",
      {99, 1, 105, 7}}},
    {"ortho", ortho},
    {"poly", {"+proj=poly +lon_0=-54 +x_0=5000000 +y_0=10000000 +ellps=GRS80", {-74, -34, -34, 6}}},
    {"robin", {"+proj=robin +ellps=WGS84", world}},
    {"sinu", sinu},
    {"somerc",
     {"+proj=somerc +lat_0=46.9524055555556 +lon_0=7.43958333333333 +x_0=2600000 +y_0=1200000 "
      "+ellps=bessel",
      {5.9, 45.8, 10.5, 47.9}}},
    {"stere", stere},
    {"sterea",
     {"+proj=sterea +lat_0=52.1561605555556 +lon_0=5.38763888888889 +k=0.9999079 +x_0=155000 +y_0=463000 "
      "+ellps=bessel",
      {3.2, 50.7, 7.2, 53.7}}},
    {"tmerc", utm},
    {"webmerc", {"+proj=webmerc +ellps=WGS84", world}},
    {"wintri", {"+proj=wintri +lat_1=50.467 +ellps=WGS84", world}},
};

constexpr const char* near_native = "under 1e-8 m from native";

/// The family and the direction are the first two parts of the ID.
struct Guarded {
  const char* id;
  const char* operations;
  const char* domain;
  const char* guard;
  Example example;
  const char* error_contract = near_native;
  int priority = guarded_priority;
};

constexpr Guarded guarded[] = {
    {"helmert.fixed_q62", "Q1.62 sine and cosine of latitude and longitude",
     "the geocentric stages of a datum shift",
     "longitude within 180 degrees, latitude 0.02 rad or more from a pole, height within 100 km", datum_shift,
     "under 1e-8 m from native, and 2e-7 m in height"},
    {"tmerc.forward.fixed_q62", "Q1.62 sine and cosine; series for the atan2 correction and asinh", "UTM",
     "e <= 0.2, within 0.06 rad of the central meridian", utm},
    {"sinu.forward.fixed_q62",
     "Q1.62 cosine",
     "a sphere",
     "within 180 degrees of the central meridian",
     {"+proj=sinu +R=6371007.181", world}},
    {"sinu.inverse.convergent_newton", "at most ten Newton steps on the meridian arc, ending below 1e-14",
     "an ellipsoid", "e^2 <= 0.012, on the map, not at a pole", sinu},
    {"sinu.inverse.meridional_recurrence",
     "three Newton steps that carry the sine and cosine along by recurrence", "an ellipsoid",
     "e^2 <= 0.012, on the map, latitude within 89.9 degrees", sinu, near_native, guarded_priority + 1},
    {"ortho.forward.fixed_q62", "Q1.62 sine and cosine of latitude and longitude", "every setup",
     "e <= 0.2, within 180 degrees of the central meridian, not on the horizon", ortho},
    {"ortho.inverse.guarded_reframe", "asin of the northing in place of hypot and atan2",
     "the equatorial aspect of a sphere",
     "off the axes, 1e-16 < rho^2 <= 0.99, sine of the latitude within 0.95", ortho},
    {"gnom.inverse.guarded_rsqrt_reframe",
     "a series for the reciprocal square root, and asin, in place of hypot and atan2",
     "a sphere with the origin within 60 degrees of the equator",
     "off the axes, 1e-24 < rho^2 <= 0.02",
     {"+proj=gnom +lat_0=45 +R=6371000", {-7, 40, 7, 50}, Bounds{15, 20, 30, 70}}},
    {"stere.inverse.fixed_q62",
     "Q1.62 sine in the conformal series, and above e = 0.1 in the iteration after it",
     "the polar aspects of an ellipsoid", "0.05 <= e <= 0.2, off the pole and at most 112 degrees from it",
     stere},
    {"geos.forward.fixed_q62", "Q1.62 sine and cosine of latitude and longitude", "every setup",
     "e <= 0.2, within 180 degrees of the central meridian, not on the limb", geos},
    {"laea.forward.polar.fixed_q62",
     "Q1.62 sine and cosine of longitude",
     "the polar aspects of a sphere",
     "within 180 degrees of the central meridian, not at the antipode",
     {"+proj=laea +lat_0=90 +R=6371228", {-180, 0, 180, 89}}},
    {"merc.forward.spherical.product_poly",
     "the isometric latitude with no eccentricity term",
     "a sphere",
     "not at a pole",
     {"+proj=merc +R=6371000", world},
     "native's bits"},
    {"merc.forward.ellipsoidal.product_poly", "a polynomial of degree 8 for the eccentricity term",
     "an ellipsoid", "e <= 0.1, k0 <= 1, latitude within 89.9 degrees", merc},
    {"merc.inverse.exp_series", "exp and atan, then a sixth-order series from the conformal latitude",
     "every setup", "e <= 0.1, finite coordinates", merc},
    {"lcc.forward.conformal_reframe", "log in place of asinh, and a polynomial for the eccentricity term",
     "a cone whose constant is at least 0.2 in size",
     "e <= 0.1, k0 = 1, latitude within 89.9 degrees, within 1 radius of the first parallel and 1.5 of the "
     "origin",
     lcc},
    {"lcc.inverse.conformal_reframe", "exp and atan, then a sixth-order series from the conformal latitude",
     "every setup", "e <= 0.1, k0 = 1, finite coordinates off the apex", lcc},
    {"krovak.inverse.guarded_log_ratio", "a log ratio for the isometric latitude, then a sixth-order series",
     "the standard setup, in either orientation", "off the apex, latitude within 80 degrees", krovak},
};

constexpr const char* near_reference = "within 1e-8 m of the reference, or no further than native";

class Builder {
 public:
  void add(Role role, const Example& example, StrategyInfo info) {
    info.example = {"--pipeline", std::string(example.pipeline)};
    if (info.direction == "inverse") info.example.emplace_back("--inverse");
    if (role == Role::fitted) {
      const Bounds& box = example.box;
      info.example.insert(info.example.end(),
                          {"--area", fmt::format("{},{},{},{}", box.xmin, box.ymin, box.xmax, box.ymax)});
    }
    info.example.insert(info.example.end(), {"--strategy", info.implementation_id});
    const projections::Variant* variant =
        role == Role::guarded ? projections::find_variant(info.implementation_id) : nullptr;
    records.push_back({std::move(info), role, example, variant});
  }

  void add_native(const char* id, const char* operations) {
    add(Role::native, utm,
        {.implementation_id = id,
         .family = "*",
         .direction = "both",
         .operations = operations,
         .precisions = {"fp64", "fp32", "ds"},
         .domain = "every setup",
         .guard = "none",
         .error_contract = "that of the precision"});
  }

  void add_guarded(const Guarded& row) {
    const std::string id = row.id;
    const std::string family = id.substr(0, id.find('.'));
    const bool datum = family == "helmert";
    add(Role::guarded, row.example,
        {.implementation_id = id,
         .family = family,
         .direction = datum ? "both" : id.substr(family.size() + 1, std::string_view("forward").size()),
         .operations = row.operations,
         // Datum steps run in fp64 whatever the precision.
         .precisions =
             datum ? std::vector<std::string>{"fp64", "fp32", "ds"} : std::vector<std::string>{"fp64"},
         .domain = row.domain,
         .guard = row.guard,
         .error_contract = row.error_contract,
         .max_physical_scale_m = projections::max_variant_scale,
         .fallback = "native",
         .priority = row.priority});
  }

  void add_general(std::string id, const char* family, const char* direction, const Example& example) {
    add(Role::general, example,
        {.implementation_id = std::move(id),
         .family = family,
         .direction = direction,
         .operations = "Warpsmith's own special functions, with the same bits on the CPU and the GPU",
         .precisions = {"fp64"},
         .domain = "every setup",
         .guard = "none",
         .error_contract = near_reference,
         .fallback = "native",
         .priority = general_priority});
  }

  std::vector<Implementation> records;
};

std::vector<Implementation> build() {
  Builder builder;
  builder.add_native(native_gpu_id, "CUDA's libdevice");
  builder.add_native(native_cpu_id, "the C library's libm");
  for (const Guarded& row : guarded) builder.add_guarded(row);
  for (const Family& family : families) {
    for (const char* direction : {"forward", "inverse"}) {
      builder.add_general(fmt::format("{}.{}.general", family.name, direction), family.name, direction,
                          family.example);
    }
  }
  builder.add_general("helmert.general", "helmert", "both", datum_shift);
  builder.add(Role::fitted, datum_chain,
              {.implementation_id = fitted_id,
               .family = "pipeline",
               .direction = "both",
               .operations = "polynomials fitted when planning",
               .precisions = {"fp64"},
               .domain = "a plan with an area of use or of interest, whose stages are all general",
               .guard = "inside the fitted box",
               .error_contract = near_reference,
               .fallback = "general",
               .priority = fitted_priority});
  return std::move(builder.records);
}

}  // namespace

Bounds Implementation::cold_box() const {
  if (example.cold) return *example.cold;
  const Bounds& box = example.box;
  const double dx = (box.xmax - box.xmin) / 2, dy = (box.ymax - box.ymin) / 2;
  return {std::max(box.xmin - dx, -180.0), std::max(box.ymin - dy, -90.0), std::min(box.xmax + dx, 180.0),
          std::min(box.ymax + dy, 90.0)};
}

std::span<const Implementation> implementations() {
  static const std::vector<Implementation> records = build();
  return records;
}

const Implementation* find_implementation(std::string_view id) {
  for (const Implementation& implementation : implementations()) {
    if (implementation.info.implementation_id == id) return &implementation;
  }
  return nullptr;
}

}  // namespace warpsmith::runtime
