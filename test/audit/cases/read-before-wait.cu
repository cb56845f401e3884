// Accumulators that are read while wgmma may still write them.
__global__ void no_wait(float* out, unsigned long descriptor) {
  float d[4] = {};
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;"  // error
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
               : "l"(descriptor));
  asm volatile("wgmma.commit_group.sync.aligned;");
  for (int i = 0; i < 4; ++i) out[i] = d[i];
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
}

__device__ void multiply(float (&d)[4], unsigned long descriptor) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;"  // error
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
               : "l"(descriptor));
  asm volatile("wgmma.commit_group.sync.aligned;");
}

__global__ void newest_group(float* out, unsigned long descriptor) {
  float sums[2][4] = {};
  multiply(sums[0], descriptor);
  multiply(sums[1], descriptor);
  asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
  *out = sums[1][2];
}
