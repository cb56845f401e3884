// Typed calls for the instruction families that kernels use most. Each picks a spelling from the types of its
// operands and goes through Function::ptx, so it has the same checks; any other spelling is one ptx() call
// away.
#pragma once

#include <cstdint>
#include <vector>

#include "warpsmith/builder.h"

#pragma GCC visibility push(default)
namespace warpsmith::builder {

inline constexpr std::uint32_t all_lanes = 0xffffffff;

// Special registers. Function::special reads the others.

enum class Axis { x, y, z };
Value thread_index(const Function& function, Axis axis = Axis::x);
Value block_size(const Function& function, Axis axis = Axis::x);
Value block_index(const Function& function, Axis axis = Axis::x);
Value grid_size(const Function& function, Axis axis = Axis::x);
/// block_index * block_size + thread_index, as a u64.
Value global_index(const Function& function, Axis axis = Axis::x);
Value lane_index(const Function& function);

// Within a warp. `lanes` is the mask of the threads that take part.

enum class Shuffle { up, down, butterfly, index };
/// Another lane's value, of any type up to 64 bits, within groups of `width` lanes.
Value shuffle(Shuffle mode, const Value& value, const Operand& lane, unsigned width = 32,
              const Operand& lanes = all_lanes);

enum class Vote { all, any, uniform, ballot };
Value vote(Vote mode, const Value& predicate, const Operand& lanes = all_lanes);

/// The mask of the lanes that hold the same bits.
Value match_any(const Value& value, const Operand& lanes = all_lanes);
/// `lanes` if they all hold the same bits, else 0.
Value match_all(const Value& value, const Operand& lanes = all_lanes);

/// redux takes the first six.
enum class Operation { add, min, max, bit_and, bit_or, bit_xor, exchange, increment, decrement };
Value reduce_warp(Operation operation, const Value& value, const Operand& lanes = all_lanes);

/// True in exactly one of the lanes.
Value elect(const Function& function, const Operand& lanes = all_lanes);

// Barriers and fences.

void sync_warp(const Function& function, const Operand& lanes = all_lanes);
/// Every thread of the block must reach this same call.
void sync_block(const Function& function);
/// Barrier 0 to 15, for a number of threads that is a multiple of 32.
void sync_named(const Function& function, const Operand& barrier, const Operand& threads);
void arrive_named(const Function& function, const Operand& barrier, const Operand& threads);
void cluster_arrive(const Function& function);
void cluster_wait(const Function& function);
void sync_cluster(const Function& function);
/// The same shared-memory location in another block of the cluster.
Value in_block(const Value& shared_pointer, const Operand& rank);

/// setmaxnreg, for a whole warpgroup: each of its threads then has so many registers. The kernel needs launch
/// bounds that fix the number at its start.
void raise_registers(const Function& function, unsigned count);
void lower_registers(const Function& function, unsigned count);
/// For a launch with Launch::overlap_previous: waits until the previous kernel has ended and its writes show.
void wait_for_previous_kernel(const Function& function);
/// Lets such a launch begin, once every block has called this or ended.
void let_next_kernel_start(const Function& function);

enum class Order { relaxed, acquire, release, acquire_release, sequential };
enum class Scope { block, cluster, device, system };
void fence(const Function& function, Order order, Scope scope);
/// Orders ordinary accesses with bulk copies and with wgmma, which go through the asynchronous proxy.
void fence_async_proxy(const Function& function);

// Memory.

/// Returns the old value.
Value atomic(Operation operation, const Value& pointer, const Value& value, Order order = Order::relaxed,
             Scope scope = Scope::device);
Value compare_and_swap(const Value& pointer, const Value& expected, const Value& desired,
                       Order order = Order::relaxed, Scope scope = Scope::device);

/// One access of 2, 4 or 8 elements, aligned to its whole size.
std::vector<Value> load_vector(Type type, unsigned count, const Value& pointer);
void store_vector(const Value& pointer, const std::vector<Value>& values);

// Conversion and comparison.

enum class Rounding { nearest, zero, down, up };
/// cvt with this rounding, wherever the conversion can be inexact. An integer result saturates.
Value convert(const Value& value, Type type, Rounding rounding = Rounding::nearest);
/// Two f32 as one f16x2 or bf16x2.
Value pack_halves(Type type, const Value& low, const Value& high, Rounding rounding = Rounding::nearest);

enum class Relation { equal, not_equal, less, less_equal, greater, greater_equal };
/// setp; `if_unordered` is the answer when a side is NaN.
Value compare(Relation relation, const Value& a, const Operand& b, bool if_unordered = false);

// Asynchronous copies.

/// cp.async of 4, 8 or 16 bytes from global to shared memory.
void copy_async(const Value& destination, const Value& source, unsigned bytes);
void commit_copies(const Function& function);
/// Waits until at most `pending` committed groups remain.
void wait_copies(const Function& function, unsigned pending = 0);

/// A barrier object: 8 bytes of shared memory, aligned to 8. A phase ends when the arrivals are all in and
/// the expected bytes have all been copied.
class Mbarrier {
 public:
  explicit Mbarrier(const Value& shared_pointer);

