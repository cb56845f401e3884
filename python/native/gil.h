// Work without the GIL, made safe against the two things that another thread may do meanwhile: fork, which
// copies locks as they stand, and end the interpreter, which kills a thread that asks for the GIL.
#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>

namespace warpsmith::python {

/// While one lives, its thread does not hold the GIL. A fork waits for it to end, and so does the exit.
class WithoutGil {
 public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();
};

/// Takes the GIL back for a while, inside a WithoutGil. The thread must hold no lock of the library.
class WithGil {
 public:
  WithGil();
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil();
};

/// Runs `work` while other Python threads run.
template <class Work>
auto without_gil(const Work& work) {
  const WithoutGil released;
  return work();
}

[[noreturn]] void sleep_for_good();

/// For work that runs Python code. An interpreter that is ending unwinds the stack of a daemon thread, which
/// C++ frames do not survive, so the thread sleeps instead until the process has gone.
template <class Work>
auto calling_python(const Work& work) {
  try {
    return work();
  } catch (const abi::__forced_unwind&) {
    sleep_for_good();
  }
}

/// Registers the handlers for fork and exit.
void watch_the_process();

}  // namespace warpsmith::python
