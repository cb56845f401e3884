// Runs a body without compiling it, with the bits that compiled code would give.
#pragma once

#include "emit/trace/body.h"

namespace warpsmith::emit {

struct Bytecode;

/// Serves every body of one structure, and may be run from many threads at once.
class Interpreter {
 public:
  /// False for double-single arithmetic, which exists only as compiled code.
  static bool can_run(const Body& body);

  explicit Interpreter(const Body& body);

  /// The columns are the inputs and then the outputs, each of `count` doubles. An output may be an input.
  /// Returns the number of instructions that were run, which the time taken is proportional to.
  std::uint64_t run(const Parameters& parameters, std::span<double* const> columns, std::size_t count) const;
  /// The outputs of one point.
  std::vector<double> operator()(const Parameters& parameters, std::span<const double> inputs) const;
  /// The bits of every node at one point, by NodeId, with a float in the lower half. A region has those of
  /// its condition, and a node that was skipped has any.
  std::vector<std::uint64_t> node_values(const Parameters& parameters, std::span<const double> inputs) const;

 private:
  std::shared_ptr<const Bytecode> code_;
};

/// For a single point. An Interpreter is quicker for several.
std::vector<double> interpret(const Body& body, std::span<const double> inputs);

}  // namespace warpsmith::emit
