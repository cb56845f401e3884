#include "runtime/cuda/workspace.h"

#include <algorithm>

#include "base/fail.h"
#include "base/parallel.h"
#include "runtime/cuda/borrow.h"

namespace warpsmith::runtime::cuda {
namespace {

// A chunk must be long enough to hide the latency of its copies, and a call needs many chunks because the
// first upload and the last download overlap with nothing.
constexpr std::size_t shortest_default_chunk = 1 << 16;
constexpr std::size_t longest_default_chunk = 1 << 20;
constexpr std::size_t wanted_chunks = 16;
constexpr std::size_t longest_chunk = 1 << 24;
/// The points that one thread stages at a time.
constexpr std::size_t piece_points = 1 << 14;

std::size_t chunk_points(std::size_t count, std::size_t requested) {
  const std::size_t points = requested != 0 ? std::min(requested, longest_chunk)
                                            : std::clamp(std::bit_floor(count / wanted_chunks),
                                                         shortest_default_chunk, longest_default_chunk);
  return std::min(points, count);
}

}  // namespace

bool is_pinned(const Column& column, std::size_t count) {
  const auto address = reinterpret_cast<std::uintptr_t>(column.address);
  const Allocation found = find_allocation(address);
  if (found.managed) return false;
  if (found.type == CU_MEMORYTYPE_DEVICE) {
    fail("a host array is really device memory; pass device arrays to transform_buffers");
  }
  return column.is_plain() && found.type == CU_MEMORYTYPE_HOST &&
         found.covers(address, count * sizeof(double));
}

/// One call's trip through the workspace. Chunk i uses slot i modulo their number, and each slot's stream
/// runs upload, kernel and download in order, so different slots overlap.
class Workspace::Pass {
 public:
  Pass(Workspace& workspace, const LoadedProgram& program, const CallColumns& host,
       const TransformOptions& options)
      : workspace_(workspace),
        program_(program),
        host_(host),
        options_(options),
        chunk_(chunk_points(host.count, options.chunk_size)),
        chunks_((host.count + chunk_ - 1) / chunk_),
        slots_(std::min(chunks_, slot_count)),
        columns_(std::max(host.inputs().size(), host.outputs().size())),
        pitch_(std::bit_ceil(std::max<std::size_t>(chunk_, 32))) {}

  bool prepare() {
    for (std::size_t i = 0; i < host_.inputs().size(); ++i)
      stage_in_[i] = !is_pinned(host_.inputs()[i], host_.count);
    for (std::size_t i = 0; i < host_.outputs().size(); ++i) {
      stage_out_[i] = !is_pinned(host_.outputs()[i], host_.count);
    }
    staged_ = stage_in_ != Flags{} || stage_out_ != Flags{};
    const std::size_t bytes = columns_ * pitch_ * sizeof(double);
    return workspace_.reserve(slots_, bytes, staged_ ? bytes : 0);
  }

  void run() {
    std::array<CUstream, slot_count> streams{};
    for (std::size_t i = 0; i < slots_; ++i) streams[i] = workspace_.slots_[i].stream.get();
    try {
      for (std::size_t step = 0; step < chunks_ + slots_; ++step) {
        const Range leaving = step >= slots_ ? range(step - slots_) : Range{};
        const Range entering = step < chunks_ ? range(step) : Range{};
        const Slot& slot = workspace_.slots_[step % slots_];
        workspace_.context_.run([&] {
          if (leaving.count > 0) WARPSMITH_CU(cuStreamSynchronize, slot.stream.get());
          if (staged_) exchange(slot, leaving, entering);
          if (entering.count > 0) enqueue(slot, entering);
        });
        // Outside our context, since the callback is the caller's code.
        if (leaving.count > 0) report_progress(options_, leaving.first + leaving.count, host_.count);
      }
    } catch (...) {
      drain_and_rethrow(workspace_.context_, std::span(streams).first(slots_));
    }
  }

 private:
  using Flags = std::array<bool, max_columns>;
  struct Range {
    std::size_t first = 0, count = 0;
  };

