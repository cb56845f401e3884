// The statement has a scratch register of its own.
__global__ void scratch(int* p, int x) {
  asm("{ .reg .b32 t; shl.b32 t, %1, 1; add.s32 %0, t, 1; }" : "=r"(p[0]) : "r"(x));
  p[1] = x;
}
