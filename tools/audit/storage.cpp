#include "tools/audit/storage.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>

namespace warpsmith::audit {
namespace {

using llvm::dyn_cast;
using Space = Address::Space;
using Form = Address::Form;

constexpr int max_depth = 64;

const clang::VarDecl* variable_named(const clang::Stmt* statement) {
  const auto* name = dyn_cast<clang::DeclRefExpr>(statement);
  return name ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
}

/// Whether a variable that is a direct part of this statement is only read, or added to.
bool keeps_origin(const clang::Stmt& statement) {
  if (const auto* cast = dyn_cast<clang::CastExpr>(&statement))
    return cast->getCastKind() == clang::CK_LValueToRValue;
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(&statement)) return unary->isIncrementDecrementOp();
  const auto* binary = dyn_cast<clang::BinaryOperator>(&statement);
  return binary && (binary->getOpcode() == clang::BO_AddAssign || binary->getOpcode() == clang::BO_SubAssign);
}

Space space_named(llvm::StringRef name) {
  return name == "shared"     ? Space::shared
         : name == "global"   ? Space::global
         : name == "local"    ? Space::local
         : name == "constant" ? Space::constant
                              : Space::unknown;
}

}  // namespace

Place place_of(const clang::Expr& expression, const clang::ASTContext& context) {
  const clang::Expr* inner = expression.IgnoreParenImpCasts();
  if (const clang::VarDecl* variable = variable_named(inner)) return {variable};
  Place place;
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(inner)) {
    place = place_of(*element->getBase(), context);
    clang::Expr::EvalResult index;
    const bool known =
        !element->getIdx()->isValueDependent() && element->getIdx()->EvaluateAsInt(index, context);
    place.path.push_back(known ? index.Val.getInt().tryExtValue() : std::nullopt);
  } else if (const auto* member = dyn_cast<clang::MemberExpr>(inner)) {
    const auto* field = dyn_cast<clang::FieldDecl>(member->getMemberDecl());
    if (!field) return {};
    place = place_of(*member->getBase(), context);
    place.path.emplace_back(field->getFieldIndex());
  }
  return place;
}

AddressTracer::AddressTracer(const clang::FunctionDecl& function) : function_(function) {
  for (llvm::SmallVector<const clang::Stmt*> pending = {function.getBody()}; !pending.empty();) {
    const clang::Stmt* statement = pending.pop_back_val();
    for (const clang::Stmt* child : statement->children()) {
      if (!child) continue;
      if (variable_named(child) && !keeps_origin(*statement)) assigned_.insert(variable_named(child));
      pending.push_back(child);
    }
  }
}

Address AddressTracer::trace(const clang::Expr& expression, int depth) const {
  if (depth == max_depth || expression.isTypeDependent()) return {};
  Address address = follow(*expression.IgnoreParens(), depth + 1);
  const clang::QualType type = expression.getType();
  if (address.form == Form::generic && type->isIntegerType() &&
      function_.getASTContext().getTypeSize(type) < 64) {
    address.form = Form::truncated;
  }
  return address;
}

Address AddressTracer::follow(const clang::Expr& expression, int depth) const {
  const clang::QualType type = expression.getType();
  if (type->isArrayType()) return {Form::generic, memory_of(expression, depth)};
  if (const auto* cast = dyn_cast<clang::CastExpr>(&expression)) return trace(*cast->getSubExpr(), depth);
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(&expression);
      unary && unary->getOpcode() == clang::UO_AddrOf) {
    return {Form::generic, memory_of(*unary->getSubExpr(), depth)};
  }
  if (const auto* sum = dyn_cast<clang::BinaryOperator>(&expression); sum && sum->isAdditiveOp()) {
    const Address left = trace(*sum->getLHS(), depth);
    const Address right = trace(*sum->getRHS(), depth);
    // The difference of two addresses is none.
    if (right.form == Form::unknown) return left;
    return left.form == Form::unknown && sum->getOpcode() == clang::BO_Add ? right : Address();
  }
  if (const auto* call = dyn_cast<clang::CallExpr>(&expression); call && call->getNumArgs() == 1) {
    const clang::FunctionDecl* callee = call->getDirectCallee();
    llvm::StringRef name = callee && callee->getIdentifier() ? callee->getName() : "";
    if (name.consume_front("__cvta_generic_to_") && space_named(name) != Space::unknown) {
      const Space memory = trace(*call->getArg(0), depth).memory;
      return {Form::converted, memory == Space::unknown ? space_named(name) : memory, space_named(name)};
    }
  }
  if (const clang::VarDecl* variable = variable_named(&expression)) {
    // A pointer that an asm statement or an assignment has set may hold an address of any form.
    if (variable->getDeclContext() == &function_ && assigned_.contains(variable) &&
        !variable->getType().isConstQualified()) {
      return {};
    }
    if (llvm::isa<clang::ParmVarDecl>(variable)) {
      const bool from_host =
          variable->getDeclContext() == &function_ && function_.hasAttr<clang::CUDAGlobalAttr>();
      if (type->isPointerType() && from_host) return {Form::generic, Space::global};
    } else if (variable->getDeclContext() == &function_ && variable->getInit()) {
      return trace(*variable->getInit(), depth);
    }
  }
  return type->isPointerType() ? Address{Form::generic} : Address();
}

Space AddressTracer::memory_of(const clang::Expr& object, int depth) const {
  const clang::Expr* inner = object.IgnoreParenImpCasts();
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(inner))
    return trace(*element->getBase(), depth).memory;
  if (const auto* member = dyn_cast<clang::MemberExpr>(inner); member && depth < max_depth) {
    if (member->getMemberDecl()->getType()->isReferenceType()) return Space::unknown;
    return member->isArrow() ? trace(*member->getBase(), depth).memory
                             : memory_of(*member->getBase(), depth + 1);
  }
  const clang::VarDecl* variable = variable_named(inner);
  if (!variable || variable->getType()->isReferenceType()) return Space::unknown;
  if (variable->hasAttr<clang::CUDASharedAttr>()) return Space::shared;
  if (const auto* constant = variable->getAttr<clang::CUDAConstantAttr>()) {
    return constant->isImplicit() ? Space::unknown : Space::constant;
  }
  if (variable->hasAttr<clang::CUDADeviceAttr>()) return Space::global;
  // A variable of a class may be a shared one whose keyword was blanked for Clang.
  const bool plain = variable->getType()->getBaseElementTypeUnsafe()->isScalarType();
  return plain && variable->isLocalVarDecl() && variable->hasLocalStorage() ? Space::local : Space::unknown;
}

}  // namespace warpsmith::audit
