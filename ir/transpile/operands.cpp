#include "ir/transpile/operands.h"

#include "warpsmith/registry.h"

namespace warpsmith::ptx {

using Sort = Entity::Sort;

std::string plus(const std::string& pointer, std::int64_t offset) {
  return offset == 0 ? pointer : fmt::format("{} + {}", pointer, offset);
}

Literal Operands::literal(Node node) {
  const std::optional<Literal> literal = node.is(Kind::number) ? read_literal(node.text()) : std::nullopt;
  if (!literal) refuse(node, "expected a literal number");
  return *literal;
}

Displaced Operands::displaced(Node node) {
  if (node.is(Kind::address) && node.children().size() == 1) node = node.children()[0];
  if (!node.is(Kind::expression)) return {node};
  const Nodes parts = node.children();
  const std::string_view sign = parts[1].text();
  if (parts.size() != 3 || (sign != "+" && sign != "-") || !parts[0].is(Kind::name)) {
    refuse(node, "constant expressions are not evaluated");
  }
  const Literal offset = literal(parts[2]);
  const auto value = static_cast<std::int64_t>(sign == "+" ? offset.bits : 0 - offset.bits);
  if (offset.type != Literal::Type::integer || value != static_cast<std::int32_t>(value)) {
    refuse(parts[2], "an offset must be an integer of 32 bits");
  }
  return {parts[0], value};
}

Entity* Operands::base_entity(Node node) {
  while (node.is(Kind::address) || node.is(Kind::expression)) node = node.children()[0];
  return node.is(Kind::name) ? translation_.find(node.text()) : nullptr;
}

Entity& Operands::named(Node node, Sort sort, std::string_view what) {
  Entity* entity = node.is(Kind::name) ? translation_.find(node.text()) : nullptr;
  if (!entity || entity->sort != sort) refuse(node, "expected {}", what);
  entity->used = true;
  return *entity;
}

Register Operands::scalar_register(Node node) {
  constexpr size_t max_members = 1 << 20;
  const std::string_view name = node.text().substr(0, node.text().find('.'));
  const auto [symbol, member] = translation_.scopes.find(name);
  Entity* entity = node.is(Kind::name) ? translation_.entity(symbol) : nullptr;
  if (!entity || (entity->sort != Sort::scalar_register && entity->sort != Sort::register_family)) {
    refuse(node, "expected a declared register");
  }
  entity->used = true;
  if (member.empty()) return {entity->cpp, entity->layout.type};
  const std::uint64_t index = *integer_value(member);
  if (index >= max_members) refuse(node, "a register's number must be under {}", max_members);
  entity->members = std::max<size_t>(entity->members, index + 1);
  return {fmt::format("{}[{}]", entity->cpp, index), entity->layout.type};
}

std::string Operands::pointer(Node node) {
  const auto [base, offset] = displaced(node);
  Entity& entity = *base_entity(base);
  entity.used = true;
  if (entity.sort == Sort::module_array) return plus(fmt::format("fn.address({})", entity.cpp), offset);
  if (entity.sort == Sort::own_array) return plus(entity.cpp, offset);
  refuse(base, "the address of {} cannot be taken here", base.text());
}

std::string Operands::name(Node node) {
  const std::string_view text = node.text();
  const size_t dot = text.find('.');
  const Entity* entity = translation_.find(text.substr(0, dot));
  if (!entity) {
    if (text == "_") return "Operand::sink()";
    if (text == "WARP_SZ") return "32";
    if (!special_register(text)) refuse(node, "{} is not declared", text);
    return fmt::format("Operand::special(\"{}\")", text);
  }
  const bool is_register = entity->sort == Sort::scalar_register || entity->sort == Sort::register_family;
  if (!is_register && dot == std::string_view::npos) return pointer(node);
  const std::string whole = scalar_register(node).cpp;
  return dot == std::string_view::npos
             ? whole
             : fmt::format("Operand::part({}, \"{}\")", whole, text.substr(dot + 1));
}

std::string Operands::address(Node node) {
  const Nodes parts = node.children();
  const size_t count = parts.size();
  if (count == 0 || count > 3) refuse(node, "an address has one to three parts");
  if (count > 1) {
    // A tensor map, texture or surface, perhaps a sampler, and coordinates.
    const Node last = parts[count - 1];
    return fmt::format("Operand::address({}, {}std::vector<Operand>{{{}}})", any(parts[0]),
                       count == 3 ? any(parts[1]) + ", " : "",
                       last.is(Kind::vector) ? list(last.children()) : any(last));
  }
  const auto [base, offset] = displaced(node);
  if (!base.is(Kind::name)) refuse(base, "an address must start with a register or a variable");
  return offset == 0 ? fmt::format("Operand::address({})", name(base))
                     : fmt::format("Operand::address({}, {})", name(base), offset);
}

std::string Operands::expression(Node node) {
  const Nodes parts = node.children();
  if (parts.size() == 2 && parts[0].text() == "!") {
    return fmt::format("Operand::negated({})", scalar_register(parts[1]).cpp);
  }
  if (parts.size() == 3 && parts[1].text() == "|" && parts[0].is(Kind::name) && parts[2].is(Kind::name)) {
    return fmt::format("Operand::pair({}, {})", name(parts[0]), name(parts[2]));
  }
  if (!base_entity(node)) refuse(node, "constant expressions are not evaluated");
  return pointer(node);
}

std::string Operands::any(Node node) {
  switch (node.kind()) {
    case Kind::name:
      return name(node);
    case Kind::number:
      return cpp_literal(literal(node));
    case Kind::address:
      return address(node);
    case Kind::expression:
      return expression(node);
    case Kind::vector:
      return fmt::format("Operand::vector({{{}}})", list(node.children()));
    default:
      refuse(node, "a {} is no operand of this instruction", to_string(node.kind()));
  }
}

std::string Operands::list(Nodes nodes) {
  std::string text;
  for (const Node node : nodes) text += (text.empty() ? "" : ", ") + any(node);
  return text;
}

}  // namespace warpsmith::ptx
