// The figure of the Earth, from the parameters of a step.
#include "projections/step/catalog.h"

namespace warpsmith::projections {
namespace {

Real es_of_flattening(const Real& f) { return f * (2 - f); }

Real positive(StepParameters& parameters, std::string_view name) {
  const Real value = parameters.number(name);
  parameters.require(value > 0, name, "must be greater than zero");
  return value;
}

Real fraction(StepParameters& parameters, std::string_view name) {
  const Real value = parameters.number(name);
  parameters.require((value >= 0) & (value < 1), name, "must be at least 0 and less than 1");
  return value;
}

/// The squared eccentricity, from the first in PROJ's order of the parameters that can give it.
Real read_shape(StepParameters& parameters, const Real& a, const Real& otherwise) {
  if (parameters.has("rf")) {
    const Real rf = parameters.number("rf");
    parameters.require(rf > 1, "rf", "must be greater than 1");
    return es_of_flattening(1 / rf);
  }
  if (parameters.has("f")) return es_of_flattening(fraction(parameters, "f"));
  if (parameters.has("es")) return fraction(parameters, "es");
  if (parameters.has("e")) return square(fraction(parameters, "e"));
  if (!parameters.has("b")) return otherwise;
  const Real b = positive(parameters, "b");
  parameters.require(b <= a, "b", "must not exceed the semi-major axis");
  const Real es = es_of_flattening((a - b) / a);
  parameters.require(es.value() < 1, "b", "is too small beside the semi-major axis");
  return es;
}

/// The radius of the sphere that is asked for in place of the ellipsoid, if any.
std::optional<Real> read_spherification(StepParameters& parameters, const Ellipsoid& figure) {
  const Real &a = figure.a, &b = figure.b, &es = figure.es;
  // The first two are truncated series in PROJ, whose digits are the contract.
  if (parameters.flag("R_A")) return a * polynomial(es, {1, -1.0 / 6, -17.0 / 360, -67.0 / 3024});
  if (parameters.flag("R_V")) return a * polynomial(es, {1, -1.0 / 6, -5.0 / 72, -55.0 / 1296});
  if (parameters.flag("R_a")) return (a + b) / 2;
  if (parameters.flag("R_g")) return sqrt(a * b);
  if (parameters.flag("R_h")) return 2 * a * b / (a + b);
  if (parameters.has("R_lat_a")) {
    const Real sine = sin(parameters.latitude("R_lat_a"));
    return a * (figure.normal_radius(sine) + figure.meridional_radius(sine)) / 2;
  }
  // PROJ takes the conformal sphere at the equator, whatever +lat_0 is.
  if (parameters.has("R_lat_g") || parameters.flag("R_C")) {
    const Real sine = sin(parameters.latitude("R_lat_g", 0));
    return a * sqrt(figure.normal_radius(sine) * figure.meridional_radius(sine));
  }
  return {};
}

Ellipsoid read_figure(StepParameters& parameters) {
  if (parameters.has("R")) return {positive(parameters, "R"), 0};
  Real a, es;
  if (parameters.has("ellps") || !parameters.has("a")) {
    for (const char* shape : {"b", "rf", "f", "es", "e"}) {
      parameters.require(parameters.has("ellps") || !parameters.has(shape), shape, "needs +a or +ellps");
    }
    const NamedEllipsoid* named = find_ellipsoid(parameters.text("ellps", "GRS80"));
    if (!named) parameters.refuse("ellps", "is not a known ellipsoid");
    a = named->a;
    es = es_of_flattening(named->b == 0 ? 1 / Real(named->rf) : (a - named->b) / a);
  }
  if (parameters.has("a")) a = positive(parameters, "a");
  const Ellipsoid figure(a, read_shape(parameters, a, es));
  const auto radius = read_spherification(parameters, figure);
  return radius ? Ellipsoid(*radius, 0) : figure;
}

}  // namespace

Ellipsoid read_ellipsoid(StepParameters& parameters) {
  const Ellipsoid figure = read_figure(parameters);
  // Those that another one overrode.
  parameters.ignore({"ellps", "a", "b", "rf", "f", "es", "e", "R_A", "R_V", "R_a", "R_g", "R_h", "R_lat_a",
                     "R_lat_g", "R_C"});
  return figure;
}

}  // namespace warpsmith::projections
