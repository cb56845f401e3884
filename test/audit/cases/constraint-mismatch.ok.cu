// The same statements with constraints that fit.
__global__ void types(int* p, float f, double d, unsigned u, long long l, short s) {
  asm volatile("st.shared.u32 [%0], 1;" ::"r"(u) : "memory");
  asm("add.f32 %0, %0, %1;" : "+f"(f) : "f"(float(d)));
  asm("add.u32 %0, %0, %1;" : "+r"(u) : "r"(int(s)));
  asm("mov.b32 %0, %1;" : "=r"(u) : "f"(f));
  asm("add.u32 %0, %0, %1;" : "+r"(u) : "n"(1));

  asm volatile("st.global.u8 [%0], %1;" ::"l"(p), "r"(u) : "memory");
  asm("shl.b64 %0, %0, %1;" : "+l"(l) : "r"(u));
  asm("mul.wide.u32 %0, %1, 3;" : "=l"(l) : "r"(u));
  asm("add.f32 %0, %1, %1;" : "=f"(f) : "r"(u));
}

template <class T>
__device__ void increment(T& x) {
  if constexpr (sizeof(T) == 4) {
    asm("add.u32 %0, %0, 1;" : "+r"(x));
  } else {
    asm("add.u64 %0, %0, 1;" : "+l"(x));
  }
}
__global__ void instantiate(int* narrow, long long* wide) {
  increment(*narrow);
  increment(*wide);
}
