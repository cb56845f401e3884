// The same statements corrected, and constants that only an instantiation knows.
template <int Bytes>
__device__ void copy(unsigned to, unsigned* from) {
  if (Bytes >= 4) asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to), "l"(from), "n"(Bytes) : "memory");
}

__global__ void spelt(unsigned* p, unsigned r, unsigned s) {
  asm volatile("mbarrier.inval.shared.b64 [%0];" ::"r"(s) : "memory");
  asm("mul.lo.u32 %0, %0, 3 * (1 << 2);" : "+r"(r));
  asm volatile("cp.async.wait_group %0;" ::"n"(1) : "memory");
  asm volatile("mbarrier.arrive.shared.b64 _, [%0 + 8];" ::"r"(s) : "memory");
  asm volatile("ld.global.v2.u32 {%0, %1}, [%2];" : "=r"(r), "=r"(s) : "l"(p) : "memory");
  asm("{ .reg .b64 t; { .reg .b32 t; mov.b32 t, 0; add.u32 %0, %0, t; } }" : "+r"(r));
  copy<16>(s, p);
  copy<2>(s, p);
}
