// Declaring a module's functions and arrays, and turning it into text.
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "base/fail.h"
#include "emit/builder/compile.h"
#include "emit/builder/state.h"
#include "emit/codegen/calls.h"
#include "emit/codegen/libdevice.h"
#include "emit/codegen/nvptx.h"

namespace warpsmith::builder {
namespace {

constexpr std::size_t most_parameter_bytes = 32764;
constexpr std::size_t classic_parameter_bytes = 4096;

ModuleState* alive(const std::shared_ptr<ModuleState>& state) {
  if (!state) fail("a Module was used after it had been moved from");
  if (!state->context) fail("this Module cannot be used after the back end gave up on it");
  return state.get();
}

void check_name(const llvm::Module& module, std::string_view name) {
  const auto follows = [](char c) { return llvm::isAlnum(c) || c == '_' || c == '$'; };
  if (name.empty() || llvm::isDigit(name[0]) || !llvm::all_of(name, follows) ||
      (name.size() == 1 && !llvm::isAlpha(name[0]))) {
    fail("'{}' is not a PTX identifier", name);
  }
  if (module.getNamedValue(name)) fail("the module already has something named '{}'", name);
}

/// PTX declares a function of libdevice with .b32 and .b64, which stand for floats and pointers too. Returns
/// libdevice's own type if the declared one differs from it only in that.
llvm::FunctionType* as_in_libdevice(llvm::FunctionType* declared, std::string_view name,
                                    const std::vector<Parameter>& parameters,
                                    const std::vector<Type>& results) {
  const std::unique_ptr<llvm::Module> library = emit::load_libdevice(declared->getContext());
  const llvm::Function* known = library->getFunction(name);
  if (!known || known->arg_size() != parameters.size() || results.size() > 1) return declared;
  const auto stands_for = [&](Type type, llvm::Type* own) {
    const bool untyped = type == Type::b32 || type == Type::b64;
    return own == llvm_type_of(declared->getContext(), type) ||
           (untyped && own->isSingleValueType() &&
            library->getDataLayout().getTypeSizeInBits(own) == static_cast<unsigned>(bit_width(type)));
  };
  bool fits =
      results.empty() ? known->getReturnType()->isVoidTy() : stands_for(results[0], known->getReturnType());
  for (unsigned i = 0; i < parameters.size(); ++i)
    fits &= parameters[i].bytes == 0 && stands_for(parameters[i].type, known->getArg(i)->getType());
  return fits ? known->getFunctionType() : declared;
}

enum class Role { kernel, function, external };

Function declare(const std::shared_ptr<ModuleState>& module, std::string_view name,
                 const std::vector<Parameter>& parameters, const std::vector<Type>& results, Role role) {
  llvm::LLVMContext& context = *alive(module)->context;
  check_name(*module->module, name);
  std::vector<llvm::Type*> inputs;
  for (const Parameter& parameter : parameters) {
    if (parameter.is_grid_constant && role != Role::kernel)
      fail("only a kernel has grid constants, and '{}' is none", name);
    if (parameter.bytes != 0) check_array("a parameter block", parameter.bytes, parameter.alignment);
    if (parameter.bytes > most_parameter_bytes)
      fail("a parameter block holds at most {} bytes", most_parameter_bytes);
    inputs.push_back(llvm_type_of(context, parameter.bytes != 0 ? Type::ptr : parameter.type));
  }
  std::vector<llvm::Type*> outputs;
  outputs.reserve(results.size());
  for (const Type type : results) outputs.push_back(llvm_type_of(context, type));
  llvm::Type* result = outputs.empty()       ? llvm::Type::getVoidTy(context)
                       : outputs.size() == 1 ? outputs[0]
                                             : llvm::StructType::get(context, outputs);

  llvm::FunctionType* type = llvm::FunctionType::get(result, inputs, false);
  if (role == Role::external && name.starts_with("__nv_"))
    type = as_in_libdevice(type, name, parameters, results);
  auto* function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, name, *module->module);
  // The optimizer drops `convergent` from the functions that turn out not to need it.
  function->setConvergent();
  function->setDoesNotThrow();
  function->addFnAttr("no-builtins");
  for (unsigned i = 0; i < parameters.size(); ++i) {
    const Parameter& parameter = parameters[i];
    if (parameter.bytes == 0) continue;
    llvm::AttrBuilder attributes(context);
    attributes.addByValAttr(llvm::ArrayType::get(llvm::Type::getInt8Ty(context), parameter.bytes));
    attributes.addAlignmentAttr(parameter.alignment);
    if (parameter.is_grid_constant) attributes.addAttribute("nvvm.grid_constant");
    function->addParamAttrs(i, attributes);
  }
  auto state = std::make_shared<FunctionState>(module, *function);
  state->parameters = parameters;
  state->results = results;
  return Access::make_function(std::move(state));
}

/// The first block holds the variables and nothing branches to it.
llvm::Function& begin_body(const Function& function) {
  FunctionState& state = *Access::owner(function);
  state.ir.SetInsertPoint(llvm::BasicBlock::Create(state.ir.getContext(), "", &state.function));
  return state.function;
}

/// The attributes that state the bounds, by name.
std::vector<std::pair<const char*, std::string>> bound_attributes(const LaunchBounds& bounds) {
  const auto said = [](const std::array<unsigned, 3>& sizes) { return sizes != std::array<unsigned, 3>{}; };
  if (said(bounds.max_threads) && said(bounds.required_threads)) {
    fail("a kernel takes max_threads or required_threads, not both");
  }
  if (said(bounds.cluster) && bounds.max_cluster_blocks != 0) {
    fail("a kernel takes cluster or max_cluster_blocks, not both");
  }
  std::vector<std::pair<const char*, std::string>> attributes;
  const auto add_sizes = [&](const char* attribute, const std::array<unsigned, 3>& sizes) {
    if (!said(sizes)) return;
    const auto [x, y, z] = sizes;
    if (std::max({x, y, z}) > 1024 || std::max(x, 1U) * std::max(y, 1U) * std::max(z, 1U) > 1024) {
      fail("the launch bound {} x {} x {} is over 1024", x, y, z);
    }
    attributes.emplace_back(attribute,
                            fmt::format("{},{},{}", std::max(x, 1U), std::max(y, 1U), std::max(z, 1U)));
  };
  const auto add_count = [&](const char* attribute, unsigned count) {
    if (count != 0) attributes.emplace_back(attribute, std::to_string(count));
  };
  add_sizes("nvvm.maxntid", bounds.max_threads);
  add_sizes("nvvm.reqntid", bounds.required_threads);
  add_sizes("nvvm.cluster_dim", bounds.cluster);
  add_count("nvvm.minctasm", bounds.min_blocks_per_sm);
  add_count("nvvm.maxnreg", bounds.max_registers);
  add_count("nvvm.maxclusterrank", bounds.max_cluster_blocks);
  return attributes;
}

llvm::GlobalVariable& declare_array(const std::shared_ptr<ModuleState>& state, std::string_view name,
                                    Type space, std::size_t bytes, std::size_t alignment) {
  llvm::LLVMContext& context = *alive(state)->context;
  check_name(*state->module, name);
  auto* array = new llvm::GlobalVariable(
      *state->module, llvm::ArrayType::get(llvm::Type::getInt8Ty(context), bytes), false,
      llvm::GlobalValue::ExternalLinkage, nullptr, name, nullptr, llvm::GlobalValue::NotThreadLocal,
      llvm_type_of(context, space)->getPointerAddressSpace());
  array->setAlignment(llvm::Align(alignment));
  return *array;
}

Symbol initialized_array(const std::shared_ptr<ModuleState>& state, std::string_view name, Type space,
                         std::size_t bytes, std::size_t alignment, std::vector<std::uint8_t> initial) {
  check_array(name, bytes, alignment);
  if (initial.size() > bytes) fail("'{}' has {} bytes, and {} initial ones", name, bytes, initial.size());
  // PTX spells out every byte of an initializer.
  if (!initial.empty() && bytes > std::size_t{1} << 28)
    fail("'{}' is too large to have an initializer", name);
  llvm::GlobalVariable& array = declare_array(state, name, space, bytes, alignment);
  if (initial.empty()) {
    array.setInitializer(llvm::Constant::getNullValue(array.getValueType()));
  } else {
    initial.resize(bytes);
    array.setInitializer(llvm::ConstantDataArray::get(*state->context, initial));
  }
  array.setExternallyInitialized(true);  // The host may write it.
  return Access::make_symbol(state, &array, space);
}

/// LLVM clones only blocks that have an end, so the open ones get one for the moment.
std::unique_ptr<llvm::Module> clone_unfinished(llvm::Module& module, llvm::ValueToValueMapTy& copies) {
  std::vector<llvm::Instruction*> ends;
  for (llvm::Function& function : module) {
    for (llvm::BasicBlock& block : function) {
      if (!block.getTerminator()) ends.push_back(llvm::IRBuilder<>(&block).CreateUnreachable());
    }
  }
  std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module, copies);
  for (llvm::Instruction* end : ends) {
    llvm::cast<llvm::Instruction>(copies[end])->eraseFromParent();
    end->eraseFromParent();
  }
  return copy;
}

