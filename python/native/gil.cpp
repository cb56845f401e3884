#include "python/native/gil.h"

#include <atomic>
#include <chrono>
#include <thread>

namespace warpsmith::python {
namespace {

namespace nb = nanobind;
using namespace std::chrono_literals;

// A gate of two counters and no lock, so that a forked child can simply reset it.
/// The threads that are working in the library, and those that are keeping the others out.
std::atomic<int> inside = 0, keepers = 0;
thread_local bool is_keeper = false;
thread_local PyThreadState* released = nullptr;

void release() {
  released = PyEval_SaveThread();
  for (++inside; keepers > 0 && !is_keeper; ++inside) {
    --inside;
    std::this_thread::sleep_for(1ms);
  }
}

void acquire() {
  --inside;
  calling_python([] { PyEval_RestoreThread(released); });
}

/// A long transform comes out between two chunks.
void close_gate(std::chrono::steady_clock::duration patience) {
  is_keeper = true;
  ++keepers;
  const auto start = std::chrono::steady_clock::now();
  while (inside > 0 && std::chrono::steady_clock::now() - start < patience)
    std::this_thread::sleep_for(100us);
}

void before_fork() {
  PyThreadState* const state = PyEval_SaveThread();
  close_gate(std::chrono::steady_clock::duration::max());
  calling_python([&] { PyEval_RestoreThread(state); });
}

void after_fork_in_parent() {
  if (std::exchange(is_keeper, false)) --keepers;
}

void after_fork_in_child() {
  is_keeper = false;
  inside = keepers = 0;
}

}  // namespace

WithoutGil::WithoutGil() { release(); }
WithoutGil::~WithoutGil() { acquire(); }
WithGil::WithGil() { acquire(); }
WithGil::~WithGil() { release(); }

void sleep_for_good() {
  for (;;) std::this_thread::sleep_for(1h);
}

void watch_the_process() {
  nb::module_::import_("os").attr("register_at_fork")(
      nb::arg("before") = nb::cpp_function(before_fork),
      nb::arg("after_in_parent") = nb::cpp_function(after_fork_in_parent),
      nb::arg("after_in_child") = nb::cpp_function(after_fork_in_child));
  // The statics of libproj and LLVM are destroyed next. A call that waits for a GPU may never come out.
  Py_AtExit([] { close_gate(10s); });
}

}  // namespace warpsmith::python
