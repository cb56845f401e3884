// The second output is never written.
__global__ void halves(int* p, int x) {
  asm("shr.s32 %0, %2, 16; and.b32 %0, %2, 65535;" : "=r"(p[0]), "=r"(p[1]) : "r"(x));  // error
}
