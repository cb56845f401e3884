// The state that the parts of the transpiler share. Checking and emitting are one pass, so that they cannot
// disagree on what is supported.
#pragma once

#include <deque>

#include "base/fail.h"
#include "ir/symbols.h"
#include "ir/transpile/dialect.h"
#include "ir/variables.h"
#include "warpsmith/registry.h"

namespace warpsmith::ptx {

/// Thrown to give up on one statement.
struct Refusal {
  Node node;
  std::string reason;
};

template <class... Args>
[[noreturn]] void refuse(Node node, fmt::format_string<Args...> reason, Args&&... args) {
  throw Refusal{node, fmt::format(reason, std::forward<Args>(args)...)};
}

/// What a PTX name stands for in the program that is written.
struct Entity {
  enum class Sort {
    scalar_register,
    register_family,  ///< Numbered registers, the lanes of a vector register, or both.
    label,
    branch_targets,
    function,
    module_array,  ///< A builder::Symbol.
    own_array,     ///< A pointer to shared or local memory.
    parameter,
    slot,  ///< A `.param` variable of a call, or a result. It is local memory that LLVM dissolves.
  };

  Sort sort;
  Node node;
  std::string code;
  Layout layout = {};
  bool array = false;
  bool in_register = false;      ///< Of a parameter or a result: it is declared `.reg`.
  PtxType space = PtxType::ptr;  ///< Of an array.
  size_t index = 0;              ///< Of a parameter.
  size_t members = 0;            ///< Of a family: how many of them are needed.
  bool used = false;
  bool address_taken = false;  ///< Of a parameter.
  std::vector<Entity*> parts;  ///< The labels of a .branchtargets list; a function's parameters.
  std::vector<Entity*> results;

  bool is_register() const { return sort == Sort::scalar_register || sort == Sort::register_family; }
};

class Translation {
 public:
  Entity& add(Entity entity) { return entities_.emplace_back(std::move(entity)); }
  Entity& declare(std::string_view name, Entity entity) {
    scopes.declare(name, entities_.size());
    return add(std::move(entity));
  }
  Entity& declare_family(std::string_view stem, std::uint64_t count, Entity entity) {
    scopes.declare_family(stem, count, entities_.size());
    return add(std::move(entity));
  }
  Entity* entity(SymbolId symbol) { return symbol == no_symbol ? nullptr : &entities_[symbol]; }
  Entity* find(std::string_view name) { return entity(scopes.find(name).symbol); }

  /// Runs the translation of one statement, and notes a refusal.
  void attempt(const std::function<void()>& work) {
    try {
      work();
    } catch (Refusal& refusal) {
      refusals.push_back(std::move(refusal));
    }
  }

  Dialect dialect;
  Scopes scopes;
  Identifiers identifiers;
  std::optional<Target> target;
  std::vector<Refusal> refusals;

 private:
  std::deque<Entity> entities_;
};

/// The layout of a variable of a plain type and a known size; refuses all keywords beyond `allowed`.
Layout checked_layout(Node variable, Node declarator, std::string_view allowed);

/// The type of a pointer to a variable.
PtxType space_of(Node variable);

/// The integer types in which a result travels: its own, or for an array as many words as cover it.
std::vector<std::string_view> result_types(const Entity& result);

/// The statements that build a function's body through the handle `fn`, each line indented by four.
std::string translate_body(Translation& translation, Node definition, Entity& function);

}  // namespace warpsmith::ptx
