// Writes PTX kernels from C++. Every instruction passes the registry, which gives it the effects, convergence
// and operand widths that it needs and refuses it below its floor. Errors are exceptions; nothing here ends
// the process. A Module and its handles belong to one thread at a time, and any number of Modules may be
// built at once. Handles are cheap to copy and keep their module alive.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/body.h"
#include "warpsmith/detail/names.h"
#include "warpsmith/error.h"
#include "warpsmith/registry.h"

namespace warpsmith::builder {
struct Access;
struct FunctionState;
struct ModuleState;
}  // namespace warpsmith::builder

#pragma GCC visibility push(default)
namespace warpsmith::builder {

using Type = PtxType;

class Function;
class Operand;

/// An instruction's opcode and modifiers. A literal is checked while C++ compiles, a string when it is used.
class Spelling {
 public:
  template <std::size_t size>
  consteval Spelling(const char (&literal)[size]) : text_(literal) {
    if (!warpsmith::detail::spelling_exists(text_))
      warpsmith::detail::this_literal_is_not_a_spelling_of_ptx_isa_9();
  }
  Spelling(const std::string& text) : text_(text) {}
  Spelling(std::string_view text) : text_(text) {}

  std::string_view text() const { return text_; }

 private:
  std::string_view text_;
};

/// The name of an NVVM intrinsic, with or without "llvm.nvvm.", checked in the same way.
class IntrinsicName {
 public:
  template <std::size_t size>
  consteval IntrinsicName(const char (&literal)[size]) : text_(literal) {
    if (!warpsmith::detail::intrinsic_exists(text_)) {
      warpsmith::detail::this_literal_is_not_the_name_of_an_nvvm_intrinsic();
    }
  }
  IntrinsicName(const std::string& text) : text_(text) {}
  IntrinsicName(std::string_view text) : text_(text) {}

  std::string_view text() const { return text_; }

 private:
  std::string_view text_;
};

/// Something that a thread has computed. It never changes, and is usable wherever every path has passed its
/// definition; to carry one round a loop or out of a branch, use a Variable.
class Value {
 public:
  /// Empty: using it is an error.
  Value() = default;

  Type type() const noexcept { return type_; }
  /// The function that computes it.
  Function function() const;
  /// The same bits under another type of the same width.
  Value as(Type type) const;
  /// Converts as C++ does, except that floating point to integer saturates. Pointers change address space.
  Value to(Type type) const;
  /// For a pointer: the address of element `index` of an array of `type`.
  Value element(Type type, const Operand& index) const;

 private:
  friend Access;
  std::shared_ptr<FunctionState> function_;
  void* handle_ = nullptr;
  Type type_ = Type::pred;
};

/// A register that can be assigned. Copies of the handle name the same register.
class Variable {
 public:
  /// Empty: using it is an error.
  Variable() = default;

  Type type() const noexcept { return type_; }
  Value get() const;
  void set(const Operand& value) const;
  operator Value() const { return get(); }

 private:
  friend Access;
  std::shared_ptr<FunctionState> function_;
  void* handle_ = nullptr;
  Type type_ = Type::pred;
};

/// What an instruction or a call produces. Exactly one result converts to a Value.
class Results : public std::vector<Value> {
 public:
  using std::vector<Value>::vector;
  operator Value() const;
};

/// Anything that an instruction takes. A number gets the type of the place where it is used.
class Operand {
 public:
  Operand(Value value);
  Operand(Variable variable);
  template <std::integral Integer>
  Operand(Integer number)
      : kind_(Kind::integer), bits_(static_cast<std::uint64_t>(number)), negative_(number < Integer{}) {}
  Operand(float number) : kind_(Kind::binary32), bits_(std::bit_cast<std::uint32_t>(number)) {}
  Operand(double number) : kind_(Kind::binary64), bits_(std::bit_cast<std::uint64_t>(number)) {}
  /// One result is itself; several are a vector.
  Operand(const Results& results);
  /// A vector.
  Operand(const std::vector<Value>& values);
  Operand(const std::vector<Variable>& variables);

