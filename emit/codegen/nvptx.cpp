#include "emit/codegen/nvptx.h"

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Pass.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <mutex>

#include "base/fail.h"
#include "emit/codegen/calls.h"
#include "emit/codegen/libdevice.h"

namespace warpsmith::emit {
namespace {

constexpr const char* triple = "nvptx64-nvidia-cuda";

// NVVMReflect answers libdevice's questions about the architecture and flushing; its branches then fold.
constexpr const char* libdevice_passes =
    "nvvm-reflect,always-inline,globaldce,function(sroa,early-cse,simplifycfg)";
constexpr const char* clean_up_passes = "function(sroa,early-cse,adce)";

/// Collects the errors that LLVM reports through a context, whose default is to exit.
class Diagnostics {
 public:
  explicit Diagnostics(llvm::LLVMContext& context)
      : context_(context), previous_(context.getDiagnosticHandler()) {
    context.setDiagnosticHandler(std::make_unique<Handler>(errors_));
  }
  Diagnostics(const Diagnostics&) = delete;
  Diagnostics& operator=(const Diagnostics&) = delete;
  ~Diagnostics() { context_.setDiagnosticHandler(std::move(previous_)); }

  void throw_errors() const {
    if (!errors_.empty()) fail<Unsupported>("the NVPTX back end refused the module: {}", errors_);
  }

 private:
  struct Handler : llvm::DiagnosticHandler {
    explicit Handler(std::string& errors) : errors(errors) {}
    bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
      if (info.getSeverity() != llvm::DS_Error) return true;
      llvm::raw_string_ostream stream(errors);
      llvm::DiagnosticPrinterRawOStream printer(stream);
      if (!errors.empty()) stream << "; ";
      info.print(printer);
      return true;
    }
    std::string& errors;
  };

  llvm::LLVMContext& context_;
  std::unique_ptr<llvm::DiagnosticHandler> previous_;
  std::string errors_;
};

/// Leaves out a pass that takes a third of the back end's time on a long kernel, and serves address
/// arithmetic.
struct SkipStrengthReduction : llvm::OptPassGate {
  bool isEnabled() const override { return true; }
  bool shouldRunPass(llvm::StringRef pass, llvm::StringRef) const override {
    return pass != "Straight line strength reduction";
  }
};

/// The newest PTX that LLVM 22 knows. Anything newer is inline asm, so LLVM writes for the nearest target and
/// version that it has, and the head of its text is then corrected.
constexpr int llvm_ptx_version = 90;

std::string llvm_target(const Target& target) {
  if (target.ptx_version() <= llvm_ptx_version) return target.name();
  return target.kind() == Target::Kind::plain ? "sm_103" : "sm_103f";
}

void correct_head(std::string& ptx, const Target& target, int version) {
  const std::size_t start = ptx.find(".version ");
  const std::size_t end = ptx.find_first_of(",\n", ptx.find(".target ", start));
  ptx.replace(start, end - start,
              fmt::format(".version {}.{}\n.target {}", version / 10, version % 10, target.name()));
}

/// A machine serves one compilation: it is not safe to share, and it numbers the calls that it has ever seen,
/// so a reused one would not write the same text twice.
std::unique_ptr<llvm::TargetMachine> make_machine(const Target& target, int ptx_version) {
  initialize_llvm();
  std::string error;
  const llvm::Target* backend = llvm::TargetRegistry::lookupTarget(llvm::Triple(triple), error);
  if (!backend) fail<InternalError>("LLVM has no NVPTX back end: {}", error);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(backend->createTargetMachine(
      llvm::Triple(triple), llvm_target(target),
      fmt::format("+ptx{}", std::min(ptx_version, llvm_ptx_version)), options, std::nullopt));
}

/// Returns whether there was anything to link.
bool link_libdevice(llvm::Module& module) {
  const auto wanted = [](const llvm::Function& function) {
    return function.isDeclaration() && !function.use_empty() && function.getName().starts_with("__nv_");
  };
  if (llvm::none_of(module, wanted)) return false;

  std::unique_ptr<llvm::Module> library = load_libdevice(module.getContext());
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  for (const llvm::Function& function : llvm::make_filter_range(module, wanted)) {
    const llvm::Function* definition = library->getFunction(function.getName());
    if (!definition || definition->getFunctionType() != function.getFunctionType()) {
      fail("libdevice has no function {} of these argument and result types", function.getName().str());
    }
  }

  const auto internalize = [](llvm::Module& linked, const llvm::StringSet<>& names) {
    for (const auto& name : names) {
      llvm::GlobalValue* value = linked.getNamedValue(name.getKey());
      if (!value || value->isDeclaration()) continue;
      value->setLinkage(llvm::GlobalValue::InternalLinkage);
      // libdevice marks its rare, long paths noinline; those stay out of line.
      auto* function = llvm::dyn_cast<llvm::Function>(value);
      if (function && !function->hasFnAttribute(llvm::Attribute::NoInline)) {
        function->addFnAttr(llvm::Attribute::AlwaysInline);
      }
    }
  };
  if (llvm::Linker::linkModules(module, std::move(library), llvm::Linker::LinkOnlyNeeded, internalize)) {
    fail<InternalError>("cannot link libdevice");
  }
  return true;
}

/// If LLVM gives up, its frames are unwound without their destructors, and the passes still point into them.
template <class Passes, class Body>
void run_or_abandon(std::unique_ptr<Passes>& passes, Body body) {
  const void* stack_trace = llvm::SavePrettyStackState();
  try {
    body();
  } catch (const BackendAbort&) {
    llvm::RestorePrettyStackState(stack_trace);
    [[maybe_unused]] const Passes* abandoned = passes.release();
    throw;
  }
}

/// Runs the named passes, or LLVM's O2 pipeline when there are none.
void optimize(llvm::Module& module, llvm::TargetMachine& machine, const char* passes) {
  struct Managers {
    llvm::LoopAnalysisManager loops;
    llvm::FunctionAnalysisManager functions;
    llvm::CGSCCAnalysisManager call_graph;
    llvm::ModuleAnalysisManager modules;
    llvm::ModulePassManager pipeline;
  };
  auto owner = std::make_unique<Managers>();
  Managers& managers = *owner;
  llvm::PipelineTuningOptions tuning;
  tuning.LoopVectorization = false;
  tuning.LoopInterleaving = false;
  tuning.SLPVectorization = false;
  llvm::PassBuilder builder(&machine, tuning);
  builder.registerModuleAnalyses(managers.modules);
  builder.registerCGSCCAnalyses(managers.call_graph);
  builder.registerFunctionAnalyses(managers.functions);
  builder.registerLoopAnalyses(managers.loops);
  builder.crossRegisterProxies(managers.loops, managers.functions, managers.call_graph, managers.modules);

  llvm::ModulePassManager& pipeline = managers.pipeline;
  if (!passes) {
    pipeline = builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2);
  } else if (llvm::Error error = builder.parsePassPipeline(pipeline, passes)) {
    fail<InternalError>("bad pass list: {}", llvm::toString(std::move(error)));
  }
  run_or_abandon(owner, [&] { pipeline.run(module, managers.modules); });
}

