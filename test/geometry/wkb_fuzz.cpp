// A libFuzzer target for the WKB walker. docs/geometries.md says how to run it.
#include <cstdlib>

#include "geometry/wkb.h"

namespace {

using namespace warpsmith::geometry;

/// Holds the walker to what rewriting in place needs: all that it reports lies inside the value, and follows
/// what it reported before.
struct Checker {
  void path(const Path& path) {
    claim(path.x, path.count * path.stride);
    // The sanitizer checks these reads.
    sum += path[0].x + path[path.count - 1].y + path[path.count - 1].z;
  }

  void srid(const std::byte* bytes, bool /*swapped*/) { claim(bytes, 4); }

  void claim(const std::byte* first, std::size_t bytes) {
    if (first < next || first > end || bytes > static_cast<std::size_t>(end - first)) std::abort();
    next = first + bytes;
  }

  const std::byte *next, *end;
  double sum = 0;
};

bool is_accepted(std::span<const std::byte> value) {
  Checker checker{value.data(), value.data() + value.size()};
  try {
    WkbWalker<Checker>::walk(value, checker);
    return true;
  } catch (const BadWkb&) {
    return false;
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto value = std::as_bytes(std::span(data, size));
  // A truncated geometry is never a whole one.
  if (is_accepted(value) && is_accepted(value.first(size - 1))) std::abort();
  return 0;
}
