// Each operation computes at once when its operands are known, and is recorded otherwise.
#include "emit/trace/real.h"

#include <bit>

#include "base/fail.h"
#include "base/quad_arithmetic.h"
#include "emit/trace/tracer.h"

namespace warpsmith::emit {
namespace {

using Kind = Value::Kind;

template <class... Operands>
bool known(const Operands&... operands) {
  return (!operands.is_varying() && ...);
}

template <class... Operands>
bool all_literal(const Operands&... operands) {
  return ((operands.kind() == Kind::literal) && ...);
}

/// The result of an operation on known operands: a literal only if they all are.
template <class... Operands>
Real known_real(Quad value, const Operands&... operands) {
  return all_literal(operands...) ? Real::literal(value) : Real::uniform(value);
}

template <class... Operands>
Word known_word(std::uint64_t value, const Operands&... operands) {
  return all_literal(operands...) ? Word(value) : Word::uniform(value);
}

bool is_literal(const Real& a, double value) { return a.kind() == Kind::literal && a.quad() == value; }

template <class Result, class... Operands>
Result record(Op op, const Operands&... operands) {
  Tracer& tracer = Tracer::current();
  Node node{op, tracer.type_for(Result())};
  int position = 0;
  ((node.operands[position++] = tracer.node(operands)), ...);
  return tracer.make<Result>(node);
}

std::int64_t signed_value(const Word& a) { return static_cast<std::int64_t>(a.value()); }

}  // namespace

void Value::refuse_to_read() {
  fail<InternalError>("a varying value was read while tracing; use select or when");
}

Real Real::uniform(Quad value) {
  Real result = literal(value);
  Access::set_kind(result, Kind::uniform, fresh_identity());
  return result;
}

Word Word::uniform(std::uint64_t value) {
  Word result = value;
  Access::set_kind(result, Kind::uniform, fresh_identity());
  return result;
}

Real operator+(const Real& a, const Real& b) {
  if (known(a, b)) return known_real(quad::sum(a.quad(), b.quad()), a, b);
  if (is_literal(a, 0)) return b;
  if (is_literal(b, 0)) return a;
  return record<Real>(Op::add, a, b);
}

Real operator-(const Real& a, const Real& b) {
  if (known(a, b)) return known_real(quad::sum(a.quad(), -b.quad()), a, b);
  if (is_literal(b, 0)) return a;
  return record<Real>(Op::subtract, a, b);
}

Real operator*(const Real& a, const Real& b) {
  if (known(a, b)) return known_real(quad::product(a.quad(), b.quad()), a, b);
  if (is_literal(a, 1)) return b;
  if (is_literal(b, 1)) return a;
  return record<Real>(Op::multiply, a, b);
}

Real operator/(const Real& a, const Real& b) {
  if (known(a, b)) return known_real(a.quad() / b.quad(), a, b);
  // Dividing by a power of two is exactly a multiplication.
  int exponent = 0;
  if (b.kind() == Kind::literal && binary128::abs(binary128::frexp(b.quad(), &exponent)) == 0.5)
    return a * (1 / b);
  return record<Real>(Op::divide, a, b);
}

Real operator-(const Real& a) { return known(a) ? known_real(-a.quad(), a) : record<Real>(Op::negate, a); }

Real fma(const Real& a, const Real& b, const Real& c) {
  // In quadruple precision the product of two doubles is exact, and a true fma is ten times as slow.
  if (known(a, b) || is_literal(a, 1) || is_literal(b, 1) || is_literal(c, 0)) return a * b + c;
  return record<Real>(Op::fma, a, b, c);
}

Real sqrt(const Real& a) {
  return known(a) ? known_real(quad::sqrt(a.quad()), a) : record<Real>(Op::sqrt, a);
}
Real abs(const Real& a) {
  return known(a) ? known_real(binary128::abs(a.quad()), a) : record<Real>(Op::abs, a);
}
Real floor(const Real& a) {
  return known(a) ? known_real(binary128::floor(a.quad()), a) : record<Real>(Op::floor, a);
}
Real rint(const Real& a) {
  return known(a) ? known_real(binary128::rint(a.quad()), a) : record<Real>(Op::rint, a);
}

Real copysign(const Real& magnitude, const Real& sign) {
  if (known(magnitude, sign))
    return known_real(binary128::copysign(magnitude.quad(), sign.quad()), magnitude, sign);
  return record<Real>(Op::copysign, magnitude, sign);
}

Mask operator<(const Real& a, const Real& b) {
  return known(a, b) ? Mask(a.quad() < b.quad()) : record<Mask>(Op::less, a, b);
}
Mask operator<=(const Real& a, const Real& b) {
  return known(a, b) ? Mask(a.quad() <= b.quad()) : record<Mask>(Op::less_equal, a, b);
}
Mask operator==(const Real& a, const Real& b) {
  return known(a, b) ? Mask(a.quad() == b.quad()) : record<Mask>(Op::equal, a, b);
}
Mask operator!=(const Real& a, const Real& b) {
  return known(a, b) ? Mask(a.quad() != b.quad()) : record<Mask>(Op::not_equal, a, b);
}
// NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself.
Mask is_nan(const Real& a) { return a != a; }
Mask is_finite(const Real& a) { return abs(a) < __builtin_inf(); }

Mask operator&(const Mask& a, const Mask& b) {
  if (known(a)) return a ? b : a;
  if (known(b)) return b ? a : b;
  return a.same_as(b) ? a : record<Mask>(Op::bit_and, a, b);
}

Mask operator|(const Mask& a, const Mask& b) {
  if (known(a)) return a ? a : b;
  if (known(b)) return b ? b : a;
  return a.same_as(b) ? a : record<Mask>(Op::bit_or, a, b);
}

Mask operator^(const Mask& a, const Mask& b) {
  return known(a, b) ? Mask(bool(a) != bool(b)) : record<Mask>(Op::bit_xor, a, b);
}

Mask operator!(const Mask& a) { return a ^ true; }

Real select(const Mask& condition, const Real& yes, const Real& no) {
  if (!known(condition)) return yes.same_as(no) ? yes : record<Real>(Op::select, condition, yes, no);
  return condition ? yes : no;
}

Word select_word(const Mask& condition, const Word& yes, const Word& no) {
  if (!known(condition)) return record<Word>(Op::select, condition, yes, no);
  return condition ? yes : no;
}

Word operator+(const Word& a, const Word& b) {
  return known(a, b) ? known_word(a.value() + b.value(), a, b) : record<Word>(Op::add, a, b);
}
Word operator-(const Word& a, const Word& b) {
  return known(a, b) ? known_word(a.value() - b.value(), a, b) : record<Word>(Op::subtract, a, b);
}
Word operator*(const Word& a, const Word& b) {
  return known(a, b) ? known_word(a.value() * b.value(), a, b) : record<Word>(Op::multiply, a, b);
}
Word operator&(const Word& a, const Word& b) {
  return known(a, b) ? known_word(a.value() & b.value(), a, b) : record<Word>(Op::bit_and, a, b);
}
Word operator|(const Word& a, const Word& b) {
  return known(a, b) ? known_word(a.value() | b.value(), a, b) : record<Word>(Op::bit_or, a, b);
}
Word operator^(const Word& a, const Word& b) {
  return known(a, b) ? known_word(a.value() ^ b.value(), a, b) : record<Word>(Op::bit_xor, a, b);
}

Word operator<<(const Word& a, const Word& count) {
  const Word n = count & 63;
  return known(a, n) ? known_word(a.value() << n.value(), a, n) : record<Word>(Op::shift_left, a, n);
}
Word operator>>(const Word& a, const Word& count) {
  const Word n = count & 63;
  return known(a, n) ? known_word(a.value() >> n.value(), a, n) : record<Word>(Op::shift_right, a, n);
}
Word shift_right_signed(const Word& a, const Word& count) {
  const Word n = count & 63;
  if (known(a, n)) return known_word(signed_value(a) >> n.value(), a, n);
  return record<Word>(Op::shift_right_signed, a, n);
}
Word rotate_right(const Word& a, const Word& count) {
  const Word n = count & 63;
  if (known(a, n)) return known_word(std::rotr(a.value(), static_cast<int>(n.value())), a, n);
  return record<Word>(Op::rotate_right, a, n);
}
Word multiply_high(const Word& a, const Word& b) {
  if (known(a, b)) return known_word((__int128(signed_value(a)) * signed_value(b)) >> 64, a, b);
  return record<Word>(Op::multiply_high, a, b);
}

Mask operator<(const Word& a, const Word& b) {
  return known(a, b) ? Mask(signed_value(a) < signed_value(b)) : record<Mask>(Op::less, a, b);
}
Mask operator==(const Word& a, const Word& b) {
  return known(a, b) ? Mask(a.value() == b.value()) : record<Mask>(Op::equal, a, b);
}

Word to_word(const Real& a) {
  if (!known(a)) return record<Word>(Op::to_word, a);
  return known_word(binary128::abs(a.quad()) < 0x1p63 ? static_cast<std::int64_t>(a.quad()) : 0, a);
}

Real to_real(const Word& a) {
  return known(a) ? known_real(signed_value(a), a) : record<Real>(Op::to_real, a);
}

Word to_bits(const Real& a) {
  if (known(a)) return known_word(std::bit_cast<std::uint64_t>(a.value()), a);
  const UseFormat format(Format::fp64);
  return record<Word>(Op::to_bits, a);
}

Real from_bits(const Word& a) {
  if (known(a)) return known_real(std::bit_cast<double>(a.value()), a);
  const UseFormat format(Format::fp64);
  return record<Real>(Op::from_bits, a);
}

Real epsilon() {
  constexpr double by_format[] = {0x1p-52, 0x1p-23, 0x1p-46};
  return tracing() ? by_format[static_cast<int>(Tracer::current().format)] : 0x1p-112;
}

}  // namespace warpsmith::emit
