#include "warpsmith/point_transform.h"

#include "base/fail.h"
#include "emit/math/interpret.h"
#include "runtime/strategy/processor.h"
#include "runtime/transformer_state.h"

namespace warpsmith {

struct PointTransform::State {
  std::shared_ptr<const runtime::Program> program;
  std::size_t dimensions;
  /// For one point it is as fast as a kernel, which would compute a whole batch.
  std::optional<emit::Interpreter> interpreter = {};
};

PointTransform::PointTransform(const Transformer& transformer, const TransformOptions& options,
                               int dimensions) {
  if (dimensions < 2 || dimensions > 4) fail("a point has 2, 3 or 4 dimensions, not {}", dimensions);
  if (options.backend != Backend::automatic && options.backend != Backend::cpu)
    fail("single points run on the CPU, so the back end must be automatic or cpu");
  const projections::Columns columns = {dimensions > 2, dimensions > 3, dimensions > 2, dimensions > 3};
  State state{transformer.state().planner.prepare(options, columns, runtime::host_processor(), 1)->program,
              std::size_t(dimensions)};
  if (emit::Interpreter::can_run(state.program->body())) state.interpreter.emplace(state.program->body());
  state_ = std::make_shared<const State>(std::move(state));
}

void PointTransform::operator()(std::span<double> coordinates) const {
  const std::size_t count = state_->dimensions;
  if (coordinates.size() != count)
    fail("the point has {} coordinates instead of {}", coordinates.size(), count);
  if (state_->interpreter) {
    std::array<double*, 2 * runtime::max_dimensions> places;
    for (std::size_t i = 0; i < count; ++i) places[i] = places[count + i] = &coordinates[i];
    state_->interpreter->run(state_->program->body().parameters, std::span(places).first(2 * count), 1);
    return;
  }
  std::array<Column, 2 * runtime::max_dimensions> columns;
  for (std::size_t i = 0; i < count; ++i) columns[i] = columns[count + i] = Column::of(&coordinates[i]);
  state_->program->run_on_host(std::span(columns).first(2 * count), 1, 1);
}

}  // namespace warpsmith
