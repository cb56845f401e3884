// Parses CUDA with Clang and collects the asm statements of its device code. The tree is walked by hand,
// because Clang's visitor and matcher templates are very slow to compile.
#include "tools/audit/frontend.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Tooling/JSONCompilationDatabase.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/CommandLine.h>

#include "tools/audit/storage.h"
#include "tools/audit/toolkit.h"
#include "warpsmith/error.h"

namespace warpsmith::audit {
namespace {

using llvm::dyn_cast;

Location locate(const clang::SourceManager& sources, clang::SourceLocation place) {
  if (place.isInvalid()) return {};
  const auto [id, offset] = sources.getDecomposedLoc(place);
  const clang::OptionalFileEntryRef file = sources.getFileEntryRefForID(id);
  if (!file) return {};
  return {sources.getFileManager().getCanonicalName(*file).str(), offset, sources.getLineNumber(id, offset),
          sources.getColumnNumber(id, offset)};
}

/// Decides which text is the user's.
struct Scope {
  const clang::SourceManager& sources;
  bool system_headers;
  std::string_view lenient_header;

  bool is_lenient(clang::SourceLocation place) const {
    for (place = sources.getFileLoc(place); place.isValid();
         place = sources.getIncludeLoc(sources.getFileID(place))) {
      if (std::string_view(sources.getFilename(place)) == lenient_header) return true;
    }
    return false;
  }

  bool holds(clang::SourceLocation place) const {
    if (place.isInvalid() || is_lenient(place)) return false;
    if (system_headers || !sources.isInSystemHeader(place)) return true;
    // A toolkit header named on the command line may have been included before it is reached as a file.
    return sources.getFileEntryForID(sources.getFileID(place)) ==
           sources.getFileEntryForID(sources.getMainFileID());
  }
};

bool is_marked(const clang::FunctionDecl& function, clang::attr::Kind kind) {
  return llvm::any_of(function.attrs(), [&](const clang::Attr* attribute) {
    return attribute->getKind() == kind && !attribute->isImplicit();
  });
}

/// Follows nvcc, for which an unmarked lambda runs where its enclosing function does.
bool runs_on_device(const clang::FunctionDecl& function) {
  if (is_marked(function, clang::attr::CUDADevice) || is_marked(function, clang::attr::CUDAGlobal))
    return true;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  if (!method || !method->getParent()->isLambda() || is_marked(function, clang::attr::CUDAHost)) return false;
  const auto* outer = llvm::dyn_cast_or_null<clang::FunctionDecl>(function.getParentFunctionOrMethod());
  return outer && runs_on_device(*outer);
}

class Collector {
 public:
  Collector(const clang::ASTContext& context, Scope scope, TranslationUnit& unit)
      : context_(context),
        sources_(context.getSourceManager()),
        scope_(scope),
        sites_(unit.sites),
        events_(unit.functions) {}

  void run() {
    visit(context_.getTranslationUnitDecl());
    llvm::DenseSet<const clang::FunctionDecl*> compiled;
    while (!roots_.empty()) {
      const clang::FunctionDecl* function = roots_.pop_back_val();
      if (compiled.insert(function).second) roots_.append(callees_[function]);
    }
    for (Site& site : sites_) {
      if (site.reach == Site::Reach::unused && compiled.contains(functions_[site.function])) {
        site.reach = Site::Reach::compiled;
      }
    }
  }

