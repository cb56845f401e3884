// Arithmetic on integers of several limbs, each operation as one carry chain.
#include "base/fail.h"
#include "emit/builder/access.h"

namespace warpsmith::builder {
namespace {

/// The unsigned type that all the limbs share.
Type limb_type(const std::vector<Value>& a, const std::vector<Value>& b) {
  if (a.empty() || b.empty()) fail("an integer needs at least one limb");
  const int bits = bit_width(a[0].type());
  if (bits != 32 && bits != 64) fail("limbs are 32 or 64 bits wide, not {}", bits);
  return bits == 32 ? Type::u32 : Type::u64;
}

std::vector<Variable> zeros(const Function& function, Type type, std::size_t count) {
  std::vector<Variable> variables(count);
  for (Variable& variable : variables) variable = function.variable(type, 0);
  return variables;
}

LimbSum ripple(std::string_view opcode, const std::vector<Value>& a, const std::vector<Value>& b) {
  const Type type = limb_type(a, b);
  if (a.size() != b.size()) fail("the two integers have {} and {} limbs", a.size(), b.size());
  const Function function = a[0].function();
  const std::vector<Variable> sum = zeros(function, type, a.size() + 1);
  std::vector<Instruction> chain;
  chain.reserve(sum.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    chain.push_back({fmt::format("{}{}.cc.{}", opcode, i == 0 ? "" : "c", name(type)), {sum[i], a[i], b[i]}});
  }
  chain.push_back({fmt::format("{}c.{}", opcode, name(type)), {sum.back(), 0, 0}});
  function.carry_chain(chain);
  // A borrow leaves all ones.
  return {{sum.begin(), sum.end() - 1}, sum.back() & 1};
}

}  // namespace

LimbSum add_limbs(const std::vector<Value>& a, const std::vector<Value>& b) { return ripple("add", a, b); }
LimbSum subtract_limbs(const std::vector<Value>& a, const std::vector<Value>& b) {
  return ripple("sub", a, b);
}

std::vector<Value> multiply_limbs(const std::vector<Value>& a, const std::vector<Value>& b) {
  const Type type = limb_type(a, b);
  const Function function = a[0].function();
  const std::vector<Variable> product = zeros(function, type, a.size() + b.size());
  std::vector<Instruction> chain;
  const auto add_halves = [&](std::string_view half, const Value& factor, std::size_t first) {
    for (std::size_t i = 0; i < a.size(); ++i) {
      const Variable& limb = product[first + i];
      chain.push_back(
          {fmt::format("mad{}.{}.cc.{}", i == 0 ? "" : "c", half, name(type)), {limb, a[i], factor, limb}});
    }
  };
  // After row j the sum fits in a.size() + j + 1 limbs, so the high halves leave no carry.
  for (std::size_t j = 0; j < b.size(); ++j) {
    add_halves("lo", b[j], j);
    chain.push_back({fmt::format("addc.{}", name(type)), {product[j + a.size()], 0, 0}});
    add_halves("hi", b[j], j + 1);
  }
  function.carry_chain(chain);
  return {product.begin(), product.end()};
}

}  // namespace warpsmith::builder
