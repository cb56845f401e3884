// The GPU's kernel around a graph: two points a thread, moved by 16-byte accesses where the arrays allow.
#include <llvm/IR/Module.h>

#include "base/fail.h"
#include "emit/codegen/calls.h"
#include "emit/codegen/lowering.h"
#include "emit/codegen/nvptx.h"
#include "emit/trace/body.h"

namespace warpsmith::emit {
namespace {

constexpr unsigned global_space = 1;

class DeviceKernel : Machine {
 public:
  DeviceKernel(llvm::IRBuilder<>& builder, llvm::Module& module, const Graph& graph, const Target& target)
      : Machine(builder, 1), module_(module), graph_(graph), target_(target) {}

  void build(int points) {
    declare();
    llvm::Value* count = function_->getArg(0);
    llvm::Value* thread = special_register("tid.x");
    llvm::Value* block_index = special_register("ctaid.x");
    llvm::Value* block_start = ir.CreateNUWMul(block_index, special_register("ntid.x"));
    llvm::Value* first = ir.CreateNUWMul(ir.CreateNUWAdd(block_start, thread), ir.getInt64(points));
    llvm::BasicBlock *work = block("work"), *done = block("done");
    ir.CreateCondBr(ir.CreateICmpULT(first, count), work, done);
    ir.SetInsertPoint(work);

    Parts inputs, outputs;
    llvm::Value* address_bits = ir.getInt64(0);
    for (llvm::Argument& array : llvm::drop_end(llvm::drop_begin(function_->args()))) {
      address_bits = ir.CreateOr(ir.CreatePtrToInt(&array, ir.getInt64Ty()), address_bits);
      Parts& arrays = std::ssize(inputs) < graph_.input_count ? inputs : outputs;
      arrays.push_back(ir.CreateInBoundsGEP(ir.getDoubleTy(), &array, first));
    }
    if (points == 1) {
      one_point(inputs, outputs);
    } else {
      llvm::Value* has_second = ir.CreateICmpULT(ir.CreateOr(first, 1), count);
      llvm::Value* aligned = ir.CreateIsNull(ir.CreateAnd(address_bits, 15));
      two_points(inputs, outputs, has_second, ir.CreateAnd(has_second, aligned));
    }
    ir.CreateBr(done);
    done->moveAfter(ir.GetInsertBlock());
    ir.SetInsertPoint(done);
    ir.CreateRetVoid();
  }

 private:
  void declare() {
    std::vector<llvm::Type*> types = {ir.getInt64Ty()};
    types.insert(types.end(), graph_.input_count + graph_.outputs.size(), ir.getPtrTy(global_space));
    types.push_back(ir.getPtrTy());
    function_ = llvm::Function::Create(llvm::FunctionType::get(ir.getVoidTy(), types, false),
                                       llvm::Function::ExternalLinkage, entry_name, module_);
    function_->setCallingConv(llvm::CallingConv::PTX_Kernel);
    function_->addFnAttr(llvm::Attribute::NoUnwind);
    llvm::Argument* block_argument = function_->getArg(types.size() - 1);
    llvm::AttrBuilder attributes(ir.getContext());
    attributes.addByValAttr(llvm::ArrayType::get(ir.getInt64Ty(), graph_.slot_count)).addAlignmentAttr(8);
    block_argument->addAttrs(attributes);
    const std::size_t parameter_bytes = 8 * (types.size() - 1 + graph_.slot_count);
    if (parameter_bytes > 4096) {
      require_floor(module_, target_, Floor::parse("sm_70:8.1"), "a parameter block of more than 4 KiB");
    }
    if (parameter_bytes > 32760) {
      fail<Unsupported>("the kernel has {} constants, more than a launch can pass", graph_.slot_count);
    }
    ir.SetInsertPoint(block("entry"));
  }

  llvm::BasicBlock* block(const char* name) {
    return llvm::BasicBlock::Create(ir.getContext(), name, function_);
  }

  llvm::Value* special_register(const std::string& name) {
    return ir.CreateZExt(call_checked(ir, target_, "mov.u32", "llvm.nvvm.read.ptx.sreg." + name, {}),
                         ir.getInt64Ty());
  }

  void one_point(const Parts& inputs, const Parts& outputs) {
    std::vector<Parts> values;
    for (llvm::Value* address : inputs) values.push_back({ir.CreateLoad(ir.getDoubleTy(), address)});
    for (const auto [address, value] : llvm::zip(outputs, lower(graph_, *this, values))) {
      ir.CreateStore(value[0], address);
    }
  }