/// Ends the blocks that are still open, and checks what only a whole function shows.
void finish(llvm::Function& function, const ModuleState& state, const llvm::ValueToValueMapTy& copies) {
  const std::string name = function.getName().str();
  llvm::SmallPtrSet<const llvm::BasicBlock*, 16> reachable;
  std::vector<const llvm::BasicBlock*> pending{&function.getEntryBlock()};
  while (!pending.empty()) {
    const llvm::BasicBlock* block = pending.back();
    pending.pop_back();
    if (reachable.insert(block).second && block->getTerminator())
      llvm::append_range(pending, successors(block));
  }
  for (llvm::BasicBlock& block : function) {
    if (block.getTerminator()) continue;
    llvm::IRBuilder<> ir(&block);
    if (!reachable.contains(&block)) {
      ir.CreateUnreachable();
    } else if (function.getReturnType()->isVoidTy()) {
      ir.CreateRetVoid();
    } else {
      fail("'{}' can reach its end without returning its results", name);
    }
  }
  std::string report;
  llvm::raw_string_ostream stream(report);
  if (!llvm::verifyFunction(function, &stream)) return;
  if (report.find("does not dominate") == std::string::npos)
    fail<InternalError>("invalid LLVM IR: {}", report);
  const llvm::DominatorTree dominators(function);
  std::string place;
  for (const auto& [blocks, where] : state.crossings) {
    const auto *from = llvm::cast<llvm::BasicBlock>(copies.lookup(blocks.first)),
               *to = llvm::cast<llvm::BasicBlock>(copies.lookup(blocks.second));
    if (to->getParent() == &function && !dominators.dominates(from, to)) place = where;
  }
  fail("'{}' uses a Value where not every path has computed it{}; carry it in a Variable", name, place);
}

}  // namespace

