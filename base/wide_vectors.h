// The library is built for any x86-64, whose vectors are narrow and whose every fma is a call into the C
// library.
#pragma once

namespace warpsmith {

#ifdef __x86_64__
template <class Work>
[[gnu::target("avx2,fma"), gnu::flatten]] auto with_avx2(const Work& work) {
  return work();
}
#endif

/// Calls `work`, compiled once more for wider vectors if the processor has them.
template <class Work>
auto with_wide_vectors(const Work& work) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return with_avx2(work);
#endif
  return work();
}

}  // namespace warpsmith
