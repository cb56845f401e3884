// The typed wrappers: each turns enumerators and operand types into a spelling.
#include "warpsmith/wrappers.h"

#include "base/fail.h"
#include "emit/builder/access.h"

namespace warpsmith::builder {
namespace {

using registry::integer_type;
using registry::is_float;

/// The modifier for an enumerator, from a list in the enumeration's order.
template <class Enum>
std::string_view word(Enum value, std::initializer_list<std::string_view> words) {
  const auto index = static_cast<std::size_t>(value);
  if (index >= words.size()) fail("{} is not a value of this enumeration", index);
  return words.begin()[index];
}

std::string_view word(Operation operation) {
  return word(operation, {"add", "min", "max", "and", "or", "xor", "exch", "inc", "dec"});
}
std::string_view word(Scope scope) { return word(scope, {"cta", "cluster", "gpu", "sys"}); }
std::string_view word(Order order) { return word(order, {"relaxed", "acquire", "release", "acq_rel", "sc"}); }
std::string_view word(Rounding rounding) { return word(rounding, {"rn", "rz", "rm", "rp"}); }
std::string_view word(Element element) {
  return word(element, {"f16", "bf16", "tf32", "f64", "e4m3", "e5m2", "s8", "u8", "s4", "u4"});
}

Type untyped(Type type) { return integer_type('b', bit_width(type)); }
Type numeric(Type type) { return registry::is_untyped(type) ? integer_type('u', bit_width(type)) : type; }

/// The type that an operation's spelling names.
Type operation_type(Operation operation, Type type) {
  if (operation == Operation::add && type == Type::s64) return Type::u64;
  const bool bitwise = operation >= Operation::bit_and && operation <= Operation::exchange;
  return bitwise ? untyped(type) : numeric(type);
}

Value dimension(const Function& function, std::string_view name, Axis axis) {
  return function.special(fmt::format("%{}.{}", name, word(axis, {"x", "y", "z"})));
}

/// "atom.acquire.gpu.global". The defaults are left out, as old targets lack the words for them.
std::string atom_prefix(const Value& pointer, Order order, Scope scope) {
  if (order == Order::sequential)
    fail("an atomic is at most acquire_release; put a sequential fence before it");
  return fmt::format("atom{}{}{}", order == Order::relaxed ? "" : fmt::format(".{}", word(order)),
                     order == Order::relaxed && scope == Scope::device ? "" : fmt::format(".{}", word(scope)),
                     state_space(pointer));
}

std::vector<Value> all_as(const std::vector<Value>& values, Type type) {
  std::vector<Value> cast;
  cast.reserve(values.size());
  for (const Value& value : values) cast.push_back(value.as(type));
  return cast;
}

const Value& first_of(const std::vector<Value>& values) {
  if (values.empty()) fail("a vector or a fragment cannot be empty");
  return values.front();
}

std::string_view accumulator_word(Type type) { return type == Type::f16x2 ? "f16" : name(type); }

}  // namespace

Value thread_index(const Function& function, Axis axis) { return dimension(function, "tid", axis); }
Value block_size(const Function& function, Axis axis) { return dimension(function, "ntid", axis); }
Value block_index(const Function& function, Axis axis) { return dimension(function, "ctaid", axis); }
Value grid_size(const Function& function, Axis axis) { return dimension(function, "nctaid", axis); }
Value lane_index(const Function& function) { return function.special("%laneid"); }

Value global_index(const Function& function, Axis axis) {
  const Value block = block_index(function, axis);
  const Value first = function.ptx("mul.wide.u32", block, block_size(function, axis));
  return first + thread_index(function, axis).to(Type::u64);
}

// Within a warp.

Value shuffle(Shuffle mode, const Value& value, const Operand& lane, unsigned width, const Operand& lanes) {
  if (!std::has_single_bit(width) || width > 32)
    fail("a shuffle's width is a power of two up to 32, not {}", width);
  const Function function = value.function();
  const std::string spelling = fmt::format("shfl.sync.{}.b32", word(mode, {"up", "down", "bfly", "idx"}));
  // The high byte masks the bits that name a group; the low byte is the lane at which a group ends.
  const unsigned bounds = (32 - width) << 8 | (mode == Shuffle::up ? 0 : 31);
  const auto exchange = [&](const Value& half) -> Value {
    return function.ptx(spelling, half, lane, bounds, lanes);
  };

  const Type type = value.type();
  if (type == Type::pred) return exchange(value.to(Type::u32)).to(type);
  const Value bits = value.as(untyped(type));
  if (bit_width(type) <= 32) return exchange(bits.to(Type::b32)).to(bits.type()).as(type);
  const Value low = exchange(bits.to(Type::b32)).to(Type::b64);
  return (low | exchange((bits >> 32).to(Type::b32)).to(Type::b64) << 32).as(type);
}

Value vote(Vote mode, const Value& predicate, const Operand& lanes) {
  const std::string_view modifiers = word(mode, {"all.pred", "any.pred", "uni.pred", "ballot.b32"});
  return predicate.function().ptx(fmt::format("vote.sync.{}", modifiers), predicate, lanes);
}

Value match_any(const Value& value, const Operand& lanes) {
  return value.function().ptx(fmt::format("match.any.sync.b{}", bit_width(value.type())), value, lanes);
}

Value match_all(const Value& value, const Operand& lanes) {
  return value.function().ptx(fmt::format("match.all.sync.b{}", bit_width(value.type())), value, lanes);
}

Value reduce_warp(Operation operation, const Value& value, const Operand& lanes) {
  const std::string spelling =
      fmt::format("redux.sync.{}.{}", word(operation), name(operation_type(operation, value.type())));
  return value.function().ptx(spelling, value, lanes)[0].as(value.type());
}

Value elect(const Function& function, const Operand& lanes) { return function.ptx("elect.sync", lanes)[1]; }

// Barriers and fences.

namespace {

void named_barrier(const Function& function, Spelling spelling, const Operand& barrier,
                   const Operand& threads) {
  if (const auto number = Access::number(barrier); number && number->bits > 15) {
    fail("a block has barriers 0 to 15, not {}", number->text());
  }
  if (const auto number = Access::number(threads); number && (number->bits % 32 != 0 || number->bits == 0)) {
    fail("a barrier counts whole warps, and {} is no positive multiple of 32", number->text());
  }
  function.ptx(spelling, barrier, threads);
}

}  // namespace

void sync_warp(const Function& function, const Operand& lanes) { function.ptx("bar.warp.sync", lanes); }
void sync_block(const Function& function) { function.ptx("bar.sync", 0); }
void sync_named(const Function& function, const Operand& barrier, const Operand& threads) {
  named_barrier(function, "barrier.sync", barrier, threads);
}
void arrive_named(const Function& function, const Operand& barrier, const Operand& threads) {
  named_barrier(function, "barrier.arrive", barrier, threads);
}
void cluster_arrive(const Function& function) { function.ptx("barrier.cluster.arrive"); }
void cluster_wait(const Function& function) { function.ptx("barrier.cluster.wait"); }
void sync_cluster(const Function& function) {
  cluster_arrive(function);
  cluster_wait(function);
}

Value in_block(const Value& shared_pointer, const Operand& rank) {
  const Value own = shared_pointer.to(Type::ptr_shared);
  return own.function().ptx("mapa.shared::cluster.u64", own, rank)[0].as(Type::ptr_shared_cluster);
}

void fence(const Function& function, Order order, Scope scope) {
  if (order == Order::relaxed) fail("a relaxed fence orders nothing");
  function.ptx(fmt::format("fence.{}.{}", word(order), word(scope)));
}

void fence_async_proxy(const Function& function) { function.ptx("fence.proxy.async"); }

// Memory.

Value atomic(Operation operation, const Value& pointer, const Value& value, Order order, Scope scope) {
  const Type type = operation_type(operation, value.type());
  const bool half = is_float(type) && type != Type::f32 && type != Type::f64;
  const std::string spelling = fmt::format("{}.{}{}.{}", atom_prefix(pointer, order, scope), word(operation),
                                           half ? ".noftz" : "", name(type));
  return pointer.function().ptx(spelling, pointer, value)[0].as(value.type());
}

Value compare_and_swap(const Value& pointer, const Value& expected, const Value& desired, Order order,
                       Scope scope) {
  const std::string spelling =
      fmt::format("{}.cas.b{}", atom_prefix(pointer, order, scope), bit_width(expected.type()));
  return pointer.function().ptx(spelling, pointer, expected, desired)[0].as(expected.type());
}

std::vector<Value> load_vector(Type type, unsigned count, const Value& pointer) {
  const std::string spelling =
      fmt::format("ld{}.v{}.{}", state_space(pointer), count, name(storage_type(type)));
  return all_as(pointer.function().ptx(spelling, pointer), type);
}

void store_vector(const Value& pointer, const std::vector<Value>& values) {
  const Type type = storage_type(first_of(values).type());
  pointer.function().ptx(fmt::format("st{}.v{}.{}", state_space(pointer), values.size(), name(type)), pointer,
                         values);
}

// Conversion and comparison.

Value convert(const Value& value, Type type, Rounding rounding) {
  const Type from = numeric(value.type());
  const Type to = numeric(type);
  if (from == to) return value.as(type);
  if (is_float(from) && is_float(to) && bit_width(to) > bit_width(from)) return value.to(type);
  const std::string types = fmt::format("{}.{}", name(to), name(from));
  if (!is_float(from) && !is_float(to)) {
    // PTX refuses .sat where nothing can overflow.
    const bool widens =
        bit_width(to) > bit_width(from) && (registry::is_signed(to) || !registry::is_signed(from));
    return value.function().ptx(fmt::format("cvt{}.{}", widens ? "" : ".sat", types), value)[0].as(type);
  }
  return value.function()
      .ptx(fmt::format("cvt.{}{}.{}", word(rounding), is_float(to) ? "" : "i", types), value)[0]
      .as(type);
}

Value pack_halves(Type type, const Value& low, const Value& high, Rounding rounding) {
  return low.function().ptx(fmt::format("cvt.{}.{}.f32", word(rounding), name(type)), high, low);
}

Value compare(Relation relation, const Value& a, const Operand& b, bool if_unordered) {
  const std::string spelling =
      fmt::format("setp.{}{}.{}", word(relation, {"eq", "ne", "lt", "le", "gt", "ge"}),
                  if_unordered && is_float(a.type()) ? "u" : "", name(numeric(a.type())));
  return a.function().ptx(spelling, a, b);
}

// Asynchronous copies.

void copy_async(const Value& destination, const Value& source, unsigned bytes) {
  // Only whole 16-byte copies can bypass L1.
  const std::string spelling = fmt::format("cp.async.{}.shared.global", bytes == 16 ? "cg" : "ca");
  destination.function().ptx(spelling, destination, source, bytes);
}

void commit_copies(const Function& function) { function.ptx("cp.async.commit_group"); }
void wait_copies(const Function& function, unsigned pending) { function.ptx("cp.async.wait_group", pending); }

Mbarrier::Mbarrier(const Value& shared_pointer)
    : pointer_(state_space(shared_pointer).empty() ? shared_pointer.to(Type::ptr_shared) : shared_pointer) {
  if (pointer_.type() != Type::ptr_shared)
    fail("an mbarrier is in shared memory, not at a {}", name(pointer_.type()));
}

void Mbarrier::initialize(const Operand& arrivals) const {
  const Function function = pointer_.function();
  function.ptx("mbarrier.init.shared.b64", pointer_, arrivals);
  if (function.target().number() >= 90) fence_async_proxy(function);
}

void Mbarrier::invalidate() const { pointer_.function().ptx("mbarrier.inval.shared.b64", pointer_); }
Value Mbarrier::arrive() const { return pointer_.function().ptx("mbarrier.arrive.shared.b64", pointer_); }

Value Mbarrier::arrive_expecting(const Operand& bytes) const {
  return pointer_.function().ptx("mbarrier.arrive.expect_tx.shared.b64", pointer_, bytes);
}

Value Mbarrier::has_ended(const Operand& parity) const {
  return pointer_.function().ptx("mbarrier.test_wait.parity.shared.b64", pointer_, parity);
}

void Mbarrier::wait(const Operand& parity) const {
  const Function function = pointer_.function();
  // try_wait suspends the thread for a while, where test_wait spins.
  const bool can_sleep = function.target().number() >= 90;
  const auto ended = [&]() -> Value {
    if (!can_sleep) return has_ended(parity);
    return function.ptx("mbarrier.try_wait.parity.shared.b64", pointer_, parity);
  };
  function.loop_while([&] { return !ended(); }, {});
}

namespace {

void check_bulk_size(const Operand& bytes) {
  if (const auto number = Access::number(bytes); number && number->bits % 16 != 0) {
    fail("a bulk copy moves a multiple of 16 bytes, not {}", number->text());
  }
}

}  // namespace

void bulk_load(const Value& destination, const Value& source, const Operand& bytes, const Mbarrier& barrier) {
  check_bulk_size(bytes);
  destination.function().ptx("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes", destination,
                             source, bytes, barrier.pointer());
}

void bulk_store(const Value& destination, const Value& source, const Operand& bytes) {
  check_bulk_size(bytes);
  destination.function().ptx("cp.async.bulk.global.shared::cta.bulk_group", destination, source, bytes);
}

void tensor_load(const Value& destination, const Value& tensor_map, const std::vector<Operand>& coordinates,
                 const Mbarrier& barrier) {
  const std::string spelling =
      fmt::format("cp.async.bulk.tensor.{}d.shared::cluster.global.tile.mbarrier::complete_tx::bytes",
                  coordinates.size());
  destination.function().ptx(spelling, destination, Operand::address(tensor_map, coordinates),
                             barrier.pointer());
}

void tensor_store(const Value& tensor_map, const std::vector<Operand>& coordinates, const Value& source) {
  const std::string spelling =
      fmt::format("cp.async.bulk.tensor.{}d.global.shared::cta.tile.bulk_group", coordinates.size());
  source.function().ptx(spelling, Operand::address(tensor_map, coordinates), source);
}

void commit_bulk_stores(const Function& function) { function.ptx("cp.async.bulk.commit_group"); }
void wait_bulk_stores(const Function& function, unsigned pending) {
  function.ptx("cp.async.bulk.wait_group", pending);
}

// Tensor cores.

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
  registers_.resize(product.n / (type == Type::f16x2 ? 4 : 2));
  for (Variable& variable : registers_) variable = function.variable(type, 0);
}

