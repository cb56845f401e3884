// IR that the builder cannot write, and on which LLVM gives up: the process must live, and compile again. The
// library hides its LLVM, so this program links the back end's objects with a copy of its own.
#include <gtest/gtest.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>

#include "emit/codegen/nvptx.h"

namespace warpsmith::emit {
namespace {

/// Goes round the registry.
std::string compile_unchecked_call(const char* target_name) {
  const Target target = Target::parse(target_name);
  auto context = std::make_unique<llvm::LLVMContext>();
  auto module = make_nvptx_module(*context, "unchecked");
  auto* function = llvm::Function::Create(llvm::FunctionType::get(llvm::Type::getVoidTy(*context), false),
                                          llvm::Function::ExternalLinkage, "f", *module);
  llvm::IRBuilder<> ir(llvm::BasicBlock::Create(*context, "", function));
  ir.CreateIntrinsic(ir.getVoidTy(), llvm::Intrinsic::nvvm_cp_async_wait_all, {});
  ir.CreateRetVoid();
  try {
    return compile_nvptx(*module, target);
  } catch (const BackendAbort& error) {
    [[maybe_unused]] const auto abandoned = std::pair(module.release(), context.release());
    return error.what();
  }
}

TEST(Backend, CannotSelectIsAnException) {
  for (int round = 0; round < 3; ++round) {
    EXPECT_EQ(compile_unchecked_call("sm_75"),
              "LLVM gave up: Cannot select: intrinsic %llvm.nvvm.cp.async.wait.all");
    EXPECT_NE(compile_unchecked_call("sm_80").find("cp.async.wait_all;"), std::string::npos);
  }
}

}  // namespace
}  // namespace warpsmith::emit
