// Loads CPU objects through ORC, and runs them.
#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>

#include <atomic>
#include <cmath>

#include "base/fail.h"
#include "base/parallel.h"
#include "emit/codegen/host_abi.h"
#include "emit/codegen/nvptx.h"
#include "emit/trace/body.h"
#include "emit/trace/graph.h"

namespace warpsmith::emit {
namespace {

/// A thread's share of a call: large enough to hide the hand-over, small enough to balance.
constexpr std::size_t task_points = 1 << 14;

void both(double x, double* sine, double* cosine) { ::sincos(x, sine, cosine); }
void both(float x, float* sine, float* cosine) { ::sincosf(x, sine, cosine); }

template <class Number>
void call_libm(std::int32_t function, Number* x, Number* y, std::int32_t count) {
  const auto unary = [&](Number (*apply)(Number)) { std::transform(x, x + count, x, apply); };
  const auto binary = [&](Number (*apply)(Number, Number)) { std::transform(x, x + count, y, x, apply); };
  // clang-format off
  switch (static_cast<Function>(function)) {
    case Function::sincos: for (int i = 0; i < count; ++i) both(x[i], x + i, y + i); return;
    case Function::sin:    return unary(std::sin);
    case Function::cos:    return unary(std::cos);
    case Function::tan:    return unary(std::tan);
    case Function::asin:   return unary(std::asin);
    case Function::acos:   return unary(std::acos);
    case Function::atan:   return unary(std::atan);
    case Function::sinh:   return unary(std::sinh);
    case Function::cosh:   return unary(std::cosh);
    case Function::tanh:   return unary(std::tanh);
    case Function::asinh:  return unary(std::asinh);
    case Function::atanh:  return unary(std::atanh);
    case Function::exp:    return unary(std::exp);
    case Function::expm1:  return unary(std::expm1);
    case Function::log:    return unary(std::log);
    case Function::log1p:  return unary(std::log1p);
    case Function::cbrt:   return unary(std::cbrt);
    case Function::atan2:  return binary(std::atan2);
    case Function::pow:    return binary(std::pow);
    case Function::hypot:  return binary(std::hypot);
  }
  // clang-format on
}

void check(llvm::Error error) {
  if (error) fail<InternalError>("cannot load CPU code: {}", llvm::toString(std::move(error)));
}

/// Never destroyed: threads may still run its code while the process exits.
llvm::orc::LLJIT& jit() {
  static llvm::orc::LLJIT* const instance = [] {
    initialize_llvm();
    auto created = llvm::orc::LLJITBuilder().setPlatformSetUp(llvm::orc::setUpInactivePlatform).create();
    check(created.takeError());
    llvm::orc::LLJIT* result = created->release();
    llvm::orc::SymbolMap imports;
    imports[result->mangleAndIntern(libm_double)] =
        llvm::orc::ExecutorSymbolDef::fromPtr(&call_libm<double>, llvm::JITSymbolFlags::Exported);
    imports[result->mangleAndIntern(libm_float)] =
        llvm::orc::ExecutorSymbolDef::fromPtr(&call_libm<float>, llvm::JITSymbolFlags::Exported);
    check(result->getProcessSymbolsJITDylib()->define(llvm::orc::absoluteSymbols(std::move(imports))));
    return result;
  }();
  return *instance;
}

}  // namespace

struct HostCode::Loaded {
  llvm::orc::JITDylib* library = nullptr;
  HostEntry entry = nullptr;

  ~Loaded() {
    if (library) llvm::consumeError(jit().getExecutionSession().removeJITDylib(*library));
  }
};

HostCode::HostCode(const std::string& object) : loaded_(std::make_unique<Loaded>()) {
  static std::atomic<std::uint64_t> serial = 0;
  auto library = jit().createJITDylib(fmt::format("kernel{}", serial++));
  check(library.takeError());
  loaded_->library = &*library;
  check(jit().addObjectFile(*library, llvm::MemoryBuffer::getMemBufferCopy(object)));
  auto entry = jit().lookup(*library, entry_name);
  check(entry.takeError());
  loaded_->entry = entry->toPtr<HostEntry>();
}

HostCode::~HostCode() = default;

void HostCode::run(const Parameters& parameters, std::span<const double* const> inputs,
                   std::span<double* const> outputs, std::size_t count, int threads) const {
  const std::size_t whole = count - count % host_batch;
  llvm::SmallVector<const double*, 8> from(inputs.begin(), inputs.end());
  llvm::SmallVector<double*, 8> to(outputs.begin(), outputs.end());
  parallel_for((whole + task_points - 1) / task_points, threads, [&](std::size_t task) {
    const std::size_t first = task * task_points;
    auto task_from = from;
    auto task_to = to;
    for (const double*& array : task_from) array += first;
    for (double*& array : task_to) array += first;
    loaded_->entry(task_from.data(), task_to.data(), std::min(task_points, whole - first),
                   parameters.block.data());
  });
  if (whole == count) return;

  // The last points are padded to a batch with copies of the very last, which cannot wake a rare region.
  llvm::SmallVector<std::array<double, host_batch>, 8> padded(from.size() + to.size());
  for (std::size_t column = 0; column < from.size(); ++column) {
    padded[column].fill(inputs[column][count - 1]);
    std::copy(inputs[column] + whole, inputs[column] + count, padded[column].begin());
    from[column] = padded[column].data();
  }
  for (std::size_t column = 0; column < to.size(); ++column) to[column] = padded[from.size() + column].data();
  loaded_->entry(from.data(), to.data(), host_batch, parameters.block.data());
  for (std::size_t column = 0; column < to.size(); ++column) {
    std::copy_n(to[column], count - whole, outputs[column] + whole);
  }
}

}  // namespace warpsmith::emit
