#include "projections/step/catalog.h"

namespace warpsmith::projections {

using emit::Real;

namespace {

constexpr NamedEllipsoid ellipsoids[] = {
    {"MERIT", 6378137.0, 298.257},
    {"SGS85", 6378136.0, 298.257},
    {"GRS80", 6378137.0, 298.257222101},
    {"IAU76", 6378140.0, 298.257},
    {"airy", 6377563.396, 299.3249646},
    {"APL4.9", 6378137.0, 298.25},
    {"NWL9D", 6378145.0, 298.25},
    {"mod_airy", 6377340.189, 0, 6356034.446},
    {"andrae", 6377104.43, 300.0},
    {"danish", 6377019.2563, 300.0},
    {"aust_SA", 6378160.0, 298.25},
    {"GRS67", 6378160.0, 298.247167427},
    {"GSK2011", 6378136.5, 298.2564151},
    {"bessel", 6377397.155, 299.1528128},
    {"bess_nam", 6377483.865, 299.1528128},
    {"clrk66", 6378206.4, 0, 6356583.8},
    {"clrk80", 6378249.145, 293.4663},
    {"clrk80ign", 6378249.2, 293.4660212936269},
    {"CPM", 6375738.7, 334.29},
    {"delmbr", 6376428.0, 311.5},
    {"engelis", 6378136.05, 298.2566},
    {"evrst30", 6377276.345, 300.8017},
    {"evrst48", 6377304.063, 300.8017},
    {"evrst56", 6377301.243, 300.8017},
    {"evrst69", 6377295.664, 300.8017},
    {"evrstSS", 6377298.556, 300.8017},
    {"fschr60", 6378166.0, 298.3},
    {"fschr60m", 6378155.0, 298.3},
    {"fschr68", 6378150.0, 298.3},
    {"helmert", 6378200.0, 298.3},
    {"hough", 6378270.0, 297.0},
    {"intl", 6378388.0, 297.0},
    {"krass", 6378245.0, 298.3},
    {"kaula", 6378163.0, 298.24},
    {"lerch", 6378139.0, 298.257},
    {"mprts", 6397300.0, 191.0},
    {"new_intl", 6378157.5, 0, 6356772.2},
    {"plessis", 6376523.0, 0, 6355863.0},
    {"PZ90", 6378136.0, 298.25784},
    {"SEasia", 6378155.0, 0, 6356773.3205},
    {"walbeck", 6376896.0, 0, 6355834.8467},
    {"WGS60", 6378165.0, 298.3},
    {"WGS66", 6378145.0, 298.25},
    {"WGS72", 6378135.0, 298.26},
    {"WGS84", 6378137.0, 298.257223563},
    {"sphere", 6370997.0, 0, 6370997.0},
};

constexpr NamedDatum datums[] = {
    {"WGS84", "WGS84", "towgs84", "0,0,0"},
    {"GGRS87", "GRS80", "towgs84", "-199.87,74.79,246.62"},
    {"NAD83", "GRS80", "towgs84", "0,0,0"},
    {"NAD27", "clrk66", "nadgrids", "@conus,@alaska,@ntv2_0.gsb,@ntv1_can.dat"},
    {"potsdam", "bessel", "nadgrids", "@BETA2007.gsb"},
    {"carthage", "clrk80ign", "towgs84", "-263.0,6.0,431.0"},
    {"hermannskogel", "bessel", "towgs84", "577.326,90.129,463.919,5.137,1.474,5.297,2.4232"},
    {"ire65", "mod_airy", "towgs84", "482.530,-130.596,564.557,-1.042,-0.214,-0.631,8.15"},
    {"nzgd49", "intl", "towgs84", "59.47,-5.04,187.44,0.47,-0.1,1.024,-4.5993"},
    {"OSGB36", "airy", "towgs84", "446.448,-125.157,542.060,0.1502,0.2470,0.8421,-20.4894"},
};

struct LinearUnit {
  std::string_view name;
  double metres, divisor = 1;
};

constexpr LinearUnit linear_units[] = {
    {"km", 1000},
    {"m", 1},
    {"dm", 1, 10},
    {"cm", 1, 100},
    {"mm", 1, 1000},
    {"kmi", 1852},
    {"in", 254, 1e4},
    {"ft", 3048, 1e4},
    {"yd", 9144, 1e4},
    {"mi", 1609344, 1e3},
    {"fath", 18288, 1e4},
    {"ch", 201168, 1e4},
    {"link", 201168, 1e6},
    {"us-in", 100, 3937},
    {"us-ft", 1200, 3937},
    {"us-yd", 3600, 3937},
    {"us-ch", 79200, 3937},
    {"us-mi", 6336000, 3937},
    {"ind-yd", 0.91439523},
    {"ind-ft", 0.30479841},
    {"ind-ch", 20.11669506},
};

struct PrimeMeridian {
  std::string_view name, longitude;
};

constexpr PrimeMeridian prime_meridians[] = {
    {"greenwich", "0"},         {"lisbon", "9d07'54.862W"},     {"paris", "2d20'14.025E"},
    {"bogota", "74d04'51.3W"},  {"madrid", "3d41'16.58W"},      {"rome", "12d27'8.4E"},
    {"bern", "7d26'22.5E"},     {"jakarta", "106d48'27.79E"},   {"ferro", "17d40'W"},
    {"brussels", "4d22'4.71E"}, {"stockholm", "18d3'29.8E"},    {"athens", "23d42'58.815E"},
    {"oslo", "10d43'22.5E"},    {"copenhagen", "12d34'40.35E"},
};

template <class Row, std::size_t Size>
const Row* find_row(const Row (&rows)[Size], std::string_view name) {
  for (const Row& row : rows) {
    if (row.name == name) return &row;
  }
  return nullptr;
}

}  // namespace

const NamedEllipsoid* find_ellipsoid(std::string_view name) { return find_row(ellipsoids, name); }

const NamedDatum* find_datum(std::string_view name) { return find_row(datums, name); }

std::optional<Real> find_linear_unit(std::string_view name) {
  const LinearUnit* unit = find_row(linear_units, name);
  if (!unit) return {};
  return Real::uniform(unit->metres) / unit->divisor;
}

std::optional<Real> find_angular_unit(std::string_view name) {
  if (name == "rad") return Real::uniform(1);
  if (name == "deg") return emit::pi / Real::uniform(180);
  if (name == "grad") return emit::pi / Real::uniform(200);
  return {};
}

Real read_linear_unit(StepParameters& parameters, std::string_view named, std::string_view measured,
                      const Real& otherwise) {
  if (parameters.has(named)) {
    parameters.ignore({measured});
    const auto unit = find_linear_unit(parameters.text(named));
    if (!unit) parameters.refuse(named, "is not a known unit of length");
    return *unit;
  }
  if (!parameters.has(measured)) return Real::uniform(otherwise.quad());
  const std::string text = parameters.text(measured);
  const std::size_t slash = text.find('/');
  const auto numerator = parse_number(text.substr(0, slash));
  const auto denominator = slash == std::string::npos ? 1.0 : parse_number(text.substr(slash + 1));
  parameters.require(numerator > 0.0 && denominator > 0.0, measured, "must be a positive number or ratio");
  return Real::uniform(*numerator) / *denominator;
}

Real read_prime_meridian(StepParameters& parameters) {
  const std::string text = parameters.text("pm", "0");
  const PrimeMeridian* named = find_row(prime_meridians, text);
  const auto degrees = parse_degrees(named ? named->longitude : text);
  if (!degrees) parameters.refuse("pm", "is neither a known prime meridian nor an angle");
  return Real::uniform(*degrees) * emit::degree;
}

}  // namespace warpsmith::projections
