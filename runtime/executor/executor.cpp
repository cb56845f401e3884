#include "runtime/executor/executor.h"

#include <algorithm>

#include "base/fail.h"

namespace warpsmith::runtime {

void report_progress(const TransformOptions& options, std::size_t done, std::size_t total) {
  if (options.progress && !options.progress(done, total)) {
    fail<Cancelled>("cancelled after {} of {} points", done, total);
  }
}

void in_chunks(std::size_t total, std::size_t usual_chunk, const TransformOptions& options,
               const std::function<void(std::size_t, std::size_t)>& work) {
  const std::size_t chunk = options.chunk_size ? options.chunk_size : options.progress ? usual_chunk : total;
  for (std::size_t done = 0; done < total;) {
    const std::size_t count = std::min(chunk, total - done);
    work(done, count);
    report_progress(options, done += count, total);
  }
}

}  // namespace warpsmith::runtime