 private:
  void visit(const clang::Decl* declaration) {
    if (!declaration) return;
    if (const auto* function = dyn_cast<clang::FunctionDecl>(declaration)) {
      const clang::FunctionDecl* definition = nullptr;
      const clang::Stmt* body = function->getBody(definition);
      if (!body || !scope_.holds(sources_.getFileLoc(body->getBeginLoc()))) return;
      if (!seen_.insert(definition).second) return;
      if (runs_on_device(*definition)) visit_body(*definition, body);
      // Lambdas and local classes.
      for (const clang::Decl* inner : definition->decls()) visit(inner);
    } else if (const auto* functions = dyn_cast<clang::FunctionTemplateDecl>(declaration)) {
      visit_template(*functions);
    } else if (const auto* classes = dyn_cast<clang::ClassTemplateDecl>(declaration)) {
      visit_template(*classes);
    } else if (const auto* befriended = dyn_cast<clang::FriendDecl>(declaration)) {
      visit(befriended->getFriendDecl());
    } else if (const auto* members = dyn_cast<clang::DeclContext>(declaration)) {
      if (!seen_.insert(declaration).second) return;
      for (const clang::Decl* inner : members->decls()) visit(inner);
    }
  }

  template <class Template>
  void visit_template(const Template& declaration) {
    visit(declaration.getTemplatedDecl());
    if (!seen_.insert(declaration.getCanonicalDecl()).second) return;
    for (const auto* specialization : declaration.specializations()) visit(specialization);
  }

  void visit_body(const clang::FunctionDecl& function, const clang::Stmt* body) {
    const clang::FunctionDecl* key = function.getCanonicalDecl();
    functions_.push_back(key);
    const bool pattern = function.isDependentContext();
    const bool external =
        !function.isInlined() && !function.isTemplateInstantiation() && function.isExternallyVisible();
    if (!pattern && (external || is_marked(function, clang::attr::CUDAGlobal))) roots_.push_back(key);

    addresses_.reset();
    if (!pattern) {
      for (const clang::ParmVarDecl* parameter : function.parameters()) {
        events_[key].parameters.push_back(parameter->getType()->isPointerOrReferenceType() ? parameter
                                                                                           : nullptr);
      }
    }

    // An explicit stack, since generated code nests expressions deeply.
    llvm::SmallVector<std::pair<const clang::Stmt*, Site::Reach>> pending = {
        {body, pattern ? Site::Reach::pattern : Site::Reach::unused}};
    while (!pending.empty()) {
      const auto [statement, reach] = pending.pop_back_val();
      if (const auto* lambda = dyn_cast<clang::LambdaExpr>(statement)) {
        if (reach == Site::Reach::unused) callees_[key].push_back(lambda->getCallOperator());
        continue;
      }
      const std::size_t sites = sites_.size();
      if (const auto* assembly = dyn_cast<clang::GCCAsmStmt>(statement)) record(*assembly, function, reach);
      if (reach == Site::Reach::unused && sites < sites_.size()) {
        events_[key].events.push_back({.kind = Event::Kind::statement, .site = sites});
      } else if (reach == Site::Reach::unused) {
        note_event(*statement, events_[key].events);
      }
      if (const clang::FunctionDecl* callee = named_function(*statement);
          callee && reach == Site::Reach::unused) {
        callees_[key].push_back(callee->getCanonicalDecl());
      }
      const clang::Stmt* dead = pattern ? nullptr : dead_branch(*statement);
      const std::size_t first = pending.size();
      for (const clang::Stmt* child : statement->children()) {
        if (child) pending.emplace_back(child, child == dead ? Site::Reach::dead : reach);
      }
      std::reverse(pending.begin() + first, pending.end());
    }
  }

  void note_event(const clang::Stmt& statement, std::vector<Event>& events) const {
    if (const auto* cast = dyn_cast<clang::ImplicitCastExpr>(&statement)) {
      if (cast->getCastKind() != clang::CK_LValueToRValue || !cast->getType()->isArithmeticType()) return;
      const clang::SourceLocation place = sources_.getFileLoc(cast->getBeginLoc());
      // The inputs of an asm statement are read by its instructions, which the rule looks at.
      if (asm_inputs_.contains(cast)) return;
      events.push_back({.kind = Event::Kind::read,
                        .places = {place_of(*cast, context_)},
                        .line = sources_.getSpellingLineNumber(place)});
    } else if (const auto* call = dyn_cast<clang::CallExpr>(&statement); call && call->getDirectCallee()) {
      const clang::FunctionDecl* callee = call->getDirectCallee();
      Event& event =
          events.emplace_back(Event{.kind = Event::Kind::call, .callee = callee->getCanonicalDecl()});
      event.named_wait = callee->getIdentifier() && callee->getName().contains_insensitive("wait");
      // The object of a member operator is among the arguments, and not among the parameters.
      const bool has_object =
          llvm::isa<clang::CXXOperatorCallExpr>(call) && llvm::isa<clang::CXXMethodDecl>(callee);
      for (unsigned i = has_object ? 1 : 0; i < call->getNumArgs(); ++i)
        event.places.push_back(place_of(*call->getArg(i), context_));
    }
  }

