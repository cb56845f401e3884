#include "runtime/cpu/executors.h"

#include <algorithm>
#include <chrono>

#include "base/parallel.h"
#include "runtime/strategy/processor.h"

namespace warpsmith::runtime {
namespace {

using AllColumns = std::array<Column, max_columns>;

emit::ColumnLayout layout_of(const CallColumns& columns) {
  return {columns.all(), static_cast<int>(columns.inputs().size()), emit::ColumnLayout::Alignment::ignored};
}

AllColumns from_point(const CallColumns& columns, std::size_t first) {
  AllColumns rest;
  std::ranges::transform(columns.all(), rest.begin(),
                         [&](const Column& column) { return column.from(first); });
  return rest;
}

/// Times short stretches from all over the columns, since the cost may depend on where a point lies.
double time_one_core(const Program& program, const CallColumns& columns) {
  constexpr std::size_t stretches = 32;
  const std::size_t length = std::min<std::size_t>(128, columns.count / stretches);
  const emit::HostCode& code = program.host_code(layout_of(columns));
  // Each output has room for the longest run that it may lead.
  const std::size_t room = length * max_dimensions;
  std::vector<double> scratch(columns.outputs().size() * room);
  auto best = std::chrono::duration<double>::max();
  for (int attempt = 0; attempt < 3; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t i = 0; i < stretches; ++i) {
      AllColumns some = from_point(columns, i * (columns.count / stretches));
      for (std::size_t output = 0; output < columns.outputs().size(); ++output) {
        some[columns.inputs().size() + output] = Column::of(&scratch[output * room], 0);
      }
      code.run(program.body().parameters, std::span(some).first(columns.all().size()), length, 1);
    }
    best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
  }
  return best.count() / static_cast<double>(stretches * length);
}

}  // namespace

void CpuExecutor::load(const std::shared_ptr<const Program>& program, const TransformOptions& /*options*/) {
  program->host_code();
}

void CpuExecutor::run(const CallColumns& columns, const TransformOptions& options) {
  const auto program = source_.program_for(columns, options, host_processor());
  const auto run = [&](std::size_t first, std::size_t count) {
    if (first == 0) return program->run_on_host(columns.all(), count, options.threads);
    const AllColumns chunk = from_point(columns, first);
    program->run_on_host(std::span(chunk).first(columns.all().size()), count, options.threads);
  };
  in_chunks(columns.count, std::size_t(core_count()) << 21, options, std::cref(run));
}

double CpuExecutor::sample(const CallColumns& columns, const TransformOptions& options) {
  const auto program = source_.program_for(columns, options, host_processor());
  std::unique_lock lock(mutex_);
  if (const auto found = samples_.find(program); found != samples_.end()) return found->second;
  lock.unlock();
  const double seconds = time_one_core(*program, columns);
  lock.lock();
  std::erase_if(samples_, [](const auto& known) { return known.first.expired(); });
  return samples_[program] = seconds;
}

void ReferenceExecutor::run(const CallColumns& columns, const TransformOptions& options) {
  const emit::PointFunction reference = source_.reference_for(columns, options);
  in_chunks(columns.count, std::size_t(core_count()) << 10, options,
            [&](std::size_t first, std::size_t count) {
              parallel_for(count, options.threads, [&](std::size_t offset) {
                std::vector<emit::Real> inputs;
                double value = 0;
                for (const Column& column : columns.inputs()) {
                  read_column(column.from(first + offset), {&value, 1});
                  inputs.push_back(emit::Real::uniform(value));
                }
                const std::vector<emit::Real> outputs = reference(inputs);
                for (std::size_t i = 0; i < outputs.size(); ++i) {
                  value = outputs[i].value();
                  write_column(columns.outputs()[i].from(first + offset), {&value, 1});
                }
              });
            });
}

}  // namespace warpsmith::runtime
