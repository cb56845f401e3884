#include "emit/codegen/libdevice.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>

#include "base/fail.h"

asm(".pushsection .rodata\n"
    ".balign 16\n"
    ".globl warpsmith_libdevice_begin, warpsmith_libdevice_end\n"
    ".hidden warpsmith_libdevice_begin, warpsmith_libdevice_end\n"
    "warpsmith_libdevice_begin:\n"
    ".incbin \"" WARPSMITH_LIBDEVICE
    "\"\n"
    "warpsmith_libdevice_end:\n"
    ".popsection\n");

extern "C" const char warpsmith_libdevice_begin[];
extern "C" const char warpsmith_libdevice_end[];

namespace warpsmith::emit {

std::unique_ptr<llvm::Module> load_libdevice(llvm::LLVMContext& context) {
  const std::string_view bitcode(warpsmith_libdevice_begin, warpsmith_libdevice_end);
  auto library = llvm::getLazyBitcodeModule({bitcode, "libdevice"}, context);
  if (!library) fail<InternalError>("cannot read libdevice: {}", llvm::toString(library.takeError()));
  return std::move(*library);
}

}  // namespace warpsmith::emit
