// The `+name=value` parameters of one step, and the numbers and angles in them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/proj_syntax.h"
#include "emit/trace/real.h"

namespace warpsmith::projections {

struct Parameter {
  std::string name;
  std::optional<std::string> value;
  bool read = false;
};

/// Splits text into parameters. The plus signs are optional, blanks may surround `=` and `,`, and a value
/// may be in double quotes.
std::vector<Parameter> tokenize(std::string_view text);

/// Asking for a parameter marks it as read, and the planner refuses a step that leaves one unread. Where a
/// name is repeated the first counts. Numbers come back as uniforms, defaults too. A reader without a default
/// throws when the parameter is missing, and all throw InvalidInput, with its name, when it is malformed.
class StepParameters {
 public:
  StepParameters(std::string step, std::vector<Parameter> parameters)
      : step_(std::move(step)), parameters_(std::move(parameters)) {}

  /// The value of +proj.
  const std::string& step() const { return step_; }
  const std::vector<Parameter>& all() const { return parameters_; }

  /// Does not mark the parameter as read.
  bool has(std::string_view name) const;
  /// Accepts parameters that have no effect.
  void ignore(std::initializer_list<std::string_view> names);
  /// Adds a parameter behind the others, which need not be read.
  void add_default(std::string name, std::string value);

  /// Present, and not given as `=false` or `=F`.
  bool flag(std::string_view name);
  std::string text(std::string_view name);
  std::string text(std::string_view name, std::string_view otherwise);
  /// The comma-separated items.
  std::vector<std::string> list(std::string_view name);
  std::vector<emit::Real> numbers(std::string_view name);
  int integer(std::string_view name);
  emit::Real number(std::string_view name);
  emit::Real number(std::string_view name, const emit::Real& otherwise);
  /// Radians, of a value in degrees.
  emit::Real angle(std::string_view name);
  emit::Real angle(std::string_view name, const emit::Real& otherwise);
  /// An angle of at most 90° either way.
  emit::Real latitude(std::string_view name);
  emit::Real latitude(std::string_view name, const emit::Real& otherwise);

  /// Throws InvalidInput: "+proj=STEP: +NAME=VALUE REASON".
  [[noreturn]] void refuse(std::string_view name, std::string_view reason) const;
  void require(const emit::Mask& condition, std::string_view name, std::string_view reason) const {
    if (!condition) refuse(name, reason);
  }

 private:
  const Parameter* find(std::string_view name) const;

  std::string step_;
  std::vector<Parameter> parameters_;
};

}  // namespace warpsmith::projections
