#include "emit/entry/cpu_columns.h"

#include <llvm/Analysis/VectorUtils.h>

#include <algorithm>
#include <cstring>

#include "base/parallel.h"
#include "emit/entry/streamed_stores.h"

namespace warpsmith::emit {
namespace {

/// A multiple of every instruction set's parts·lanes.
constexpr std::size_t batch = 32;

/// Writes `void (block, const Column* columns, first, end)`, for a positive multiple of `batch` points. One
/// vector of a run is its numbers in the order of memory, which shuffles take apart into columns.
class ColumnLoop {
 public:
  ColumnLoop(HostMachine& machine, const Body& body, const ColumnLayout& layout)
      : machine_(machine), ir_(machine.ir) {
    std::vector<Run> runs = layout.runs(body);
    const int input_count = body.input_count();
    for (int column = 0; column < input_count + body.output_count(); ++column) read_arguments(column);
    std::optional<StreamedStores> streamed;
    if (layout.kind() == ColumnLayout::Kind::streamed) {
      std::vector<llvm::Value*> addresses;
      for (const Arguments& output : llvm::drop_begin(arguments_, input_count))
        addresses.push_back(output.address);
      streamed.emplace(machine, addresses, machine.argument(1), machine.argument(2));
      runs.resize(input_count);
    }
    machine.for_each_batch(machine.argument(1), machine.argument(2), [&](llvm::Value* first) {
      for (const Run& run : runs) prefetch(run, first);
      std::vector<Parts> inputs(input_count);
      for (const Run& run : runs) {
        for (int part = 0; part < machine.parts && run.columns[0] < input_count; ++part) {
          llvm::Value* numbers = load(run, first, part);
          for (int i = 0; i < run.width; ++i) {
            llvm::Value* own =
                ir_.CreateShuffleVector(numbers, llvm::createStrideMask(i, run.width, machine.lanes));
            inputs[run.columns[i]].push_back(decode(run, i, own));
          }
        }
      }
      const auto compute = [&] { return lower(*body.graph, machine, inputs); };
      if (streamed) return streamed->run_batch(first, compute);
      const std::vector<Parts> outputs = compute();
      for (const Run& run : runs) {
        for (int part = 0; part < machine.parts && run.columns[0] >= input_count; ++part) {
          Parts columns;
          for (int i = 0; i < run.width; ++i) {
            columns.push_back(encode(run, i, outputs[run.columns[i] - input_count][part]));
          }
          store(run, first, part, interleave(columns));
        }
      }
    });
    if (streamed) streamed->finish();
  }

 private:
  struct Arguments {
    llvm::Value *address, *stride, *scale, *offset;
  };

  void read_arguments(std::size_t column) {
    llvm::Value* columns = ir_.CreateIntToPtr(machine_.argument(0), ir_.getPtrTy());
    const auto field = [&](llvm::Type* type, std::size_t offset) {
      return ir_.CreateLoad(
          type, ir_.CreateConstGEP1_64(ir_.getInt8Ty(), columns, column * sizeof(Column) + offset));
    };
    arguments_.push_back({field(ir_.getPtrTy(), offsetof(Column, address)),
                          field(ir_.getInt64Ty(), offsetof(Column, stride)),
                          field(ir_.getDoubleTy(), offsetof(Column, scale)),
                          field(ir_.getDoubleTy(), offsetof(Column, offset))});
  }

  llvm::Type* element_type(const Run& run) const {
    if (run.type == Column::Type::i32) return ir_.getInt32Ty();
    return run.type == Column::Type::f64 ? ir_.getDoubleTy() : ir_.getFloatTy();
  }

  llvm::Value* address(const Run& run, llvm::Value* first, int point) const {
    const Arguments& given = arguments_[run.columns[0]];
    llvm::Value* stride = run.dense ? ir_.getInt64(run.bytes()) : given.stride;
    llvm::Value* start = ir_.CreatePtrAdd(given.address, ir_.CreateMul(first, stride));
    return ir_.CreatePtrAdd(start, ir_.CreateMul(ir_.getInt64(point), stride));
  }

