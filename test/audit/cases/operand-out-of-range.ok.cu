// Every reference has its operand.
__global__ void sum(int* p, int x) {
  asm("add.s32 %0, %1, %2;" : "=r"(p[0]) : "r"(x), "r"(x));
  asm("{ .reg .b32 %%t9; mov.s32 %%t9, %1; mov.s32 %0, %%t9; }" : "=r"(p[1]) : "r"(x));
  asm("nanosleep.u32 %0;" ::"r"(x));
}
