// Each group is read after a wait that covers it.
#if __CUDA_ARCH__ == 900
__device__ void multiply(float (&d)[4], unsigned long descriptor) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
               : "l"(descriptor));
  asm volatile("wgmma.commit_group.sync.aligned;");
}

template <int Pending>
__device__ void finish() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

__global__ void two_groups(float* out, unsigned long descriptor) {
  float sums[2][4] = {};
  multiply(sums[0], descriptor);
  multiply(sums[1], descriptor);
  finish<1>();
  out[0] = sums[0][2];
  finish<0>();
  out[1] = sums[1][2];
}
#endif