std::string compile(const Module& module, const emit::NvptxOptions& options) {
  const std::shared_ptr<ModuleState>& state = Access::owner(module);
  for (const auto& [label, place] : alive(state)->unplaced_labels) {
    if (!label->use_empty())
      fail("'{}' branches to a label that was never placed{}", label->getParent()->getName().str(), place);
  }
  llvm::ValueToValueMapTy copies;
  std::unique_ptr<llvm::Module> copy = clone_unfinished(*state->module, copies);
  for (llvm::Function& function : *copy) {
    if (!function.isDeclaration()) finish(function, *state, copies);
  }
  copies.clear();
  try {
    return emit::compile_nvptx(*copy, state->target, options);
  } catch (const emit::BackendAbort&) {
    [[maybe_unused]] const auto abandoned = std::pair(copy.release(), state->context.release());
    throw;
  }
}

void check_array(std::string_view name, std::size_t bytes, std::size_t alignment) {
  if (bytes == 0 || bytes >= std::size_t{1} << 31) fail("'{}' cannot have {} bytes", name, bytes);
  if (!std::has_single_bit(alignment) || alignment > 65536) {
    fail("the alignment of '{}' must be a power of two up to 65536, not {}", name, alignment);
  }
}

Parameter Parameter::block(std::size_t bytes, std::size_t alignment) {
  check_array("a parameter block", bytes, alignment);
  Parameter parameter(Type::ptr);
  parameter.bytes = bytes;
  parameter.alignment = alignment;
  return parameter;
}

Parameter Parameter::grid_constant(std::size_t bytes, std::size_t alignment) {
  Parameter parameter = block(bytes, alignment);
  parameter.is_grid_constant = true;
  return parameter;
}

ModuleState::ModuleState(const Target& target)
    : target(target),
      context(std::make_unique<llvm::LLVMContext>()),
      module(emit::make_nvptx_module(*context, "warpsmith")) {}

Module::Module(const Target& target) : state_(std::make_shared<ModuleState>(target)) {}

Target Module::target() const { return alive(state_)->target; }

