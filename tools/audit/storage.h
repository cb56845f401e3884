// What Clang's tree says about the variable that an expression names, and about where an address points.
#pragma once

#include <clang/AST/Expr.h>
#include <llvm/ADT/DenseSet.h>

#include "tools/audit/frontend.h"

namespace warpsmith::audit {

/// The variable, or the element or member of one, that an expression names.
Place place_of(const clang::Expr& expression, const clang::ASTContext& context);

/// Follows the addresses in one function back to their sources.
class AddressTracer {
 public:
  explicit AddressTracer(const clang::FunctionDecl& function);

  Address trace(const clang::Expr& expression, int depth = 0) const;

 private:
  Address follow(const clang::Expr& expression, int depth) const;
  Address::Space memory_of(const clang::Expr& object, int depth) const;

  const clang::FunctionDecl& function_;
  /// The variables that may get another value than their first, other than by adding to it.
  llvm::DenseSet<const clang::Decl*> assigned_;
};

}  // namespace warpsmith::audit
