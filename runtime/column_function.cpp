#include "runtime/column_function.h"

#include "base/fail.h"
#include "runtime/cuda/executor.h"
#include "runtime/executor/host_runner.h"

namespace warpsmith {

struct ColumnFunction::State : runtime::ProgramSource {
  static ColumnFunction share(std::shared_ptr<State> state) { return ColumnFunction(std::move(state)); }

  std::shared_ptr<const runtime::Program> program_for(const runtime::CallColumns& /*columns*/,
                                                      const TransformOptions& /*options*/,
                                                      const Processor& /*processor*/) override {
    return program;
  }
  emit::PointFunction reference_for(const runtime::CallColumns& /*columns*/,
                                    const TransformOptions& /*options*/) override {
    return function;
  }

  void check_counts(std::size_t from, std::size_t to) const {
    if (from != inputs.size() || to != outputs.size()) {
      fail("the function has {} inputs and {} outputs, but was given {} and {}", inputs.size(),
           outputs.size(), from, to);
    }
  }

  runtime::CallColumns columns(std::span<const Column> from, std::span<const Column> to,
                               std::size_t count) const {
    check_counts(from.size(), to.size());
    return {from, inputs, to, outputs, count};
  }

  std::vector<std::string> inputs, outputs;
  emit::PointFunction function;
  std::shared_ptr<const runtime::Program> program;
  runtime::CpuExecutor cpu{*this};
  runtime::CudaExecutor cuda{*this};
  runtime::ReferenceExecutor reference{*this};
  runtime::HostRunner points;
};

ColumnFunction runtime::column_function(std::vector<std::string> inputs, std::vector<std::string> outputs,
                                        emit::PointFunction function) {
  auto state = std::make_shared<ColumnFunction::State>();
  state->program = std::make_shared<const Program>(
      emit::trace(static_cast<int>(inputs.size()), [&](std::span<const emit::Real> point) {
        const emit::UseMath math(emit::MathLibrary::own);
        return function(point);
      }));
  state->inputs = std::move(inputs);
  state->outputs = std::move(outputs);
  state->function = std::move(function);
  return ColumnFunction::State::share(std::move(state));
}

const std::vector<std::string>& ColumnFunction::inputs() const { return state_->inputs; }
const std::vector<std::string>& ColumnFunction::outputs() const { return state_->outputs; }

Backend ColumnFunction::run(std::span<const Column> inputs, std::span<const Column> outputs,
                            std::size_t count, const TransformOptions& options) const {
  return run_on_host(state_->cpu, state_->cuda, state_->reference, state_->columns(inputs, outputs, count),
                     options);
}

Backend ColumnFunction::run(std::initializer_list<std::span<const double>> inputs,
                            std::initializer_list<std::span<double>> outputs,
                            const TransformOptions& options) const {
  const std::size_t count = inputs.size() == 0 ? 0 : inputs.begin()->size();
  std::vector<Column> columns;
  const auto add = [&](std::span<const double> array) {
    if (array.size() != count) fail("an array has {} elements, but the first has {}", array.size(), count);
    columns.push_back(Column::of(array.data()));
  };
  for (const std::span<const double> array : inputs) add(array);
  for (const std::span<double> array : outputs) add(array);
  return run(std::span(columns).first(inputs.size()), std::span(columns).last(outputs.size()), count,
             options);
}

void ColumnFunction::run_point(std::span<const double> inputs, std::span<double> outputs) const {
  state_->check_counts(inputs.size(), outputs.size());
  std::array<Column, runtime::max_columns> columns;
  std::size_t count = 0;
  for (const double& input : inputs) columns.at(count++) = Column::of(&input, 0);
  for (const double& output : outputs) columns.at(count++) = Column::of(&output, 0);
  state_->points.run_point(state_->program->body(), std::span(columns).first(count));
}

void ColumnFunction::enqueue(std::span<const Column> inputs, std::span<const Column> outputs,
                             std::size_t count, const Stream& stream) const {
  enqueue(inputs, outputs, count, stream, {});
}

void ColumnFunction::enqueue(std::span<const Column> inputs, std::span<const Column> outputs,
                             std::size_t count, const Stream& stream,
                             std::span<const Stream> producers) const {
  state_->cuda.enqueue(state_->columns(inputs, outputs, count), stream, producers, {});
}

std::string ColumnFunction::ptx(const std::string& target) const {
  return state_->program->ptx(Target::parse(target));
}

}  // namespace warpsmith
