// Operands, and the operators and conversions that are spelled as PTX instructions.
#include "base/fail.h"
#include "emit/builder/access.h"

namespace warpsmith::builder {

using registry::Argument;
using registry::is_float;
using registry::is_integer;
using registry::is_pointer;
using registry::is_signed;
using registry::is_untyped;
using registry::Number;

Results::operator Value() const {
  if (size() != 1) fail("there are {} results where one value is wanted", size());
  return front();
}

Operand::Operand(Kind kind, std::vector<Operand> parts, std::string text, std::uint64_t bits)
    : kind_(kind), bits_(bits), text_(std::move(text)), parts_(std::move(parts)) {}
Operand::Operand(Value value) : kind_(Kind::value), value_(std::move(value)) {}
Operand::Operand(Variable variable) : kind_(Kind::variable), variable_(std::move(variable)) {}
Operand::Operand(const std::vector<Value>& values)
    : kind_(Kind::vector), parts_(values.begin(), values.end()) {}
Operand::Operand(const std::vector<Variable>& variables)
    : kind_(Kind::vector), parts_(variables.begin(), variables.end()) {}
Operand::Operand(const Results& results)
    : Operand(results.size() == 1 ? Operand(results.front())
                                  : Operand(static_cast<const std::vector<Value>&>(results))) {}

Operand Operand::vector(std::vector<Operand> elements) { return {Kind::vector, std::move(elements)}; }
Operand Operand::address(Operand base, std::int64_t offset) {
  return {Kind::address, {std::move(base)}, {}, static_cast<std::uint64_t>(offset)};
}
Operand Operand::address(Operand handle, std::vector<Operand> coordinates) {
  return {Kind::address, {std::move(handle), vector(std::move(coordinates))}};
}
Operand Operand::address(Operand texture, Operand sampler, std::vector<Operand> coordinates) {
  return {Kind::address, {std::move(texture), std::move(sampler), vector(std::move(coordinates))}};
}
Operand Operand::pair(Operand first, Operand second) {
  return {Kind::pair, {std::move(first), std::move(second)}};
}
Operand Operand::negated(Operand predicate) { return {Kind::negated, {std::move(predicate)}}; }
Operand Operand::sink() { return {Kind::sink, {}}; }
Operand Operand::special(std::string name) { return {Kind::special, {}, std::move(name)}; }
Operand Operand::part(Operand whole, std::string selector) {
  return {Kind::part, {std::move(whole)}, std::move(selector)};
}

void Access::check(const std::shared_ptr<FunctionState>& state) {
  if (!state) fail("an empty Value, Variable, Label or Function was used");
}

Function Access::make_function(std::shared_ptr<FunctionState> state) {
  Function function;
  function.state_ = std::move(state);
  return function;
}

Symbol Access::make_symbol(std::shared_ptr<ModuleState> module, void* pointer, Type type) {
  Symbol symbol;
  symbol.module_ = std::move(module);
  symbol.handle_ = pointer;
  symbol.type_ = type;
  return symbol;
}

std::optional<Number> Access::number(const Operand& operand) {
  switch (operand.kind_) {
    case Operand::Kind::integer:
      return Number{Number::Kind::integer, operand.bits_, operand.negative_};
    case Operand::Kind::binary32:
      return Number{Number::Kind::binary32, operand.bits_};
    case Operand::Kind::binary64:
      return Number{Number::Kind::binary64, operand.bits_};
    default:
      return std::nullopt;
  }
}

const Variable* Access::variable(const Operand& operand) {
  return operand.kind_ == Operand::Kind::variable ? &operand.variable_ : nullptr;
}

Value Access::value(const Operand& operand) {
  if (operand.kind_ == Operand::Kind::variable) return operand.variable_.get();
  if (operand.kind_ != Operand::Kind::value) fail("this operand must be a single Value or Variable");
  owner(operand.value_);
  return operand.value_;
}

void Access::flatten(const Operand& operand, std::vector<Operand>& flat) {
  if (operand.kind_ != Operand::Kind::vector) return flat.push_back(operand);
  flat.insert(flat.end(), operand.parts_.begin(), operand.parts_.end());
}

Argument Access::describe(const Operand& operand, Leaves& leaves) {
  using Kind = Operand::Kind;
  if (const auto literal = number(operand)) return {.kind = Argument::Kind::number, .number = *literal};
  if (operand.kind_ == Kind::value || operand.kind_ == Kind::variable) {
    const bool assignable = operand.kind_ == Kind::variable;
    assignable ? owner(operand.variable_) : owner(operand.value_);
    leaves.push_back(&operand);
    return {.type = assignable ? operand.variable_.type() : operand.value_.type(),
            .leaf = static_cast<int>(leaves.size()) - 1,
            .assignable = assignable};
  }
  Argument argument{.number = {.bits = operand.bits_}, .text = operand.text_};
  argument.kind = operand.kind_ == Kind::vector    ? Argument::Kind::vector
                  : operand.kind_ == Kind::address ? Argument::Kind::address
                  : operand.kind_ == Kind::pair    ? Argument::Kind::pair
                  : operand.kind_ == Kind::negated ? Argument::Kind::negated
                  : operand.kind_ == Kind::sink    ? Argument::Kind::sink
                  : operand.kind_ == Kind::special ? Argument::Kind::special
                                                   : Argument::Kind::part;
  for (const Operand& part : operand.parts_) argument.parts.push_back(describe(part, leaves));
  return argument;
}

Function Value::function() const { return Access::make_function(Access::owner(*this)); }

Value value_as(const Function& function, const Operand& operand, Type type, std::string_view place) {
  if (Access::number(operand)) return function.constant(type, operand);
  const Value value = Access::value(operand);
  if (is_pointer(value.type()) && is_pointer(type)) return value.to(type);
  if (!registry::compatible(value.type(), type)) {
    fail("{} must be a {}-bit {}, not a {}-bit {}", place, bit_width(type), name(type),
         bit_width(value.type()), name(value.type()));
  }
  return value.as(type);
}

std::string state_space(const Value& pointer) {
  if (!is_pointer(pointer.type())) fail("a pointer is wanted here, not a {}", name(pointer.type()));
  return std::string(name(pointer.type()).substr(3));
}

Type storage_type(Type type) {
  const bool own = is_integer(type) || type == Type::f32 || type == Type::f64 || type == Type::pred;
  return own ? type : registry::integer_type('b', bit_width(type));
}

Value Function::load(Type type, const Value& pointer) const {
  if (type == Type::pred) return load(Type::u8, pointer).to(type);
  return ptx(fmt::format("ld{}.{}", state_space(pointer), name(storage_type(type))), pointer)[0].as(type);
}

void Function::store(const Value& pointer, const Value& value) const {
  if (value.type() == Type::pred) return store(pointer, value.to(Type::u8));
  if (pointer.type() == Type::ptr_const) fail("constant memory cannot be written");
  ptx(fmt::format("st{}.{}", state_space(pointer), name(storage_type(value.type()))), pointer, value);
}

Value Function::special(std::string_view name) const {
  const std::optional<SpecialRegister> known = special_register(name);
  if (!known) fail("there is no special register '{}'", name);
  const std::string spelling = known->bits == 1 ? "mov.pred" : fmt::format("mov.u{}", known->bits);
  return ptx(spelling, Operand::special(std::string(name)));
}

namespace {

/// The type under which arithmetic sees this one.
Type arithmetic_type(Type type) {
  const bool as_unsigned = (is_untyped(type) && type != Type::b128) || is_pointer(type);
  return as_unsigned ? registry::integer_type('u', bit_width(type)) : type;
}

/// The two sides of an operator, and the type that they share.
struct Sides {
  Sides(const Operand& a, const Operand& b, std::string_view symbol) {
    if (Access::number(a) && Access::number(b)) fail("one side of {} must be a Value", symbol);
    const Value first = Access::value(Access::number(a) ? b : a);
    const Value second = Access::number(a) || Access::number(b) ? first : Access::value(b);
    function = first.function();
    type = is_untyped(first.type()) ? second.type() : first.type();
    if (bit_width(first.type()) != bit_width(second.type())) {
      fail("the sides of {} differ in width: {} and {}", symbol, name(first.type()), name(second.type()));
    }
    mixed_signs = is_signed(first.type()) != is_signed(second.type()) && !is_untyped(first.type()) &&
                  !is_untyped(second.type());
    const std::string place = fmt::format("each side of {}", symbol);
    left = value_as(function, a, type, place);
    right = value_as(function, b, type, place);
  }