  const Value& pointer() const { return pointer_; }
  /// One thread initializes; the others may use it after a block barrier. From sm_90 on, this also makes it
  /// visible to bulk copies.
  void initialize(const Operand& arrivals) const;
  void invalidate() const;
  /// Both return the state of the phase that they arrived in.
  Value arrive() const;
  Value arrive_expecting(const Operand& bytes) const;
  /// Arrives on the barrier at the same place in another block of the cluster, or in this one. To publish
  /// writes to that block, put a fence of the cluster's scope before it.
  void arrive_in(const Operand& rank) const;
  /// Whether the phase of this parity (0 for the first) has ended.
  Value has_ended(const Operand& parity) const;
  void wait(const Operand& parity) const;

 private:
  Value pointer_;
};

/// Bulk copies move a multiple of 16 bytes between addresses aligned to 16.
void bulk_load(const Value& destination, const Value& source, const Operand& bytes, const Mbarrier& barrier);
void bulk_store(const Value& destination, const Value& source, const Operand& bytes);
/// The box of a tensor map at 1 to 5 coordinates, innermost first. The map is a Parameter::grid_constant or
/// in global memory, and the shared memory is aligned to 128 bytes.
void tensor_load(const Value& destination, const Value& tensor_map, const std::vector<Operand>& coordinates,
                 const Mbarrier& barrier);
void tensor_store(const Value& tensor_map, const std::vector<Operand>& coordinates, const Value& source);
/// One read that lands at the same place, and completes on the same barrier, in each block of the cluster
/// whose bit is set in `blocks`.
void bulk_multicast(const Value& destination, const Value& source, const Operand& bytes,
                    const Mbarrier& barrier, const Operand& blocks);
void tensor_multicast(const Value& destination, const Value& tensor_map,
                      const std::vector<Operand>& coordinates, const Mbarrier& barrier,
                      const Operand& blocks);
void commit_bulk_stores(const Function& function);
void wait_bulk_stores(const Function& function, unsigned pending = 0);
/// Waits only until the stores have read their shared memory, which may then be written again.
void wait_bulk_reads(const Function& function, unsigned pending = 0);

/// Hands stages of shared memory round, from one thread that fills them by bulk copies to those that read
/// them. It holds the barriers, and each thread's own position; the stages' memory is yours.
class Ring {
 public:
  /// Every thread must reach this, because it ends in a barrier. A stage is free again after `readers`
  /// releases from each of `blocks` blocks: 1, or the whole cluster where stages are filled by multicast.
  Ring(const Function& function, unsigned stages, unsigned readers, unsigned blocks = 1);

  struct Filling {
    Value stage;
    Mbarrier barrier;  ///< For the copies to complete on.
  };
  /// Waits until the next stage is free, and announces the bytes that will arrive in it.
  Filling fill(const Operand& bytes) const;
  /// Waits until the next stage is full, and returns its number.
  Value wait() const;
  /// For one thread of each reader, when all of that reader's threads are done with the stage.
  void release(const Value& stage) const;

