#include "emit/codegen/host_loader.h"

#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>

#include <atomic>

#include "base/fail.h"
#include "emit/codegen/nvptx.h"
#include "emit/math/native_math.h"

namespace warpsmith::emit {
namespace {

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
