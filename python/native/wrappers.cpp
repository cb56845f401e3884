// The typed wrappers of warpsmith/wrappers.h, under the same names.
#include "python/native/builder.h"

namespace warpsmith::python {
namespace {

using namespace builder;
using namespace nb::literals;

/// The names are in the order of the enumeration.
template <class Enum>
void bind_enum(nb::module_& module, const char* name, std::initializer_list<const char*> words) {
  nb::enum_<Enum> bound(module, name);
  int position = 0;
  for (const char* word : words) bound.value(word, static_cast<Enum>(position++));
}

void bind_enums(nb::module_& m) {
  bind_enum<Axis>(m, "Axis", {"x", "y", "z"});
  bind_enum<Shuffle>(m, "Shuffle", {"up", "down", "butterfly", "index"});
  bind_enum<Vote>(m, "Vote", {"all", "any", "uniform", "ballot"});
  bind_enum<Operation>(
      m, "Operation",
      {"add", "min", "max", "bit_and", "bit_or", "bit_xor", "exchange", "increment", "decrement"});
  bind_enum<Order>(m, "Order", {"relaxed", "acquire", "release", "acquire_release", "sequential"});
  bind_enum<Scope>(m, "Scope", {"block", "cluster", "device", "system"});
  bind_enum<Rounding>(m, "Rounding", {"nearest", "zero", "down", "up"});
  bind_enum<Relation>(m, "Relation",
                      {"equal", "not_equal", "less", "less_equal", "greater", "greater_equal"});
  bind_enum<Element>(m, "Element", {"f16", "bf16", "tf32", "f64", "e4m3", "e5m2", "s8", "u8", "s4", "u4"});
  bind_enum<Swizzle>(m, "Swizzle", {"none", "bytes_128", "bytes_64", "bytes_32"});
  bind_enum<Major>(m, "Major", {"k", "mn"});
}

void bind_threads(nb::module_& m) {
  for (const auto& [name, read] :
       {std::make_pair("thread_index", thread_index), std::make_pair("block_size", block_size),
        std::make_pair("block_index", block_index), std::make_pair("grid_size", grid_size),
        std::make_pair("global_index", global_index)}) {
    m.def(name, read, "function"_a, "axis"_a = Axis::x);
  }
  m.def("lane_index", lane_index)
      .def("shuffle", builder::shuffle, "mode"_a, "value"_a, "lane"_a, "width"_a = 32, "lanes"_a = all_lanes)
      .def("vote", vote, "mode"_a, "predicate"_a, "lanes"_a = all_lanes)
      .def("match_any", match_any, "value"_a, "lanes"_a = all_lanes)
      .def("match_all", match_all, "value"_a, "lanes"_a = all_lanes)
      .def("reduce_warp", reduce_warp, "operation"_a, "value"_a, "lanes"_a = all_lanes)
      .def("elect", elect, "function"_a, "lanes"_a = all_lanes)
      .def("sync_warp", sync_warp, "function"_a, "lanes"_a = all_lanes)
      .def("sync_block", sync_block)
      .def("sync_named", sync_named, "function"_a, "barrier"_a, "threads"_a)
      .def("arrive_named", arrive_named, "function"_a, "barrier"_a, "threads"_a)
      .def("cluster_arrive", cluster_arrive)
      .def("cluster_wait", cluster_wait)
      .def("sync_cluster", sync_cluster)
      .def("in_block", in_block)
      .def("raise_registers", raise_registers)
      .def("lower_registers", lower_registers)
      .def("wait_for_previous_kernel", wait_for_previous_kernel)
      .def("let_next_kernel_start", let_next_kernel_start)
      .def("fence", fence)
      .def("fence_async_proxy", fence_async_proxy)
      .def("atomic", atomic, "operation"_a, "pointer"_a, "value"_a, "order"_a = Order::relaxed,
           "scope"_a = Scope::device)
      .def("compare_and_swap", compare_and_swap, "pointer"_a, "expected"_a, "desired"_a,
           "order"_a = Order::relaxed, "scope"_a = Scope::device)
      .def("load_vector", load_vector)
      .def("store_vector", store_vector)
      .def("convert", convert, "value"_a, "type"_a, "rounding"_a = Rounding::nearest)
      .def("pack_halves", pack_halves, "type"_a, "low"_a, "high"_a, "rounding"_a = Rounding::nearest)
      .def("compare", compare, "relation"_a, "a"_a, "b"_a, "if_unordered"_a = false);
}

void bind_copies(nb::module_& m) {
  nb::class_<Mbarrier>(m, "Mbarrier")
      .def(nb::init<const Value&>())
      .def_prop_ro("pointer", &Mbarrier::pointer)
      .def("initialize", &Mbarrier::initialize)
      .def("invalidate", &Mbarrier::invalidate)
      .def("arrive", &Mbarrier::arrive)
      .def("arrive_expecting", &Mbarrier::arrive_expecting)
      .def("arrive_in", &Mbarrier::arrive_in)
      .def("has_ended", &Mbarrier::has_ended)
      .def("wait", &Mbarrier::wait);
  nb::class_<Ring>(m, "Ring")
      .def(nb::init<const Function&, unsigned, unsigned, unsigned>(), "function"_a, "stages"_a, "readers"_a,
           "blocks"_a = 1)
      .def("fill",
           [](const Ring& ring, const Operand& bytes) {
             const Ring::Filling filling = ring.fill(bytes);
             return std::pair(filling.stage, filling.barrier);
           })
      .def("wait", &Ring::wait)
      .def("release", &Ring::release);
  m.def("copy_async", copy_async)
      .def("commit_copies", commit_copies)
      .def("wait_copies", wait_copies, "function"_a, "pending"_a = 0)
      .def("bulk_load", bulk_load)
      .def("bulk_store", bulk_store)
      .def("bulk_multicast", bulk_multicast, "destination"_a, "source"_a, "bytes"_a, "barrier"_a, "blocks"_a)
      .def("tensor_load", tensor_load)
      .def("tensor_store", tensor_store)
      .def("tensor_multicast", tensor_multicast, "destination"_a, "tensor_map"_a, "coordinates"_a,
           "barrier"_a, "blocks"_a)
      .def("commit_bulk_stores", commit_bulk_stores)
      .def("wait_bulk_stores", wait_bulk_stores, "function"_a, "pending"_a = 0)
      .def("wait_bulk_reads", wait_bulk_reads, "function"_a, "pending"_a = 0);
}

void bind_tensor_cores(nb::module_& m) {
  nb::class_<MatrixProduct>(m, "MatrixProduct")
      .def(nb::init<unsigned, unsigned, unsigned, Element>(), "m"_a, "n"_a, "k"_a, "element"_a);
  nb::class_<WarpgroupAccumulator>(m, "WarpgroupAccumulator")
      .def(nb::init<const Function&, const MatrixProduct&, Type>())
      .def("add_product", &WarpgroupAccumulator::add_product)
      .def(
          "start_group",
          [](const WarpgroupAccumulator& self, const nb::iterable& pairs, const Operand& accumulate,
             Major a_major, Major b_major) {
            std::vector<Factors> products;
            for (const nb::handle pair : pairs) {
              const std::optional<Operand> a = nb::len(pair) == 2 ? to_operand(pair[0]) : std::nullopt;
              const std::optional<Operand> b = a ? to_operand(pair[1]) : std::nullopt;
              if (!b) fail("a product is a pair of A and B, not {}", nb::repr(pair).c_str());
              products.push_back({*a, *b});
            }
            self.start_group(products, accumulate, a_major, b_major);
          },
          "products"_a, "accumulate"_a = true, "a_major"_a = Major::k, "b_major"_a = Major::k)
      .def("wait_for_groups", &WarpgroupAccumulator::wait_for_groups, "pending"_a)
      .def("wait", &WarpgroupAccumulator::wait);
  m.def("load_matrices", load_matrices, "row_pointer"_a, "count"_a, "transpose"_a = false)
      .def("store_matrices", store_matrices, "row_pointer"_a, "fragments"_a, "transpose"_a = false)
      .def("mma", mma)
      .def("matrix_descriptor", matrix_descriptor, "shared_pointer"_a, "leading_bytes"_a, "stride_bytes"_a,
           "swizzle"_a = Swizzle::none);

  struct TensorMemory {};
  nb::class_<TensorMemory>(m, "tensor_memory")
      .def_static("allocate", tensor_memory::allocate)
      .def_static("deallocate", tensor_memory::deallocate)
      .def_static("relinquish", tensor_memory::relinquish)
      .def_static("load", tensor_memory::load)
      .def_static("store", tensor_memory::store)
      .def_static("mma", tensor_memory::mma)
      .def_static("commit", tensor_memory::commit)
      .def_static("fence_before_sync", tensor_memory::fence_before_sync)
      .def_static("fence_after_sync", tensor_memory::fence_after_sync);
}

}  // namespace

void bind_wrappers(nb::module_& module) {
  bind_enums(module);
  bind_threads(module);
  bind_copies(module);
  bind_tensor_cores(module);
}

}  // namespace warpsmith::python
