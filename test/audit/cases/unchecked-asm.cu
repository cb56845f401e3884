// Statements that the auditor cannot see into.
__global__ void hidden(int* p) {
  asm("add.s32 %0, %0, 1" : "+r"(*p));  // warning
#ifdef __NVCC__                         // warning
  asm("add.s32 %0, %0, 1;" : "+r"(*p));
#endif
}
