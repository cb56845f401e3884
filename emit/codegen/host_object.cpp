// The CPU's loop around a graph, compiled to an object file. The graph is already free of repeated and dead
// work, so it goes straight to instruction selection.
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>
#include <cstdlib>

#include "base/fail.h"
#include "emit/codegen/host_abi.h"
#include "emit/codegen/lowering.h"
#include "emit/codegen/nvptx.h"
#include "emit/trace/body.h"

namespace warpsmith::emit {
namespace {

struct InstructionSet {
  std::string cpu, features;
  int lanes;  ///< Doubles in a vector.
  int parts;  ///< Vectors interleaved, which the number of registers limits.
};

InstructionSet best_instruction_set() {
  const llvm::StringMap<bool> present = llvm::sys::getHostCPUFeatures();
  std::vector<std::string> features;
  for (const auto& feature : present)
    features.push_back((feature.second ? "+" : "-") + feature.first().str());
  std::ranges::sort(features);
  const int lanes = present.lookup("avx512f") ? 8 : present.lookup("avx") ? 4 : 2;
  return {llvm::sys::getHostCPUName().str(), llvm::join(features, ","), lanes, lanes == 8 ? 4 : 2};
}

InstructionSet instruction_set(HostIsa isa) {
  if (const char* limit = std::getenv("WARPSMITH_CPU_ISA"); limit && *limit && isa == HostIsa::best) {
    const std::string_view name = limit;
    if (name != "avx2" && name != "baseline") fail("WARPSMITH_CPU_ISA is '{}'; use avx2 or baseline", name);
    isa = name == "avx2" ? HostIsa::avx2 : HostIsa::baseline;
  }
  static const InstructionSet best = best_instruction_set();
  if (isa == HostIsa::best) return best;
  if (isa == HostIsa::baseline) return {"x86-64", "", 2, 2};
  if (best.features.find("+avx2") == std::string::npos) fail<Unsupported>("this processor has no AVX2");
  return {"x86-64", "+avx2,+fma", 4, 2};
}

class HostLoop : Machine {
 public:
  HostLoop(llvm::IRBuilder<>& builder, llvm::Module& module, int vector_lanes)
      : Machine(builder, vector_lanes), module_(module) {}

  void build(const Graph& graph, int parts) {
    llvm::Type *pointer = ir.getPtrTy(), *size = ir.getInt64Ty();
    function_ = llvm::Function::Create(
        llvm::FunctionType::get(ir.getVoidTy(), {pointer, pointer, size, pointer}, false),
        llvm::Function::ExternalLinkage, entry_name, module_);
    function_->addFnAttr(llvm::Attribute::NoUnwind);
    // Without these, some processors' tuning splits 512-bit vectors in two.
    function_->addFnAttr("min-legal-vector-width", std::to_string(64 * lanes));
    function_->addFnAttr("prefer-vector-width", std::to_string(64 * lanes));
    llvm::BasicBlock *entry = block(), *head = block();
    ir.SetInsertPoint(entry);
    const Parts inputs = arrays(function_->getArg(0), graph.input_count);
    const Parts outputs = arrays(function_->getArg(1), graph.outputs.size());
    ir.CreateBr(head);

    ir.SetInsertPoint(head);
    llvm::PHINode* first = ir.CreatePHI(size, 2);
    const auto address = [&](llvm::Value* array, int part) {
      return ir.CreateConstGEP1_64(ir.getDoubleTy(), ir.CreateGEP(ir.getDoubleTy(), array, first),
                                   part * lanes);
    };
    std::vector<Parts> values(inputs.size());
    for (std::size_t column = 0; column < inputs.size(); ++column) {
      for (int part = 0; part < parts; ++part) {
        values[column].push_back(
            ir.CreateAlignedLoad(widen(ir.getDoubleTy()), address(inputs[column], part), llvm::Align(1)));
      }
    }
    for (const auto [array, result] : llvm::zip(outputs, lower(graph, *this, values))) {
      for (int part = 0; part < parts; ++part)
        ir.CreateAlignedStore(result[part], address(array, part), llvm::Align(1));
    }
    llvm::Value* next = ir.CreateAdd(first, ir.getInt64(parts * lanes));
    first->addIncoming(ir.getInt64(0), entry);
    first->addIncoming(next, ir.GetInsertBlock());
    llvm::BasicBlock* done = block();
    ir.CreateCondBr(ir.CreateICmpULT(next, function_->getArg(2)), head, done);
    ir.SetInsertPoint(done);
    ir.CreateRetVoid();
  }

 private:
  llvm::BasicBlock* block() { return llvm::BasicBlock::Create(ir.getContext(), "", function_); }

  Parts arrays(llvm::Value* list, std::size_t count) {
    Parts result;
    for (std::size_t i = 0; i < count; ++i) {
      result.push_back(ir.CreateLoad(ir.getPtrTy(), ir.CreateConstGEP1_64(ir.getPtrTy(), list, i)));
    }
    return result;
  }

  llvm::Value* load_parameter(llvm::Type* type, std::uint64_t offset) override {
    return ir.CreateLoad(type, ir.CreateConstGEP1_64(ir.getInt8Ty(), function_->getArg(3), offset));
  }

  llvm::Value* gather(llvm::Type* element, llvm::Value* address, llvm::Value* index) override {
    llvm::Value* addresses = ir.CreateGEP(element, ir.CreateIntToPtr(address, ir.getPtrTy()), index);
    return ir.CreateMaskedGather(widen(element), addresses, llvm::Align(4));
  }

  Results call(Function function, llvm::ArrayRef<llvm::Value*> arguments) override {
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

  llvm::Module& module_;
  llvm::Function* function_ = nullptr;
  std::array<llvm::Value*, 2> buffers_ = {};
};

}  // namespace

std::string host_signature(HostIsa isa) {
  const InstructionSet set = instruction_set(isa);
  return set.cpu + " " + set.features;
}

std::string host_object(const Body& kernel, HostIsa isa) {
  initialize_llvm();
  const InstructionSet set = instruction_set(isa);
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
  HostLoop(builder, module, set.lanes).build(*kernel.graph, set.parts);
  llvm::raw_string_ostream problems(problem);
  if (llvm::verifyModule(module, &problems)) fail<InternalError>("invalid LLVM IR: {}", problem);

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
