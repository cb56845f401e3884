// The typed wrappers of asynchronous copies, the barriers that they complete on, and a ring of stages.
#include "base/fail.h"
#include "emit/builder/access.h"
#include "warpsmith/wrappers.h"

namespace warpsmith::builder {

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

void Mbarrier::arrive_in(const Operand& rank) const {
  pointer_.function().instruction("mbarrier.arrive.shared::cluster.b64",
                                  {Operand::sink(), in_block(pointer_, rank)});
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

void check_alignment(const Value& pointer, std::size_t wanted, std::string_view role) {
  const std::optional<std::size_t> alignment = alignment_of(pointer);
  if (alignment && *alignment < wanted) {
    fail("{} must be aligned to {} bytes, but its array and offset promise only {}", role, wanted,
         *alignment);
  }
}

void check_bulk(const Value& destination, const Value& source, const Operand& bytes) {
  if (const auto number = Access::number(bytes); number && number->bits % 16 != 0) {
    fail("a bulk copy moves a multiple of 16 bytes, not {}", number->text());
  }
  check_alignment(destination, 16, "a bulk copy's destination");
  check_alignment(source, 16, "a bulk copy's source");
}

/// The operand [map, {x, y}] of a copy of the box to or from `shared`.
Operand box_at(const Value& tensor_map, const std::vector<Operand>& coordinates, const Value& shared,
               std::string_view role) {
  if (is_thread_private(tensor_map)) {
    fail(
        "a tensor map would be copied to local memory, where the copy engine cannot read it: declare it with "
        "Parameter::grid_constant(128, 64), or keep it in global memory");
  }
  if (tensor_map.type() == Type::ptr_shared) fail("a tensor map cannot be read from shared memory");
  check_alignment(tensor_map, 64, "a tensor map");
  check_alignment(shared, 128, role);
  return Operand::address(tensor_map, coordinates);
}

constexpr std::string_view completion = "mbarrier::complete_tx::bytes";

}  // namespace

void bulk_load(const Value& destination, const Value& source, const Operand& bytes, const Mbarrier& barrier) {
  check_bulk(destination, source, bytes);
  destination.function().ptx(fmt::format("cp.async.bulk.shared::cluster.global.{}", completion), destination,
                             source, bytes, barrier.pointer());
}

void bulk_multicast(const Value& destination, const Value& source, const Operand& bytes,
                    const Mbarrier& barrier, const Operand& blocks) {
  check_bulk(destination, source, bytes);
  destination.function().ptx(
      fmt::format("cp.async.bulk.shared::cluster.global.{}.multicast::cluster", completion), destination,
      source, bytes, barrier.pointer(), blocks);
}

void bulk_store(const Value& destination, const Value& source, const Operand& bytes) {
  check_bulk(destination, source, bytes);
  destination.function().ptx("cp.async.bulk.global.shared::cta.bulk_group", destination, source, bytes);
}

void tensor_load(const Value& destination, const Value& tensor_map, const std::vector<Operand>& coordinates,
                 const Mbarrier& barrier) {
  const std::string spelling =
      fmt::format("cp.async.bulk.tensor.{}d.shared::cluster.global.tile.{}", coordinates.size(), completion);
  const Operand box = box_at(tensor_map, coordinates, destination, "a tensor copy's destination");
  destination.function().ptx(spelling, destination, box, barrier.pointer());
}

void tensor_multicast(const Value& destination, const Value& tensor_map,
                      const std::vector<Operand>& coordinates, const Mbarrier& barrier,
                      const Operand& blocks) {
  const std::string spelling =
      fmt::format("cp.async.bulk.tensor.{}d.shared::cluster.global.tile.{}.multicast::cluster",
                  coordinates.size(), completion);
  const Operand box = box_at(tensor_map, coordinates, destination, "a tensor copy's destination");
  destination.function().ptx(spelling, destination, box, barrier.pointer(), blocks);
}

void tensor_store(const Value& tensor_map, const std::vector<Operand>& coordinates, const Value& source) {
  const std::string spelling =
      fmt::format("cp.async.bulk.tensor.{}d.global.shared::cta.tile.bulk_group", coordinates.size());
  source.function().ptx(spelling, box_at(tensor_map, coordinates, source, "a tensor copy's source"), source);
}

void commit_bulk_stores(const Function& function) { function.ptx("cp.async.bulk.commit_group"); }
void wait_bulk_stores(const Function& function, unsigned pending) {
  function.ptx("cp.async.bulk.wait_group", pending);
}

void wait_bulk_reads(const Function& function, unsigned pending) {
  function.ptx("cp.async.bulk.wait_group.read", pending);
}

// A stage has two barriers: `full`, on which its copies complete, and `empty`, on which its readers arrive.

Ring::Ring(const Function& function, unsigned stages, unsigned readers, unsigned blocks)
    : stages_(stages), blocks_(blocks) {
  if (stages == 0 || readers == 0 || blocks == 0) fail("a ring needs at least one stage, reader and block");
  barriers_ = function.shared(std::size_t{16} * stages, 8);
  stage_ = function.variable(Type::u32);
  parity_ = function.variable(Type::u32);
  const Value x = thread_index(function), y = thread_index(function, Axis::y),
              z = thread_index(function, Axis::z);
  function.when((x | y | z) == 0, [&] {
    for (unsigned stage = 0; stage < stages; ++stage) {
      full(function.constant(Type::u32, stage)).initialize(1);
      empty(function.constant(Type::u32, stage)).initialize(readers * blocks);
    }
  });
  blocks == 1 ? sync_block(function) : sync_cluster(function);
}

Mbarrier Ring::full(const Value& stage) const { return Mbarrier(barriers_.element(Type::b64, stage)); }
Mbarrier Ring::empty(const Value& stage) const { return full(stage + stages_); }

Ring::Filling Ring::fill(const Operand& bytes) const {
  const Value stage = stage_;
  // A new barrier counts as having ended the phase before its first, so the first round does not wait.
  const Mbarrier released = empty(stage);
  released.wait(parity_ ^ 1);
  const Mbarrier barrier = full(stage);
  barrier.arrive_expecting(bytes);
  advance();
  return {stage, barrier};
}

Value Ring::wait() const {
  const Value stage = stage_;
  const Mbarrier filled = full(stage);
  filled.wait(parity_);
  advance();
  return stage;
}

void Ring::release(const Value& stage) const {
  const Mbarrier barrier = empty(stage);
  if (blocks_ == 1) barrier.arrive();
  for (unsigned rank = 0; rank < blocks_ && blocks_ > 1; ++rank) barrier.arrive_in(rank);
}

void Ring::advance() const {
  const Value next = stage_ + 1, wraps = next == stages_;
  stage_.set(select(wraps, 0, next));
  parity_.set(parity_ ^ wraps.to(Type::u32));
}

}  // namespace warpsmith::builder
