// What the fake driver knows. One mutex guards it all.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <map>
#include <memory>
#include <mutex>

#include "test/driver/fake_driver.h"

// The driver's opaque types.

struct CUctx_st {
  int device = 0;
  unsigned long long id = 0;    ///< 0 once destroyed.
  CUcontext primary = nullptr;  ///< Of a green context.
};

struct CUstream_st {
  struct Work {
    std::function<void()> run;
    std::vector<std::uintptr_t> addresses;
  };
  CUcontext context = nullptr;
  std::deque<Work> queue;
  std::size_t finished = 0;
  bool capturing = false;
  unsigned long long id = 0;
  /// What the capture has allocated.
  std::deque<CUDA_MEM_ALLOC_NODE_PARAMS> nodes = {};

  void run_until(std::size_t position) {
    while (finished < position && !queue.empty()) {
      const Work work = std::move(queue.front());
      queue.pop_front();
      ++finished;
      work.run();
    }
  }
  void run_all() { run_until(finished + queue.size()); }
};

struct CUevent_st {
  CUcontext context = nullptr;
  std::shared_ptr<CUstream_st> stream;
  std::size_t position = 0;
};

struct CUfunc_st {
  CUcontext context = nullptr;
  std::string entry;
  std::vector<std::size_t> parameter_bytes;
};

struct CUmod_st {
  CUcontext context = nullptr;
  std::string ptx;
  std::deque<CUfunc_st> functions;
};

namespace fake {

struct Allocation {
  CUcontext context = nullptr;
  Memory kind = Memory::device;
  unsigned long long id = 0;
  std::vector<std::byte> bytes;
};

template <class Object, class Key = Object*>
using Live = std::map<Key, std::shared_ptr<Object>>;

struct State {
  std::recursive_mutex mutex;
  const std::string mode = std::getenv("FAKE_CUDA") ? std::getenv("FAKE_CUDA") : "";
  bool initialized = false;
  unsigned long long last_id = 0;

  std::deque<CUctx_st> contexts;
  std::map<int, CUcontext> primaries;
  Live<CUstream_st, CUcontext> legacy_streams;
  Live<CUstream_st> streams;
  Live<CUevent_st> events;
  Live<CUmod_st> modules;
  Live<Allocation, std::uintptr_t> allocations;
  std::function<void(const Launch&)> kernel = [](const Launch&) {};

  int calls_to_skip = static_cast<int>(std::strtol(mode.c_str(), nullptr, 10)) - 1;
  std::string function_to_fail = mode.starts_with("cu") ? mode : "";
  int calls_to_fail = calls_to_skip >= 0 || !function_to_fail.empty() ? 1 : 0;
  CUresult failure = injected;
  std::vector<std::string> calls, failed, misuses;

  /// Records a call, and says whether it is to fail.
  bool fails(std::string name) {
    name = name.substr(0, name.find("_v2"));
    calls.push_back(name);
    if (calls_to_fail == 0 || (function_to_fail.empty() ? calls_to_skip-- > 0 : name != function_to_fail)) {
      return false;
    }
    --calls_to_fail;
    failed.push_back(name);
    return true;
  }

  CUresult misuse(const std::string& what) {
    misuses.push_back(calls.back() + ": " + what);
    return CUDA_ERROR_INVALID_VALUE;
  }

  Allocation* allocation_at(std::uintptr_t address) {
    auto after = allocations.upper_bound(address);
    if (after == allocations.begin()) return nullptr;
    const auto& [start, allocation] = *--after;
    return address - start < allocation->bytes.size() ? allocation.get() : nullptr;
  }

  void for_each_stream(const std::function<void(CUstream_st&)>& action) {
    for (const auto& [key, stream] : streams) action(*stream);
    for (const auto& [key, stream] : legacy_streams) action(*stream);
  }
};

/// Never destroyed, as the library's own state is not.
inline State& state() {
  static auto* const immortal = new State;
  return *immortal;
}

}  // namespace fake
