// Lets a fast path be differentiated, whose special functions otherwise work on the bits of their arguments.
#pragma once

#include <utility>

namespace warpsmith::emit {

/// Until the end of the scope, the functions of namespace `fast` stand for those of math.h. Under the native
/// library, which must be in force, each is then a single node of the graph.
class WholeFunctions {
 public:
  WholeFunctions() : previous_(std::exchange(in_force_, true)) {}
  WholeFunctions(const WholeFunctions&) = delete;
  WholeFunctions& operator=(const WholeFunctions&) = delete;
  ~WholeFunctions() { in_force_ = previous_; }

  static bool in_force() { return in_force_; }

 private:
  static inline thread_local bool in_force_ = false;
  bool previous_;
};

}  // namespace warpsmith::emit