  static const clang::FunctionDecl* named_function(const clang::Stmt& statement) {
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(&statement)) return name->getDecl()->getAsFunction();
    if (const auto* member = dyn_cast<clang::MemberExpr>(&statement)) {
      return member->getMemberDecl()->getAsFunction();
    }
    const auto* construction = dyn_cast<clang::CXXConstructExpr>(&statement);
    return construction ? construction->getConstructor() : nullptr;
  }

  const clang::Stmt* dead_branch(const clang::Stmt& statement) const {
    const auto* branch = dyn_cast<clang::IfStmt>(&statement);
    const clang::Expr* condition = branch ? branch->getCond() : nullptr;
    bool value = false;
    if (!condition || condition->isValueDependent() ||
        !condition->EvaluateAsBooleanCondition(value, context_)) {
      return nullptr;
    }
    return value ? branch->getElse() : branch->getThen();
  }

  void record(const clang::GCCAsmStmt& statement, const clang::FunctionDecl& function, Site::Reach reach) {
    const clang::SourceLocation keyword = sources_.getSpellingLoc(statement.getAsmLoc());
    if (!scope_.holds(keyword) || is_clang_header(locate(sources_, keyword).file)) return;
    // Text that is computed from template parameters is only known in the instantiations.
    bool dependent = statement.getAsmStringExpr()->isValueDependent();
    for (unsigned i = 0; i < statement.getNumOutputs(); ++i) {
      dependent |= statement.getOutputConstraintExpr(i)->isValueDependent();
    }
    for (unsigned i = 0; i < statement.getNumInputs(); ++i) {
      dependent |= statement.getInputConstraintExpr(i)->isValueDependent();
    }
    for (unsigned i = 0; i < statement.getNumClobbers(); ++i) {
      dependent |= statement.getClobberExpr(i)->isValueDependent();
    }
    if (dependent) return;

    if (!addresses_) addresses_.emplace(function);
    Site& site = sites_.emplace_back();
    site.location = locate(sources_, sources_.getFileLoc(statement.getAsmLoc()));
    site.keyword = locate(sources_, keyword);
    site.closing = locate(sources_, sources_.getSpellingLoc(statement.getRParenLoc()));
    site.text = statement.getAsmString();
    site.basic = statement.isSimple();
    site.is_volatile = statement.isVolatile();
    site.clobber_count = statement.getNumClobbers();
    site.label_count = statement.getNumLabels();
    site.output_count = statement.getNumOutputs();
    site.function = functions_.size() - 1;
    site.in_kernel = is_marked(function, clang::attr::CUDAGlobal);
    site.reach = reach;
    for (unsigned i = 0; i < statement.getNumClobbers(); ++i) {
      site.clobbers_memory |= statement.getClobber(i) == "memory";
    }
    for (unsigned i = 0; i < statement.getNumOutputs(); ++i) {
      site.operands.push_back(describe(statement.getOutputConstraint(i), statement.getOutputName(i),
                                       *statement.getOutputConstraintExpr(i), *statement.getOutputExpr(i)));
    }
    for (unsigned i = 0; i < statement.getNumInputs(); ++i) {
      site.operands.push_back(describe(statement.getInputConstraint(i), statement.getInputName(i),
                                       *statement.getInputConstraintExpr(i), *statement.getInputExpr(i)));
      asm_inputs_.insert(statement.getInputExpr(i));
    }
  }

