// The right opcode. Host code may hold the host's instructions.
__global__ void misspelt(int* p) { asm("popc.b32 %0, %0;" : "+r"(*p)); }

void relax() {
  asm volatile("nop");
  [] { asm volatile("nop"); }();
}
