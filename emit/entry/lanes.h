// One text for the CPU and the GPU, for entries that need integers, masks and addresses, which `Real` lacks.
//
// Code works on several lanes at once: those of a vector on the CPU, and a few independent items of one
// thread on the GPU. A value is uniform if it is the same in all lanes by construction, and otherwise
// varying. Floating point is rounded to nearest and never contracted, so both processors give the same bits.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "warpsmith/registry.h"

namespace warpsmith::emit::lanes {

/// A value is a pred, s32, s64, f32 or f64, and an address is an s64. Memory may also hold the narrower and
/// the unsigned integers, which are an s32 once they are loaded.
using Type = PtxType;

class Unit;

struct Value {
  Value() = default;
  /// A literal, which takes the type of the value that it meets.
  Value(double number) : literal(number) {}
  Value(Unit* owner, int number, Type kind) : unit(owner), id(number), type(kind) {}

  Unit* unit = nullptr;
  int id = 0;
  Type type = Type::f64;
  double literal = 0;
};
using Values = std::vector<Value>;

enum class Op {
  // clang-format off
  add, subtract, multiply, divide, fma, floor, abs,  // The last four are for floating point.
  min, max, shift_right, bit_and, bit_or, bit_xor,   // For integers; the last three for masks too.
  less, equal, below,                                // `below` compares integers as unsigned.
  select, advance,
  convert,      // To an integer, only a whole number that fits.
  reinterpret,
  // clang-format on
};

/// What a processor must provide. Each call appends to its function.
class Unit {
 public:
  virtual ~Unit() = default;

  /// The low bytes of one of the function's 64-bit parameters.
  virtual Value parameter(int index, Type type) = 0;
  /// Sets how many lanes `lane`, `variable` and `store` work on, and returns the number. A GPU's thread takes
  /// as many as are asked for, and a CPU always those of its vectors.
  virtual int use_lanes(int count) = 0;
  /// 0, 1, 2 and so on.
  virtual Value lane() = 0;
  virtual Value constant(Type type, double number) = 0;
  virtual Value apply(Op op, Type result, const Values& operands) = 0;
  /// Uniform: whether the mask is set in any lane.
  virtual Value any(const Value& mask) = 0;

  /// `count` numbers that follow each other, from each lane's address. `aligned` promises 16 bytes.
  virtual Values load(Type stored, const Value& address, int count, bool aligned) = 0;
  /// Says that the memory about the first lane's address, which need not be valid, will soon be read.
  virtual void prefetch(const Value& address) = 0;
  /// `in_a_row` promises that each lane's number follows that of the lane before.
  virtual void store(Type stored, const Value& address, const Value& value, const Value& mask,
                     bool in_a_row) = 0;

  /// A varying register, which `get` and `set` take by the number returned.
  virtual int variable(Type type) = 0;
  virtual Value get(int variable) = 0;
  virtual void set(int variable, const Value& value) = 0;

  /// The conditions and the bounds are uniform.
  virtual void when(const Value& condition, const std::function<void()>& then,
                    const std::function<void()>& otherwise) = 0;
  virtual void loop_while(const std::function<Value()>& condition, const std::function<void()>& body) = 0;
  virtual void for_range(const Value& begin, const Value& end, int step,
                         const std::function<void(const Value&)>& body) = 0;
};

/// Writes a function, given its unit and some s32 that say which work is this call's.
using Text = std::function<void(Unit& unit, const Values& place)>;

/// An object for HostFunction, of `void (const int64* parameters, int64 place…)`.
std::string host_object(int place_count, const Text& text);

inline constexpr const char* kernel_name = "lanes";

/// A kernel whose place is the block's x, y and z, and then the thread's x and y.
std::string device_code(const Target& target, int parameter_count, int max_registers, const Text& text);

/// Gives the literals the type of the last operand that is none, which is also that of the result by default.
inline Value apply(Op op, Values operands, std::optional<Type> result = {}) {
  Value typed;
  for (const Value& operand : operands) typed = operand.unit ? operand : typed;
  for (Value& operand : operands) {
    if (!operand.unit) operand = typed.unit->constant(typed.type, operand.literal);
  }
  return typed.unit->apply(op, result.value_or(typed.type), operands);
}

inline Value operator+(const Value& a, const Value& b) { return apply(Op::add, {a, b}); }
inline Value operator-(const Value& a, const Value& b) { return apply(Op::subtract, {a, b}); }
inline Value operator*(const Value& a, const Value& b) { return apply(Op::multiply, {a, b}); }
inline Value operator/(const Value& a, const Value& b) { return apply(Op::divide, {a, b}); }
inline Value operator>>(const Value& a, const Value& b) { return apply(Op::shift_right, {a, b}); }
inline Value operator&(const Value& a, const Value& b) { return apply(Op::bit_and, {a, b}); }
inline Value operator|(const Value& a, const Value& b) { return apply(Op::bit_or, {a, b}); }
inline Value operator^(const Value& a, const Value& b) { return apply(Op::bit_xor, {a, b}); }
inline Value operator!(const Value& mask) { return mask ^ 1; }
inline Value operator<(const Value& a, const Value& b) { return apply(Op::less, {a, b}, Type::pred); }
inline Value operator>(const Value& a, const Value& b) { return b < a; }
inline Value equal(const Value& a, const Value& b) { return apply(Op::equal, {a, b}, Type::pred); }
inline Value is_nan(const Value& a) { return !equal(a, a); }
/// Whether 0 ≤ index < size, for a size that is not negative.
inline Value within(const Value& index, const Value& size) {
  return apply(Op::below, {index, size}, Type::pred);
}
inline Value fma(const Value& a, const Value& b, const Value& c) { return apply(Op::fma, {a, b, c}); }
inline Value floor(const Value& a) { return apply(Op::floor, {a}); }
inline Value abs(const Value& a) { return apply(Op::abs, {a}); }
inline Value min(const Value& a, const Value& b) { return apply(Op::min, {a, b}); }
inline Value max(const Value& a, const Value& b) { return apply(Op::max, {a, b}); }
/// At most one of the two values may be a literal.
inline Value select(const Value& mask, const Value& if_set, const Value& if_clear) {
  return apply(Op::select, {mask, if_set, if_clear});
}
/// address + index·stride, where the last two are s32.
inline Value advance(const Value& address, const Value& index, const Value& stride) {
  return apply(Op::advance, {address, index, stride}, Type::s64);
}
inline Value convert(const Value& a, Type type) { return a.type == type ? a : apply(Op::convert, {a}, type); }
inline Value reinterpret(const Value& a, Type type) { return apply(Op::reinterpret, {a}, type); }

/// Runs `then` unless no lane needs it.
inline void when_any(const Value& mask, const std::function<void()>& then) {
  mask.unit->when(mask.unit->any(mask), then, [] {});
}

/// Carries a value round a loop or out of a branch.
class Variable {
 public:
  Variable(Unit& unit, Type type, const Value& initial = 0)
      : unit_(&unit), type_(type), id_(unit.variable(type)) {
    set(initial);
  }

  Value operator*() const { return unit_->get(id_); }
  void set(const Value& value) const {
    unit_->set(id_, value.unit ? value : unit_->constant(type_, value.literal));
  }

 private:
  Unit* unit_;
  Type type_;
  int id_;
};

/// The type of a value that was loaded.
inline Type loaded_type(Type stored) {
  return stored == Type::f32 || bit_width(stored) == 64 ? stored : Type::s32;
}

}  // namespace warpsmith::emit::lanes