  /// {a, b, …}
  static Operand vector(std::vector<Operand> elements);
  /// [base+offset]. A bare pointer does as well where there is no offset.
  static Operand address(Operand base, std::int64_t offset = 0);
  /// [tensor_map, {x, y}], and likewise for a texture or a surface.
  static Operand address(Operand handle, std::vector<Operand> coordinates);
  static Operand address(Operand texture, Operand sampler, std::vector<Operand> coordinates);
  /// The destinations d|p.
  static Operand pair(Operand first, Operand second);
  /// The predicate !p.
  static Operand negated(Operand predicate);
  /// The destination _.
  static Operand sink();
  /// A special register, such as "%tid.x".
  static Operand special(std::string name);
  /// r.b0, r.h10: a register with the selector of a video instruction.
  static Operand part(Operand whole, std::string selector);

 private:
  friend Access;
  enum class Kind {
    value,
    variable,
    integer,
    binary32,
    binary64,
    vector,
    address,
    pair,
    negated,
    sink,
    special,
    part
  };
  Operand(Kind kind, std::vector<Operand> parts, std::string text = {}, std::uint64_t bits = 0);

  Kind kind_;
  std::uint64_t bits_ = 0;
  bool negative_ = false;
  Value value_;
  Variable variable_;
  std::string text_;
  std::vector<Operand> parts_;
};

/// An instruction with all of its operands in PTX order. Its destinations are Variables.
struct Instruction {
  Instruction(Spelling spelling, std::vector<Operand> operands)
      : spelling(spelling.text()), operands(std::move(operands)) {}

  std::string spelling;
  std::vector<Operand> operands;
};

/// A place to branch to, made by Function::label.
class Label {
 public:
  /// False when default-constructed; using such a label is an error.
  explicit operator bool() const noexcept { return handle_ != nullptr; }

 private:
  friend Access;
  std::shared_ptr<FunctionState> function_;
  void* handle_ = nullptr;
};

/// An array that belongs to the module; Function::address gives a pointer to it.
class Symbol {
 private:
  friend Access;
  std::shared_ptr<ModuleState> module_;
  void* handle_ = nullptr;
  Type type_ = Type::ptr;
};

struct Parameter {
  Parameter(Type type) : type(type) {}
  /// Bytes passed by value. The function sees a generic pointer to them.
  static Parameter block(std::size_t bytes, std::size_t alignment);
  /// A kernel's block that is never written, so its address can go to an instruction without a copy, as a
  /// tensor map's must. Needs sm_70.
  static Parameter grid_constant(std::size_t bytes, std::size_t alignment);

  Type type;
  std::size_t bytes = 0;  ///< 0 for a scalar.
  std::size_t alignment = 0;
  bool is_grid_constant = false;
};

/// What a kernel promises about its launches. Zero leaves a field, or a trailing dimension, unsaid.
struct LaunchBounds {
  std::array<unsigned, 3> max_threads{};       ///< .maxntid
  std::array<unsigned, 3> required_threads{};  ///< .reqntid
  unsigned min_blocks_per_sm = 0;              ///< .minnctapersm
  unsigned max_registers = 0;                  ///< .maxnreg
  std::array<unsigned, 3> cluster{};           ///< .reqnctapercluster
  unsigned max_cluster_blocks = 0;             ///< .maxclusterrank
};

/// A kernel or a device function. Each call appends to its body.
class Function {
 public:
  /// Empty: using it is an error.
  Function() = default;

  Target target() const;
  Value parameter(std::size_t index) const;
  Value constant(Type type, const Operand& number) const;
  /// Reads a special register, such as "%tid.x" or "%globaltimer".
  Value special(std::string_view name) const;
  /// Is set to zero or to `initial` here, so one declared in a loop starts afresh in each round.
  Variable variable(Type type) const;
  Variable variable(Type type, const Operand& initial) const;

  // Instructions.

