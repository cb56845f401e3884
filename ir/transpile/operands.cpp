#include "ir/transpile/operands.h"

#include "ir/instructions.h"

namespace warpsmith::ptx {

using Sort = Entity::Sort;

std::string plus(const std::string& pointer, std::int64_t offset) {
  return offset == 0 ? pointer : fmt::format("{} + {}", pointer, offset);
}

Displaced Operands::displaced(Node node) {
  const std::optional<Displaced> place = ptx::displaced(node);
  if (!place || place->offset != static_cast<std::int32_t>(place->offset)) {
    refuse(node, "an offset must be a constant integer of 32 bits");
  }
  return *place;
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

Register Operands::scalar_register(const Element& element) {
  constexpr size_t max_members = 1 << 20;
  const Node node = element.node;
  const std::string_view name = node.text().substr(0, node.text().find('.'));
  const auto [symbol, member] = translation_.scopes.find(name);
  Entity* entity = node.is(Kind::name) ? translation_.entity(symbol) : nullptr;
  if (!entity || !entity->is_register()) refuse(node, "expected a declared register");
  entity->used = true;
  if (entity->sort == Sort::scalar_register) return {entity->code, entity->layout.type};

  const std::uint64_t lanes = entity->layout.lanes;
  const std::string_view component = node.text().substr(std::min(name.size() + 1, node.text().size()));
  const std::optional<size_t> lane = lanes == 1 ? 0 : element.lane ? element.lane : lane_named(component);
  if (!lane || *lane >= lanes) refuse(node, "expected one of the {} components of {}", lanes, name);
  const std::uint64_t number = integer_value(member).value_or(0);
  if (number >= max_members) refuse(node, "a register's number must be under {}", max_members);
  entity->members = std::max<size_t>(entity->members, (number + 1) * lanes);
  return {fmt::format("{}[{}]", entity->code, number * lanes + *lane), entity->layout.type};
}

std::vector<Element> Operands::elements(Node node) {
  std::vector<Element> found;
  const Entity* entity = node.is(Kind::name) ? translation_.find(node.text()) : nullptr;
  if (node.is(Kind::vector)) {
    for (const Node part : node.children()) found.emplace_back(part);
  } else if (entity && entity->is_register() && entity->layout.lanes > 1) {
    for (size_t lane = 0; lane < entity->layout.lanes; ++lane) found.emplace_back(node, lane);
  } else {
    found.emplace_back(node);
  }
  return found;
}

std::vector<registry::Argument> Operands::arguments(Node instruction) {
  return arguments_of(instruction, [&](std::string_view name) -> std::optional<registry::Argument> {
    const Entity* entity = translation_.find(name);
    if (!entity) return std::nullopt;
    if (!entity->is_register()) return registry::Argument{.type = entity->space, .leaf = 0};
    return register_argument(parse_type(entity->layout.type).value_or(PtxType::b32), entity->layout.lanes);
  });
}

std::string Operands::pointer(Node node) {
  const auto [base, offset] = displaced(node);
  Entity* entity = base_entity(base);
  if (!entity || (entity->sort != Sort::module_array && entity->sort != Sort::own_array)) {
    refuse(base, "the address of {} cannot be taken here", format(base));
  }
  entity->used = true;
  return plus(entity->sort == Sort::own_array ? entity->code : fmt::format("fn.address({})", entity->code),
              offset);
}

std::string Operands::composite(std::string_view kind, std::string_view parts) const {
  return fmt::format("{}({})", dialect_.member("Operand", kind), parts);
}

std::string Operands::name(Node node) {
  const std::string_view text = node.text();
  const size_t dot = text.find('.');
  const Entity* entity = translation_.find(text.substr(0, dot));
  if (!entity) {
    if (text == "_") return composite("sink", "");
    if (!special_register(text)) refuse(node, "{} is not declared", text);
    return composite("special", fmt::format("\"{}\"", text));
  }
  if (!entity->is_register() && dot == std::string_view::npos) return pointer(node);
  if (entity->layout.lanes > 1 && dot == std::string_view::npos) {
    std::string lanes;
    for (const Element& element : elements(node))
      lanes += (lanes.empty() ? "" : ", ") + scalar_register(element).code;
    return dialect_.vector(lanes);
  }
  const std::string whole = scalar_register(node).code;
  return dot == std::string_view::npos || entity->layout.lanes > 1
             ? whole
             : composite("part", fmt::format("{}, \"{}\"", whole, text.substr(dot + 1)));
}

std::string Operands::address(Node node) {
  const Nodes parts = node.children();
  const size_t count = parts.size();
  if (count == 0 || count > 3) refuse(node, "the builder's addresses have one to three parts");
  if (count > 1) {
    // A tensor map, texture or surface, perhaps a sampler, and coordinates.
    std::string coordinates;
    for (const Element& element : elements(parts[count - 1])) {
      if (!coordinates.empty()) coordinates += ", ";
      coordinates += element.lane ? scalar_register(element).code : any(element.node);
    }
    return composite("address",
                     fmt::format("{}, {}{}{}", any(parts[0]), count == 3 ? any(parts[1]) + ", " : "",
                                 dialect_.either("std::vector<Operand>", ""), dialect_.list(coordinates)));
  }
  const auto [base, offset] = displaced(node);
  if (!base.is(Kind::name)) refuse(base, "an address must start with a register or a variable");
  return composite("address", offset == 0 ? name(base) : fmt::format("{}, {}", name(base), offset));
}

std::string Operands::expression(Node node) {
  const Nodes parts = node.children();
  if (parts.size() == 2 && parts[0].text() == "!") {
    return composite("negated", scalar_register(parts[1]).code);
  }
  if (parts.size() == 3 && parts[1].text() == "|" && parts[2].is(Kind::name)) {
    return composite("pair", any(parts[0]) + ", " + name(parts[2]));
  }
  if (!base_entity(node)) refuse(node, "{} is no constant that PTX can evaluate", format(node));
  return pointer(node);
}

std::string Operands::any(Node node) {
  if (const std::optional<Literal> literal = evaluate(node)) return dialect_.literal(*literal, floating_);
  switch (node.kind()) {
    case Kind::name:
      return name(node);
    case Kind::number:
      refuse(node, "{} is no number", node.text());
    case Kind::address:
      return address(node);
    case Kind::expression:
      return expression(node);
    case Kind::vector:
      return dialect_.vector(list(node.children()));
    default:
      refuse(node, "a {} is no operand of this instruction", to_string(node.kind()));
  }
}

std::string Operands::of(Node instruction) {
  const std::string opcode = instruction.opcode();
  floating_ = has_modifier(opcode, "f32") || has_modifier(opcode, "f64");
  return list(instruction.operands());
}

std::string Operands::list(Nodes nodes) {
  std::string text;
  for (const Node node : nodes) text += (text.empty() ? "" : ", ") + any(node);
  return text;
}

}  // namespace warpsmith::ptx
