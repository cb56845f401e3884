// Makes the symbols of a listing, and decides which of them may be renamed.
#pragma once

#include "ir/listing.h"

namespace warpsmith::ptx {

class SymbolMaker {
 public:
  SymbolMaker(Listing& listing, Interner& strings, Resolve resolve)
      : listing_(listing), strings_(strings), resolve_(resolve) {}

  /// Declares what is visible throughout the module.
  void open_module(const Module& module, const DiffOptions& options);
  /// Opens a scope, and declares the labels of the block, if one is given.
  void open_scope(Node block = {});
  void close_scope();

  /// Declares a name inside a function. `stem` overrides the one that its state space gives. Returns whether
  /// the declaration is still needed, as that of a scalar register in a function's body is not.
  bool declare(Node variable, Node declarator, bool in_body, std::string_view stem = {});
  /// Appends a use of a name, such as `%v1.x`, to the text of the listing's next line.
  void mention(std::string_view name, std::string& text);
  /// Likewise for the name in a declaration of a family, which is no name by itself.
  void mention_family(Node declarator, std::string& text);
  /// The symbol of a name, unless the name is plain text.
  SymbolId symbol_of(std::string_view name) const;
  /// Whether names declared now belong to a function.
  bool in_function() const { return depth_ > 0; }

 private:
  void pin_words(std::string_view text);
  void declare_module_level(Node statement);
  void share_with_sections(Node root);
  void declare_label(Node label);
  SymbolId add(Node statement, Node declarator, std::string_view stem);
  SymbolId member_of(SymbolId family, std::string_view digits);
  void keep(std::string_view name, std::string& text);

  Listing& listing_;
  Interner& strings_;
  const Resolve resolve_;
  Scopes scopes_;
  int depth_ = 0;
  /// The words of opaque statements, with and without their last digits.
  std::unordered_set<std::string_view> pinned_;
  std::unordered_set<std::string_view> kept_entries_;
  /// Debug sections name the labels and variables of functions, which then need module-wide names.
  std::unordered_map<std::string_view, SymbolId> named_in_sections_;
  std::unordered_map<std::uint32_t, SymbolId> family_by_declarator_;
  std::unordered_map<std::uint64_t, SymbolId> members_;
};

}  // namespace warpsmith::ptx
