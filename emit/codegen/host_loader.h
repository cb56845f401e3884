// Loads the objects that compile_for_host makes.
#pragma once

#include <memory>
#include <string>

namespace warpsmith::emit {

inline constexpr const char* host_entry_name = "entry";

/// An object's two imports `void (int32 function, Real* x, Real* y, int32 count)`, for doubles and for
/// floats. They replace each x by the C library's function of x and y; sincos leaves the cosine in y.
inline constexpr const char* libm_double = "warpsmith_libm_f64";
inline constexpr const char* libm_float = "warpsmith_libm_f32";

/// The function of one object. It may be called from many threads at once.
class HostFunction {
 public:
  explicit HostFunction(const std::string& object);
  HostFunction(const HostFunction&) = delete;
  HostFunction& operator=(const HostFunction&) = delete;
  ~HostFunction();

  /// The arguments are the parameter block, and then the entry's own: pointers and 64-bit integers.
  template <class... Arguments>
  void operator()(const void* block, Arguments... arguments) const {
    reinterpret_cast<void (*)(const void*, Arguments...)>(address_)(block, arguments...);
  }

 private:
  struct Loaded;
  std::unique_ptr<Loaded> loaded_;
  void* address_ = nullptr;
};

}  // namespace warpsmith::emit