  Range range(std::size_t chunk) const {
    return {chunk * chunk_, std::min(chunk_, host_.count - chunk * chunk_)};
  }

  double* staging(const Slot& slot, std::size_t column) const {
    return static_cast<double*>(slot.staging.get()) + column * pitch_;
  }

  /// Moves the finished chunk out of the slot's pinned buffer and the next one in. One thread copies only a
  /// third of what the bus carries, so all share it; each refills the piece that it has just read into its
  /// cache.
  void exchange(const Slot& slot, const Range& leaving, const Range& entering) {
    const std::size_t pieces = (std::max(leaving.count, entering.count) + piece_points - 1) / piece_points;
    const auto move_piece = [&](std::size_t task) {
      const std::size_t column = task / pieces, offset = task % pieces * piece_points;
      const auto piece = [&](const Range& part) {
        return std::span(staging(slot, column) + offset, std::min(piece_points, part.count - offset));
      };
      if (stage_out_[column] && offset < leaving.count) {
        write_column(host_.outputs()[column].from(leaving.first + offset), piece(leaving));
      }
      if (stage_in_[column] && offset < entering.count) {
        read_column(host_.inputs()[column].from(entering.first + offset), piece(entering));
      }
    };
    parallel_for(pieces * columns_, pieces > 1 ? options_.threads : 1, move_piece);
  }

  void enqueue(const Slot& slot, const Range& part) const {
    CUstream stream = slot.stream.get();
    const std::size_t bytes = part.count * sizeof(double);
    const auto device = [&](std::size_t column) {
      return slot.device.get() + column * pitch_ * sizeof(double);
    };
    const std::span inputs = host_.inputs(), outputs = host_.outputs();

    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const void* source = stage_in_[i] ? staging(slot, i) : inputs[i].from(part.first).address;
      WARPSMITH_CU(cuMemcpyHtoDAsync, device(i), source, bytes, stream);
    }
    std::array<Column, max_columns> columns;
    for (std::size_t i = 0; i < host_.all().size(); ++i) {
      columns[i].address = reinterpret_cast<const void*>(device(i < inputs.size() ? i : i - inputs.size()));
    }
    program_.launch(std::span(columns).first(host_.all().size()), part.count, stream);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const void* destination = stage_out_[i] ? staging(slot, i) : outputs[i].from(part.first).address;
      WARPSMITH_CU(cuMemcpyDtoHAsync, const_cast<void*>(destination), device(i), bytes, stream);
    }
  }

  Workspace& workspace_;
  const LoadedProgram& program_;
  const CallColumns& host_;
  const TransformOptions& options_;
  const std::size_t chunk_, chunks_, slots_, columns_;
  /// The points from one column of a slot to the next. A power of two, so that growing calls seldom
  /// reallocate.
  const std::size_t pitch_;
  Flags stage_in_{}, stage_out_{};
  bool staged_ = false;
};

bool Workspace::reserve(std::size_t slots, std::size_t device_bytes, std::size_t staging_bytes) {
  bool grew = false;
  // The old buffer goes first, so that both never have to fit at once.
  const auto grow = [&](auto& memory, std::size_t& held, std::size_t wanted, const auto& allocate) {
    if (held >= wanted) return;
    held = 0;
    memory = {};
    memory = allocate(context_, wanted);
    held = wanted;
    grew = true;
  };
  for (Slot& slot : std::span(slots_).first(slots)) {
    if (!slot.stream.get()) slot.stream = create_stream(context_);
    grow(slot.device, slot.device_bytes, device_bytes, allocate_device);
    grow(slot.staging, slot.staging_bytes, staging_bytes, allocate_pinned);
  }
  return grew;
}

bool Workspace::run(const LoadedProgram& program, const CallColumns& host, const TransformOptions& options) {
  Pass pass(*this, program, host, options);
  bool grew = false;
  context_.run([&] { grew = pass.prepare(); });
  pass.run();
  return grew;
}

}  // namespace warpsmith::runtime::cuda
