#include "ir/arguments.h"

#include "ir/constants.h"

namespace warpsmith::ptx {
namespace {

using registry::Argument;
using registry::Number;

Argument unknown() { return {.kind = Argument::Kind::unknown}; }

Argument named(std::string_view name, const Declared& declared) {
  if (name == "_") return {.kind = Argument::Kind::sink};
  const size_t dot = name.find('.');
  std::optional<Argument> whole = declared(name.substr(0, dot));
  if (!whole && special_register(name)) return {.kind = Argument::Kind::special, .text = std::string(name)};
  if (!whole) return unknown();
  if (dot == std::string_view::npos || whole->kind == Argument::Kind::unknown) return *std::move(whole);
  const std::string_view suffix = name.substr(dot + 1);
  if (const auto lane = lane_named(suffix); lane && *lane < whole->parts.size()) return whole->parts[*lane];
  return {.kind = Argument::Kind::part, .text = std::string(suffix), .parts = {*std::move(whole)}};
}

Argument describe(Node node, const Declared& declared) {
  const auto group = [&](Argument::Kind kind, auto nodes) {
    Argument argument{.kind = kind};
    for (const Node part : nodes) argument.parts.push_back(describe(part, declared));
    return argument;
  };
  if (const std::optional<Literal> literal = evaluate(node)) {
    const Number::Kind kind = literal->type == Literal::Type::integer    ? Number::Kind::integer
                              : literal->type == Literal::Type::binary32 ? Number::Kind::binary32
                                                                         : Number::Kind::binary64;
    return {.kind = Argument::Kind::number, .number = {kind, literal->bits, literal->negative()}};
  }
  if (node.is(Kind::name)) return named(node.text(), declared);
  const Nodes parts = node.children();
  if (node.is(Kind::vector)) return group(Argument::Kind::vector, parts);
  if (node.is(Kind::address)) {
    const std::optional<Displaced> place = displaced(node);
    if (!place || place->base == node) return group(Argument::Kind::address, parts);
    Argument address = group(Argument::Kind::address, std::array{place->base});
    address.number.bits = place->offset;
    return address;
  }
  if (!node.is(Kind::expression)) return unknown();
  if (parts.size() == 2 && parts[0].text() == "!")
    return group(Argument::Kind::negated, std::array{parts[1]});
  if (parts.size() == 3 && parts[1].text() == "|") {
    return group(Argument::Kind::pair, std::array{parts[0], parts[2]});
  }
  const std::optional<Displaced> sum = displaced(node);
  return sum && sum->base != node ? describe(sum->base, declared) : unknown();
}

}  // namespace

std::vector<Argument> arguments_of(Node instruction, const Declared& declared) {
  std::vector<Argument> arguments;
  for (const Node operand : instruction.operands()) arguments.push_back(describe(operand, declared));
  return arguments;
}

Argument register_argument(PtxType type, std::size_t lanes) {
  Argument scalar{.type = type, .leaf = 0, .assignable = true};
  if (lanes == 1) return scalar;
  return {.kind = Argument::Kind::vector, .parts = std::vector(lanes, scalar)};
}

std::optional<std::size_t> lane_named(std::string_view component) {
  const size_t at = std::string_view("xyzwrgba").find(component);
  if (component.size() != 1 || at == std::string_view::npos) return std::nullopt;
  return at % 4;
}

}  // namespace warpsmith::ptx
