#include "emit/entry/source.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/fail.h"
#include "emit/math/subroutine.h"

namespace warpsmith::emit {
namespace {

/// What keeps the bits. Compilers fuse a product with a sum unless they are stopped: CUDA by its intrinsics,
/// and every host compiler by volatile results.
constexpr std::string_view prelude = R"(#ifndef WARPSMITH_PRELUDE_1
#define WARPSMITH_PRELUDE_1
#ifndef __CUDACC_RTC__
#include <float.h>
#include <math.h>
#include <string.h>
#endif
#ifdef __CUDACC__
#define WARPSMITH_FUNCTION static inline __host__ __device__
#else
#define WARPSMITH_FUNCTION static inline
#endif
#if !defined(__CUDA_ARCH__) && (defined(__FAST_MATH__) || defined(_M_FP_FAST) || __FINITE_MATH_ONLY__ + 0 || FLT_EVAL_METHOD == 2)
#error "A Warpsmith transform needs IEEE arithmetic: compile it without fast math, and not for the x87."
#endif
typedef unsigned long long ws_word;
#ifdef __CUDA_ARCH__
#define WARPSMITH_PINNED(type, name, intrinsic, op) \
  WARPSMITH_FUNCTION type name(type a, type b) { return intrinsic(a, b); }
#else
#define WARPSMITH_PINNED(type, name, intrinsic, op) \
  WARPSMITH_FUNCTION type name(type a, type b) { volatile type result = a op b; return result; }
#endif
WARPSMITH_PINNED(double, ws_add, __dadd_rn, +)
WARPSMITH_PINNED(double, ws_sub, __dsub_rn, -)
WARPSMITH_PINNED(double, ws_mul, __dmul_rn, *)
WARPSMITH_PINNED(double, ws_div, __ddiv_rn, /)
WARPSMITH_PINNED(float, ws_addf, __fadd_rn, +)
WARPSMITH_PINNED(float, ws_subf, __fsub_rn, -)
WARPSMITH_PINNED(float, ws_mulf, __fmul_rn, *)
WARPSMITH_PINNED(float, ws_divf, __fdiv_rn, /)
WARPSMITH_FUNCTION double ws_real(ws_word a) { double b; memcpy(&b, &a, 8); return b; }
WARPSMITH_FUNCTION ws_word ws_bits(double a) { ws_word b; memcpy(&b, &a, 8); return b; }
WARPSMITH_FUNCTION ws_word ws_truncate(double a) { return fabs(a) < 9223372036854775808.0 ? (ws_word)(long long)a : 0; }
WARPSMITH_FUNCTION ws_word ws_multiply_high(ws_word a, ws_word b) {
  const ws_word low = 0xffffffff, first = (a >> 32) * (b & low) + ((a & low) * (b & low) >> 32);
  const ws_word second = (a & low) * (b >> 32) + (first & low);
  return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32) - (a >> 63) * b - (b >> 63) * a;
}
#endif
)";

constexpr std::string_view coordinate_names[] = {"x", "y", "z", "t"};

const char* c_type(Type type) {
  if (type == Type::ds)
    fail<Unsupported>("double-single precision cannot be printed as source; use fp64 or fp32");
  return type == Type::f64 ? "double" : type == Type::f32 ? "float" : type == Type::word ? "ws_word" : "int";
}

/// The shortest digits that give the same double back.
std::string real_literal(double value, Type type) {
  const char* cast = type == Type::f32 ? "(float)" : "";
  if (!std::isfinite(value))
    return fmt::format("{}ws_real({:#x}ULL)", cast, std::bit_cast<std::uint64_t>(value));
  std::string digits = fmt::format("{}", value);
  if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return cast + (std::signbit(value) ? "(" + digits + ")" : digits);
}

