// Statements with an output and a side effect that the compiler is free to merge or delete.
__global__ void timer(unsigned long long* out) {
  unsigned long long start, stop;
  asm("mov.u64 %0, %%globaltimer;" : "=l"(start));  // error
  asm("mov.u64 %0, %globaltimer;" : "=l"(stop));    // error
  *out = stop - start;
}

__global__ void effects(int* p) {
  int x;
  asm("shfl.sync.idx.b32 %0, %1, 0, 31, -1;" : "=r"(x) : "r"(*p));     // error
  asm("atom.global.add.u32 %0, [%1], 1;" : "=r"(x) : "l"(p) : "memory");  // error
  asm("ld.global.u32 %0, [%1];" : "=r"(x) : "l"(p) : "memory");           // note
  asm("mov.u32 %0, %%smid;" : "=r"(x));                                   // warning
  *p = x;
}