/// Leaves out the pass that turns the handles of textures and surfaces into names. Ours stay in registers,
/// and the pass may crash on any that was computed instead of loaded.
struct BackendPasses : llvm::legacy::PassManager {
  void add(llvm::Pass* pass) override {
    if (pass->getPassName() == "NVPTX Replace Image Handles") {
      delete pass;
    } else {
      PassManager::add(pass);
    }
  }
};

std::string select_instructions(llvm::Module& module, llvm::TargetMachine& machine) {
  struct Run {
    llvm::SmallString<0> text;
    llvm::raw_svector_ostream stream{text};
    BackendPasses passes;
  };
  auto run = std::make_unique<Run>();
  if (machine.addPassesToEmitFile(run->passes, run->stream, nullptr, llvm::CodeGenFileType::AssemblyFile)) {
    fail<InternalError>("the NVPTX back end cannot emit assembly");
  }
  run_or_abandon(run, [&] { run->passes.run(module); });
  return std::string(run->text);
}

}  // namespace

void initialize_llvm() {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    // The floors keep "Cannot select" from happening; this is for whatever they miss. The handler belongs to
    // our private copy of LLVM, so another LLVM in the process never sees it.
    llvm::install_fatal_error_handler(
        [](void*, const char* reason, bool) { throw BackendAbort(fmt::format("LLVM gave up: {}", reason)); });
  });
}

std::unique_ptr<llvm::Module> make_nvptx_module(llvm::LLVMContext& context, std::string_view name) {
  initialize_llvm();
  auto module = std::make_unique<llvm::Module>(name, context);
  module->setTargetTriple(llvm::Triple(triple));
  module->setDataLayout(module->getTargetTriple().computeDataLayout());
  return module;
}

std::string compile_nvptx(llvm::Module& module, const Target& target, const NvptxOptions& options) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (llvm::verifyModule(module, &stream)) fail<InternalError>("invalid LLVM IR: {}", text);

  const Diagnostics diagnostics(module.getContext());
  const int version = required_ptx_version(module, target);
  const auto machine = make_machine(target, version);
  if (options.link_libdevice && link_libdevice(module)) optimize(module, *machine, libdevice_passes);
  optimize(module, *machine, options.light_optimization ? clean_up_passes : nullptr);
  static auto& gate = *new SkipStrengthReduction;
  if (options.light_optimization) module.getContext().setOptPassGate(gate);
  if (options.stage == NvptxOptions::Stage::llvm) {
    module.print(stream, nullptr);
  } else {
    text = select_instructions(module, *machine);
    if (version > llvm_ptx_version) correct_head(text, target, version);
  }
  diagnostics.throw_errors();
  return text;
}

}  // namespace warpsmith::emit
