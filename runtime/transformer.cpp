// The members of Transformer: each checks its arguments, and hands the work to the planner or an executor.
#include <algorithm>

#include "base/fail.h"
#include "projections/body/tolerance.h"
#include "runtime/crs/bounds.h"
#include "runtime/crs/description.h"
#include "runtime/transformer_state.h"

namespace warpsmith {
namespace {

template <class Number>
PointColumns host_columns(const Coordinates<Number>& arrays, std::size_t count, const char* side) {
  const auto column = [&](std::span<Number> array, char axis) {
    if (array.size() != count)
      fail("the {} {} has {} elements, but the input x has {}", side, axis, array.size(), count);
    return Column::of(array.data());
  };
  PointColumns columns{column(arrays.x, 'x'), column(arrays.y, 'y')};
  if (!arrays.z.empty()) columns.z = column(arrays.z, 'z');
  if (!arrays.t.empty()) columns.t = column(arrays.t, 't');
  return columns;
}

/// Adds the views' streams, other than the consumer's, to `producers`.
PointColumns device_columns(const DeviceCoordinates& views, std::size_t count, bool is_output,
                            const Stream& consumer, std::vector<Stream>& producers) {
  const char* side = is_output ? "output" : "input";
  const auto column = [&](const DeviceView& view, char axis) {
    if (view.type() != ElementType::f64)
      fail("{} {} must be float64, not {}", side, axis, to_string(view.type()));
    if (view.size() != count)
      fail("{} {} has length {}, but input x has length {}", side, axis, view.size(), count);
    if (is_output && view.read_only()) fail("{} {} is read-only", side, axis);
    if (view.producer() && view.producer() != consumer) producers.push_back(*view.producer());
    return Column{reinterpret_cast<const void*>(view.address())};
  };
  PointColumns columns{column(views.x, 'x'), column(views.y, 'y')};
  if (views.z) columns.z = column(*views.z, 'z');
  if (views.t) columns.t = column(*views.t, 't');
  return columns;
}

Processor processor_of(const Workload& workload, const TransformOptions& options) {
  if (workload.device == "cpu") return runtime::host_processor();
  if (!workload.device.empty() && workload.device != "cuda")
    return runtime::described_processor(workload.device);
  const bool on_gpu = workload.device == "cuda" || options.backend == Backend::cuda ||
                      (options.backend == Backend::automatic && cuda_availability());
  return on_gpu ? runtime::device_processor(options) : runtime::host_processor();
}

projections::Columns columns_of(const Workload& workload) {
  const int dimensions = workload.dimensions;
  if (dimensions < 2 || dimensions > 4) fail("a point has 2, 3 or 4 dimensions, not {}", dimensions);
  return {dimensions > 2, dimensions > 3, dimensions > 2, dimensions > 3};
}

std::shared_ptr<const runtime::Prepared> prepare(Transformer::State& state, const TransformOptions& options,
                                                 const Workload& workload) {
  return state.planner.prepare(options, columns_of(workload), processor_of(workload, options), workload.size);
}

/// Code that is printed is for sm_90, unless the workload says otherwise.
Workload with_default_target(Workload workload) {
  if (workload.device.empty()) workload.device = "sm_90";
  return workload;
}

Target target_of(const Workload& workload, const TransformOptions& options) {
  if (workload.device == "cpu") fail("PTX is for a GPU: name a target such as sm_90");
  if (workload.device != "cuda") return Target::parse(workload.device);
  const int capability = runtime::device_processor(options).capability;
  return Target::for_device(capability / 10, capability % 10);
}

}  // namespace

Processor describe_processor(const Workload& workload) { return processor_of(workload, {}); }

Transformer Transformer::from_crs(const std::string& source, const std::string& target,
                                  const CrsOptions& options) {
  return Transformer(std::make_shared<State>(runtime::look_up_crs(source, target, options)));
}

Transformer Transformer::from_pipeline(const std::string& pipeline,
                                       const std::optional<Bounds>& area_of_interest) {
  return Transformer(std::make_shared<State>(runtime::look_up_pipeline(pipeline, area_of_interest)));
}

Backend Transformer::transform_columns(const PointColumns& input, const PointColumns& output,
                                       std::size_t count, const TransformOptions& options) const {
  return run_on_host(state_->cpu, state_->cuda, state_->reference, {input, output, count}, options);
}

void Transformer::transform_device_columns(const PointColumns& input, const PointColumns& output,
                                           std::size_t count, const Stream& stream,
                                           const TransformOptions& options) const {
  transform_device_columns(input, output, count, stream, options, {});
}

void Transformer::transform_device_columns(const PointColumns& input, const PointColumns& output,
                                           std::size_t count, const Stream& stream,
                                           const TransformOptions& options,
                                           std::span<const Stream> producers) const {
  state_->cuda.enqueue({input, output, count}, stream, producers, options);
}

Backend Transformer::transform(const Coordinates<const double>& input, const Coordinates<double>& output,
                               const TransformOptions& options) const {
  const std::size_t count = input.x.size();
  const PointColumns from = host_columns(input, count, "input"), to = host_columns(output, count, "output");
  return transform_columns(from, to, count, options);
}

Backend Transformer::transform_chunked(const Coordinates<const double>& input,
                                       const Coordinates<double>& output,
                                       const TransformOptions& options) const {
  return transform(input, output, options);
}

void Transformer::transform_buffers(const DeviceCoordinates& input, const DeviceCoordinates& output,
                                    const Stream& stream, const TransformOptions& options) const {
  const std::size_t count = input.x.size();
  std::vector<Stream> producers;
  const PointColumns from = device_columns(input, count, false, stream, producers);
  const PointColumns to = device_columns(output, count, true, stream, producers);
  transform_device_columns(from, to, count, stream, options, producers);
}

Bounds Transformer::transform_bounds(const Bounds& bounds, int densify,
                                     const TransformOptions& options) const {
  return runtime::image_bounds(*this, state_->lookup, bounds, densify, options);
}

const std::vector<OperationInfo>& Transformer::operations() const { return state_->lookup.operations; }

bool Transformer::is_current() const { return state_->lookup.inputs.are_current(); }

const std::vector<std::string>& Transformer::warnings() const { return state_->lookup.warnings; }

Description Transformer::describe(Direction direction) const {
  const std::lock_guard lock(state_->descriptions.mutex);
  std::optional<Description>& known = state_->descriptions.known[direction == Direction::inverse];
  if (!known) known = runtime::describe(state_->lookup, direction);
  return *known;
}

std::optional<Bounds> Transformer::area_of_use(Direction direction) const {
  return runtime::area_of_use(state_->lookup, direction);
}

Explanation Transformer::explain_strategy(const TransformOptions& options, const Workload& workload) const {
  const std::shared_ptr<const runtime::Prepared> prepared = prepare(*state_, options, workload);
  std::vector<Bounds> fitted;
  for (const Decision& decision : prepared->decisions) {
    if (decision.fit) fitted.push_back(decision.fit->domain);
  }
  const projections::Call call{options.direction, columns_of(workload), options.radians, options.epoch,
                               options.tolerance};
  return {operations(), prepared->decisions,
          measure_error(state_->lookup.plan, call, prepared->program->body(), std::move(fitted))};
}

void Transformer::compile(const TransformOptions& options, const Workload& workload) const {
  TransformOptions each = options;
  for (const Direction direction : {Direction::forward, Direction::inverse}) {
    each.direction = direction;
    // A forced strategy may exist for one direction only.
    if (!options.strategy.empty() && direction != options.direction) continue;
    if (direction != options.direction && !state_->lookup.plan.runs(direction)) continue;
    const bool on_cpu = processor_of(workload, each).kind == Processor::Kind::cpu;
    if (on_cpu || workload.device.empty() || workload.device == "cuda") {
      runtime::Executor& executor = on_cpu ? static_cast<runtime::Executor&>(state_->cpu) : state_->cuda;
      executor.load(prepare(*state_, each, workload)->program, each);
    } else {
      ptx(each, workload);
    }
  }
}

std::string Transformer::ptx(const TransformOptions& options, const Workload& workload) const {
  const Workload printed = with_default_target(workload);
  const Target target = target_of(printed, options);
  return prepare(*state_, options, printed)->program->ptx(target);
}

TransformBody Transformer::body(const TransformOptions& options, const Workload& workload) const {
  const Workload printed = with_default_target(workload);
  const std::shared_ptr<const runtime::Program> program = prepare(*state_, options, printed)->program;
  TransformBody body;
  body.traced_ = {program, &program->body()};
  if (printed.device != "cpu") body.target_ = target_of(printed, options).name();
  for (const projections::Candidate& candidate : state_->lookup.plan.candidates) {
    for (const projections::Stage& stage : candidate.pipeline.stages_for(options.direction)) {
      if (stage.kind() != projections::Step::Kind::grid) continue;
      // Each word of an origin ends in a null character.
      body.grid_step_ = stage.origin.substr(0, stage.origin.rfind('\0'));
      std::ranges::replace(body.grid_step_, '\0', ' ');
    }
  }
  return body;
}

}  // namespace warpsmith
