// Carry chains that are split between statements.
__global__ void high_word(unsigned a, unsigned b, unsigned c, unsigned d, unsigned* out) {
  unsigned lo, hi;
  asm("add.cc.u32 %0, %1, %2;" : "=r"(lo) : "r"(a), "r"(b));
  asm("addc.u32 %0, %1, %2;" : "=r"(hi) : "r"(c), "r"(d));  // error
  *out = hi;
}

__device__ void half_volatile(unsigned& lo, unsigned& hi) {
  asm("sub.cc.u32 %0, %0, 1;" : "+r"(lo));
  asm volatile("subc.u32 %0, %0, 0;" : "+r"(hi));  // error
}

__device__ void all_volatile(unsigned& lo, unsigned& hi) {
  asm volatile("add.cc.u32 %0, %0, 1;" : "+r"(lo));
  asm volatile("addc.u32 %0, %0, 0;" : "+r"(hi));  // warning
}

__device__ void add_cc(unsigned& x) { asm("add.cc.u32 %0, %0, 1;" : "+r"(x)); }      // error
__device__ void addc(unsigned& x) { asm volatile("addc.u32 %0, %0, 0;" : "+r"(x)); }  // warning
