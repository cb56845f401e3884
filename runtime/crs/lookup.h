// From what the user names to a plan, through libproj.
#pragma once

#include <map>

#include "projections/select/plan.h"

namespace warpsmith::runtime {

/// What the first two coordinates of one end mean.
struct Axes {
  /// A full turn in the unit that the pipelines use; 0 when the end is not geographic.
  double turn = 0;
  bool latitude_first = false;

  bool geographic() const { return turn != 0; }
};

/// The state of PROJ's data, and of the files that were read, when something was made of them.
struct Inputs {
  std::string proj_state;
  /// From a path to its stamp.
  std::map<std::string, std::string> files;

  void note(const std::string& path);
  bool are_current() const;
};

/// What the user asked for: two CRSs, or else a pipeline.
struct Request {
  std::string source, target, pipeline;
  CrsOptions options;

  bool names_crs() const { return pipeline.empty(); }
};

struct Lookup {
  projections::Plan plan;
  /// The usable ones are the plan's candidates, in the same order.
  std::vector<OperationInfo> operations;
  std::vector<std::string> warnings;
  Axes source_axes, target_axes;
  Inputs inputs;
  Request request;
};

/// Whether the text is a list of PROJ's parameters, and not a code, a name, WKT or PROJJSON.
inline bool is_proj_string(std::string_view text) {
  const std::size_t mark = text.find_first_of("=[({\"");
  return mark != std::string_view::npos && text[mark] == '=';
}

Lookup look_up_crs(const std::string& source, const std::string& target, const CrsOptions& options);
Lookup look_up_pipeline(const std::string& text, const std::optional<Bounds>& area_of_interest);

/// Where grids are found: PROJ's search path, under a grid's present name or its former one.
/// The files that steps read are noted in `inputs`, if given.
projections::Environment proj_environment(Inputs* inputs = nullptr);

}  // namespace warpsmith::runtime