  /// Without `paired`, the points move one by one; a thread with no second point does its first twice.
  void two_points(const Parts& inputs, const Parts& outputs, llvm::Value* has_second, llvm::Value* paired) {
    llvm::Type* real = ir.getDoubleTy();
    llvm::Type* pair = llvm::FixedVectorType::get(real, 2);
    const auto second_of = [&](llvm::Value* address) {
      return ir.CreateInBoundsGEP(real, address, ir.CreateZExt(has_second, ir.getInt64Ty()));
    };

    std::vector<Parts> wide, narrow;
    const auto [wide_block, narrow_block] = either(
        paired,
        [&] {
          for (llvm::Value* address : inputs) {
            llvm::Value* both = ir.CreateAlignedLoad(pair, address, llvm::Align(16));
            wide.push_back({ir.CreateExtractElement(both, uint64_t(0)), ir.CreateExtractElement(both, 1)});
          }
        },
        [&] {
          for (llvm::Value* address : inputs) {
            narrow.push_back({ir.CreateLoad(real, address), ir.CreateLoad(real, second_of(address))});
          }
        });
    std::vector<Parts> values(inputs.size());
    for (std::size_t column = 0; column < inputs.size(); ++column) {
      for (int part = 0; part < 2; ++part) {
        llvm::PHINode* value = ir.CreatePHI(real, 2);
        value->addIncoming(wide[column][part], wide_block);
        value->addIncoming(narrow[column][part], narrow_block);
        values[column].push_back(value);
      }
    }

    const std::vector<Parts> results = lower(graph_, *this, values);
    either(
        paired,
        [&] {
          for (const auto [address, value] : llvm::zip(outputs, results)) {
            llvm::Value* both = ir.CreateInsertElement(pair, value[0], uint64_t(0));
            ir.CreateAlignedStore(ir.CreateInsertElement(both, value[1], 1), address, llvm::Align(16));
          }
        },
        [&] {
          for (const auto [address, value] : llvm::zip(outputs, results)) {
            ir.CreateStore(value[0], address);
            ir.CreateStore(value[1], second_of(address));
          }
        });
  }

  /// An if-else of two straight-line bodies. Returns their blocks.
  std::pair<llvm::BasicBlock*, llvm::BasicBlock*> either(llvm::Value* condition,
                                                         llvm::function_ref<void()> yes,
                                                         llvm::function_ref<void()> no) {
    llvm::BasicBlock *first = block("paired"), *second = block("single"), *after = block("moved");
    ir.CreateCondBr(condition, first, second);
    for (const auto& [start, body] : {std::pair(first, yes), std::pair(second, no)}) {
      ir.SetInsertPoint(start);
      body();
      ir.CreateBr(after);
    }
    ir.SetInsertPoint(after);
    return {first, second};
  }

  llvm::Value* load_parameter(llvm::Type* type, std::uint64_t offset) override {
    llvm::Value* block_argument = function_->getArg(function_->arg_size() - 1);
    return ir.CreateLoad(type, ir.CreateConstInBoundsGEP1_64(ir.getInt8Ty(), block_argument, offset));
  }

  llvm::Value* gather(llvm::Type* element, llvm::Value* address, llvm::Value* index) override {
    llvm::Value* table = ir.CreateIntToPtr(address, ir.getPtrTy(global_space));
    llvm::LoadInst* load = ir.CreateLoad(element, ir.CreateInBoundsGEP(element, table, index));
    load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(ir.getContext(), {}));
    return load;
  }

  Results call(Function function, llvm::ArrayRef<llvm::Value*> arguments) override {
    llvm::Type* real = arguments[0]->getType();
    const std::string name = fmt::format("__nv_{}{}", facts(function).name, real->isFloatTy() ? "f" : "");
    if (function != Function::sincos) {
      const std::vector<llvm::Type*> types(arguments.size(), real);
      return {ir.CreateCall(module_.getOrInsertFunction(name, llvm::FunctionType::get(real, types, false)),
                            arguments),
              nullptr};
    }
    llvm::Value *sine = local(real), *cosine = local(real);
    ir.CreateCall(module_.getOrInsertFunction(name, ir.getVoidTy(), real, ir.getPtrTy(), ir.getPtrTy()),
                  {arguments[0], sine, cosine});
    return {ir.CreateLoad(real, sine), ir.CreateLoad(real, cosine)};
  }

  llvm::Module& module_;
  const Graph& graph_;
  const Target& target_;
  llvm::Function* function_ = nullptr;
};

}  // namespace

std::string device_code(const Body& kernel, const Target& target, const DeviceCodeOptions& options) {
  if (options.points_per_thread != 1 && options.points_per_thread != 2) fail("a thread takes 1 or 2 points");
  llvm::LLVMContext context;
  context.setDiscardValueNames(!options.llvm_stage);
  const std::unique_ptr<llvm::Module> module = make_nvptx_module(context, "warpsmith");
  llvm::IRBuilder<> builder(context);
  DeviceKernel(builder, *module, *kernel.graph, target).build(options.points_per_thread);
  return compile_nvptx(*module, target,
                       {.link_libdevice = options.link_libdevice,
                        .light_optimization = true,
                        .stage = options.llvm_stage ? NvptxOptions::Stage::llvm : NvptxOptions::Stage::ptx});
}

}  // namespace warpsmith::emit
