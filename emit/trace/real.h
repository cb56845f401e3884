// The numbers of portable code. A formula is written once against these types, and what it does depends on
// its arguments:
//
//   literal  a number in the source text. It is part of the kernel's structure.
//   uniform  a number known when planning, such as a CRS constant. Arithmetic among literals and uniforms
//            happens at once, in quadruple precision. A uniform that meets a varying value takes a slot of
//            the parameter block, so kernels that differ only in such numbers share their code.
//   varying  one value a point. Arithmetic on it is recorded in the thread's current trace.
//
// Calling a formula with uniform coordinates therefore is the quadruple-precision reference. Nothing is
// reassociated or contracted: write fma where it is meant.
#pragma once

#include <concepts>
#include <cstdint>

#include "base/quad.h"

namespace warpsmith::emit {

class Value {
 public:
  enum class Kind : std::uint8_t { literal, uniform, varying };
  enum class Sort : std::uint8_t { real, word, mask };

  Kind kind() const { return kind_; }
  constexpr bool is_varying() const { return kind_ == Kind::varying; }
  /// Whether both are copies of one uniform or varying value.
  bool same_as(const Value& other) const {
    return kind_ != Kind::literal && kind_ == other.kind_ && identity_ == other.identity_;
  }

 protected:
  friend struct Access;
  explicit constexpr Value(Sort sort) : sort_(sort) {}
  constexpr void require_known() const {
    if (is_varying()) refuse_to_read();
  }
  [[noreturn]] static void refuse_to_read();

  union {
    Quad real_ = 0;
    std::uint64_t word_;
  };
  std::uint64_t identity_ = 0;
  Kind kind_ = Kind::literal;
  Sort sort_;
};

/// The outcome of a comparison. Every comparison with NaN is false, except !=.
class Mask : public Value {
 public:
  Mask() : Mask(false) {}
  template <std::same_as<bool> Bool>
  Mask(Bool literal) : Value(Sort::mask) {
    word_ = literal;
  }
  /// For `if` on what is known when planning, which changes the kernel's structure. Throws when varying.
  explicit operator bool() const { return require_known(), word_ != 0; }
};

class Real : public Value {
 public:
  constexpr Real() : Value(Sort::real) {}
  constexpr Real(double literal) : Value(Sort::real) { real_ = literal; }
  static constexpr Real literal(Quad value) {
    Real result;
    result.real_ = value;
    return result;
  }
  static Real uniform(Quad value);
  /// The value of a literal or uniform. Throws when varying.
  constexpr Quad quad() const { return require_known(), real_; }
  double value() const { return static_cast<double>(quad()); }
};

/// 64 bits, with wrapping arithmetic. Comparisons and conversions read them as two's complement.
class Word : public Value {
 public:
  Word() : Word(0) {}
  template <std::integral Integer>
  Word(Integer literal) : Value(Sort::word) {
    word_ = static_cast<std::uint64_t>(literal);
  }
  static Word uniform(std::uint64_t value);
  std::uint64_t value() const { return require_known(), word_; }
};

Real operator+(const Real& a, const Real& b);
Real operator-(const Real& a, const Real& b);
Real operator*(const Real& a, const Real& b);
Real operator/(const Real& a, const Real& b);
Real operator-(const Real& a);
inline Real& operator+=(Real& a, const Real& b) { return a = a + b; }
inline Real& operator-=(Real& a, const Real& b) { return a = a - b; }
inline Real& operator*=(Real& a, const Real& b) { return a = a * b; }
inline Real& operator/=(Real& a, const Real& b) { return a = a / b; }
/// a·b + c with one rounding.
Real fma(const Real& a, const Real& b, const Real& c);
Real sqrt(const Real& a);
Real abs(const Real& a);
Real copysign(const Real& magnitude, const Real& sign);
Real floor(const Real& a);
/// The nearest integer, ties to even.
Real rint(const Real& a);
inline Real square(const Real& a) { return a * a; }

Mask operator<(const Real& a, const Real& b);
Mask operator<=(const Real& a, const Real& b);
Mask operator==(const Real& a, const Real& b);
Mask operator!=(const Real& a, const Real& b);
inline Mask operator>(const Real& a, const Real& b) { return b < a; }
inline Mask operator>=(const Real& a, const Real& b) { return b <= a; }
Mask is_nan(const Real& a);
Mask is_finite(const Real& a);

Mask operator&(const Mask& a, const Mask& b);
Mask operator|(const Mask& a, const Mask& b);
Mask operator^(const Mask& a, const Mask& b);
Mask operator!(const Mask& a);
inline Mask& operator&=(Mask& a, const Mask& b) { return a = a & b; }
inline Mask& operator|=(Mask& a, const Mask& b) { return a = a | b; }

Real select(const Mask& condition, const Real& yes, const Real& no);
Word select_word(const Mask& condition, const Word& yes, const Word& no);
/// A NaN in `a` comes through these three.
inline Real min(const Real& a, const Real& b) { return select(b < a, b, a); }
inline Real max(const Real& a, const Real& b) { return select(a < b, b, a); }
inline Real clamp(const Real& a, const Real& low, const Real& high) { return min(max(a, low), high); }

Word operator+(const Word& a, const Word& b);
Word operator-(const Word& a, const Word& b);
Word operator*(const Word& a, const Word& b);
Word operator&(const Word& a, const Word& b);
Word operator|(const Word& a, const Word& b);
Word operator^(const Word& a, const Word& b);
/// Shift counts are taken modulo 64. `>>` fills with zeros.
Word operator<<(const Word& a, const Word& count);
Word operator>>(const Word& a, const Word& count);
Word shift_right_signed(const Word& a, const Word& count);
Word rotate_right(const Word& a, const Word& count);
/// The upper 64 bits of the signed 128-bit product.
Word multiply_high(const Word& a, const Word& b);
Mask operator<(const Word& a, const Word& b);
Mask operator==(const Word& a, const Word& b);
inline Mask operator!=(const Word& a, const Word& b) { return !(a == b); }
inline Mask operator>(const Word& a, const Word& b) { return b < a; }
inline Mask operator<=(const Word& a, const Word& b) { return !(b < a); }
inline Mask operator>=(const Word& a, const Word& b) { return !(a < b); }

/// Truncates. Gives some word, not the same on every back end, for NaN and beyond ±2^63.
Word to_word(const Real& a);
Real to_real(const Word& a);
/// The bits of the value as a double, and back.
Word to_bits(const Real& a);
Real from_bits(const Word& a);

/// The distance from 1 to the next number in the precision now in force (2^-112 outside a trace). Scale a
/// loop's tolerance by it, so that the loop ends in fp32 and converges fully in the reference.
Real epsilon();

inline constexpr Real pi =
    Real::literal(Quad(0x1.921fb54442d18p+1) + 0x1.1a62633145c07p-53 - 0x1.f1976b7ed8fbcp-109);
inline constexpr Real half_pi = Real::literal(pi.quad() / 2);
inline constexpr Real quarter_pi = Real::literal(pi.quad() / 4);
inline constexpr Real two_pi = Real::literal(pi.quad() * 2);
inline constexpr Real degree = Real::literal(pi.quad() / 180);
inline constexpr Real infinity = __builtin_inf();
inline constexpr Real not_a_number = __builtin_nan("");

}  // namespace warpsmith::emit
