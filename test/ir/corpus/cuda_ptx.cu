// Calls wrappers of <cuda/ptx>, whose inline assembly has scopes, labels and `::` modifiers.
#include <cuda/barrier>
#include <cuda/ptx>

namespace ptx = cuda::ptx;

__global__ void __cluster_dims__(2, 1, 1) copy(const void* map, int* data, unsigned* out) {
  __shared__ alignas(128) int tile[1024];
  __shared__ uint64_t barrier;
  const int corner[2] = {0, static_cast<int>(ptx::get_sreg_cluster_ctarank())};
  if (ptx::get_sreg_tid_x() == 0) {
    ptx::mbarrier_init(&barrier, 1);
    ptx::fence_mbarrier_init(ptx::sem_release, ptx::scope_cluster);
    ptx::fence_proxy_async();
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile, map, corner, &barrier);
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile + 512, data, 2048, &barrier);
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &barrier, 4096);
  }
  while (!ptx::mbarrier_try_wait_parity(&barrier, 0)) {}
  ptx::st_async(tile, corner, &barrier);
  ptx::red_async(ptx::op_add, tile, 1, &barrier);
  ptx::barrier_cluster_arrive();
  ptx::barrier_cluster_wait();
  ptx::cp_reduce_async_bulk(ptx::space_global, ptx::space_shared, ptx::op_add, data, tile, 4096);
  ptx::cp_async_bulk_commit_group();
  ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
  *out = ptx::get_sreg_clock64() + ptx::get_sreg_lanemask_lt() + ptx::get_sreg_globaltimer();
}

#if __CUDA_ARCH__ >= 1000
__global__ void tensor_memory(unsigned* out, uint64_t a, uint64_t b) {
  __shared__ uint32_t address;
  __shared__ uint64_t barrier;
  __shared__ uint4 answer;
  ptx::tcgen05_alloc(ptx::cta_group_1, &address, 32);
  ptx::tcgen05_mma(ptx::kind_f16, ptx::cta_group_1, address, a, b, 0, true);
  ptx::tcgen05_commit(ptx::cta_group_1, &barrier);
  uint32_t values[4];
  ptx::tcgen05_ld_32x32b(values, address);
  ptx::tcgen05_wait_ld();
  ptx::tcgen05_dealloc(ptx::cta_group_1, address, 32);
  ptx::clusterlaunchcontrol_try_cancel(&answer, &barrier);
  *out = values[3] + ptx::clusterlaunchcontrol_query_cancel_is_canceled(answer);
}
#endif
