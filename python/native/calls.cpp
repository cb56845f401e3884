#include "python/native/calls.h"

#include <chrono>

namespace warpsmith::python {
namespace {

/// Lets Python handle signals and report progress between the chunks of a call that runs without the GIL.
class Interruptible {
 public:
  explicit Interruptible(nb::handle progress) : progress_(progress) {}

  bool proceed(std::size_t done, std::size_t total) {
    // Taking the GIL from a busy thread costs milliseconds, so it is not done for every chunk.
    const auto now = std::chrono::steady_clock::now();
    if (progress_.is_none() && now - last_check_ < std::chrono::milliseconds(50)) return true;
    last_check_ = now;
    const WithGil acquire;
    try {
      return calling_python([&] {
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
        return progress_.is_none() || !progress_(done, total).is(nb::handle(Py_False));
      });
    } catch (const nb::python_error&) {
      raised_ = std::current_exception();
      return false;
    }
  }

  /// Throws what stopped the call, if Python did.
  void rethrow() const {
    if (raised_) std::rethrow_exception(raised_);
  }

 private:
  nb::handle progress_;
  std::chrono::steady_clock::time_point last_check_ = std::chrono::steady_clock::now();
  std::exception_ptr raised_;
};

}  // namespace

void claim_outputs(Borrowed& arrays, std::size_t first, bool unseen) {
  for (std::size_t index = first; index < arrays.size(); ++index) {
    const std::optional<Array>& array = arrays[index];
    if (array && array->read_only && !unseen) {
      fail("{} is read-only{}, so the result cannot be written to it", array->name,
           array->capsule ? " as far as DLPack says" : "");
    }
  }
  for (std::size_t index = first; index < arrays.size(); ++index) {
    if (arrays[index]) arrays[index]->announce_write();
  }
}

void run_on_host(TransformOptions options, nb::handle progress,
                 const std::function<void(const TransformOptions&)>& run) {
  Interruptible call(progress);
  options.progress = [&call](std::size_t done, std::size_t total) { return call.proceed(done, total); };
  try {
    const WithoutGil release;
    run(options);
  } catch (const Cancelled&) {
    call.rethrow();
    throw;
  }
  call.rethrow();
}

void run_on_device(Borrowed& arrays, const TransformOptions& options, bool wait,
                   const std::function<void(std::span<const Stream>)>& enqueue) {
  if (options.backend != Backend::automatic && options.backend != Backend::cuda) {
    fail("the arrays are on a GPU, so the back end must be 'auto' or 'cuda'");
  }
  std::vector<Stream> producers;
  for (std::size_t index = 0; index < arrays.size(); ++index) {
    if (!arrays[index] || !arrays[index]->stream) continue;
    if (const Stream stream(*arrays[index]->stream); stream != arrays.stream()) producers.push_back(stream);
  }
  const WithoutGil release;
  enqueue(producers);
  if (wait && arrays[0]->size > 0) {
    // Any byte of the call's memory names its device.
    const std::int64_t one = 1;
    const DeviceView byte({.address = arrays[0]->address, .type = ElementType::u8, .shape = {&one, 1}});
    arrays.stream().synchronize(byte.verify());
  }
}

}  // namespace warpsmith::python
