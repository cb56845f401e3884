// The IR of the subroutines of emit/math/subroutine.h, for one part.
#pragma once

#include "emit/codegen/lowering.h"

namespace warpsmith::emit {

Results inline_subroutine(Machine& machine, Function function, llvm::ArrayRef<llvm::Value*> arguments);
/// Defines it in the module on first use.
Results call_subroutine(Machine& machine, Function function, llvm::ArrayRef<llvm::Value*> arguments);

}  // namespace warpsmith::emit
