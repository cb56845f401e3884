// The operands of instructions as expressions of the builder.
#pragma once

#include "ir/arguments.h"
#include "ir/transpile/translation.h"

namespace warpsmith::ptx {

struct Register {
  std::string code;
  std::string_view type;
};

/// A scalar operand, or one lane of an operand that names a whole vector register.
struct Element {
  Element(Node node, std::optional<size_t> lane = std::nullopt) : node(node), lane(lane) {}

  Node node;
  std::optional<size_t> lane;
};

class Operands {
 public:
  explicit Operands(Translation& translation) : translation_(translation), dialect_(translation.dialect) {}

  /// All of an instruction's operands, between commas.
  std::string of(Node instruction);
  Register scalar_register(const Element& element);
  /// Those of a vector, or else the operand itself.
  std::vector<Element> elements(Node node);
  /// The entity that a name means, which is then marked as used.
  Entity& named(Node node, Entity::Sort sort, std::string_view what);
  /// The entity at the base of a name, an address or a sum, if there is one.
  Entity* base_entity(Node node);
  /// A builder::Value that points where `array` or `array+8` does.
  std::string pointer(Node node);
  /// The operands as the builder will describe them to the registry.
  std::vector<registry::Argument> arguments(Node instruction);

  static Displaced displaced(Node node);

 private:
  /// Something that converts to builder::Operand.
  std::string any(Node node);
  std::string list(Nodes nodes);
  std::string composite(std::string_view kind, std::string_view parts) const;
  std::string name(Node node);
  std::string address(Node node);
  std::string expression(Node node);

  Translation& translation_;
  const Dialect& dialect_;
  bool floating_ = false;  ///< Whether the current instruction names a type of floating point.
};

/// "p + 8", or "p".
std::string plus(const std::string& pointer, std::int64_t offset);

}  // namespace warpsmith::ptx
