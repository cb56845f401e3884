// One instruction serves a batch of points, which spreads the cost of decoding it and lets the C++ compiler
// use vectors. As in compiled code, every point of a batch computes, and a select keeps or drops what it got.
#include "emit/math/interpret.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/fail.h"
#include "base/wide_vectors.h"
#include "emit/math/bytecode.h"
#include "emit/math/native_math.h"

namespace warpsmith::emit {
namespace {

/// A double, a word, a mask as 0 or 1, or a float in the lower half.
using Bits = std::uint64_t;
using Signed = std::int64_t;

constexpr int batch = 16;
/// Up to so many points are quicker one by one than as a batch.
constexpr std::size_t few_points = 2;

template <class Number>
Number from(Bits bits) {
  if constexpr (std::same_as<Number, float>) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  } else {
    return std::bit_cast<Number>(bits);
  }
}

template <class Number>
Bits bits_of(Number number) {
  if constexpr (std::same_as<Number, float>) {
    return std::bit_cast<std::uint32_t>(number);
  } else if constexpr (std::same_as<Number, double>) {
    return std::bit_cast<Bits>(number);
  } else {
    return static_cast<Bits>(number);
  }
}

Signed truncated(double x) { return std::abs(x) < 0x1p63 ? static_cast<Signed>(x) : INT64_MIN; }

template <int lanes>
class Machine {
 public:
  /// The thread keeps its memory for the next call. Only the registers of the code that runs are touched.
  Machine(const Bytecode& code, const Parameters& parameters) : code_(code) {
    thread_local std::unique_ptr<Bits[]> memory;
    thread_local std::size_t capacity = 0;
    // Registers begin at a cache line, which has so many words.
    constexpr std::size_t line = 8;
    const std::size_t shared = code.constants.size() + code.slot_count;
    const std::size_t needed = shared + std::size_t(code.register_count) * lanes + line;
    if (needed > capacity) {
      memory = std::make_unique_for_overwrite<Bits[]>(needed);
      capacity = needed;
    }
    words_ = memory.get() + shared;
    const std::size_t position = reinterpret_cast<std::uintptr_t>(words_) / sizeof(Bits);
    words_ += -position % line;
    std::ranges::copy(code.constants, words_ - shared);
    std::copy_n(parameters.block.begin(), code.slot_count, words_ - code.slot_count);
  }

  /// The last batch is padded with copies of the last point, which cannot wake a rare region.
  std::uint64_t run(std::span<double* const> columns, std::size_t count) {
    std::uint64_t steps = 0;
    for (std::size_t first = 0; first < count; first += lanes) {
      const std::size_t points = std::min<std::size_t>(lanes, count - first);
      for (int input = 0; input < code_.input_count; ++input) {
        for (std::size_t lane = 0; lane < lanes; ++lane)
          words_[input * lanes + lane] = bits_of(columns[input][first + std::min(lane, points - 1)]);
      }
      steps += run_batch();
      for (std::size_t output = 0; output < code_.outputs.size(); ++output) {
        std::memcpy(columns[code_.input_count + output] + first, read(code_.outputs[output], 0),
                    points * sizeof(double));
      }
    }
    return steps;
  }

  Bits operator[](Register place) const { return words_[place]; }

 private:
  struct Operands {
    Bits* result;
    const Bits *a, *b, *c;
  };

  const Bits* read(Register place, int position) {
    if (lanes == 1 || place >= 0) return words_ + std::ptrdiff_t{place} * lanes;
    broadcasts_[position].fill(words_[place]);
    return broadcasts_[position].data();
  }

  /// A result is never the register of an operand.
  template <class Number>
  static void each_lane(Bits* __restrict result, const Bits* a, const Bits* b, const Bits* c, auto function) {
#pragma GCC unroll 4
    for (int lane = 0; lane < lanes; ++lane)
      result[lane] = bits_of(function(from<Number>(a[lane]), from<Number>(b[lane]), from<Number>(c[lane])));
  }

  static bool any(const Bits* mask) {
    Bits merged = 0;
    for (int lane = 0; lane < lanes; ++lane) merged |= mask[lane];
    return merged != 0;
  }