void WarpgroupAccumulator::pin() const {
  const Results pinned = function_.pin({registers_.begin(), registers_.end()});
  for (std::size_t i = 0; i < pinned.size(); ++i) registers_[i].set(pinned[i]);
}

void WarpgroupAccumulator::add_product(const Operand& a, const Value& b) const {
  const Element element = product_.element;
  std::vector<Operand> fragment;
  Access::flatten(a, fragment);
  std::vector<Operand> operands{registers_, a, b, true};
  if (element != Element::s8 && element != Element::u8)
    operands.insert(operands.end(), 2, 1);  // Neither is negated.
  if (element == Element::f16 || element == Element::bf16) {
    operands.insert(operands.end(), fragment.size() == 1 ? 2 : 1, 0);  // Neither is transposed.
  }
  // Whatever wrote the registers must come before the fence.
  pin();
  function_.ptx("wgmma.fence.sync.aligned");
  function_.instruction(fmt::format("wgmma.mma_async.sync.aligned.m64n{0}k{1}.{2}.{3}.{3}", product_.n,
                                    product_.k, accumulator_word(registers_[0].type()), word(element)),
                        operands);
}

std::vector<Value> WarpgroupAccumulator::wait() const {
  function_.ptx("wgmma.commit_group.sync.aligned");
  function_.ptx("wgmma.wait_group.sync.aligned", 0);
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