  /// Any registered form, given its source operands; the elements of a vector may be listed one by one. It
  /// lowers as warpsmith::lowering says.
  Results ptx(Spelling spelling, const std::vector<Operand>& sources) const;
  template <std::convertible_to<Operand>... Sources>
  Results ptx(Spelling spelling, const Sources&... sources) const {
    return ptx(spelling, std::vector<Operand>{Operand(sources)...});
  }
  /// The same in register style: all operands in PTX order, with Variables as destinations. It always emits
  /// the very instruction named. As in PTX, ld, st and cvt take registers wider than their type.
  void instruction(Spelling spelling, const std::vector<Operand>& operands) const;
  /// Instructions that pass the carry flag along (add.cc, addc, madc, …), as one asm statement. Other
  /// instructions may come between them.
  void carry_chain(const std::vector<Instruction>& instructions) const;
  /// An instruction that the registry does not know, under the most cautious contract: it clobbers memory and
  /// is convergent. Its operands are written as they are given.
  void raw(std::string_view spelling, const std::vector<Operand>& destinations,
           const std::vector<Operand>& sources) const;

  /// An NVVM intrinsic. Overloads follow from the arguments, immediates are numbers, and a struct or a vector
  /// of 32-bit elements is its elements, in arguments and results alike. Integer results have `b` types.
  Results nvvm(IntrinsicName name, const std::vector<Operand>& arguments) const;
  template <std::convertible_to<Operand>... Arguments>
  Results nvvm(IntrinsicName name, const Arguments&... arguments) const {
    return nvvm(name, std::vector<Operand>{Operand(arguments)...});
  }
  /// For the few that are overloaded on their result alone, such as ldu.global.f.
  Value nvvm_returning(Type result, IntrinsicName name, const std::vector<Operand>& arguments) const;

  /// The same values, which the optimizer cannot use any earlier than this point. For registers that an
  /// asynchronous instruction writes, after the wait for it.
  Results pin(const std::vector<Value>& values) const;

  /// Transforms f64 coordinates by a Transformer's body, with the bits that Transformer::transform gives.
  /// `block` points at the bytes of body.parameters(), usually a Parameter::block. Several points may follow
  /// each other (x, y, x, y); their work is then interleaved, which hides its latency.
  Results run(const TransformBody& body, const Value& block, const std::vector<Value>& coordinates) const;

  // Memory. Addresses must be aligned to the size of the access.

  Value load(Type type, const Value& pointer) const;
  void store(const Value& pointer, const Value& value) const;
  Value address(const Symbol& symbol) const;
  /// A new array of shared memory, or of this thread's local memory.
  Value shared(std::size_t bytes, std::size_t alignment = 16) const;
  Value local(std::size_t bytes, std::size_t alignment = 16) const;

  // Control flow. Threads of a warp may diverge.

  void when(const Value& condition, const std::function<void()>& then,
            const std::function<void()>& otherwise = {}) const;
  void loop_while(const std::function<Value()>& condition, const std::function<void()>& body) const;
  /// for (i = begin; i < end; i += step), in the type of the first bound that is no plain number, else u32.
  void for_range(const Operand& begin, const Operand& end, const Operand& step,
                 const std::function<void(const Value&)>& body) const;

  Label label() const;
  /// Puts the label here. The code before it falls through.
  void place(const Label& label) const;
  void branch(const Label& label) const;
  void branch_if(const Value& condition, const Label& label) const;
  /// To labels[index]; an index past the end traps.
  void branch_indexed(const Value& index, const std::vector<Label>& labels) const;
  /// A function without results also returns at its end.
  void ret(const std::vector<Operand>& results = {}) const;
  Results call(const Function& callee, const std::vector<Operand>& arguments = {}) const;

 private:
  friend Access;
  std::shared_ptr<FunctionState> state_;
};

/// Function::for_range without a lambda: the body is whatever is appended before close().
class RangeLoop {
 public:
  RangeLoop(const Function& function, const Operand& begin, const Operand& end, const Operand& step);

  const Value& index() const { return index_; }
  void close() const;

