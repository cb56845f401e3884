// An input used as a scratch register.
__global__ void scratch(int* p, int x) {
  asm("shl.b32 %1, %1, 1; add.s32 %0, %1, 1;" : "=r"(p[0]) : "r"(x));  // error
  p[1] = x;
}
