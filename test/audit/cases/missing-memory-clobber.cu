// Statements that touch or order memory and do not say so. No compiler is known to move an access across a
// volatile one.
__global__ void wait(unsigned barrier, int* p) {
  int ready;
  asm volatile(  // note
      "{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], 0; selp.b32 %0, 1, 0, p; }"
      : "=r"(ready)
      : "r"(barrier));
  asm volatile("bar.sync 0;");                                                    // note
  asm volatile("cp.async.wait_group %0;" ::"n"(1));                               // note
  asm volatile("st.global.u32 [%0], %1;" ::"l"(p), "r"(ready));                   // note
  asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(ready) : "l"(p));            // note
  asm volatile("ld.global.u32 %0, [%1];" : "=r"(ready) : "l"(p));                 // note
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(barrier), "l"(p));  // note
}
