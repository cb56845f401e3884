// Predicates that are set on every path to their use.
__global__ void set(int* p, int x) {
  asm("{ .reg .pred a, b; setp.eq.s32 b, %1, 1; mov.pred a, 0; @b setp.eq.s32 a, %0, 2; selp.b32 %0, 1, 0, a; }"
      : "+r"(*p)
      : "r"(x));
  asm("{ .reg .pred a, b; setp.eq.s32 b, %1, 1; @b setp.eq.s32 a, %0, 2; @b selp.b32 %0, 1, 0, a; }"
      : "+r"(*p)
      : "r"(x));
  asm("{ .reg .pred a, b; setp.eq.s32 a|b, %1, 1; @b add.s32 %0, %0, 1; }" : "+r"(*p) : "r"(x));
}
