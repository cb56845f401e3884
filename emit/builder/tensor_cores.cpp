// The typed wrappers of the tensor cores: mma, wgmma and tcgen05.
#include "emit/builder/spelling.h"
#include "warpsmith/wrappers.h"

namespace warpsmith::builder {
namespace {

using builder::word;

std::string_view word(Element element) {
  return word(element, {"f16", "bf16", "tf32", "f64", "e4m3", "e5m2", "s8", "u8", "s4", "u4"});
}

std::string_view accumulator_word(Type type) { return type == Type::f16x2 ? "f16" : name(type); }

bool is_16_bits(Element element) { return element == Element::f16 || element == Element::bf16; }

std::string wgmma_spelling(const MatrixProduct& product, Type accumulator) {
  return fmt::format("wgmma.mma_async.sync.aligned.m64n{0}k{1}.{2}.{3}.{3}", product.n, product.k,
                     accumulator_word(accumulator), word(product.element));
}

/// PTX takes any register of the right width, and would multiply the bits as if they were of its own type.
void check_fragment(const Value& value, Element element) {
  const Type own = element == Element::f16    ? Type::f16x2
                   : element == Element::bf16 ? Type::bf16x2
                   : element == Element::tf32 ? Type::f32
                   : element == Element::f64  ? Type::f64
                                              : Type::b32;
  if (registry::is_float(value.type()) && value.type() != own) {
    fail("a product of {} takes fragments of {}, not of {}", word(element), name(own), name(value.type()));
  }
}

void check_descriptor(const Operand& operand, std::string_view matrix) {
  if (!Access::number(operand) && registry::is_pointer(Access::value(operand).type())) {
    fail("{} is a pointer where a descriptor is wanted; matrix_descriptor makes one", matrix);
  }
}

}  // namespace

std::vector<Value> load_matrices(const Value& row_pointer, unsigned count, bool transpose) {
  const std::string spelling =
      fmt::format("ldmatrix.sync.aligned.m8n8.x{}{}.shared.b16", count, transpose ? ".trans" : "");
  return row_pointer.function().ptx(spelling, row_pointer);
}

void store_matrices(const Value& row_pointer, const std::vector<Value>& fragments, bool transpose) {
  const std::string spelling =
      fmt::format("stmatrix.sync.aligned.m8n8.x{}{}.shared.b16", fragments.size(), transpose ? ".trans" : "");
  row_pointer.function().ptx(spelling, row_pointer, fragments);
}

std::vector<Value> mma(const MatrixProduct& product, const std::vector<Value>& a, const std::vector<Value>& b,
                       const std::vector<Value>& c) {
  const std::string spelling =
      fmt::format("mma.sync.aligned.m{0}n{1}k{2}.row.col.{3}.{4}.{4}.{3}", product.m, product.n, product.k,
                  accumulator_word(first_of(c).type()), word(product.element));
  if (!is_spelling(spelling)) {
    fail("mma has no shape m{}n{}k{} for {} with an accumulator of {}", product.m, product.n, product.k,
         word(product.element), name(c[0].type()));
  }
  for (const std::vector<Value>* fragment : {&a, &b}) {
    for (const Value& value : *fragment) check_fragment(value, product.element);
  }
  return c[0].function().ptx(spelling, a, b, c);
}

Value matrix_descriptor(const Value& shared_pointer, unsigned leading_bytes, unsigned stride_bytes,
                        Swizzle swizzle) {
  // Each field holds bits 4 to 17 of a byte count.
  constexpr std::uint64_t field = 0x3fff0;
  if (((leading_bytes | stride_bytes) & ~field) != 0) {
    fail("a descriptor's offsets are multiples of 16 below 2^18, not {} and {}", leading_bytes, stride_bytes);
  }
  const std::uint64_t fixed = std::uint64_t{leading_bytes} >> 4 << 16 |
                              std::uint64_t{stride_bytes} >> 4 << 32 |
                              static_cast<std::uint64_t>(swizzle) << 62;
  return (shared_pointer.to(Type::ptr_shared).as(Type::b64) & field) >> 4 | fixed;
}

WarpgroupAccumulator::WarpgroupAccumulator(const Function& function, const MatrixProduct& product, Type type)
    : function_(function), product_(product) {
  if (product.m != 64 || product.n == 0 || product.n % 8 != 0 || product.n > 256) {
    fail("wgmma has m = 64 and n a multiple of 8 up to 256, not m{}n{}", product.m, product.n);
  }
  const unsigned depth = is_16_bits(product.element) ? 16 : product.element == Element::tf32 ? 8 : 32;
  if (product.k != depth) fail("wgmma on {} has k = {}, not {}", word(product.element), depth, product.k);
  const bool skipped = type == Type::s32 && product.n > 32 && product.n % 16 != 0;
  if (skipped || !is_spelling(wgmma_spelling(product, type))) {
    fail("wgmma has no shape m64n{}k{} for {} with an accumulator of {}", product.n, product.k,
         word(product.element), name(type));
  }
  registers_.resize(product.n / (type == Type::f16x2 ? 4 : 2));
  for (Variable& variable : registers_) variable = function.variable(type, 0);
}

void WarpgroupAccumulator::pin() const {
  const Results pinned = function_.pin({registers_.begin(), registers_.end()});
  for (std::size_t i = 0; i < pinned.size(); ++i) registers_[i].set(pinned[i]);
}

void WarpgroupAccumulator::start(const Factors& factors, const Operand& accumulate, Major a_major,
                                 Major b_major) const {
  const Element element = product_.element;
  std::vector<Operand> a;
  Access::flatten(factors.a, a);
  const bool in_registers = a.size() != 1;
  for (const Operand& each : a) {
    in_registers ? check_fragment(Access::value(each), element) : check_descriptor(each, "A");
  }
  check_descriptor(factors.b, "B");
  if (!is_16_bits(element) && (a_major != Major::k || b_major != Major::k)) {
    fail("only f16 and bf16 matrices can be MN-major, not {}", word(element));
  }
  if (in_registers && a_major != Major::k) fail("a fragment of A cannot be MN-major");

  std::vector<Operand> operands{registers_, factors.a, factors.b, accumulate};
  if (element != Element::s8 && element != Element::u8)
    operands.insert(operands.end(), 2, 1);  // Neither is negated.
  if (is_16_bits(element) && !in_registers) operands.emplace_back(int{a_major == Major::mn});
  if (is_16_bits(element)) operands.emplace_back(int{b_major == Major::mn});
  function_.instruction(wgmma_spelling(product_, registers_[0].type()), operands);
}

void WarpgroupAccumulator::add_product(const Operand& a, const Value& b) const { start_group({{a, b}}); }

void WarpgroupAccumulator::start_group(const std::vector<Factors>& products, const Operand& accumulate,
                                       Major a_major, Major b_major) const {
  // Whatever wrote the registers must come before the fence.
  pin();
  function_.ptx("wgmma.fence.sync.aligned");
  for (const Factors& factors : products)
    start(factors, &factors == products.data() ? accumulate : true, a_major, b_major);
  function_.ptx("wgmma.commit_group.sync.aligned");
}

void WarpgroupAccumulator::wait_for_groups(unsigned pending) const {
  function_.ptx("wgmma.wait_group.sync.aligned", pending);
}

std::vector<Value> WarpgroupAccumulator::wait() const {
  wait_for_groups(0);
  pin();
  return {registers_.begin(), registers_.end()};
}

namespace tensor_memory {

void allocate(const Value& shared_pointer, const Operand& columns) {
  shared_pointer.function().ptx("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32", shared_pointer,
                                columns);
}

void deallocate(const Value& address, const Operand& columns) {
  address.function().ptx("tcgen05.dealloc.cta_group::1.sync.aligned.b32", address, columns);
}

void relinquish(const Function& function) {
  function.ptx("tcgen05.relinquish_alloc_permit.cta_group::1.sync.aligned");
}

std::vector<Value> load(const Value& address, unsigned columns) {
  const Function function = address.function();
  const Results pending =
      function.ptx(fmt::format("tcgen05.ld.sync.aligned.32x32b.x{}.b32", columns), address);
  function.ptx("tcgen05.wait::ld.sync.aligned");
  return function.pin(pending);
}

void store(const Value& address, const std::vector<Value>& values) {
  const Function function = address.function();
  function.ptx(fmt::format("tcgen05.st.sync.aligned.32x32b.x{}.b32", values.size()), address, values);
  function.ptx("tcgen05.wait::st.sync.aligned");
}

void mma(Element element, const Value& accumulator, const Value& a_descriptor, const Value& b_descriptor,
         const Operand& instruction_descriptor, const Operand& accumulate) {
  const std::string_view kind =
      word(element, {"f16", "f16", "tf32", "", "f8f6f4", "f8f6f4", "i8", "i8", "", ""});
  if (kind.empty()) fail("tcgen05.mma does not multiply {}", word(element));
  check_descriptor(a_descriptor, "A");
  check_descriptor(b_descriptor, "B");
  accumulator.function().ptx(fmt::format("tcgen05.mma.cta_group::1.kind::{}", kind), accumulator,
                             a_descriptor, b_descriptor, instruction_descriptor, accumulate);
}

void commit(const Mbarrier& barrier) {
  barrier.pointer().function().ptx("tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64",
                                   barrier.pointer());
}

void fence_before_sync(const Function& function) { function.ptx("tcgen05.fence::before_thread_sync"); }
void fence_after_sync(const Function& function) { function.ptx("tcgen05.fence::after_thread_sync"); }

}  // namespace tensor_memory

}  // namespace warpsmith::builder