  template <class Number>
  static void call(const Instruction& instruction, const Operands& x) {
    std::array<Number, lanes> first, second;
    std::transform(x.a, x.a + lanes, first.begin(), from<Number>);
    std::transform(x.b, x.b + lanes, second.begin(), from<Number>);
    call_libm(instruction.immediate, first.data(), second.data(), lanes);
    std::ranges::transform(first, x.result, bits_of<Number>);
    std::ranges::transform(second, x.result + lanes, bits_of<Number>);
  }

  template <class Number>
  static void gather(const Instruction& instruction, const Operands& x) {
    const auto* table = reinterpret_cast<const Number*>(*x.a);
    for (int lane = 0; lane < lanes; ++lane) {
      const Bits index = std::min(x.c[lane], *x.b);
      Number element = table[index];
      if constexpr (std::same_as<Number, float>) {
        if (instruction.immediate != 0 && bits_of(element) == 0)
          reinterpret_cast<const PagedFloats::Fetch*>(table)[-1](table, &index, &element, 1);
      }
      x.result[lane] = bits_of(element);
    }
  }

// The case of one operation on operands a, b and c of one type.
#define WARPSMITH_CASE(op, type, Number, expression)                                                        \
  case opcode(Op::op, Type::type):                                                                          \
    each_lane<Number>(x.result, x.a, x.b, x.c,                                                              \
                      [](auto a, [[maybe_unused]] auto b, [[maybe_unused]] auto c) { return expression; }); \
    break
#define WARPSMITH_ON_REALS(op, expression)     \
  WARPSMITH_CASE(op, f64, double, expression); \
  WARPSMITH_CASE(op, f32, float, expression)
#define WARPSMITH_ON_WORDS(op, expression) WARPSMITH_CASE(op, word, Bits, expression)
#define WARPSMITH_ON_BITS(op, expression)     \
  WARPSMITH_CASE(op, word, Bits, expression); \
  WARPSMITH_CASE(op, mask, Bits, expression)

  std::uint64_t run_batch() {
    const Instruction *const start = code_.instructions.data(), *const end =
                                                                    start + code_.instructions.size();
    std::uint64_t steps = 0;
    for (const Instruction* next = start; next != end; ++steps) {
      const Instruction& instruction = *next++;
      const Operands x = {words_ + std::ptrdiff_t{instruction.result} * lanes,
                          read(instruction.operands[0], 0), read(instruction.operands[1], 1),
                          read(instruction.operands[2], 2)};
      // clang-format off
      switch (instruction.opcode) {
        WARPSMITH_ON_REALS(add,                a + b);
        WARPSMITH_ON_REALS(subtract,           a - b);
        WARPSMITH_ON_REALS(multiply,           a * b);
        WARPSMITH_ON_REALS(divide,             a / b);
        WARPSMITH_ON_REALS(fma,                std::fma(a, b, c));
        WARPSMITH_ON_REALS(negate,             -a);
        WARPSMITH_ON_REALS(abs,                std::abs(a));
        WARPSMITH_ON_REALS(copysign,           std::copysign(a, b));
        WARPSMITH_ON_REALS(sqrt,               std::sqrt(a));
        WARPSMITH_ON_REALS(floor,              std::floor(a));
        WARPSMITH_ON_REALS(rint,               std::rint(a));
        WARPSMITH_ON_REALS(less,               a < b);
        WARPSMITH_ON_REALS(less_equal,         a <= b);
        WARPSMITH_ON_REALS(equal,              a == b);
        WARPSMITH_ON_REALS(not_equal,          a != b);
        WARPSMITH_ON_REALS(to_word,            truncated(a));
        WARPSMITH_ON_REALS(to_bits,            a);
        WARPSMITH_ON_WORDS(add,                a + b);
        WARPSMITH_ON_WORDS(subtract,           a - b);
        WARPSMITH_ON_WORDS(multiply,           a * b);
        WARPSMITH_ON_WORDS(shift_left,         a << b);
        WARPSMITH_ON_WORDS(shift_right,        a >> b);
        WARPSMITH_ON_WORDS(shift_right_signed, Signed(a) >> b);
        WARPSMITH_ON_WORDS(rotate_right,       std::rotr(a, int(b)));
        WARPSMITH_ON_WORDS(multiply_high,      __int128(Signed(a)) * Signed(b) >> 64);
        WARPSMITH_ON_WORDS(less,               Signed(a) < Signed(b));
        WARPSMITH_ON_WORDS(equal,              a == b);
        WARPSMITH_ON_WORDS(carried,            a);
        WARPSMITH_ON_BITS(bit_and,             a & b);
        WARPSMITH_ON_BITS(bit_or,              a | b);
        WARPSMITH_ON_BITS(bit_xor,             a ^ b);
        WARPSMITH_CASE(select,    mask, Bits,   (b & -a) | (c & ~-a));
        WARPSMITH_CASE(convert,   f64,  double, float(a));
        WARPSMITH_CASE(convert,   f32,  float,  double(a));
        WARPSMITH_CASE(to_real,   f64,  Signed, double(a));
        WARPSMITH_CASE(to_real,   f32,  Signed, float(double(a)));
        WARPSMITH_CASE(from_bits, f64,  Bits,   a);
        case opcode(Op::call, Type::f64):    call<double>(instruction, x); break;
        case opcode(Op::call, Type::f32):    call<float>(instruction, x); break;
        case opcode(Op::gather, Type::f64):
        case opcode(Op::gather, Type::word): gather<Bits>(instruction, x); break;
        case opcode(Op::gather, Type::f32):  gather<float>(instruction, x); break;
        case skip_opcode:
          if (!any(x.a)) next = start + instruction.target;
          break;
        case repeat_opcode:
          if (any(x.a) && ++*x.result < *x.b) next = start + instruction.target;
          break;
        default:
          refuse(instruction);
      }
      // clang-format on
    }
    return steps;
  }

