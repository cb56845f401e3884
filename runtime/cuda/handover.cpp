#include "runtime/cuda/handover.h"

#include <algorithm>

#include "runtime/cuda/borrow.h"
#include "runtime/cuda/resources.h"

namespace warpsmith::runtime::cuda {
namespace {

struct Block {
  Block(const Context& context, std::size_t bytes) : bytes(bytes), memory(context, bytes) {}

  std::size_t bytes;
  RetiredMemory memory;
};

/// The memory of the result that was released last. The driver takes longer to provide memory than a kernel
/// takes to fill it, and one chunk of an array is usually followed by another of its size.
class Spare {
 public:
  static Spare& of(const Context& context) {
    static std::mutex mutex;
    static auto& all = *new std::map<const Context*, Spare>;
    const std::lock_guard lock(mutex);
    return all[&context];
  }

  /// Moves a block that suits to the end of `taken`. If none does, all are freed to make room for a new one.
  bool take(std::size_t bytes, std::list<Block>& taken) {
    const std::lock_guard lock(mutex_);
    const auto suits = [&](const Block& block) { return block.bytes >= bytes && block.bytes / 2 <= bytes; };
    const auto found = std::ranges::find_if(blocks_, suits);
    const bool suited = found != blocks_.end();
    suited ? taken.splice(taken.end(), blocks_, found) : blocks_.clear();
    return suited;
  }

  void swap(std::list<Block>& blocks) {
    const std::lock_guard lock(mutex_);
    blocks_.swap(blocks);
  }

 private:
  std::mutex mutex_;
  std::list<Block> blocks_;
};

CUdeviceptr address_of(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

}  // namespace

class Handover::Results {
 public:
  Results(Context& context, const Stream& stream, std::shared_ptr<const void> inputs)
      : context(context),
        stream(stream),
        inputs_(std::move(inputs)),
        event_(create_event(context, CU_EVENT_DISABLE_TIMING)) {}
  Results(const Results&) = delete;
  Results& operator=(const Results&) = delete;

  ~Results() {
    context.release(
        [this] { done ? driver().cuEventSynchronize(done) : driver().cuStreamSynchronize(native(stream)); });
    if (!blocks.empty()) Spare::of(context).swap(blocks);
  }

  void record() {
    context.run_for(stream, [&] { WARPSMITH_CU(cuEventRecord, event_.get(), native(stream)); });
    done = event_.get();
  }

  /// Throws InvalidInput unless the bytes are device memory of this context.
  void check_memory(const void* pointer, std::size_t bytes) const {
    const NamedMemory memory{address_of(pointer), bytes, "a buffer of the array"};
    borrow({&memory, 1}, stream);
  }

  Context& context;
  const Stream stream;
  std::list<Block> blocks;
  /// Null until it is recorded.
  CUevent done = nullptr;

 private:
  std::shared_ptr<const void> inputs_;
  Owned<CUevent> event_;
};

Handover::Handover(int device, const Stream& stream, const void* ready, std::shared_ptr<const void> inputs)
    : results_(std::make_shared<Results>(Context::of_stream(stream, device), stream, std::move(inputs))) {
  if (!ready) return;
  results_->context.run_for(stream, [&] {
    WARPSMITH_CU(cuStreamWaitEvent, native(stream), *static_cast<const CUevent*>(ready), 0);
  });
}

std::shared_ptr<const void> Handover::allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  Context& context = results_->context;
  if (!Spare::of(context).take(bytes, results_->blocks)) {
    results_->blocks.emplace_back(context, bytes);
    context.run_for(results_->stream,
                    [&] { context.order(context.upload_stream(), native(results_->stream)); });
  }
  return {results_, reinterpret_cast<const void*>(results_->blocks.back().memory.get())};
}

void Handover::copy(const void* from, const void* to, std::size_t bytes) const {
  if (bytes == 0) return;
  results_->check_memory(from, bytes);
  results_->context.run_for(results_->stream, [&] {
    WARPSMITH_CU(cuMemcpyDtoDAsync, address_of(to), address_of(from), bytes, native(results_->stream));
  });
}

void Handover::download(const void* from, std::span<std::byte> to) const {
  if (to.empty()) return;
  results_->check_memory(from, to.size());
  CUstream queue = native(results_->stream);
  run_and_wait(results_->context, queue,
               [&] { WARPSMITH_CU(cuMemcpyDtoHAsync, to.data(), address_of(from), to.size(), queue); });
}

std::shared_ptr<void> Handover::finish() {
  results_->record();
  return {results_, static_cast<void*>(&results_->done)};
}

}  // namespace warpsmith::runtime::cuda