  /// A body runs so long between its accesses that the processor's own prefetchers fall behind. Prefetching
  /// past the end of an array is harmless.
  void prefetch(const Run& run, llvm::Value* first) const {
    constexpr int ahead = 128, line = 64;
    // The stride of a run with gaps is not known here; up to half a line, this reaches every line.
    const int step = run.dense ? line / run.bytes() : 2;
    for (int point = 0; point < machine_.parts * machine_.lanes; point += step) {
      ir_.CreateIntrinsic(
          llvm::Intrinsic::prefetch, {ir_.getPtrTy()},
          {address(run, first, ahead + point), ir_.getInt32(0), ir_.getInt32(3), ir_.getInt32(1)});
    }
  }

  llvm::Value* load(const Run& run, llvm::Value* first, int part) const {
    const int lanes = machine_.lanes;
    const auto read = [&](llvm::Type* type, int lane) {
      return ir_.CreateAlignedLoad(type, address(run, first, part * lanes + lane), llvm::Align(1));
    };
    llvm::Type* element = element_type(run);
    llvm::Type* whole = llvm::FixedVectorType::get(element, lanes * run.width);
    if (run.dense) return read(whole, 0);
    if (run.width == 1) {
      llvm::Value* numbers = llvm::PoisonValue::get(whole);
      for (int lane = 0; lane < lanes; ++lane)
        numbers = ir_.CreateInsertElement(numbers, read(element, lane), lane);
      return numbers;
    }
    Parts rows;
    for (int lane = 0; lane < lanes; ++lane)
      rows.push_back(read(llvm::FixedVectorType::get(element, run.width), lane));
    return llvm::concatenateVectors(ir_, rows);
  }

  llvm::Value* interleave(const Parts& columns) const {
    if (columns.size() == 1) return columns[0];
    return ir_.CreateShuffleVector(llvm::concatenateVectors(ir_, columns),
                                   llvm::createInterleaveMask(machine_.lanes, columns.size()));
  }

  void store(const Run& run, llvm::Value* first, int part, llvm::Value* numbers) const {
    for (int lane = 0; lane < (run.dense ? 1 : machine_.lanes); ++lane) {
      llvm::Value* stored =
          run.dense ? numbers
          : run.width == 1
              ? ir_.CreateExtractElement(numbers, lane)
              : ir_.CreateShuffleVector(numbers, llvm::createSequentialMask(lane * run.width, run.width, 0));
      ir_.CreateAlignedStore(stored, address(run, first, part * machine_.lanes + lane), llvm::Align(1));
    }
  }

  llvm::Value* decode(const Run& run, int i, llvm::Value* numbers) const {
    const Arguments& given = arguments_[run.columns[i]];
    llvm::Type* doubles = machine_.widen(ir_.getDoubleTy());
    const bool integers = run.type == Column::Type::i32;
    llvm::Value* values = integers ? ir_.CreateSIToFP(numbers, doubles) : ir_.CreateFPCast(numbers, doubles);
    if (run.scaled[i]) {
      values = ir_.CreateFMul(values, machine_.broadcast(given.scale));
      values = ir_.CreateFAdd(values, machine_.broadcast(given.offset));
    }
    if (!integers) return values;
    return ir_.CreateSelect(
        ir_.CreateICmpEQ(numbers, llvm::ConstantInt::getSigned(numbers->getType(), Column::no_value)),
        llvm::ConstantFP::getQNaN(doubles), values);
  }

  llvm::Value* encode(const Run& run, int i, llvm::Value* values) const {
    const Arguments& given = arguments_[run.columns[i]];
    if (run.scaled[i]) {
      values = ir_.CreateFSub(values, machine_.broadcast(given.offset));
      values = ir_.CreateFDiv(values, machine_.broadcast(given.scale));
    }
    llvm::Type* stored = machine_.widen(element_type(run));
    if (run.type != Column::Type::i32) return ir_.CreateFPCast(values, stored);
    values = ir_.CreateUnaryIntrinsic(llvm::Intrinsic::roundeven, values);
    llvm::Value* fits = ir_.CreateFCmpOLT(ir_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, values),
                                          llvm::ConstantFP::get(values->getType(), 0x1p31));
    return ir_.CreateFPToSI(
        ir_.CreateSelect(fits, values, llvm::ConstantFP::get(values->getType(), Column::no_value)), stored);
  }

