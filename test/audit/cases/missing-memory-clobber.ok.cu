// The same statements with the clobber, and those that need none.
__global__ void wait(unsigned barrier, int* p) {
  int ready;
  asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], 0; selp.b32 %0, 1, 0, p; }"
               : "=r"(ready)
               : "r"(barrier)
               : "memory");
  asm volatile("bar.sync 0;" ::: "memory");
  asm volatile("cp.async.wait_group %0;" ::"n"(1) : "memory");
  asm volatile("st.global.u32 [%0], %1;" ::"l"(p), "r"(ready) : "memory");
  asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(ready) : "l"(p) : "memory");
  asm volatile("ld.global.u32 %0, [%1];" : "=r"(ready) : "l"(p) : "memory");
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(barrier), "l"(p) : "memory");
  asm volatile("cp.async.commit_group;");
  asm volatile("prefetch.global.L2 [%0];" ::"l"(p));
  if (!ready) asm("trap;");
}
