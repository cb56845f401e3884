#include "emit/codegen/host_machine.h"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include "base/fail.h"
#include "emit/codegen/host_loader.h"
#include "emit/codegen/nvptx.h"

namespace warpsmith::emit {

HostMachine::HostMachine(llvm::IRBuilder<>& builder, llvm::Module& module, const InstructionSet& set,
                         int argument_count)
    : Machine(builder, set.lanes), parts(set.parts), module_(module) {
  std::vector<llvm::Type*> types(1 + argument_count, ir.getInt64Ty());
  types[0] = ir.getPtrTy();
  function_ = llvm::Function::Create(llvm::FunctionType::get(ir.getVoidTy(), types, false),
                                     llvm::Function::ExternalLinkage, host_entry_name, module_);
  function_->addFnAttr(llvm::Attribute::NoUnwind);
  // Without these, some processors' tuning splits 512-bit vectors in two.
  function_->addFnAttr("min-legal-vector-width", std::to_string(64 * lanes));
  function_->addFnAttr("prefer-vector-width", std::to_string(64 * lanes));
  ir.SetInsertPoint(new_block());
}

void HostMachine::for_each_batch(llvm::Value* first, llvm::Value* end,
                                 llvm::function_ref<void(llvm::Value*)> body) {
  llvm::BasicBlock *before = ir.GetInsertBlock(), *head = new_block();
  ir.CreateBr(head);
  ir.SetInsertPoint(head);
  llvm::PHINode* index = ir.CreatePHI(ir.getInt64Ty(), 2);
  body(index);
  llvm::Value* next = ir.CreateAdd(index, ir.getInt64(std::int64_t{parts} * lanes));
  index->addIncoming(first, before);
  index->addIncoming(next, ir.GetInsertBlock());
  llvm::BasicBlock* done = new_block();
  ir.CreateCondBr(ir.CreateICmpULT(next, end), head, done);
  ir.SetInsertPoint(done);
}

llvm::Value* HostMachine::load_parameter(llvm::Type* type, std::uint64_t offset) {
  return ir.CreateLoad(type, ir.CreateConstGEP1_64(ir.getInt8Ty(), function_->getArg(0), offset));
}

llvm::Value* HostMachine::gather(llvm::Type* element, llvm::Value* address, llvm::Value* index) {
  llvm::Value* addresses = ir.CreateGEP(element, ir.CreateIntToPtr(address, ir.getPtrTy()), index);
  return ir.CreateMaskedGather(widen(element), addresses, llvm::Align(4));
}

Results HostMachine::call(Function function, llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::Type* type = arguments[0]->getType();
  for (llvm::Value*& buffer : buffers_) buffer = buffer ? buffer : local(widen(ir.getDoubleTy()));
  for (const auto [argument, buffer] : llvm::zip(arguments, buffers_)) ir.CreateStore(argument, buffer);
  const llvm::FunctionCallee library = module_.getOrInsertFunction(
      type->getScalarType()->isFloatTy() ? libm_float : libm_double, ir.getVoidTy(), ir.getInt32Ty(),
      ir.getPtrTy(), ir.getPtrTy(), ir.getInt32Ty());
  ir.CreateCall(library,
                {ir.getInt32(static_cast<int>(function)), buffers_[0], buffers_[1], ir.getInt32(lanes)});
  return {ir.CreateLoad(type, buffers_[0]),
          function == Function::sincos ? ir.CreateLoad(type, buffers_[1]) : nullptr};
}

std::string compile_for_host(const InstructionSet& set, int argument_count,
                             llvm::function_ref<void(HostMachine&)> build) {
  initialize_llvm();
  const llvm::Triple triple(llvm::sys::getProcessTriple());
  std::string problem;
  const llvm::Target* backend = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!backend) fail<Unsupported>("LLVM cannot compile for this processor: {}", problem);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  const std::unique_ptr<llvm::TargetMachine> machine(
      backend->createTargetMachine(triple, set.cpu, set.features, options, llvm::Reloc::PIC_));

  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  llvm::Module module("warpsmith", context);
  module.setTargetTriple(triple);
  module.setDataLayout(machine->createDataLayout());
  llvm::IRBuilder<> builder(context);
  HostMachine vector_unit(builder, module, set, argument_count);
  build(vector_unit);
  builder.CreateRetVoid();
  llvm::raw_string_ostream problems(problem);
  if (llvm::verifyModule(module, &problems)) fail<InternalError>("invalid LLVM IR: {}", problem);

  // The time that LLVM's register allocator takes grows steeply with the blocks: 64 grids in a row have 2,800
  // and would take minutes. The longest kernel between two CRSs, of 301 candidates, has about 400.
  constexpr std::size_t most_optimized_blocks = 600;
  if (module.getFunction(host_entry_name)->size() > most_optimized_blocks)
    machine->setOptLevel(llvm::CodeGenOptLevel::None);

  llvm::SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  llvm::legacy::PassManager passes;
  if (machine->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile)) {
    fail<InternalError>("LLVM cannot write objects for this processor");
  }
  passes.run(module);
  return std::string(object);
}

}  // namespace warpsmith::emit