 private:
  Mbarrier full(const Value& stage) const;
  Mbarrier empty(const Value& stage) const;
  void advance() const;

  unsigned stages_, blocks_;
  Value barriers_;
  Variable stage_, parity_;
};

// Tensor cores. A fragment is one thread's registers, laid out as the PTX ISA describes.

/// 1, 2 or 4 matrices of 8 x 8 16-bit elements. Lane 8i + r points at row r of matrix i.
std::vector<Value> load_matrices(const Value& row_pointer, unsigned count, bool transpose = false);
void store_matrices(const Value& row_pointer, const std::vector<Value>& fragments, bool transpose = false);

enum class Element { f16, bf16, tf32, f64, e4m3, e5m2, s8, u8, s4, u4 };
struct MatrixProduct {
  unsigned m, n, k;
  Element element;  ///< Of A and B. The accumulator's type is that of its fragment.
};

/// A (row-major) times B (column-major) plus C, across a warp.
std::vector<Value> mma(const MatrixProduct& product, const std::vector<Value>& a, const std::vector<Value>& b,
                       const std::vector<Value>& c);

enum class Swizzle { none, bytes_128, bytes_64, bytes_32 };
/// Describes a matrix in shared memory to wgmma.
Value matrix_descriptor(const Value& shared_pointer, unsigned leading_bytes, unsigned stride_bytes,
                        Swizzle swizzle = Swizzle::none);

/// Which of a matrix's axes is contiguous in shared memory: that of the sum, or the other.
enum class Major { k, mn };
/// A is a descriptor or a fragment, and B a descriptor.
struct Factors {
  Operand a, b;
};

/// The accumulator of a warpgroup. wgmma writes it asynchronously, so only wait() hands its values out.
class WarpgroupAccumulator {
 public:
  /// Starts at zero. `type` is f32, s32 or f16x2.
  WarpgroupAccumulator(const Function& function, const MatrixProduct& product, Type type);

  /// Starts adding A times B, both K-major, as a group of its own.
  void add_product(const Operand& a, const Value& b) const;
  /// Starts several products as one group. Where `accumulate` is false, the first replaces the sums.
  void start_group(const std::vector<Factors>& products, const Operand& accumulate = true,
                   Major a_major = Major::k, Major b_major = Major::k) const;
  /// Waits until at most `pending` groups are in flight. The shared memory of the others may then be reused.
  void wait_for_groups(unsigned pending) const;
  /// Waits for all the products that this warpgroup has started.
  std::vector<Value> wait() const;

 private:
  void pin() const;
  void start(const Factors& factors, const Operand& accumulate, Major a_major, Major b_major) const;

  Function function_;
  MatrixProduct product_;
  std::vector<Variable> registers_;
};

/// Tensor memory (tcgen05) for one block. Its addresses are b32: lane << 16 | column. Allocation, loads and
/// stores are for a whole warp, and products for one thread.
namespace tensor_memory {

/// Writes the address to shared memory. The number of columns is a power of two from 32 to 512.
void allocate(const Value& shared_pointer, const Operand& columns);
void deallocate(const Value& address, const Operand& columns);
void relinquish(const Function& function);
/// `columns` words for each lane. Both wait for their own completion.
std::vector<Value> load(const Value& address, unsigned columns);
void store(const Value& address, const std::vector<Value>& values);
void mma(Element element, const Value& accumulator, const Value& a_descriptor, const Value& b_descriptor,
         const Operand& instruction_descriptor, const Operand& accumulate);
/// Arrives on the barrier when this thread's earlier products are complete.
void commit(const Mbarrier& barrier);
/// On either side of a barrier that hands tensor memory from one thread to another.
void fence_before_sync(const Function& function);
void fence_after_sync(const Function& function);

}  // namespace tensor_memory

}  // namespace warpsmith::builder
#pragma GCC visibility pop
