// Names inside braces, also ones that an earlier statement opened, or made unique with %=.
__device__ inline int cube(int x) {
  asm("{ .reg .s32 t; mul.lo.s32 t, %0, %0; mul.lo.s32 %0, t, %0; }" : "+r"(x));
  return x;
}

__device__ inline void skip() {
  asm volatile("{ bra DONE; DONE: }");
  asm volatile("bra DONE%=; DONE%=: // %0" ::"n"(0));
}

__global__ void twice(int* p) {
  *p = cube(cube(*p));
  skip();
  skip();
  asm volatile("{");
  asm volatile(".reg .s32 kept<2>; mov.s32 kept1, 1;");
  asm volatile("mov.s32 %0, kept1; }" : "=r"(p[1]));
}
