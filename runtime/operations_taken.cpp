#include "warpsmith/operations.h"

#include <algorithm>

#include "base/fail.h"
#include "projections/select/taken.h"
#include "runtime/transformer_state.h"

namespace warpsmith {
namespace {

/// Up to so many points, evaluating them one by one is quicker than tracing.
constexpr std::size_t few_points = 256;

std::shared_ptr<const runtime::Program> program_for(Transformer::State& state,
                                                    const projections::Call& call) {
  Transformer::State::Taken& last = state.taken;
  const std::lock_guard lock(last.mutex);
  if (last.program && last.call == call) return last.program;
  last.program = std::make_shared<const runtime::Program>(
      emit::trace(call.columns.input_count(), [&](std::span<const emit::Real> inputs) {
        return std::vector{candidate_taken(state.lookup.plan, call, inputs)};
      }));
  last.call = call;
  return last.program;
}

}  // namespace

std::vector<int> operations_taken(const Transformer& transformer, const Coordinates<const double>& input,
                                  const TransformOptions& options) {
  const std::size_t count = input.x.size();
  std::vector<std::span<const double>> given = {input.x, input.y};
  for (const std::span<const double> column : {input.z, input.t}) {
    if (!column.empty()) given.push_back(column);
  }
  std::vector<Column> columns;
  for (const std::span<const double> column : given) {
    if (column.size() != count) fail("a column has {} elements, but x has {}", column.size(), count);
    columns.push_back(Column::of(column.data()));
  }

  Transformer::State& state = transformer.state();
  const projections::Call call{
      options.direction, {!input.z.empty(), !input.t.empty()}, options.radians, options.epoch};
  std::vector<double> candidates(count);
  if (count > few_points) {
    columns.push_back(Column::of(candidates.data()));
    program_for(state, call)->run_on_host(columns, count, options.threads);
  } else {
    const emit::Untraced untraced;
    for (std::size_t index = 0; index < count; ++index) {
      std::vector<emit::Real> point(given.size());
      std::ranges::transform(given, point.begin(),
                             [&](auto column) { return emit::Real::uniform(column[index]); });
      candidates[index] = candidate_taken(state.lookup.plan, call, point).value();
    }
  }

  // The plan's candidates are the usable operations.
  std::vector<int> positions, taken(count);
  for (int position = 0; position < std::ssize(transformer.operations()); ++position) {
    if (transformer.operations()[position].usable) positions.push_back(position);
  }
  std::ranges::transform(candidates, taken.begin(), [&](double candidate) {
    return candidate < 0 ? -1 : positions[static_cast<std::size_t>(candidate)];
  });
  return taken;
}

}  // namespace warpsmith
