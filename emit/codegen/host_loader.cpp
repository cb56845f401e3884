#include "emit/codegen/host_loader.h"

#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>

#include <atomic>
#include <cmath>

#include "base/fail.h"
#include "emit/codegen/nvptx.h"
#include "emit/trace/graph.h"

namespace warpsmith::emit {
namespace {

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

struct HostFunction::Loaded {
  llvm::orc::JITDylib* library = nullptr;

  ~Loaded() {
    if (library) llvm::consumeError(jit().getExecutionSession().removeJITDylib(*library));
  }
};

HostFunction::HostFunction(const std::string& object) : loaded_(std::make_unique<Loaded>()) {
  static std::atomic<std::uint64_t> serial = 0;
  auto library = jit().createJITDylib(fmt::format("kernel{}", serial++));
  check(library.takeError());
  loaded_->library = &*library;
  check(jit().addObjectFile(*library, llvm::MemoryBuffer::getMemBufferCopy(object)));
  auto entry = jit().lookup(*library, host_entry_name);
  check(entry.takeError());
  address_ = entry->toPtr<void*>();
}

HostFunction::~HostFunction() = default;

}  // namespace warpsmith::emit