  [[noreturn, gnu::noinline]] static void refuse(const Instruction& instruction) {
    fail<InternalError>("instruction {} cannot be interpreted", instruction.opcode);
  }

  const Bytecode& code_;
  /// Register 0.
  Bits* words_;
  alignas(64) std::array<std::array<Bits, lanes>, 3> broadcasts_;
};

std::uint64_t run_points(const Bytecode& code, const Parameters& parameters, std::span<double* const> columns,
                         std::size_t count) {
  return count <= few_points ? Machine<1>(code, parameters).run(columns, count)
                             : Machine<batch>(code, parameters).run(columns, count);
}

}  // namespace

bool Interpreter::can_run(const Body& body) {
  return std::ranges::find(body.graph->nodes, Type::ds, &Node::type) == body.graph->nodes.end();
}

Interpreter::Interpreter(const Body& body) : code_(std::make_shared<const Bytecode>(*body.graph)) {}

std::uint64_t Interpreter::run(const Parameters& parameters, std::span<double* const> columns,
                               std::size_t count) const {
  const std::uint64_t steps =
      with_wide_vectors([&] { return run_points(*code_, parameters, columns, count); });
  parameters.check_tables();
  return steps;
}

std::vector<double> Interpreter::operator()(const Parameters& parameters,
                                            std::span<const double> inputs) const {
  std::vector<double> values(inputs.begin(), inputs.begin() + code_->input_count);
  values.resize(code_->input_count + code_->outputs.size());
  std::vector<double*> columns(values.size());
  std::ranges::transform(values, columns.begin(), [](double& value) { return &value; });
  run(parameters, columns, 1);
  values.erase(values.begin(), values.begin() + code_->input_count);
  return values;
}

std::vector<std::uint64_t> Interpreter::node_values(const Parameters& parameters,
                                                    std::span<const double> inputs) const {
  (*this)(parameters, inputs);
  // The thread's memory still holds the registers of that run.
  const Machine<1> machine(*code_, parameters);
  std::vector<Bits> values(code_->places.size());
  std::ranges::transform(code_->places, values.begin(), [&](Register place) { return machine[place]; });
  return values;
}

std::vector<double> interpret(const Body& body, std::span<const double> inputs) {
  return Interpreter(body)(body.parameters, inputs);
}

}  // namespace warpsmith::emit
