// Forms that sm_80 does not have.
__device__ inline void called() {
  asm volatile("fence.proxy.async;" ::: "memory");  // error
}

__device__ inline void not_called() {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");  // warning
}

__global__ void hopper(unsigned* p) {
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(*p));  // error
  [] { called(); }();
}
