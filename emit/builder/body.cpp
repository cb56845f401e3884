// Runs a traced body inside a function of the builder.
#include "warpsmith/body.h"

#include <llvm/IR/InlineAsm.h>

#include <algorithm>

#include "base/fail.h"
#include "emit/builder/compile.h"
#include "emit/builder/state.h"
#include "emit/codegen/lowering.h"
#include "emit/trace/body.h"

namespace warpsmith::builder {
namespace {

/// A GPU thread, on which each part is one point.
class Thread : public emit::Machine {
 public:
  Thread(FunctionState& state, llvm::Value* block) : Machine(state.ir, 1), state_(state), block_(block) {
    is_gpu = true;
    constexpr std::array strong = {60, 70, 80, 90, 100};
    weak_fp64 = std::ranges::find(strong, state.module->target.number()) == strong.end();
  }

  llvm::Value* load_parameter(llvm::Type* type, std::uint64_t offset) override {
    return ir.CreateLoad(type, ir.CreateConstInBoundsGEP1_64(ir.getInt8Ty(), block_, offset));
  }

  llvm::Value* gather(llvm::Type* element, llvm::Value* address, llvm::Value* index) override {
    llvm::Value* table = ir.CreateIntToPtr(address, state_.llvm_type(Type::ptr_global));
    llvm::LoadInst* load = ir.CreateLoad(element, ir.CreateInBoundsGEP(element, table, index));
    load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(ir.getContext(), {}));
    return load;
  }

  emit::Results call(emit::Function function, llvm::ArrayRef<llvm::Value*> arguments) override {
    llvm::Module& module = *state_.module->module;
    llvm::Type* real = arguments[0]->getType();
    const std::string name = fmt::format("__nv_{}{}", facts(function).name, real->isFloatTy() ? "f" : "");
    if (function != emit::Function::sincos) {
      const std::vector<llvm::Type*> types(arguments.size(), real);
      return {ir.CreateCall(module.getOrInsertFunction(name, llvm::FunctionType::get(real, types, false)),
                            arguments),
              nullptr};
    }
    llvm::Value *sine = local(real), *cosine = local(real);
    ir.CreateCall(module.getOrInsertFunction(name, ir.getVoidTy(), real, ir.getPtrTy(), ir.getPtrTy()),
                  {arguments[0], sine, cosine});
    return {ir.CreateLoad(real, sine), ir.CreateLoad(real, cosine)};
  }

  /// LLVM would turn two comparisons with one limit into a maximum, which takes nine instructions.
  llvm::Value* either(llvm::Value* a, llvm::Value* b) override {
    auto* type = llvm::FunctionType::get(a->getType(), {a->getType(), b->getType()}, false);
    return call_asm(llvm::InlineAsm::get(type, "or.pred $0, $1, $2;", "=b,b,b", /*hasSideEffects=*/false),
                    {a, b});
  }

  /// A comment in the PTX, by which people and benchmarks tell the hot path from the rest.
  void mark_cold() override {
    auto* type = llvm::FunctionType::get(ir.getVoidTy(), false);
    call_asm(llvm::InlineAsm::get(type, "// off the hot path", "", /*hasSideEffects=*/true));
  }

 private:
  /// For text that touches no memory.
  llvm::Value* call_asm(llvm::InlineAsm* text, llvm::ArrayRef<llvm::Value*> arguments = {}) {
    llvm::CallInst* call = ir.CreateCall(text, arguments);
    call->setDoesNotThrow();
    call->setDoesNotAccessMemory();
    return call;
  }

  FunctionState& state_;
  llvm::Value* block_;
};

}  // namespace

Results run_body(const Function& function, const emit::Body& body, const Value& block,
                 const std::vector<Value>& coordinates) {
  FunctionState& state = FunctionState::of(function);
  const std::size_t each = body.input_count();
  if (coordinates.empty() || coordinates.size() % each != 0) {
    fail("this body takes {} coordinates a point, and was given {}", each, coordinates.size());
  }
  Thread thread(state, state.unwrap(block));
  if (!registry::is_pointer(block.type())) fail("a body's block is a pointer, not a {}", name(block.type()));
  const std::size_t bytes = 8 * body.parameters.block.size();
  if (const auto* argument = llvm::dyn_cast<llvm::Argument>(state.unwrap(block))) {
    const Parameter& declared = state.parameters[argument->getArgNo()];
    if (declared.bytes != 0 && (declared.bytes < bytes || declared.alignment < 8)) {
      fail("this body's block has {} bytes aligned to 8, but the parameter has {} aligned to {}", bytes,
           declared.bytes, declared.alignment);
    }
  }

  std::vector<emit::Parts> inputs(each);
  for (std::size_t i = 0; i < coordinates.size(); ++i) {
    inputs[i % each].push_back(state.unwrap(coordinates[i]));
    if (coordinates[i].type() != Type::f64)
      fail("a coordinate is an f64, not a {}", name(coordinates[i].type()));
  }
  const std::vector<emit::Parts> outputs = lower(*body.graph, thread, inputs);
  Results results;
  for (std::size_t point = 0; point < inputs[0].size(); ++point) {
    for (const emit::Parts& output : outputs) results.push_back(state.wrap(output[point], Type::f64));
  }
  return results;
}

Results Function::run(const TransformBody& body, const Value& block,
                      const std::vector<Value>& coordinates) const {
  return run_body(*this, body.traced(), block, coordinates);
}

}  // namespace warpsmith::builder
