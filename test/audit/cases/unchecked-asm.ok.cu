// A whole statement, and a test that Clang passes too.
__global__ void hidden(int* p) {
  asm("add.s32 %0, %0, 1;" : "+r"(*p));
#if defined(__CUDA_ARCH__) && __CUDACC_VER_MAJOR__ >= 12
  asm("add.s32 %0, %0, 1;" : "+r"(*p));
#endif
}