  HostMachine& machine_;
  llvm::IRBuilder<>& ir_;
  std::vector<Arguments> arguments_;
};

/// A double at once, or else word by word, which for so few bytes is several times as fast as what memcpy
/// compiles to.
void copy_run(const Run& run, const void* from, const void* to) {
  if (run.bytes() == sizeof(double)) return void(std::memcpy(const_cast<void*>(to), from, sizeof(double)));
  for (int at = 0; at < run.bytes(); at += 4) {
    std::memcpy(static_cast<std::byte*>(const_cast<void*>(to)) + at, static_cast<const std::byte*>(from) + at,
                4);
  }
}

/// The points of a run side by side, and then copies of the last.
void fill_batch(const Run& run, const Column& given, std::size_t count, std::byte* to) {
  const auto source = [&](std::size_t i) { return given.from(std::min(i, count - 1)).address; };
  if (run.bytes() != sizeof(double)) {
    for (std::size_t i = 0; i < batch; ++i) copy_run(run, source(i), to + i * run.bytes());
    return;
  }
  double last = 0;
  std::memcpy(&last, source(count), sizeof last);
  for (std::size_t i = 0; i < batch; ++i) std::memcpy(to + i * sizeof last, &last, sizeof last);
  for (std::size_t i = 0; i + 1 < count; ++i) std::memcpy(to + i * sizeof last, source(i), sizeof last);
}

/// A thread's share of a call: large enough to hide the hand-over, and small enough to balance. In a long
/// call it spans a huge page of 2 MiB, or all threads would wait for the same new page of an output to be
/// cleared.
std::size_t task_points(std::size_t count, int threads) {
  const std::size_t tasks = 2 * static_cast<std::size_t>(threads > 0 ? threads : core_count());
  return std::clamp<std::size_t>(std::bit_floor(count / tasks), 1 << 14, 1 << 18);
}

}  // namespace

std::string host_object(const Body& body, const ColumnLayout& layout, HostIsa isa) {
  InstructionSet set = instruction_set(isa);
  // The narrowest vector has the least latency.
  if (layout.kind() == ColumnLayout::Kind::one_point) set.lanes = 2, set.parts = 1;
  return compile_for_host(set, 3, [&](HostMachine& machine) { ColumnLoop(machine, body, layout); });
}

void HostCode::run(const Parameters& parameters, std::span<const Column> columns, std::size_t count,
                   int threads) const {
  const std::size_t whole = count - count % batch;
  if (whole > 0) {
    const std::size_t share = task_points(count, threads);
    parallel_for((whole + share - 1) / share, threads, [&](std::size_t task) {
      const std::size_t first = task * share;
      (*function_)(parameters.block.data(), columns.data(), first, std::min(first + share, whole));
    });
  }
  if (whole < count) run_padded(parameters, columns, whole, count);
  parameters.check_tables();
}

void HostCode::run_point(const Parameters& parameters, std::span<const Column> columns) const {
  (*function_)(parameters.block.data(), columns.data(), std::size_t{0}, std::size_t{1});
  parameters.check_tables();
}

/// The last points are padded to a batch with copies of the very last, which cannot wake a rare region.
void HostCode::run_padded(const Parameters& parameters, std::span<const Column> columns, std::size_t first,
                          std::size_t end) const {
  constexpr std::size_t line = ColumnLayout::cache_line;
  llvm::SmallVector<std::byte, 8 * batch * sizeof(double) + line> storage;
  storage.resize_for_overwrite(columns.size() * batch * sizeof(double) + line);
  llvm::SmallVector<Column, 8> padded(columns.begin(), columns.end());
  // A streamed layout needs its outputs at the start of a cache line.
  std::byte* next = storage.data() + llvm::offsetToAlignedAddr(storage.data(), llvm::Align(line));
  for (const Run& run : runs_) {
    const int column = run.columns[0];
    padded[column].address = next;
    padded[column].stride = run.bytes();
    if (column < input_count_) fill_batch(run, columns[column].from(first), end - first, next);
    next += batch * run.bytes();
  }
  (*function_)(parameters.block.data(), padded.data(), std::size_t{0}, batch);
  for (const Run& run : runs_) {
    const int column = run.columns[0];
    for (std::size_t i = first; i < end && column >= input_count_; ++i) {
      copy_run(run, padded[column].from(i - first).address, columns[column].from(i).address);
    }
  }
}

}  // namespace warpsmith::emit
