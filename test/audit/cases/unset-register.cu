// Registers of the statement's own that may hold anything when they are read.
__global__ void unset(int* p, int x) {
  asm("{ .reg .pred p; @p add.s32 %0, %0, 1; }" : "+r"(*p));  // error
  asm("{ .reg .pred a, b; setp.eq.s32 b, %1, 1; @b setp.eq.s32 a, %0, 2; selp.b32 %0, 1, 0, a; }"  // error
      : "+r"(*p)
      : "r"(x));
  asm("{ .reg .b32 t<2>; mov.b32 t0, 1; add.s32 %0, t0, t1; }" : "=r"(*p));  // warning
}
