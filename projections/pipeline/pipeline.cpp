// Splits pipeline text into steps, expands the parameters that stand for steps of their own (+towgs84, +axis
// and so on), and checks that neighbours agree on their units.
#include "projections/pipeline/pipeline.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "projections/pipeline/conversions.h"
#include "projections/pipeline/init_files.h"
#include "projections/pipeline/step_table.h"
#include "projections/step/catalog.h"

namespace warpsmith::projections {
namespace {

constexpr std::size_t most_steps = 64, most_bytes = std::size_t{64} * 1024;

using Parameters = std::vector<Parameter>;
using Stages = std::vector<Stage>;

Stage implicit_stage(std::string name, Parameters list, const Environment& environment) {
  StepParameters parameters(std::move(name), std::move(list));
  return make_stage(parameters, environment);
}

/// For an implied stage that works on longitudes, and so shares its step's +over.
Parameters with_over_of(StepParameters& step, Parameters list) {
  if (step.flag("over")) list.push_back({"over", {}});
  return list;
}

Parameters parameters_of(const Ellipsoid& figure) {
  return {{"a", fmt::format("{}", figure.a.value())}, {"es", fmt::format("{}", figure.es.value())}};
}

/// +datum stands for an ellipsoid and a shift, which yield to any that are spelt out.
void expand_datum(StepParameters& parameters) {
  if (!parameters.has("datum")) return;
  const NamedDatum* datum = find_datum(parameters.text("datum"));
  if (!datum) parameters.refuse("datum", "is not a known datum");
  parameters.add_default("ellps", std::string(datum->ellipsoid));
  parameters.add_default(std::string(datum->shift_name), std::string(datum->shift));
}

/// The stages from WGS 84 to the datum that +nadgrids or +towgs84 describes.
Stages datum_shift(StepParameters& parameters, const Environment& environment) {
  if (parameters.has("nadgrids")) {
    parameters.ignore({"towgs84"});
    const std::string grids = parameters.text("nadgrids");
    if (grids == "@null") return {};
    return {
        implicit_stage("hgridshift", with_over_of(parameters, {{"grids", grids}}), environment).inverted()};
  }
  if (!parameters.has("towgs84")) return {};
  const std::vector<Real> terms = parameters.numbers("towgs84");
  parameters.require(terms.size() == 3 || terms.size() == 7, "towgs84", "must have 3 or 7 numbers");
  const bool moves = std::ranges::any_of(terms, [](const Real& term) { return term.quad() != 0; });
  const Ellipsoid local = read_ellipsoid(parameters);
  const bool on_wgs84 = local.a.value() == 6378137 && std::abs(local.es.value() - 0.0066943799901413) < 1e-15;
  if (!moves && on_wgs84) return {};

  Stages stages = {implicit_stage("cart", {{"ellps", "WGS84"}}, environment)};
  if (moves) {
    constexpr std::array names = {"x", "y", "z", "rx", "ry", "rz", "s"};
    Parameters helmert = {{"exact", {}}, {"convention", "position_vector"}};
    for (std::size_t i = 0; i < terms.size(); ++i) {
      helmert.push_back({names[i], fmt::format("{}", terms[i].value())});
    }
    stages.push_back(implicit_stage("helmert", helmert, environment).inverted());
  }
  stages.push_back(implicit_stage("cart", parameters_of(local), environment).inverted());
  return stages;
}

/// The step with the stages that its cs2cs-style parameters imply, as they run going forward.
Stages expand_step(StepParameters& parameters, const Environment& environment) {
  expand_datum(parameters);
  const Stage main = make_stage(parameters, environment);
  const bool has_height = main.kind() == Step::Kind::projection || main.kind() == Step::Kind::meridian;
  if (!has_height && main.kind() != Step::Kind::geocentric) return {main};

  // PROJ wraps only longitudes that come out of a step.
  parameters.ignore({"lon_wrap"});
  Stages stages;
  if (parameters.flag("geoc")) {
    const Parameters list = with_over_of(parameters, parameters_of(read_ellipsoid(parameters)));
    stages.push_back(implicit_stage("geoc", list, environment).inverted());
  }
  for (const Stage& stage : datum_shift(parameters, environment)) stages.push_back(stage);
  if (parameters.has("geoidgrids")) {
    const Parameters list = with_over_of(parameters, {{"grids", parameters.text("geoidgrids")}});
    stages.push_back(implicit_stage("vgridshift", list, environment));
  }
  stages.push_back(main);
  if (has_height) {
    if (parameters.has("z_0")) {
      const std::string offset = fmt::format("{}", parameters.number("z_0").value());
      stages.push_back(implicit_stage("affine", {{"zoff", offset}}, environment));
    }
    // Heights follow the horizontal unit unless they have their own.
    const bool rotated_pole = main.step->output_units() == Units::any;
    const Real unit = read_linear_unit(parameters, "vunits", "vto_meter",
                                       rotated_pole ? 1 : read_linear_unit(parameters, "units", "to_meter"));
    if (unit != 1) stages.push_back({"unitconvert", std::make_shared<UnitConvert>(1 / unit)});
  }
  if (const std::string axis = parameters.text("axis", "enu"); axis != "enu") {
    stages.push_back(implicit_stage("axisswap", {{"axis", axis}}, environment));
  }
  return stages;
}

struct PlannedStep {
  std::string name;
  Stages stages;
  Units input = Units::any, output = Units::any;
};

std::string_view describe(Units end) {
  constexpr std::array names = {"anything", "radians", "degrees", "map coordinates",
                                "geocentric coordinates"};
  return names[static_cast<int>(end)];
}

/// Plans one step, and marks the pipeline's own parameters that it reads.
PlannedStep plan_step(Parameters own, Parameters& shared, const Environment& environment) {
  const auto proj = std::ranges::find(own, "proj", &Parameter::name);
  if (proj == own.end() || !proj->value) fail("a step of the pipeline has no +proj=NAME");
  PlannedStep step{*proj->value, {}};
  if (step.name == "pipeline") fail("+proj=pipeline must come before the first +step, and only once");

  const std::size_t own_count = own.size();
  own.insert(own.end(), shared.begin(), shared.end());
  const bool inverse = std::ranges::count(own, "inv", &Parameter::name) % 2 == 1;
  StepParameters parameters(step.name, std::move(own));
  parameters.ignore({"proj", "inv", "no_defs", "type", "wktext", "title"});
  if (environment.force_over) parameters.add_default("over", "T");
  const bool omit_forward = parameters.flag("omit_fwd"), omit_inverse = parameters.flag("omit_inv");
  step.stages = expand_step(parameters, environment);
  // PROJ lets every step name an ellipsoid, which one that only scales or reorders has no use for.
  if (std::ranges::all_of(step.stages, &Stage::only_rearranges)) read_ellipsoid(parameters);

  for (std::size_t i = 0; i < own_count + shared.size(); ++i) {
    const Parameter& parameter = parameters.all()[i];
    if (i >= own_count) {
      shared[i - own_count].read |= parameter.read;
    } else if (!parameter.read) {
      throw UnknownParameter(
          fmt::format("+proj={}: the parameter +{} is not supported", step.name, parameter.name),
          parameter.name);
    }
  }
  std::string words;
  for (const Parameter& parameter : parameters.all()) {
    words += parameter.name + (parameter.value ? "=" + *parameter.value : "") + '\0';
  }
  for (Stage& stage : step.stages) {
    stage.origin = words + std::to_string(&stage - step.stages.data());
    Units input = stage.step->input_units(), output = stage.step->output_units();
    if (stage.direction == Direction::inverse) std::swap(input, output);
    if (step.input == Units::any) step.input = input;
    if (output != Units::any) step.output = output;
    stage.omit_forward = omit_forward;
    stage.omit_inverse = omit_inverse;
    if (inverse) stage = stage.inverted();
  }
  if (inverse) {
    std::ranges::reverse(step.stages);
    std::swap(step.input, step.output);
  }
  return step;
}

/// A step that is indifferent at both ends takes its units from the next step, or else from the one before.
void reconcile_units(std::vector<PlannedStep>& steps) {
  const auto adopt = [](PlannedStep& step, Units end) {
    if (step.input == Units::any && step.output == Units::any) step.input = step.output = end;
  };
  for (std::size_t i = steps.size() - 1; i > 0; --i) adopt(steps[i - 1], steps[i].input);
  for (std::size_t i = 1; i < steps.size(); ++i) {
    adopt(steps[i], steps[i - 1].output);
    const Units given = steps[i - 1].output, taken = steps[i].input;
    if (given != Units::any && taken != Units::any && given != taken) {
      fail("step {} (+proj={}) takes {}, but what comes before it gives {}", i + 1, steps[i].name,
           describe(taken), describe(given));
    }
  }
}

}  // namespace

Pipeline plan_pipeline(std::string_view text, const Environment& environment) {
  if (text.size() > most_bytes) fail("the pipeline is {} bytes long; the limit is 64 KiB", text.size());
  std::vector<Parameters> groups(1);
  for (Parameter& parameter : expand_init(tokenize(text), environment)) {
    if (parameter.name == "step" && !parameter.value) {
      groups.emplace_back();
    } else {
      groups.back().push_back(std::move(parameter));
    }
  }

  // What comes before the first +step of a pipeline is shared by its steps. A lone step needs no heading.
  Parameters shared;
  const auto is_heading = [](const Parameter& p) { return p.name == "proj" && p.value == "pipeline"; };
  if (std::ranges::any_of(groups.front(), is_heading)) {
    shared = std::move(groups.front());
    groups.erase(groups.begin());
    if (std::ranges::count(shared, "proj", &Parameter::name) > 1)
      fail("a second +proj comes before any +step");
    if (groups.empty()) fail("+proj=pipeline has no +step");
  } else {
    std::erase_if(groups, [](const Parameters& group) { return group.empty(); });
    if (groups.empty()) fail("the pipeline is empty");
    if (groups.size() > 1) fail("+step needs +proj=pipeline before it");
  }
  if (groups.size() > most_steps)
    fail("the pipeline has {} steps; the limit is {}", groups.size(), most_steps);

  std::vector<PlannedStep> steps;
  steps.reserve(groups.size());
  for (Parameters& group : groups) steps.push_back(plan_step(std::move(group), shared, environment));
  for (const Parameter& parameter : shared) {
    if (!parameter.read)
      fail<Unsupported>("no step of the pipeline supports its parameter +{}", parameter.name);
  }
  reconcile_units(steps);

  Pipeline pipeline{{}, steps.front().input, steps.back().output};
  for (const PlannedStep& step : steps) {
    pipeline.stages.insert(pipeline.stages.end(), step.stages.begin(), step.stages.end());
  }
  return pipeline;
}

}  // namespace warpsmith::projections
