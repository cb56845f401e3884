// Transformer's calls on host arrays: their checks, the choice of back end, and the two that need no GPU.
#include <algorithm>

#include "base/fail.h"
#include "base/parallel.h"
#include "runtime/transformer_state.h"

namespace warpsmith {
namespace runtime {
namespace {

bool overlap(const double* a, const double* b, std::size_t count) {
  return std::less()(a, b + count) && std::less()(b, a + count);
}

/// Calls `work(first, count)` over the points, with a report of progress after each chunk.
void in_chunks(std::size_t total, std::size_t usual_chunk, const TransformOptions& options,
               const std::function<void(std::size_t, std::size_t)>& work) {
  const std::size_t chunk = options.chunk_size ? options.chunk_size : options.progress ? usual_chunk : total;
  for (std::size_t done = 0; done < total;) {
    const std::size_t count = std::min(chunk, total - done);
    work(done, count);
    done += count;
    if (options.progress && !options.progress(done, total)) {
      fail<Cancelled>("cancelled after {} of {} points", done, total);
    }
  }
}

void transform_on_cpu(Transformer::State& state, const HostColumns& host, const TransformOptions& options) {
  const auto prepared = state.prepare(options, host.columns, host_processor(), host.count);
  const Program& program = *prepared->program;
  in_chunks(host.count, std::size_t(core_count()) << 19, options, [&](std::size_t first, std::size_t count) {
    HostColumns chunk = host;
    for (const double*& array : chunk.inputs) array += first;
    for (double*& array : chunk.outputs) array += first;
    program.host_code().run(program.kernel().parameters, chunk.inputs, chunk.outputs, count, options.threads);
  });
}

void transform_by_reference(const projections::Plan& plan, const HostColumns& host,
                            const TransformOptions& options) {
  const projections::Call call{options.direction, host.columns, options.radians, options.epoch};
  const emit::PointFunction reference = make_reference(plan, call);
  in_chunks(host.count, std::size_t(core_count()) << 10, options, [&](std::size_t first, std::size_t count) {
    parallel_for(count, options.threads, [&](std::size_t offset) {
      const std::size_t i = first + offset;
      std::vector<emit::Real> inputs;
      inputs.reserve(host.inputs.size());
      for (const double* array : host.inputs) inputs.push_back(emit::Real::uniform(array[i]));
      const std::vector<emit::Real> outputs = reference(inputs);
      for (std::size_t column = 0; column < outputs.size(); ++column)
        host.outputs[column][i] = outputs[column].value();
    });
  });
}

}  // namespace

HostColumns check_columns(const Coordinates<const double>& input, const Coordinates<double>& output) {
  HostColumns host{
      {!input.z.empty(), !input.t.empty(), !output.z.empty(), !output.t.empty()}, {}, {}, input.x.size()};
  const auto collect = [&](const auto& columns, auto& arrays, const char* side) {
    const std::array all = {columns.x, columns.y, columns.z, columns.t};
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (i >= 2 && all[i].empty()) continue;
      if (all[i].size() != host.count) {
        fail("the {} {} has {} elements, but the input x has {}", side, "xyzt"[i], all[i].size(), host.count);
      }
      arrays.push_back(all[i].data());
    }
  };
  collect(input, host.inputs, "input");
  collect(output, host.outputs, "output");
  for (std::size_t i = 0; i < host.outputs.size(); ++i) {
    const double* array = host.outputs[i];
    for (std::size_t j = 0; j < i; ++j) {
      if (overlap(array, host.outputs[j], host.count)) fail("two output arrays overlap");
    }
    for (const double* source : host.inputs) {
      if (source != array && overlap(array, source, host.count)) {
        fail("an output overlaps part of an input; it must be the same array or a separate one");
      }
    }
  }
  return host;
}

}  // namespace runtime

Backend Transformer::transform(const Coordinates<const double>& input, const Coordinates<double>& output,
                               const TransformOptions& options) const {
  if (options.threads < 0) fail("threads is {}; use 0 for all cores", options.threads);
  const runtime::HostColumns host = runtime::check_columns(input, output);
  Backend backend = options.backend;
  if (backend == Backend::automatic) {
    backend = runtime::device_is_faster(*state_, host, options) ? Backend::cuda : Backend::cpu;
  }
  if (backend == Backend::cuda) runtime::transform_on_device(*state_, host, options);
  if (backend == Backend::cpu) runtime::transform_on_cpu(*state_, host, options);
  if (backend == Backend::reference) runtime::transform_by_reference(state_->lookup.plan, host, options);
  return backend;
}

Backend Transformer::transform_chunked(const Coordinates<const double>& input,
                                       const Coordinates<double>& output,
                                       const TransformOptions& options) const {
  return transform(input, output, options);
}

}  // namespace warpsmith