  Operand describe(std::string constraint, llvm::StringRef name, const clang::Expr& written,
                   const clang::Expr& value) const {
    Operand operand{std::move(constraint), name.str(),
                    locate(sources_, sources_.getSpellingLoc(written.getBeginLoc()))};
    if (value.isTypeDependent() || value.containsErrors()) return operand;
    operand.place = place_of(value, context_);
    operand.address = addresses_->trace(value);
    clang::QualType type = value.getType();
    if (type->isArrayType()) type = context_.getArrayDecayedType(type);
    if (type->isFunctionType()) type = context_.getPointerType(type);
    if (type->isPlaceholderType() || type->isIncompleteType() || type->isUndeducedType()) return operand;

    operand.type_name = type.getUnqualifiedType().getAsString(context_.getPrintingPolicy());
    operand.type = type->isIntegralOrEnumerationType()              ? Operand::Type::integer
                   : type->isRealFloatingType()                     ? Operand::Type::floating
                   : type->isPointerType() || type->isNullPtrType() ? Operand::Type::pointer
                                                                    : Operand::Type::other;
    if (operand.type != Operand::Type::other) operand.bits = context_.getTypeSize(type);
    if (value.isValueDependent()) return operand;
    clang::Expr::EvalResult result;
    if (operand.constraint == "n" && value.EvaluateAsInt(result, context_)) {
      llvm::SmallString<24> digits;
      result.Val.getInt().toString(digits);
      operand.constant = digits.str().str();
    } else if (operand.constraint == "C") {
      operand.constant = constant_string(value);
    }
    return operand;
  }

  /// The characters of the constant array that an operand names.
  std::optional<std::string> constant_string(const clang::Expr& value) const {
    const clang::Expr* inner = value.IgnoreParenImpCasts();
    const auto* name = dyn_cast<clang::DeclRefExpr>(inner);
    const auto* variable = name ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
    if (const clang::Expr* initializer = variable ? variable->getAnyInitializer() : nullptr) {
      inner = initializer->IgnoreParenImpCasts();
    }
    const auto* literal = dyn_cast<clang::StringLiteral>(inner);
    if (!literal || literal->getCharByteWidth() != 1) return std::nullopt;
    return literal->getString().str();
  }

  const clang::ASTContext& context_;
  const clang::SourceManager& sources_;
  Scope scope_;
  std::vector<Site>& sites_;
  std::map<const void*, Function>& events_;
  std::optional<AddressTracer> addresses_;  // Of the current function, once it has an asm statement.
  llvm::DenseSet<const clang::Decl*> seen_;
  llvm::DenseSet<const clang::Expr*> asm_inputs_;
  std::vector<const clang::FunctionDecl*> functions_;
  llvm::SmallVector<const clang::FunctionDecl*> roots_;
  llvm::DenseMap<const clang::FunctionDecl*, llvm::SmallVector<const clang::FunctionDecl*, 0>> callees_;
};

class Consumer : public clang::ASTConsumer {
 public:
  Consumer(Scope scope, TranslationUnit& unit) : scope_(scope), unit_(unit) {}
  void HandleTranslationUnit(clang::ASTContext& context) override { Collector(context, scope_, unit_).run(); }

 private:
  Scope scope_;
  TranslationUnit& unit_;
};

class SkipRecorder : public clang::PPCallbacks {
 public:
  SkipRecorder(Scope scope, TranslationUnit& unit) : scope_(scope), unit_(unit) {}
  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation /*endif*/) override {
    if (scope_.sources.isInSystemHeader(range.getBegin())) return;
    unit_.skipped.push_back(
        {locate(scope_.sources, range.getBegin()), scope_.sources.getFileOffset(range.getEnd())});
  }

