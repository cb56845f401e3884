// Virtual calls, printf, initializers that hold addresses, textures and managed memory.
#include <cstdio>

struct Shape {
  virtual __device__ int area(int side) { return side * side; }
};

__device__ const char* words[2] = {"one", "two"};
__managed__ int calls;
__constant__ float weights[20] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20};

extern "C" __global__ void __launch_bounds__(128, 2) features(int* out, Shape* other, cudaTextureObject_t texture) {
  Shape own;
  out[0] = other->area(2) + own.area(out[1]) + calls++;
  printf("%s\n", words[out[2]]);
  out[3] = tex2D<float>(texture, 1, 2) * weights[out[4]];
}
