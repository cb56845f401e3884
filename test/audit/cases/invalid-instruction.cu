// Known opcodes with modifiers or operands that ptxas refuses.
__global__ void misspelt(unsigned* p, unsigned r, unsigned s) {
  asm volatile("mbarrier.inva1.shared.b64 [%0];" ::"r"(s) : "memory");                       // error
  asm volatile("mbarrier.inval.shared.b32 [%0];" ::"r"(s) : "memory");                       // error
  asm("mul.u32 %0, %0, %0;" : "+r"(r));                                                      // error
  asm("max.bf16x2 %0, %1, %0;" : "+r"(r) : "n"(0));                                          // error
  asm volatile("cp.async.wait_group %0;" ::"r"(r) : "memory");                               // error
  asm volatile("cp.async.ca.shared.global [%0], [%1], 12;" ::"r"(s), "l"(p) : "memory");     // error
  asm volatile("mbarrier.arrive.shared.b64 [%0];" ::"r"(s) : "memory");                      // error
  asm volatile("ld.global.v4.u32 {%0, %1}, [%2];" : "=r"(r), "=r"(s) : "l"(p) : "memory");   // error
  asm("{ .reg .b64 t; mov.b64 t, 0; add.u32 %0, %0, t; }" : "+r"(r));                        // error
}
