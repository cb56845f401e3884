// The IR of the subroutines of emit/portable/subroutine.h, for one part.
#pragma once

#include "emit/lower/lowering.h"

namespace warpsmith::emit {

Results inline_subroutine(Machine& machine, Function function, llvm::ArrayRef<llvm::Value*> arguments);
/// Defines it in the module on first use.
Results call_subroutine(Machine& machine, Function function, llvm::ArrayRef<llvm::Value*> arguments);

}  // namespace warpsmith::emit
