// Names that collide when their statement is copied.
__device__ inline int cube(int x) {
  asm(".reg .s32 t; mul.lo.s32 t, %0, %0; mul.lo.s32 %0, t, %0;" : "+r"(x));  // error
  return x;
}

__device__ inline void skip() {
  asm volatile("{ .reg .pred p; } bra DONE; DONE:");  // error
}

__global__ void twice(int* p) {
  *p = cube(cube(*p));
  asm volatile(".reg .s32 kept<2>; mov.s32 kept1, 1;");  // warning
  asm volatile("mov.s32 %0, kept1;" : "=r"(p[1]));
}
