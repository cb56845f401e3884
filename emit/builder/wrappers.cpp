// The typed wrappers of warps, barriers, atomics and conversions: each turns enumerators and operand types
// into a spelling.
#include "warpsmith/wrappers.h"

#include "base/fail.h"
#include "emit/builder/spelling.h"

namespace warpsmith::builder {
namespace {

using builder::word;
using registry::integer_type;
using registry::is_float;

std::string_view word(Operation operation) {
  return word(operation, {"add", "min", "max", "and", "or", "xor", "exch", "inc", "dec"});
}
std::string_view word(Scope scope) { return word(scope, {"cta", "cluster", "gpu", "sys"}); }
std::string_view word(Order order) { return word(order, {"relaxed", "acquire", "release", "acq_rel", "sc"}); }
std::string_view word(Rounding rounding) { return word(rounding, {"rn", "rz", "rm", "rp"}); }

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

void raise_registers(const Function& function, unsigned count) {
  function.ptx("setmaxnreg.inc.sync.aligned.u32", count);
}
void lower_registers(const Function& function, unsigned count) {
  function.ptx("setmaxnreg.dec.sync.aligned.u32", count);
}
void wait_for_previous_kernel(const Function& function) { function.ptx("griddepcontrol.wait"); }
void let_next_kernel_start(const Function& function) { function.ptx("griddepcontrol.launch_dependents"); }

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

}  // namespace warpsmith::builder
