// The operands of instructions as C++ expressions.
#pragma once

#include "ir/transpile/translation.h"

namespace warpsmith::ptx {

struct Register {
  std::string cpp;
  std::string_view type;
};

/// `name`, `name+8` or `name-8`.
struct Displaced {
  Node base;
  std::int64_t offset = 0;
};

class Operands {
 public:
  explicit Operands(Translation& translation) : translation_(translation) {}

  /// Something that converts to builder::Operand.
  std::string any(Node node);
  /// All of them, between commas.
  std::string list(Nodes nodes);
  Register scalar_register(Node node);
  /// The entity that a name means, which is then marked as used.
  Entity& named(Node node, Entity::Sort sort, std::string_view what);
  /// The entity at the base of a name, an address or a sum, if there is one.
  Entity* base_entity(Node node);
  /// A builder::Value that points where `array` or `array+8` does.
  std::string pointer(Node node);

  static Displaced displaced(Node node);
  static Literal literal(Node node);

 private:
  std::string name(Node node);
  std::string address(Node node);
  std::string expression(Node node);

  Translation& translation_;
};

/// "p + 8", or "p".
std::string plus(const std::string& pointer, std::int64_t offset);

}  // namespace warpsmith::ptx
