// Constraints that fit neither the C++ type nor the instruction.
__global__ void types(int* p, float f, double d, unsigned u, long long l, short s) {
  __shared__ int word;
  asm volatile("st.shared.u32 [%0], 1;" ::"r"(&word) : "memory");  // error
  asm("add.f32 %0, %0, %1;" : "+f"(f) : "f"(d));               // error
  asm("add.u32 %0, %0, %1;" : "+r"(u) : "r"(s));               // error
  asm("mov.b32 %0, %1;" : "=r"(u) : "r"(f));                   // error
  asm("add.u32 %0, %0, %1;" : "+r"(u) : "i"(1));               // warning

  asm volatile("st.global.u32 [%0], 1;" ::"r"(u) : "memory");  // error
  asm("add.u64 %0, %0, %1;" : "+l"(l) : "r"(u));               // error
  asm("mul.wide.u32 %0, %1, 3;" : "=r"(u) : "r"(u));           // error
  asm("add.s32 %0, %1, 1;" : "=f"(f) : "r"(u));                // error
}

template <class T>
__device__ void increment(T& x) {
  asm("add.u32 %0, %0, 1;" : "+r"(x));  // error
}
__global__ void instantiate(int* narrow, long long* wide) {
  increment(*narrow);
  increment(*wide);
}
