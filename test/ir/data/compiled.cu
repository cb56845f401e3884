// The source of nvcc_debug.ptx (nvcc 13.0 -ptx -arch=sm_90 -G) and of clang.ptx (clang 22, -O2 -g).
struct Shape { virtual __device__ int area(int side) { return side * side; } };
__device__ const char* words[2] = {"one", "two"};
extern "C" __global__ void k(int* out, Shape* other) { Shape own; out[0] = other->area(2) + own.area(*words[out[1]]); }
