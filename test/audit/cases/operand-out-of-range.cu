// References to operands that do not exist.
__global__ void sum(int* p, int x) {
  asm("add.s32 %0, %1, %2;" : "=r"(p[0]) : "r"(x));                        // error
  asm("mov.s32 %0, %[y];" : "=r"(p[1]) : [x] "r"(x));                      // error
  asm("mov.s32 %0, %99999999999999999999999;" : "=r"(p[2]));               // error
  asm("nanosleep.u32 %0;");                                                // error
}