  /// Runs `stem.TYPE`. PTX has no 8-bit arithmetic, so bytes are widened first.
  Value apply(std::string_view stem, Type as, bool keeps_type = true) const {
    const bool byte = bit_width(as) == 8;
    if (byte) as = registry::integer_type(name(as)[0], 16);
    const Value result = function.ptx(fmt::format("{}.{}", stem, name(as)), byte ? left.to(as) : left,
                                      byte ? right.to(as) : right);
    return !keeps_type ? result : byte ? result.to(type) : result.as(type);
  }

  void require_one_sign(std::string_view symbol) const {
    if (mixed_signs) fail("{} of a signed and an unsigned integer is ambiguous; convert one side", symbol);
  }

  Function function;
  Type type;
  bool mixed_signs;
  Value left;
  Value right;
};

Value arithmetic(const Operand& a, const Operand& b, std::string_view symbol, std::string_view integer_stem,
                 std::string_view float_stem) {
  const Sides sides(a, b, symbol);
  if (symbol == "/" || symbol == "%") sides.require_one_sign(symbol);
  return sides.apply(is_float(sides.type) ? float_stem : integer_stem, arithmetic_type(sides.type));
}

Value bitwise(const Operand& a, const Operand& b, std::string_view symbol, std::string_view opcode) {
  const Sides sides(a, b, symbol);
  if (is_float(sides.type)) fail("{} takes integers or predicates, not {}", symbol, name(sides.type));
  return sides.apply(
      opcode, sides.type == Type::pred ? Type::pred : registry::integer_type('b', bit_width(sides.type)));
}

Value compare(const Operand& a, const Operand& b, std::string_view symbol, std::string_view relation) {
  const Sides sides(a, b, symbol);
  if (relation != "eq" && relation != "ne") sides.require_one_sign(symbol);
  if (sides.type == Type::pred && relation == "ne") return a ^ b;
  if (sides.type == Type::pred && relation == "eq") return !(a ^ b);
  // As in C++, NaN differs from everything.
  const std::string stem =
      fmt::format("setp.{}{}", relation, relation == "ne" && is_float(sides.type) ? "u" : "");
  return sides.apply(stem, arithmetic_type(sides.type), false);
}

Value shift(const Operand& a, const Operand& amount, bool left) {
  const Value value =
      Access::number(a) ? Access::value(amount).function().constant(Type::u32, a) : Access::value(a);
  const Type type = value.type();
  if (!is_integer(type)) fail("only an integer can be shifted, not a {}", name(type));
  const Type wide = registry::integer_type(is_signed(type) ? 's' : 'u', std::max(16, bit_width(type)));
  const std::string spelling =
      left ? fmt::format("shl.b{}", bit_width(wide)) : fmt::format("shr.{}", name(wide));
  return value.function().ptx(spelling, value.to(wide), amount)[0].to(type);
}

bool holds_pointer(const Operand& operand) {
  return !Access::number(operand) && is_pointer(Access::value(operand).type());
}

}  // namespace

Value operator+(const Operand& a, const Operand& b) {
  if (holds_pointer(a)) return Access::value(a).element(Type::b8, b);
  if (holds_pointer(b)) return b + a;
  return arithmetic(a, b, "+", "add", "add.rn");
}

Value operator-(const Operand& a, const Operand& b) {
  if (!holds_pointer(a)) return arithmetic(a, b, "-", "sub", "sub.rn");
  if (holds_pointer(b)) return arithmetic(a, b, "-", "sub", "").as(Type::s64);
  const Function function = Access::value(a).function();
  return a + -(Access::number(b) ? function.constant(Type::s64, b) : Access::value(b).to(Type::s64));
}

Value operator*(const Operand& a, const Operand& b) { return arithmetic(a, b, "*", "mul.lo", "mul.rn"); }
Value operator/(const Operand& a, const Operand& b) { return arithmetic(a, b, "/", "div", "div.rn"); }
Value operator%(const Operand& a, const Operand& b) { return arithmetic(a, b, "%", "rem", "rem"); }
Value operator&(const Operand& a, const Operand& b) { return bitwise(a, b, "&", "and"); }
Value operator|(const Operand& a, const Operand& b) { return bitwise(a, b, "|", "or"); }
Value operator^(const Operand& a, const Operand& b) { return bitwise(a, b, "^", "xor"); }
Value operator<<(const Operand& a, const Operand& amount) { return shift(a, amount, true); }
Value operator>>(const Operand& a, const Operand& amount) { return shift(a, amount, false); }
Value operator==(const Operand& a, const Operand& b) { return compare(a, b, "==", "eq"); }
Value operator!=(const Operand& a, const Operand& b) { return compare(a, b, "!=", "ne"); }
Value operator<(const Operand& a, const Operand& b) { return compare(a, b, "<", "lt"); }
Value operator<=(const Operand& a, const Operand& b) { return compare(a, b, "<=", "le"); }
Value operator>(const Operand& a, const Operand& b) { return compare(a, b, ">", "gt"); }
Value operator>=(const Operand& a, const Operand& b) { return compare(a, b, ">=", "ge"); }
Value operator~(const Operand& a) { return a ^ -1; }

Value operator-(const Operand& a) {
  const Value value = Access::value(a);
  if (!is_float(value.type())) return 0 - value;
  return value.function().ptx(fmt::format("neg.{}", name(value.type())), value);
}

Value operator!(const Operand& predicate) {
  const Value value = Access::value(predicate);
  return value.function().ptx("not.pred", value);
}

Value select(const Value& condition, const Operand& if_true, const Operand& if_false) {
  const Function function = condition.function();
  const auto first = Access::number(if_true);
  if (const auto second = Access::number(if_false); first && second) {
    const Number::Kind kind = std::max(first->kind, second->kind);
    const Type type = kind == Number::Kind::binary64        ? Type::f64
                      : kind == Number::Kind::binary32      ? Type::f32
                      : first->negative || second->negative ? Type::s32
                                                            : Type::u32;
    return select(condition, function.constant(type, if_true), if_false);
  }
  const Sides sides(if_true, if_false, "select");
  if (sides.type == Type::pred) return (condition & sides.left) | ((!condition) & sides.right);
  if (bit_width(sides.type) == 8) {
    return select(condition, sides.left.to(Type::u16), sides.right.to(Type::u16)).to(sides.type);
  }
  const std::string spelling = fmt::format("selp.{}", name(storage_type(sides.type)));
  return function.ptx(spelling, sides.left, sides.right, condition)[0].as(sides.type);
}

Value convert_number(const Value& value, Type type) {
  const Function function = value.function();
  if (value.type() == Type::pred) return select(value, function.constant(type, 1), 0);
  if (type == Type::pred) return value != 0;
  const Type from = arithmetic_type(value.type());
  const Type to = arithmetic_type(type);
  const bool exact = is_float(from) ? is_float(to) && bit_width(to) > bit_width(from) : !is_float(to);
  const std::string spelling = fmt::format("cvt{}.{}.{}",
                                           exact          ? ""
                                           : is_float(to) ? ".rn"
                                                          : ".rzi",
                                           name(to), name(from));
  if (!is_spelling(spelling)) fail("a {} does not convert to a {}", name(value.type()), name(type));
  return function.ptx(spelling, value)[0].as(type);
}

}  // namespace warpsmith::builder
