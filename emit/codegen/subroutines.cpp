#include "emit/codegen/subroutines.h"

#include <llvm/IR/Module.h>

#include "emit/math/subroutine.h"

namespace warpsmith::emit {
namespace {

llvm::Function* define(Machine& machine, Function function, llvm::ArrayRef<llvm::Value*> like) {
  llvm::IRBuilder<>& ir = machine.ir;
  llvm::Function* caller = ir.GetInsertBlock()->getParent();
  const std::string name = std::string("$own_") + facts(function).name;
  if (llvm::Function* defined = caller->getParent()->getFunction(name)) return defined;
  llvm::Type* real = like[0]->getType();
  llvm::Type* result = function == Function::sincos ? llvm::StructType::get(real, real) : real;
  llvm::Function* callee =
      llvm::Function::Create(llvm::FunctionType::get(result, std::vector(like.size(), real), false),
                             llvm::Function::InternalLinkage, name, caller->getParent());
  callee->setDoesNotThrow();
  // Both sides of a call must agree on the width of the vectors that it passes in registers.
  for (const char* width : {"min-legal-vector-width", "prefer-vector-width"}) {
    if (caller->hasFnAttribute(width)) callee->addFnAttr(caller->getFnAttribute(width));
  }

  const llvm::IRBuilderBase::InsertPointGuard resume(ir);
  ir.SetInsertPoint(llvm::BasicBlock::Create(ir.getContext(), "entry", callee));
  Parts arguments;
  for (llvm::Argument& argument : callee->args()) arguments.push_back(&argument);
  auto [value, cosine] = inline_subroutine(machine, function, arguments);
  if (cosine)
    value = ir.CreateInsertValue(ir.CreateInsertValue(llvm::PoisonValue::get(result), value, 0), cosine, 1);
  ir.CreateRet(value);
  return callee;
}

}  // namespace

Results inline_subroutine(Machine& machine, Function function, llvm::ArrayRef<llvm::Value*> arguments) {
  std::vector<Parts> inputs;
  for (llvm::Value* argument : arguments) inputs.push_back({argument});
  const std::vector<Parts> outputs = lower(*subroutine(function).graph, machine, inputs);
  return {outputs[0][0], outputs.size() > 1 ? outputs[1][0] : nullptr};
}

Results call_subroutine(Machine& machine, Function function, llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::Value* result = machine.ir.CreateCall(define(machine, function, arguments), arguments);
  if (function != Function::sincos) return {result, nullptr};
  return {machine.ir.CreateExtractValue(result, 0), machine.ir.CreateExtractValue(result, 1)};
}

}  // namespace warpsmith::emit
