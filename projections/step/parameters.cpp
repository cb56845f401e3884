#include "projections/step/parameters.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"

namespace warpsmith::projections {

using emit::Real;

namespace {

bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r') || c == ';'; }

void skip_blanks(std::string_view& text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
}

/// The text starts behind the opening quote. A doubled quote stands for itself.
std::string consume_quoted(std::string_view& text, const std::string& name) {
  std::string value;
  while (!text.empty()) {
    if (consume(text, "\"") && !text.starts_with('"')) return value;
    value += text.front();
    text.remove_prefix(1);
  }
  fail("the quote that opens the value of +{} is never closed", name);
}

std::string consume_bare(std::string_view& text) {
  std::string value;
  while (true) {
    for (; !text.empty() && !is_blank(text.front()); text.remove_prefix(1)) value += text.front();
    skip_blanks(text);
    if (text.empty() || !(value.ends_with(',') || text.starts_with(','))) return value;
  }
}

}  // namespace

std::vector<Parameter> tokenize(std::string_view text) {
  std::vector<Parameter> parameters;
  for (skip_blanks(text); !text.empty(); skip_blanks(text)) {
    consume(text, "+");
    Parameter parameter;
    for (; !text.empty() && !is_blank(text.front()) && text.front() != '='; text.remove_prefix(1)) {
      parameter.name += text.front();
    }
    skip_blanks(text);
    if (consume(text, "=")) {
      if (parameter.name.empty()) fail("the pipeline has an '=' with no parameter name before it");
      skip_blanks(text);
      parameter.value = consume(text, "\"") ? consume_quoted(text, parameter.name) : consume_bare(text);
    }
    if (!parameter.name.empty()) parameters.push_back(std::move(parameter));
  }
  return parameters;
}

const Parameter* StepParameters::find(std::string_view name) const {
  const auto found = std::ranges::find(parameters_, name, &Parameter::name);
  return found == parameters_.end() ? nullptr : &*found;
}

bool StepParameters::has(std::string_view name) const { return find(name) != nullptr; }

void StepParameters::ignore(std::initializer_list<std::string_view> names) {
  for (Parameter& parameter : parameters_) {
    if (std::ranges::find(names, parameter.name) != names.end()) parameter.read = true;
  }
}

void StepParameters::add_default(std::string name, std::string value) {
  parameters_.push_back({std::move(name), std::move(value), true});
}

void StepParameters::refuse(std::string_view name, std::string_view reason) const {
  const Parameter* parameter = find(name);
  const std::string value = parameter && parameter->value ? "=" + *parameter->value : "";
  fail("+proj={}: +{}{} {}", step_, name, value, reason);
}

bool StepParameters::flag(std::string_view name) {
  const Parameter* parameter = find(name);
  if (!parameter) return false;
  ignore({name});
  const std::string value = parameter->value.value_or("");
  if (value.empty() || value[0] == 't' || value[0] == 'T') return true;
  if (value[0] != 'f' && value[0] != 'F') refuse(name, "must be true or false");
  return false;
}

std::string StepParameters::text(std::string_view name) {
  const Parameter* parameter = find(name);
  if (!parameter) refuse(name, "is required");
  if (!parameter->value) refuse(name, "needs a value");
  ignore({name});
  return *parameter->value;
}

std::string StepParameters::text(std::string_view name, std::string_view otherwise) {
  return has(name) ? text(name) : std::string(otherwise);
}

std::vector<std::string> StepParameters::list(std::string_view name) {
  std::vector<std::string> items(1);
  for (const char c : text(name)) {
    if (c == ',') {
      items.emplace_back();
    } else {
      items.back() += c;
    }
  }
  return items;
}

std::vector<Real> StepParameters::numbers(std::string_view name) {
  std::vector<Real> result;
  for (const std::string& item : list(name)) {
    const auto value = parse_number(item);
    if (!value) refuse(name, "is not a list of finite numbers");
    result.push_back(Real::uniform(*value));
  }
  return result;
}

int StepParameters::integer(std::string_view name) {
  const double value = number(name).value();
  if (value != std::rint(value) || std::abs(value) > 1e9) refuse(name, "is not a whole number");
  return static_cast<int>(value);
}

Real StepParameters::number(std::string_view name) {
  const auto value = parse_number(text(name));
  if (!value) refuse(name, "is not a finite number");
  return Real::uniform(*value);
}

Real StepParameters::number(std::string_view name, const Real& otherwise) {
  return has(name) ? number(name) : Real::uniform(otherwise.quad());
}

Real StepParameters::angle(std::string_view name) {
  const auto degrees = parse_degrees(text(name));
  if (!degrees) refuse(name, "is not an angle");
  return Real::uniform(*degrees) * emit::degree;
}

Real StepParameters::angle(std::string_view name, const Real& otherwise) {
  return has(name) ? angle(name) : Real::uniform(otherwise.quad());
}

Real StepParameters::latitude(std::string_view name) {
  const Real value = angle(name);
  // The slack is for a right angle that was rounded on its way from grads or radians.
  require(abs(value) <= emit::half_pi + 1e-14, name, "must be between -90 and 90 degrees");
  return Real::uniform(clamp(value, -emit::half_pi, emit::half_pi).quad());
}

Real StepParameters::latitude(std::string_view name, const Real& otherwise) {
  return has(name) ? latitude(name) : Real::uniform(otherwise.quad());
}

}  // namespace warpsmith::projections
