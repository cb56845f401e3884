// The functions of warpsmith/definitions.h that take a transformer.
#include "runtime/crs/definitions.h"

#include "base/fail.h"
#include "runtime/transformer_state.h"

namespace warpsmith {
namespace {

const OperationInfo& operation_at(const Transformer& transformer, std::size_t position) {
  const std::vector<OperationInfo>& operations = transformer.operations();
  if (position >= operations.size())
    fail("there is no operation {}: the positions are 0 to {}", position, operations.size() - 1);
  return operations[position];
}

}  // namespace

OperationDefinition operation_definition(const Transformer& transformer, std::size_t position) {
  return runtime::libproj::define(transformer.state().lookup.request, operation_at(transformer, position));
}

std::optional<std::string> write_operation(const Transformer& transformer, std::size_t position,
                                           const Notation& notation) {
  return runtime::libproj::write(transformer.state().lookup.request, operation_at(transformer, position),
                                 notation);
}

bool has_inverse(const Transformer& transformer) {
  return transformer.state().lookup.plan.runs(Direction::inverse);
}

}  // namespace warpsmith
