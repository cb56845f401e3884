// PROJ's test-vector format, gie, as data: operations, each with the checks that follow it.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/transformer.h"

namespace warpsmith::cli::gie {

using Coordinate = std::array<double, 4>;

struct Check {
  enum class Kind { value, round_trip, any_failure, refused_operation, failed_point };

  Kind kind = Kind::value;
  int line = 0;
  Direction direction = Direction::forward;
  double tolerance = 0.0005;  ///< Metres.
  Coordinate input = {}, expected = {};
  int dimensions = 2;  ///< How many components are compared.
  int rounds = 0;
};

struct Operation {
  int line = 0;
  std::string definition;
  std::string required_grid;
  std::vector<Check> checks;
};

/// Throws InvalidInput with the name and a line number.
std::vector<Operation> parse_script(std::string_view text, const std::string& name);

}  // namespace warpsmith::cli::gie
