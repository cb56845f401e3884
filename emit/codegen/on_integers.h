// Most GPUs run fp64 at 1/32 or 1/64 of the rate of their other arithmetic, and a comparison or a conversion
// of a double costs them as much as a multiplication. These do the same work with some ten to twenty integer
// instructions, on another pipe, and give the same bits. Only the payload of a NaN may differ.
#pragma once

#include "emit/codegen/lowering.h"

namespace warpsmith::emit {

/// The node's value, or null if it is not a comparison, a change of sign or a conversion of doubles. `from`
/// is the type of the first operand.
llvm::Value* on_integers(Machine& machine, const Node& node, Type from, llvm::ArrayRef<llvm::Value*> x);

}  // namespace warpsmith::emit
