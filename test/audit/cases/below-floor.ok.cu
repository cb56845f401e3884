// Newer forms behind each kind of guard.
template <int Arch>
__device__ void fence() {
  if constexpr (Arch >= 90) asm volatile("fence.proxy.async;" ::: "memory");
  if (Arch >= 90) asm volatile("fence.proxy.async;" ::: "memory");
}

__global__ void hopper(unsigned* p) {
#if __CUDA_ARCH__ >= 900
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(*p));
#endif
  asm volatile("redux.sync.add.u32 %0, %0, -1;" : "+r"(*p));
  fence<80>();
}
