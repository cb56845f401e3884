// Whole chains, each in one statement.
__global__ void high_word(unsigned a, unsigned b, unsigned c, unsigned d, unsigned* out) {
  unsigned lo, hi;
  asm("add.cc.u32 %0, %2, %3; addc.u32 %1, %4, %5;" : "=r"(lo), "=r"(hi) : "r"(a), "r"(b), "r"(c), "r"(d));
  asm("sub.cc.u32 %0, %0, 1; subc.cc.u32 %1, %1, 0;" : "+r"(lo), "+r"(hi));
  *out = hi;
}
