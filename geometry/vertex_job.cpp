#include "geometry/vertex_job.h"

#include <algorithm>

#include "base/fail.h"
#include "base/parallel.h"
#include "base/wide_vectors.h"
#include "runtime/crs/crs_record.h"
#include "runtime/transformer_state.h"

namespace warpsmith::geometry {
namespace {

double number_at(const Column& column, std::size_t i) { return load<double>(column.from(i).address, false); }

/// A finite number less itself is +0, which has no bit set, and any other gives NaN.
bool are_finite(const std::byte* numbers, std::size_t count) {
  using Numbers [[gnu::vector_size(32)]] = double;
  using Bits [[gnu::vector_size(32)]] = std::uint64_t;
  Bits bits = {};
  std::size_t i = 0;
#pragma GCC unroll 8
  for (Numbers some; i + 4 <= count; i += 4) {
    std::memcpy(&some, numbers + i * sizeof(double), sizeof some);
    bits |= reinterpret_cast<Bits>(some - some);  // NOLINT(misc-redundant-expression)
  }
  bool finite = (bits[0] | bits[1] | bits[2] | bits[3]) == 0;
  for (; i < count; ++i) finite &= std::isfinite(load<double>(numbers + i * sizeof(double), false));
  return finite;
}

/// Also reads the numbers that are interleaved with the column's, where a NaN is a false alarm.
bool all_finite(const Column& column, std::size_t count) {
  const auto* first = static_cast<const std::byte*>(column.address);
  const std::size_t numbers = (count - 1) * column.stride / sizeof(double) + 1;
  return with_wide_vectors([&] { return are_finite(first, numbers); });
}

}  // namespace

VertexJob::VertexJob(const Transformer& transformer, const GeometryOptions& options)
    : transformer_(transformer),
      options_(options),
      description_(transformer.describe(options.transform.direction)) {
  if (options.transform.radians)
    fail("geometries are in the units of their CRS, so radians cannot be chosen");
  if (options.transform.threads < 0) fail("threads is {}; use 0 for all cores", options.transform.threads);
  options_.transform.progress = nullptr;
  const runtime::Request& request = transformer.state().lookup.request;
  if (!request.names_crs()) {
    if (description_.input.latitude_first || description_.output.latitude_first) {
      fail("geometries have their longitude first, but this pipeline takes or gives the latitude first");
    }
    return;
  }
  source_ = request.source;
  target_ = request.target;
  if (options.transform.direction == Direction::inverse) std::swap(source_, target_);
  if (request.options.always_xy) return;
  swaps_input_ = runtime::find_crs_record(source_)->north_first;
  swaps_output_ = runtime::find_crs_record(target_)->north_first;
}

bool VertexJob::needs_z() const {
  return description_.input.kind == EndInfo::Kind::geocentric ||
         description_.output.kind == EndInfo::Kind::geocentric;
}

bool VertexJob::opens(const Path& ring) const {
  const Vertex first = ring[0], last = ring[ring.count - 1];
  return first.z != last.z && first.x == last.x && first.y == last.y && !needs_z();
}

std::pair<PointColumns, PointColumns> VertexJob::ordered(PointColumns input, PointColumns output) const {
  if (!input.z && needs_z()) fail("geocentric coordinates need a Z, which a geometry lacks");
  if (swaps_input_) std::swap(input.x, input.y);
  if (swaps_output_) std::swap(output.x, output.y);
  return {input, output};
}

bool VertexJob::run(const PointColumns& input, const PointColumns& output, std::size_t count,
                    std::size_t total) const {
  if (count == 0) return false;
  const auto [from, to] = ordered(input, output);
  const TransformOptions& options = options_.transform;
  if (options.backend == Backend::automatic || options.backend == Backend::cpu) {
    const runtime::CallColumns columns(from, to, count);
    transformer_.state()
        .planner.prepare(options, columns.present, runtime::host_processor(), total)
        ->program->run_on_host(columns.all(), count, 1);
  } else {
    transformer_.transform_columns(from, to, count, options);
  }
  if (all_finite(output.x, count)) return false;
  if (input.z) run_without_heights(input, output, count, total);
  for (std::size_t i = 0; i < count; ++i) {
    if (std::isinf(number_at(output.x, i))) return true;
  }
  return false;
}

/// Libraries give a Z of NaN to the flat geometries in an array that also has others. Those vertices have
/// come out as NaN altogether, and are transformed again.
void VertexJob::run_without_heights(const PointColumns& input, const PointColumns& output, std::size_t count,
                                    std::size_t total) const {
  std::vector<std::size_t> positions;
  std::vector<double> x, y;
  for (std::size_t i = 0; i < count; ++i) {
    if (!std::isnan(number_at(*input.z, i)) || std::isnan(number_at(input.x, i))) continue;
    positions.push_back(i);
    x.push_back(number_at(input.x, i));
    y.push_back(number_at(input.y, i));
  }
  const PointColumns flat{Column::of(x.data()), Column::of(y.data())};
  run(flat, flat, positions.size(), total);
  for (std::size_t i = 0; i < positions.size(); ++i) {
    runtime::write_column(output.x.from(positions[i]), {&x[i], 1});
    runtime::write_column(output.y.from(positions[i]), {&y[i], 1});
  }
}

void VertexJob::enqueue(const PointColumns& input, const PointColumns& output, std::size_t count) const {
  if (count == 0) return;
  const auto [from, to] = ordered(input, output);
  transformer_.transform_device_columns(from, to, count, options_.stream, options_.transform);
}

Bounds VertexJob::image_of(const Bounds& box) const {
  constexpr int points_per_edge = 21;
  const auto turned = [](const Bounds& given, bool swap) {
    return swap ? Bounds{given.ymin, given.xmin, given.ymax, given.xmax} : given;
  };
  return turned(transformer_.transform_bounds(turned(box, swaps_input_), points_per_edge, options_.transform),
                swaps_output_);
}

std::size_t VertexJob::block_size() const {
  // The other back ends divide a call among their own threads and streams.
  const Backend backend = options_.transform.backend;
  return backend == Backend::automatic || backend == Backend::cpu ? 8192 : std::size_t{1} << 48;
}

void VertexJob::in_parallel(std::size_t count, std::size_t vertices,
                            const std::function<void(std::size_t, std::size_t)>& work) const {
  // A long call's tasks span huge pages, or all threads would wait for the same new page to be cleared.
  const std::size_t share = std::clamp<std::size_t>(vertices / core_count() / 4, 1 << 14, 1 << 18);
  const std::size_t tasks = std::min(count, vertices / std::max(share, block_size()) + 1);
  std::vector<std::exception_ptr> errors(tasks);
  parallel_for(tasks, options_.transform.threads, [&](std::size_t task) {
    try {
      work(count * task / tasks, count * (task + 1) / tasks);
    } catch (const Error&) {
      errors[task] = std::current_exception();
    }
  });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace warpsmith::geometry
