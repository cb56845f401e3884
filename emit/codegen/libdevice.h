// NVIDIA's device math library, as embedded at build time.
#pragma once

#include <memory>

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace warpsmith::emit {

/// The bodies of its functions are read when they are needed.
std::unique_ptr<llvm::Module> load_libdevice(llvm::LLVMContext& context);

}  // namespace warpsmith::emit