/// The format of an operation on operands {0}, {1} and {2} of the type `from`. {3} is the suffix of the
/// functions of floats.
std::string_view pattern(const Node& node, Type from) {
  const bool word = from == Type::word;
  // clang-format off
  switch (node.op) {
    case Op::add:                return word ? "{0} + {1}" : "ws_add{3}({0}, {1})";
    case Op::subtract:           return word ? "{0} - {1}" : "ws_sub{3}({0}, {1})";
    case Op::multiply:           return word ? "{0} * {1}" : "ws_mul{3}({0}, {1})";
    case Op::divide:             return "ws_div{3}({0}, {1})";
    case Op::fma:                return "fma{3}({0}, {1}, {2})";
    case Op::negate:             return "-{0}";
    case Op::abs:                return "fabs{3}({0})";
    case Op::copysign:           return "copysign{3}({0}, {1})";
    case Op::sqrt:               return "sqrt{3}({0})";
    case Op::floor:              return "floor{3}({0})";
    case Op::rint:               return "rint{3}({0})";
    case Op::convert:            return node.type == Type::f32 ? "(float){0}" : "(double){0}";
    case Op::less:               return word ? "(long long){0} < (long long){1}" : "{0} < {1}";
    case Op::less_equal:         return "{0} <= {1}";
    case Op::equal:              return "{0} == {1}";
    case Op::not_equal:          return "{0} != {1}";
    case Op::bit_and:            return "{0} & {1}";
    case Op::bit_or:             return "{0} | {1}";
    case Op::bit_xor:            return "{0} ^ {1}";
    case Op::shift_left:         return "{0} << {1}";
    case Op::shift_right:        return "{0} >> {1}";
    case Op::shift_right_signed: return "(ws_word)((long long){0} >> {1})";
    case Op::rotate_right:       return "{0} >> {1} | {0} << ((64 - {1}) & 63)";
    case Op::multiply_high:      return "ws_multiply_high({0}, {1})";
    case Op::select:             return "{0} ? {1} : {2}";
    case Op::to_word:            return "ws_truncate({0})";
    case Op::to_real:            return node.type == Type::f32 ? "(float)(double)(long long){0}" : "(double)(long long){0}";
    case Op::to_bits:            return "ws_bits({0})";
    case Op::from_bits:          return "ws_real({0})";
    default:                     fail<InternalError>("operation {} cannot be printed", int(node.op));
  }
  // clang-format on
}

/// The subroutines that a header has needed so far, and their text.
struct Subroutines {
  std::string prefix;
  std::set<Function> defined = {};
  std::string text = {};
};

/// Prints one body as one function. Node n is the variable vn.
class Printer {
 public:
  Printer(const Body& body, Subroutines& subroutines)
      : body_(body), nodes_(body.graph->nodes), subroutines_(subroutines), users_(dependents(*body.graph)) {}

  /// The function reads its inputs from the pointers that it takes, and leaves its outputs there.
  std::string print(const std::string& name) && {
    const auto names = std::span(coordinate_names).first(std::max(body_.input_count(), body_.output_count()));
    text_ = fmt::format("WARPSMITH_FUNCTION void {}(double* {}) {{\n", name, fmt::join(names, ", double* "));
    for (const auto& [slot, table] : body_.parameters.tables) define_table(slot, table);
    statements(0, static_cast<NodeId>(nodes_.size()));
    for (int i = 0; i < body_.output_count(); ++i)
      line("*{} = {};", names[i], value(body_.graph->outputs[i]));
    return text_ + "}\n";
  }

