// In an init file, a definition runs from <KEY> to the next <, and # starts a comment.
#include "projections/pipeline/init_files.h"

#include <sstream>
#include <utility>

#include "base/fail.h"
#include "projections/grids/grid_files.h"

namespace warpsmith::projections {
namespace {

std::string find_definition(const std::string& reference, const Environment& environment) {
  const std::size_t colon = reference.rfind(':');
  if (colon == std::string::npos)
    fail("+init={} must be a file or an authority, a colon and a key", reference);
  const std::string path = find_grid(reference.substr(0, colon), {.grid_folders = environment.grid_folders,
                                                                  .note_file = environment.note_file});
  if (path.empty()) {
    std::string definition = environment.find_crs ? environment.find_crs(reference) : "";
    if (definition.empty())
      fail("+init={} names neither a file on PROJ's search path nor a CRS with a PROJ string", reference);
    return definition;
  }
  std::istringstream lines(GridFile(path).read_all(16 << 20));
  std::string text;
  for (std::string line; std::getline(lines, line);) text += line.substr(0, line.find('#')) + ' ';
  const std::string heading = "<" + reference.substr(colon + 1) + ">";
  const std::size_t start = text.find(heading);
  if (start == std::string::npos) fail("+init={}: the file {} has no {}", reference, path, heading);
  text.erase(0, start + heading.size());
  return text.substr(0, text.find('<'));
}

}  // namespace

std::vector<Parameter> expand_init(std::vector<Parameter> parameters, const Environment& environment) {
  std::vector<Parameter> expanded, definition;
  const auto end_step = [&] {
    for (Parameter& parameter : std::exchange(definition, {})) {
      if (parameter.name == "init") fail<Unsupported>("the definition of a +init holds another");
      parameter.read = true;
      expanded.push_back(std::move(parameter));
    }
  };
  for (Parameter& parameter : parameters) {
    if (parameter.name == "step") end_step();
    if (parameter.name != "init") {
      expanded.push_back(std::move(parameter));
    } else if (definition.empty()) {
      definition = tokenize(find_definition(parameter.value.value_or(""), environment));
    } else {
      fail("a step has more than one +init");
    }
  }
  end_step();
  return expanded;
}

}  // namespace warpsmith::projections
