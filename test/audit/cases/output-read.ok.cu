// Outputs that are marked read-write, or written first.
__global__ void accumulate(int* p, int x) {
  asm("add.s32 %0, %0, %1;" : "+r"(p[0]) : "r"(x));
  asm("{ .reg .pred p; setp.eq.s32 p, %1, 0; @p mov.s32 %0, 1; }" : "+r"(p[1]) : "r"(x));
  asm("{ .reg .pred p; setp.eq.s32 p, %1, 0; @p mov.s32 %0, 1; @!p mov.s32 %0, 2; }" : "=r"(p[2]) : "r"(x));
  asm("mov.s32 %0, %1; add.s32 %0, %0, 1;" : "=r"(p[4]) : "r"(x));
}
