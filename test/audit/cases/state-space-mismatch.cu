// Addresses in another state space than the instruction's.
#ifndef __CUDA_RUNTIME_H__
__device__ unsigned long __cvta_generic_to_shared(const void* p);
#endif

__global__ void spaces(unsigned* p, int i) {
  __shared__ unsigned tile[256];
  unsigned* row = tile + i;
  const unsigned long converted = __cvta_generic_to_shared(row);
  asm volatile("st.shared.u32 [%0], 1;" ::"l"(tile + i) : "memory");                     // error
  asm volatile("st.global.u32 [%0], 1;" ::"l"(&row[1]) : "memory");                      // error
  asm volatile("st.u32 [%0], 1;" ::"l"(converted + 4) : "memory");                       // error
  asm volatile("st.shared.u32 [%0], 1;" ::"l"(__cvta_generic_to_shared(p)) : "memory");  // error
  asm volatile("st.shared.u32 [%0], 1;" ::"r"(unsigned((unsigned long)row)) : "memory");  // warning
}
