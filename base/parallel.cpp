#include "base/parallel.h"

#include <pthread.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace warpsmith {
namespace {

// A fork copies the pool's records but not its threads, so a child must stay away from it.
std::atomic<bool> forked = false;
const int fork_handler = pthread_atfork(nullptr, nullptr, [] { forked = true; });

void on_fresh_threads(int threads, const std::function<void()>& work) {
  std::vector<std::future<void>> helpers;
  for (int i = 1; i < threads; ++i) helpers.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace

int core_count() {
  static const int count = tbb::info::default_concurrency();
  return count;
}

void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    try {
      for (std::size_t index = next++; index < count; index = next++) task(index);
    } catch (...) {
      next = count;
      throw;
    }
  };
  if (count <= 1 || threads == 1) return work();
  const int wanted = static_cast<int>(std::min<std::size_t>(count, threads > 0 ? threads : core_count()));
#ifdef __SANITIZE_THREAD__
  constexpr bool pool_is_opaque = true;  // The sanitizer cannot see the synchronization inside libtbb.
#else
  constexpr bool pool_is_opaque = false;
#endif
  if (forked || fork_handler != 0 || pool_is_opaque) return on_fresh_threads(wanted, work);
  // Isolated, so that a caller who holds a lock is not handed another caller's task while it waits.
  tbb::this_task_arena::isolate(
      [&] { tbb::parallel_for(0, wanted, [&](int) { work(); }, tbb::simple_partitioner()); });
}

}  // namespace warpsmith
