// Random sequences of builder calls, sensible or not: each is carried out or refused, and never ends the
// process.
#include <gtest/gtest.h>

#include <cstdlib>
#include <random>

#include "warpsmith/wrappers.h"

namespace warpsmith::builder {
namespace {

class RandomKernel {
 public:
  explicit RandomKernel(unsigned seed) : random_(seed), module_(pick(Target::all())) {
    k_ = module_.kernel("k", {Type::ptr_global, Type::ptr, Parameter::block(32, 16), Type::pred});
    for (int i = 0; i < 4; ++i) values_.push_back(k_.parameter(i));
    values_.insert(values_.end(), {k_.shared(64), k_.local(64), k_.address(module_.constant("table", 64))});
    variables_.push_back(k_.variable(Type::u32));
  }

  /// Returns how many calls were carried out.
  int run(int calls, int depth = 0) {
    int accepted = 0;
    for (int i = 0; i < calls; ++i) {
      try {
        step(depth);
        ++accepted;
      } catch (const InvalidInput& error) {
        EXPECT_STRNE(error.what(), "");
      } catch (const Unsupported& error) {
        EXPECT_STRNE(error.what(), "");
      }
    }
    return accepted;
  }

  std::string ptx() const { return module_.ptx(); }

 private:
  unsigned below(std::size_t bound) { return random_() % bound; }
  template <class Range>
  std::ranges::range_value_t<Range> pick(const Range& range) {
    return range[below(std::size(range))];
  }
  Type any_type() { return static_cast<Type>(below(static_cast<int>(Type::ptr_local) + 1)); }

  Value value_of(Type type) {
    for (int attempt = 0; attempt < 20; ++attempt) {
      if (const Value value = pick(values_); value.type() == type) return value;
    }
    return below(4) == 0 ? k_.constant(type, below(2)) : k_.load(type, k_.parameter(0) + 16 * below(64));
  }

  Operand any_operand() {
    switch (below(10)) {
      case 0:
        return pick(std::array<std::int64_t, 6>{0, 1, -1, 16, 128, std::int64_t{1} << 40});
      case 1:
        return 0.5;
      case 2:
        return pick(variables_);
      case 3:
        return Operand::address(any_operand(), below(64));
      case 4:
        return Operand::vector(any_operands());
      case 5:
        return pick(std::vector{Operand::sink(), Operand::special("%clock"), Operand::negated(pick(values_)),
                                Operand::pair(pick(variables_), pick(variables_)),
                                Operand::part(pick(values_), "b1")});
      default:
        return pick(values_);
    }
  }

  std::vector<Operand> any_operands() {
    std::vector<Operand> operands;
    for (unsigned count = below(4); count > 0; --count) operands.push_back(any_operand());
    return operands;
  }

  /// The usual operands of a form, with a stray one now and then.
  std::vector<Operand> sources_for(const Lowering& lowered) {
    std::vector<Operand> operands;
    for (const std::string& word : lowered.operands) {
      const std::optional<Type> type = parse_type(word);
      operands.push_back(below(12) == 0 ? any_operand()
                         : type         ? Operand(value_of(*type))
                                        : Operand(std::stoll(word)));
    }
    return operands;
  }

  void keep(const std::vector<Value>& results) {
    for (const Value& result : results) {
      values_.push_back(result);
      if (below(2) == 0) k_.store(k_.parameter(0) + 16 * below(64), result);
    }
  }

  void nested(int depth) {
    const std::size_t visible = values_.size();
    run(4, depth + 1);
    if (below(8) == 0) k_.ret();
    values_.resize(visible);
  }

  void step(int depth) {
    static const std::vector<WrapperRecord> records = wrappers().records();
    const std::string spelling = records[below(records.size())].spelling;
    const Value a = pick(values_);
    switch (below(depth < 2 ? 13 : 11)) {
      case 0:
      case 1:
        return keep(k_.ptx(spelling, sources_for(lowering(spelling))));
      case 2: {
        const Lowering lowered = lowering(spelling);
        std::vector<Operand> operands = sources_for(lowered);
        for (const Type type : lowered.results)
          operands.insert(operands.begin(), variables_.emplace_back(k_.variable(type)));
        if (below(2) == 0) return k_.instruction(spelling, operands);
        return k_.carry_chain(
            {{spelling, operands}, {"add.cc.u32", {variables_[0], variables_[0], any_operand()}}});
      }
      case 3:
        return k_.raw("unknown.b32", below(2) == 0 ? any_operands() : std::vector<Operand>{pick(variables_)},
                      any_operands());
      case 4:
        return keep(k_.nvvm(pick(intrinsics()).name, any_operands()));
      case 5:
        return keep({below(2) == 0 ? a.to(any_type()) : a.as(any_type())});
      case 6: {
        using Binary = Value (*)(const Operand&, const Operand&);
        const Binary operators[] = {operator+, operator-, operator*, operator/, operator%, operator^
                                    ,
                                    operator<<, operator>>, operator<, operator!= };
        return keep({pick(operators)(a, below(3) == 0 ? any_operand() : value_of(a.type()))});
      }
      case 7:
        return below(2) == 0 ? keep({k_.load(any_type(), a)}) : k_.store(a, pick(values_));
      case 8:
        variables_.push_back(k_.variable(a.type(), a));
        return pick(variables_).set(any_operand());
      case 9:
        return keep(k_.pin({pick(variables_), select(value_of(Type::pred), a, value_of(a.type()))}));
      case 10: {
        const Function identity = module_.function("f" + std::to_string(functions_++), {a.type()}, {a.type()},
                                                   Module::Linkage::never_inline);
        identity.ret({identity.parameter(0)});
        return keep(k_.call(identity, {a}));
      }
      case 11:
        return k_.when(value_of(Type::pred), [&] { nested(depth); }, [&] { nested(depth); });
      default:
        return k_.for_range(0, value_of(Type::u32), 1, [&](const Value&) { nested(depth); });
    }
  }

  std::mt19937 random_;
  Module module_;
  Function k_;
  std::vector<Value> values_;
  std::vector<Variable> variables_;
  int functions_ = 0;
};

TEST(RandomCalls, AreCarriedOutOrRefused) {
  const char* wanted = std::getenv("WARPSMITH_RANDOM_KERNELS");
  const unsigned kernels = wanted ? std::stoul(wanted) : 100;
  constexpr int calls = 40;
  unsigned accepted = 0;
  for (unsigned seed = 0; seed < kernels; ++seed) {
    RandomKernel kernel(seed);
    accepted += kernel.run(calls);
    EXPECT_NO_THROW(kernel.ptx()) << "seed " << seed;
  }
  EXPECT_GT(accepted, kernels * calls / 3);
}

}  // namespace
}  // namespace warpsmith::builder
