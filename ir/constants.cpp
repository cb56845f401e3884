// PTX evaluates constants as C does, in s64, u64 and f64, except that `%` takes its operands as unsigned and
// that integers never mix with floating-point numbers.
#include "ir/constants.h"

#include <bit>
#include <charconv>
#include <compare>

#include "ir/instructions.h"
#include "ir/symbols.h"

namespace warpsmith::ptx {
namespace {

using enum Literal::Type;
using Result = std::optional<Literal>;

Literal truth(bool value) { return {integer, value}; }
Literal real(double value) { return {binary64, std::bit_cast<std::uint64_t>(value)}; }

Result read_literal(std::string_view text) {
  if (text.starts_with('-')) {
    Result literal = read_literal(text.substr(1));
    if (!literal) return std::nullopt;
    const std::uint64_t sign = std::uint64_t{1} << (literal->type == binary32 ? 31 : 63);
    literal->bits = literal->type == integer ? 0 - literal->bits : literal->bits ^ sign;
    return literal;
  }
  const char mark = text.size() > 2 && text[0] == '0' ? text[1] | 0x20 : 0;
  if (const std::optional<std::uint64_t> value = integer_value(text)) {
    return Literal{integer, *value, text.ends_with('U') || *value >> 63 != 0, mark == 'x'};
  }
  const auto whole = [&](std::from_chars_result result) {
    return result.ec == std::errc() && result.ptr == text.end();
  };
  if (mark == 'f' || mark == 'd') {
    std::uint64_t bits = 0;
    if (text.size() != (mark == 'f' ? 10U : 18U) ||
        !whole(std::from_chars(text.begin() + 2, text.end(), bits, 16))) {
      return std::nullopt;
    }
    return Literal{mark == 'f' ? binary32 : binary64, bits};
  }
  double value = 0;
  if (text.find_first_of(".eE") == std::string_view::npos ||
      !whole(std::from_chars(text.begin(), text.end(), value))) {
    return std::nullopt;
  }
  return real(value);
}

/// 0 for what is no binary operator.
int precedence(std::string_view operation) {
  constexpr std::string_view levels[] = {"||",    "&&",        "|",     "^",   "&",
                                         "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};
  for (int level = 0; level < std::ssize(levels); ++level) {
    if (is_among(operation, levels[level])) return level + 1;
  }
  return 0;
}

Result compare(std::string_view operation, std::partial_ordering order) {
  if (operation == "==") return truth(std::is_eq(order));
  if (operation == "!=") return truth(std::is_neq(order));
  if (operation == "<") return truth(std::is_lt(order));
  if (operation == ">") return truth(std::is_gt(order));
  if (operation == "<=") return truth(std::is_lteq(order));
  if (operation == ">=") return truth(std::is_gteq(order));
  return std::nullopt;
}

Result combine_reals(std::string_view operation, double a, double b) {
  if (operation == "+") return real(a + b);
  if (operation == "-") return real(a - b);
  if (operation == "*") return real(a * b);
  if (operation == "/") return b == 0 ? Result() : real(a / b);
  return compare(operation, a <=> b);
}

Result combine(std::string_view operation, const Literal& left, const Literal& right) {
  const std::uint64_t a = left.bits;
  const std::uint64_t b = right.bits;
  if (left.type == binary64 && right.type == binary64) {
    return combine_reals(operation, std::bit_cast<double>(a), std::bit_cast<double>(b));
  }
  if (left.type != integer || right.type != integer) return std::nullopt;
  const bool is_unsigned = left.is_unsigned || right.is_unsigned;
  const auto signed_a = static_cast<std::int64_t>(a);
  const auto signed_b = static_cast<std::int64_t>(b);
  if ((operation == "/" || operation == "%") && b == 0) return std::nullopt;
  if (operation == "+") return Literal{integer, a + b, is_unsigned};
  if (operation == "-") return Literal{integer, a - b, is_unsigned};
  if (operation == "*") return Literal{integer, a * b, is_unsigned};
  if (operation == "/" && is_unsigned) return Literal{integer, a / b, true};
  if (operation == "/") return Literal{integer, signed_b == -1 ? 0 - a : signed_a / signed_b};
  if (operation == "%") return Literal{integer, a % b, true};
  if (operation == "&") return Literal{integer, a & b, is_unsigned};
  if (operation == "|") return Literal{integer, a | b, is_unsigned};
  if (operation == "^") return Literal{integer, a ^ b, is_unsigned};
  if (operation == "&&") return truth(a != 0 && b != 0);
  if (operation == "||") return truth(a != 0 || b != 0);
  if (operation == "<<") return Literal{integer, a << (b & 63), left.is_unsigned};
  if (operation == ">>") {
    return Literal{integer, left.is_unsigned ? a >> (b & 63) : signed_a >> (b & 63), left.is_unsigned};
  }
  return compare(operation, is_unsigned ? a <=> b : signed_a <=> signed_b);
}

Result apply_prefix(Node prefix, Literal value) {
  const std::string_view operation = prefix.is(Kind::list) ? prefix.children()[0].text() : prefix.text();
  if (operation == "+") return value;
  if (operation == "-" && value.type == binary64) return real(-std::bit_cast<double>(value.bits));
  if (value.type != integer) return std::nullopt;
  if (operation == "-") return Literal{integer, 0 - value.bits, value.is_unsigned};
  if (operation == "!") return truth(value.bits == 0);
  if (operation == "~") return Literal{integer, ~value.bits, true};
  if (operation == ".s64" || operation == ".u64") return Literal{integer, value.bits, operation == ".u64"};
  return std::nullopt;
}

/// Reads the flat parts of an expression by precedence.
class Evaluator {
 public:
  explicit Evaluator(Node first) : next_(first) {}

  Result all() {
    const Result value = conditional(0);
    return next_ ? std::nullopt : value;
  }

 private:
  Node take() { return std::exchange(next_, next_.next_sibling()); }

  Result conditional(int depth) {
    const Result condition = binary(1);
    if (!condition || next_.text() != "?") return condition;
    if (condition->type != integer || depth == max_nesting) return std::nullopt;
    take();
    const Result one = conditional(depth + 1);
    if (!one || take().text() != ":") return std::nullopt;
    const Result other = conditional(depth + 1);
    if (!other || one->type != integer || other->type != integer) return std::nullopt;
    return condition->bits != 0 ? one : other;
  }

  Result binary(int least) {
    Result value = unary();
    while (value && next_.is(Kind::operation) && precedence(next_.text()) >= least) {
      const std::string_view operation = take().text();
      const Result right = binary(precedence(operation) + 1);
      value = right ? combine(operation, *value, *right) : std::nullopt;
    }
    return value;
  }

  Result unary() {
    std::vector<Node> prefixes;
    while (next_.is(Kind::operation) || next_.children()[0].is(Kind::keyword)) prefixes.push_back(take());
    Result value = evaluate(take());
    for (; value && !prefixes.empty(); prefixes.pop_back()) value = apply_prefix(prefixes.back(), *value);
    return value;
  }

  Node next_;
};

}  // namespace

std::optional<Literal> evaluate(Node node) {
  if (node.is(Kind::number)) return read_literal(node.text());
  if (node.text() == "WARP_SZ") return Literal{integer, 32};
  if (node.is(Kind::list) && node.children().size() == 1) return evaluate(node.children()[0]);
  return node.is(Kind::expression) ? Evaluator(node.children()[0]).all() : std::nullopt;
}

std::optional<std::uint64_t> whole_number(Node node) {
  const Result value = evaluate(node);
  if (!value || value->type != integer || value->negative()) return std::nullopt;
  return value->bits;
}

std::optional<Displaced> displaced(Node node) {
  if (node.is(Kind::address) && node.children().size() == 1) node = node.children()[0];
  const Node base = node.children()[0];
  if (!node.is(Kind::expression) || !base.is(Kind::name) || evaluate(node)) return Displaced{node};
  const Node sign = base.next_sibling();
  if (sign.text() != "+" && sign.text() != "-") return std::nullopt;
  const Result offset = Evaluator(sign).all();
  if (!offset || offset->type != integer) return std::nullopt;
  return Displaced{base, static_cast<std::int64_t>(offset->bits)};
}

}  // namespace warpsmith::ptx