Function Module::kernel(std::string_view name, const std::vector<Parameter>& parameters,
                        const LaunchBounds& bounds) const {
  const auto require = [&](std::string_view floor, std::string_view what) {
    emit::require_floor(*alive(state_)->module, state_->target, Floor::parse(floor), what);
  };
  std::size_t bytes = 0;
  for (const Parameter& parameter : parameters) {
    const std::size_t size = parameter.bytes != 0 ? parameter.bytes : (bit_width(parameter.type) + 7) / 8;
    bytes =
        llvm::alignTo(bytes, parameter.bytes != 0 ? std::max<std::size_t>(parameter.alignment, 1) : size) +
        size;
    if (parameter.is_grid_constant) require("sm_70:7.7", "a grid constant");
  }
  if (bytes > most_parameter_bytes) {
    fail("the parameters of '{}' take {} bytes, and {} is the most", name, bytes, most_parameter_bytes);
  }
  if (bytes > classic_parameter_bytes) require("sm_70:8.1", "more than 4096 bytes of parameters");
  if (bounds.cluster != LaunchBounds().cluster || bounds.max_cluster_blocks != 0)
    require("sm_90", "a cluster");
  const auto attributes = bound_attributes(bounds);

  const Function kernel = declare(state_, name, parameters, {}, Role::kernel);
  llvm::Function& function = begin_body(kernel);
  function.setCallingConv(llvm::CallingConv::PTX_Kernel);
  for (const auto& [attribute, value] : attributes) function.addFnAttr(attribute, value);
  return kernel;
}

Function Module::function(std::string_view name, const std::vector<Parameter>& parameters,
                          const std::vector<Type>& results, Linkage linkage) const {
  const Function declared = declare(state_, name, parameters, results, Role::function);
  llvm::Function& function = begin_body(declared);
  if (linkage != Linkage::visible) function.setLinkage(llvm::Function::InternalLinkage);
  if (linkage == Linkage::never_inline) function.addFnAttr(llvm::Attribute::NoInline);
  return declared;
}

Function Module::external(std::string_view name, const std::vector<Parameter>& parameters,
                          const std::vector<Type>& results) const {
  // LLVM takes these for its own, and aborts on any use but libdevice's.
  if (name.starts_with("__nvvm_")) fail("'{}' is reserved by LLVM", name);
  return declare(state_, name, parameters, results, Role::external);
}

Symbol Module::shared(std::string_view name, std::size_t bytes, std::size_t alignment) const {
  check_array(name, bytes, alignment);
  llvm::GlobalVariable& array = declare_array(state_, name, Type::ptr_shared, bytes, alignment);
  array.setInitializer(llvm::UndefValue::get(array.getValueType()));
  array.setLinkage(llvm::GlobalValue::InternalLinkage);
  return Access::make_symbol(state_, &array, Type::ptr_shared);
}

Symbol Module::dynamic_shared(std::string_view name, std::size_t alignment) const {
  check_array(name, 1, alignment);
  // All such arrays are the same memory, and LLVM would take two of them for distinct.
  for (llvm::GlobalVariable& other : alive(state_)->module->globals()) {
    if (!other.isDeclaration()) continue;
    other.setAlignment(std::max(llvm::Align(alignment), other.getAlign().valueOrOne()));
    return Access::make_symbol(state_, &other, Type::ptr_shared);
  }
  return Access::make_symbol(state_, &declare_array(state_, name, Type::ptr_shared, 0, alignment),
                             Type::ptr_shared);
}

Symbol Module::global(std::string_view name, std::size_t bytes, std::size_t alignment,
                      const std::vector<std::uint8_t>& initial) const {
  return initialized_array(state_, name, Type::ptr_global, bytes, alignment, initial);
}

Symbol Module::constant(std::string_view name, std::size_t bytes, std::size_t alignment,
                        const std::vector<std::uint8_t>& initial) const {
  return initialized_array(state_, name, Type::ptr_const, bytes, alignment, initial);
}

void Module::require_ptx_version(int version) const {
  constexpr int known[] = {40, 41, 42, 43, 50, 60, 61, 62, 63, 64, 65, 70, 71, 72, 73, 74, 75, 76,
                           77, 78, 80, 81, 82, 83, 84, 85, 86, 87, 88, 90, 91, 92, 93, 94, 95};
  if (!llvm::is_contained(known, version))
    fail<Unsupported>("there is no PTX version {} between 40 and 95", version);
  emit::require_ptx_version(*alive(state_)->module, version);
}

void Module::locate_errors_by(std::function<std::string()> locator) const {
  alive(state_)->locator = std::move(locator);
}

std::string Module::ptx() const { return compile(*this, {}); }
std::string Module::llvm_ir() const { return compile(*this, {.stage = emit::NvptxOptions::Stage::llvm}); }

}  // namespace warpsmith::builder
