// Each address as its instruction takes it.
#ifndef __CUDA_RUNTIME_H__
__device__ unsigned long __cvta_generic_to_shared(const void* p);
#endif

__global__ void spaces(unsigned* p, int i) {
  __shared__ unsigned tile[256];
  unsigned* row = tile + i;
  const unsigned converted = __cvta_generic_to_shared(row);
  asm volatile("st.shared.u32 [%0], 1;" ::"r"(converted + 4) : "memory");
  asm volatile("st.u32 [%0], 1;" ::"l"(row) : "memory");
  asm volatile("st.global.u32 [%0], 1;" ::"l"(p + i) : "memory");
  asm volatile("{ .reg .b64 a; cvta.to.shared.u64 a, %0; st.shared.u32 [a], 1; }" ::"l"(row) : "memory");
  unsigned* either = tile;
  either = p;
  asm volatile("st.global.u32 [%0], 1;" ::"l"(either) : "memory");
}