 private:
  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_ += std::string(2 * depth_, ' ') + fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
  }

  /// Reals go by the bits of their doubles, since no constant for an infinity is known to both C and NVRTC.
  void define_table(std::size_t slot, const Table& table) {
    std::vector<std::uint64_t> words(table.size());
    if (table.element() == Table::Element::f32) {
      const std::span floats(static_cast<const float*>(table.storage().get()), table.size());
      std::ranges::transform(floats, words.begin(),
                             [](double number) { return std::bit_cast<std::uint64_t>(number); });
    } else {
      std::memcpy(words.data(), table.bytes().data(), table.bytes().size());
    }
    line("static const ws_word table{}[{}] = {{", slot, words.size());
    for (std::size_t first = 0; first < words.size(); first += 5) {
      line("  {:#x},",
           fmt::join(std::span(words).subspan(first, std::min<std::size_t>(5, words.size() - first)), ", "));
    }
    line("}};");
  }

  std::string value(NodeId id) const {
    if (id == no_node) return "";
    const Node& node = nodes_[id];
    if (!node.is_leaf()) return fmt::format("v{}", id);
    const std::uint64_t bits = node.op == Op::slot ? body_.parameters.block[node.immediate] : node.immediate;
    if (node.type == Type::mask) return bits ? "1" : "0";
    if (node.type == Type::word) return fmt::format("{:#x}ULL", bits);
    const bool is_float = node.op == Op::slot && node.type == Type::f32;
    return real_literal(is_float ? std::bit_cast<std::array<float, 2>>(bits)[0] : std::bit_cast<double>(bits),
                        node.type);
  }

  std::string operand(NodeId id, int position) const { return value(nodes_[id].operands[position]); }

  void define(NodeId id, const std::string& expression, const char* qualifier = "const ") {
    line("{}{} v{} = {};", qualifier, c_type(nodes_[id].type), id, expression);
  }

  void statements(NodeId first, NodeId last) {
    for (NodeId id = first; id < last; ++id) {
      const Node& node = nodes_[id];
      if (node.op == Op::region || node.op == Op::loop) {
        const NodeId end = users_[id].back();
        node.op == Op::region ? region(id, end) : loop(id, end);
        id = end;
      } else if (node.op == Op::subroutine) {
        call_subroutine(id);
      } else if (!node.is_leaf() && !node.is_dependent()) {
        compute(id);
      }
    }
  }

  void compute(NodeId id) {
    const Node& node = nodes_[id];
    if (node.op == Op::input) return define(id, fmt::format("*{}", coordinate_names[node.immediate]));
    const std::string a = operand(id, 0), b = operand(id, 1), c = operand(id, 2);
    const Type from = nodes_[node.operands[0]].type;
    const char* suffix = from == Type::f32 ? "f" : "";
    if (node.op == Op::gather) {
      const std::string bits =
          fmt::format("table{0}[{2} < {1} ? {2} : {1}]", nodes_[node.operands[0]].immediate, b, c);
      define(id, node.type == Type::word ? bits : fmt::format("({})ws_real({})", c_type(node.type), bits));
    } else if (node.op == Op::call) {
      const auto function = Function(node.immediate);
      const char* name = function == Function::sincos ? "sin" : facts(function).name;
      define(id, fmt::format("{}{}({}{})", name, suffix, a, b.empty() ? "" : ", " + b));
      for (const NodeId cosine : users_[id]) define(cosine, fmt::format("cos{}({})", suffix, a));
    } else {
      define(id, fmt::format(fmt::runtime(pattern(node, from)), a, b, c, suffix));
    }
  }

  void call_subroutine(NodeId id) {
    const auto function = Function(nodes_[id].immediate);
    const Body& callee = subroutine(function);
    const std::string name = subroutines_.prefix + facts(function).name;
    if (subroutines_.defined.insert(function).second) {
      const std::string text = Printer(callee, subroutines_).print(name);
      subroutines_.text += text + "\n";
    }
    define(id, operand(id, 0), "");
    if (callee.input_count() == 1 && callee.output_count() == 1) return line("{}(&v{});", name, id);
    line("double w{} = {};", id, callee.input_count() == 2 ? operand(id, 1) : "0");
    line("{}(&v{}, &w{});", name, id, id);
    for (const NodeId cosine : users_[id]) define(cosine, fmt::format("w{}", id));
  }

  void region(NodeId id, NodeId end) {
    for (const NodeId result : users_[end]) define(result, operand(result, 2), "");
    line("if ({}) {{", operand(id, 0));
    ++depth_;
    statements(id + 1, end);
    for (const NodeId result : users_[end]) line("v{} = {};", result, operand(result, 1));
    --depth_;
    line("}}");
  }

  void loop(NodeId id, NodeId end) {
    const auto carried = std::span(users_[id]).first(users_[id].size() - 1);
    for (const NodeId variable : carried) define(variable, operand(variable, 1), "");
    line("int v{} = 1;", end);
    line("for (int v{0} = 0; v{0} < {1} && v{2}; ++v{0}) {{", id, nodes_[id].immediate, end);
    ++depth_;
    statements(id + 1, end);
    // One variable's next value may be another's present one.
    line("v{} = {};", end, operand(end, 1));
    for (const NodeId variable : carried) {
      line("const {} next{} = {};", c_type(nodes_[variable].type), variable, operand(variable, 2));
    }
    for (const NodeId variable : carried) line("v{0} = next{0};", variable);
    --depth_;
    line("}}");
    for (const NodeId user : users_[end])
      define(user, operand(user, nodes_[user].op == Op::unfinished ? 0 : 1));
  }

  const Body& body_;
  const std::vector<Node>& nodes_;
  Subroutines& subroutines_;
  const std::vector<std::vector<NodeId>> users_;
  std::string text_;
  int depth_ = 1;
};

}  // namespace

std::string source_header(const Body& body, const std::string& name) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; };
  if (name.empty() || !is_letter(name[0]) ||
      !std::ranges::all_of(name, [&](char c) { return is_letter(c) || (c >= '0' && c <= '9'); })) {
    fail("the name '{}' is not an identifier of C: use letters, digits and underscores", name);
  }
  Subroutines subroutines{"ws_" + name + "_"};
  const std::string function = Printer(body, subroutines).print(name);
  return fmt::format(R"(/* Generated by Warpsmith {1}, for C99, C++ and CUDA C++.
 *
 * {0} transforms one point in place. A point that cannot be transformed becomes infinite in every
 * coordinate, and NaN stays NaN. */
#ifndef WARPSMITH_DEFINES_{0}
#define WARPSMITH_DEFINES_{0}

{2}
{3}{4}
#endif
)",
                     name, version(), prelude, subroutines.text, function);
}

}  // namespace warpsmith::emit