 private:
  Scope scope_;
  TranslationUnit& unit_;
};

class Action : public clang::ASTFrontendAction {
 public:
  Action(const ParseRequest& request, TranslationUnit& unit) : request_(request), unit_(unit) {}

 private:
  bool BeginInvocation(clang::CompilerInstance& compiler) override {
    clang::FileManager& files = compiler.getFileManager();
    for (const VirtualFile& file : request_.virtual_files) {
      compiler.getSourceManager().overrideFileContents(
          files.getVirtualFileRef(file.path, static_cast<off_t>(file.text.size()), 0),
          llvm::MemoryBufferRef(file.text, file.path));
    }
    return true;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    const Scope scope{compiler.getSourceManager(), request_.system_headers, request_.lenient_header};
    compiler.getPreprocessor().addPPCallbacks(std::make_unique<SkipRecorder>(scope, unit_));
    return std::make_unique<Consumer>(scope, unit_);
  }

  const ParseRequest& request_;
  TranslationUnit& unit_;
};

class Diagnostics : public clang::DiagnosticConsumer {
 public:
  Diagnostics(const ParseRequest& request, TranslationUnit& unit) : request_(request), unit_(unit) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    if (level < clang::DiagnosticsEngine::Error) return;
    Location location;
    if (diagnostic.hasSourceManager() && diagnostic.getLocation().isValid()) {
      const clang::SourceManager& sources = diagnostic.getSourceManager();
      if (level == clang::DiagnosticsEngine::Error &&
          Scope{sources, true, request_.lenient_header}.is_lenient(diagnostic.getLocation()))
        return;
      location = locate(sources, sources.getFileLoc(diagnostic.getLocation()));
    }
    switch (diagnostic.getID()) {
      // After each of these the statement is still in the tree.
      case clang::diag::err_asm_invalid_escape:
      case clang::diag::err_asm_invalid_operand_number:
      case clang::diag::err_asm_unknown_symbolic_operand_name:
      case clang::diag::err_asm_invalid_input_constraint:
      case clang::diag::err_asm_invalid_output_constraint:
        return;
      case clang::diag::err_shared_var_init:
        unit_.refused_shared.push_back(std::move(location));
        return;
      default:
        llvm::SmallString<128> message;
        diagnostic.FormatDiagnostic(message);
        unit_.failures.push_back({std::move(location), message.str().str()});
    }
  }

 private:
  const ParseRequest& request_;
  TranslationUnit& unit_;
};

}  // namespace

TranslationUnit parse_cuda(const ParseRequest& request) {
  TranslationUnit unit;
  // This file system has a working directory of its own, so threads do not share the process's.
  const llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk = llvm::vfs::createPhysicalFileSystem();
  if (const std::error_code error = disk->setCurrentWorkingDirectory(request.directory)) {
    unit.failures.push_back({{}, "cannot enter " + request.directory + ": " + error.message()});
    return unit;
  }
  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), disk);
  Diagnostics diagnostics(request, unit);
  clang::tooling::ToolInvocation invocation(request.command, std::make_unique<Action>(request, unit),
                                            files.get());
  invocation.setDiagnosticConsumer(&diagnostics);
  if (!invocation.run() && unit.failures.empty()) unit.failures.push_back({{}, "Clang did not run"});
  return unit;
}

std::vector<CompileCommand> read_compile_commands(const std::string& path) {
  std::string error;
  const auto database = clang::tooling::JSONCompilationDatabase::loadFromFile(
      path, error, clang::tooling::JSONCommandLineSyntax::Gnu);
  if (!database) throw InvalidInput("cannot read " + path + ": " + error);
  std::vector<CompileCommand> commands;
  for (const clang::tooling::CompileCommand& command : database->getAllCompileCommands()) {
    commands.push_back({command.Directory, command.Filename, command.CommandLine});
  }
  return commands;
}

std::vector<std::string> split_arguments(std::string_view text) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

}  // namespace warpsmith::audit
