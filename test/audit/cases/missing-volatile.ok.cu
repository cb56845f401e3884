// The same statements made volatile, and those that need not be.
__global__ void timer(unsigned long long* out) {
  unsigned long long start, stop;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  __asm__ __volatile__("mov.u64 %0, %globaltimer;" : "=l"(stop));
  *out = stop - start;
}

__global__ void effects(int* p) {
  int x;
  asm volatile("shfl.sync.idx.b32 %0, %1, 0, 31, -1;" : "=r"(x) : "r"(*p));
  asm volatile("atom.global.add.u32 %0, [%1], 1;" : "=r"(x) : "l"(p) : "memory");
  asm volatile("ld.global.u32 %0, [%1];" : "=r"(x) : "l"(p) : "memory");
  asm volatile("mov.u32 %0, %%smid;" : "=r"(x));
  asm("mov.u32 %0, %%laneid; // not %%clock" : "=r"(x));
  asm("ld.global.nc.u32 %0, [%1];" : "=r"(x) : "l"(p));
  asm("nanosleep.u32 %0;" ::"r"(x));
}
