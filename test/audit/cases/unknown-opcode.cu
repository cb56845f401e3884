// Instructions that PTX does not have.
__global__ void misspelt(int* p) {
  asm("popcnt.b32 %0, %0;" : "+r"(*p));  // error
}

template <class T>
__device__ void never_instantiated(T x) {
  asm volatile("syncthreads;");  // error
}
