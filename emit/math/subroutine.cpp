#include "emit/math/subroutine.h"

#include <mutex>

#include "emit/math/own_math.h"
#include "emit/trace/tracer.h"

namespace warpsmith::emit {

const Body& subroutine(Function function) {
  struct Entry {
    std::once_flag traced;
    Body kernel;
  };
  // Never destroyed, because another thread may be compiling while the process exits.
  static auto& entries = *new std::array<Entry, std::size_t(Function::hypot) + 1>;
  Entry& entry = entries[std::size_t(function)];
  std::call_once(entry.traced, [&] {
    const bool binary =
        function == Function::atan2 || function == Function::pow || function == Function::hypot;
    entry.kernel = trace(binary ? 2 : 1, [&](std::span<const Real> in) -> std::vector<Real> {
      Tracer::current().all_rare = true;
      if (function != Function::sincos) return {own_function(function, in.front(), in.back())};
      const SinCos both = own_sincos(in.front());
      return {both.sin, both.cos};
    });
  });
  return entry.kernel;
}

}  // namespace warpsmith::emit
