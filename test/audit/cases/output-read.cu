// Write-only outputs whose old value matters.
__global__ void accumulate(int* p, int x) {
  asm("add.s32 %0, %0, %1;" : "=r"(p[0]) : "r"(x));                                  // error
  asm("{ .reg .pred p; setp.eq.s32 p, %1, 0; @p mov.s32 %0, 1; }" : "=r"(p[1]) : "r"(x));  // warning
}
