// Spreads independent tasks over the cores.
#pragma once

#include <cstddef>
#include <functional>

namespace warpsmith {

/// Calls task(0) to task(count - 1) on up to `threads` threads, the caller's among them; 0 means all cores.
/// Rethrows the first exception. It also works in a child process forked after an earlier call.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& task);

/// The cores that this process may use.
int core_count();

}  // namespace warpsmith