 private:
  Operand step_;
  Variable counter_;
  Value index_;
  Label top_, exit_;
};

class Module {
 public:
  /// How a device function is kept: folded into its callers when that pays, always as a call, or also
  /// exported.
  enum class Linkage { internal, never_inline, visible };

  explicit Module(const Target& target);

  Target target() const;
  Function kernel(std::string_view name, const std::vector<Parameter>& parameters,
                  const LaunchBounds& bounds = {}) const;
  Function function(std::string_view name, const std::vector<Parameter>& parameters,
                    const std::vector<Type>& results = {}, Linkage linkage = Linkage::internal) const;
  /// A function defined elsewhere: by the driver (vprintf, malloc), or by libdevice (__nv_sinf), which is
  /// linked in.
  Function external(std::string_view name, const std::vector<Parameter>& parameters,
                    const std::vector<Type>& results = {}) const;

  Symbol shared(std::string_view name, std::size_t bytes, std::size_t alignment = 16) const;
  /// The shared memory whose size is given at launch.
  Symbol dynamic_shared(std::string_view name, std::size_t alignment = 16) const;
  /// The array starts with `initial`, and is zero after that.
  Symbol global(std::string_view name, std::size_t bytes, std::size_t alignment = 16,
                const std::vector<std::uint8_t>& initial = {}) const;
  Symbol constant(std::string_view name, std::size_t bytes, std::size_t alignment = 16,
                  const std::vector<std::uint8_t>& initial = {}) const;

  /// Raises the PTX version, as 87 for 8.7, for the sake of a raw instruction. It is otherwise the lowest
  /// that serves.
  void require_ptx_version(int version) const;

  /// Some mistakes show only when the module is compiled. Their messages then name the place that `locator`
  /// gave when the mistake was made, such as a file and a line.
  void locate_errors_by(std::function<std::string()> locator) const;

  /// Optimizes a copy and returns its text, so building may go on afterwards.
  std::string ptx() const;
  std::string llvm_ir() const;

 private:
  friend Access;
  std::shared_ptr<ModuleState> state_;
};

// Arithmetic. The two sides have the same width, and at least one is no plain number. Floating point rounds
// to nearest and is never fused; `b` types count as unsigned; a pointer plus an integer counts bytes.

Value operator+(const Operand& a, const Operand& b);
Value operator-(const Operand& a, const Operand& b);
Value operator*(const Operand& a, const Operand& b);
Value operator/(const Operand& a, const Operand& b);
Value operator%(const Operand& a, const Operand& b);
Value operator&(const Operand& a, const Operand& b);
Value operator|(const Operand& a, const Operand& b);
Value operator^(const Operand& a, const Operand& b);
/// The amount is 32 bits wide. Beyond the width, all bits are shifted out.
Value operator<<(const Operand& a, const Operand& amount);
Value operator>>(const Operand& a, const Operand& amount);
Value operator-(const Operand& a);
Value operator~(const Operand& a);
Value operator!(const Operand& predicate);
Value operator==(const Operand& a, const Operand& b);
Value operator!=(const Operand& a, const Operand& b);
Value operator<(const Operand& a, const Operand& b);
Value operator<=(const Operand& a, const Operand& b);
Value operator>(const Operand& a, const Operand& b);
Value operator>=(const Operand& a, const Operand& b);
Value select(const Value& condition, const Operand& if_true, const Operand& if_false);

// Integers of several limbs, least significant first, all 32 or all 64 bits wide. Each carry chain is one asm
// statement, so nothing can come between a carry and its use.

struct LimbSum {
  std::vector<Value> limbs;
  Value carry;  ///< Out of the last limb, or the borrow: 0 or 1, in the limbs' type.
};
LimbSum add_limbs(const std::vector<Value>& a, const std::vector<Value>& b);
LimbSum subtract_limbs(const std::vector<Value>& a, const std::vector<Value>& b);
/// The whole unsigned product, of a.size() + b.size() limbs.
std::vector<Value> multiply_limbs(const std::vector<Value>& a, const std::vector<Value>& b);

}  // namespace warpsmith::builder
#pragma GCC visibility pop
