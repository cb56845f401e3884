// Ordinary CUDA kernels. kernels.ptx is `nvcc -ptx -arch=sm_75 -fmad=false kernels.cu` from CUDA 13.0.
// Each runs in blocks of 128 threads and writes up to one value a thread.

__constant__ float weights[3] = {0.25f, 0.5f, 0.25f};

extern "C" __global__ void __launch_bounds__(128) block_sum(const double* in, double* out, int n) {
  __shared__ double partial[128];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  partial[threadIdx.x] = i < n ? in[i] : 0;
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half >= 32; half /= 2) {
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
    __syncthreads();
  }
  double sum = partial[threadIdx.x % 32];
#pragma unroll 1
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

extern "C" __global__ void smooth(const double* in, double* out, int n) {
  extern __shared__ float tile[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = in[i % n];
  __syncthreads();
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k < 3; ++k) sum += weights[k] * tile[(threadIdx.x + k) % blockDim.x];
  if (i < n) out[i] = sqrtf(fabsf(sum));
}

struct Orbit {
  unsigned long long peak;
  short steps;
};

__device__ __noinline__ Orbit collatz(Orbit start, signed char limit) {
  for (unsigned long long x = start.peak; x > 1 && start.steps < limit; ++start.steps) {
    x = x % 2 ? 3 * x + 1 : x / 2;
    start.peak = max(start.peak, x);
  }
  return start;
}

extern "C" __global__ void orbits(const double* in, double* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const Orbit orbit = collatz({static_cast<unsigned long long>(fabs(in[i]) * 1000), -3}, i % 200 - 80);
  atomicAdd(reinterpret_cast<unsigned long long*>(out) + i % 64, orbit.peak + orbit.steps);
}

// Large arguments take a path with a table, local memory and carry chains.
extern "C" __global__ void sines(const double* in, double* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = sin(i % 2 ? in[i] : in[i] * 1e30);
}
