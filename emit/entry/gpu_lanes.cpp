// Lanes on the GPU, through the checked builder: a varying value is one register for each lane of a thread.
// Their instructions alternate, so the loads of all lanes are under way at once.
#include <algorithm>

#include "base/fail.h"
#include "emit/builder/compile.h"
#include "emit/entry/lanes.h"

namespace warpsmith::emit::lanes {
namespace {

using Register = builder::Value;
using Registers = std::vector<Register>;

class GpuUnit final : public Unit {
 public:
  explicit GpuUnit(builder::Function kernel) : kernel_(std::move(kernel)) {}

  Value special(std::string_view name) { return wrap({kernel_.special(name).as(Type::s32)}); }

  Value parameter(int index, Type type) override {
    const Register word = kernel_.parameter(index);
    return wrap({(bit_width(type) == 64 ? word : word.to(Type::u32)).as(type)});
  }

  int use_lanes(int count) override { return lanes_ = count; }

  Value lane() override {
    return wrap(each(lanes_, [&](int lane) { return kernel_.constant(Type::s32, lane); }));
  }

  Value constant(Type type, double number) override {
    if (type == Type::f32) return wrap({kernel_.constant(type, static_cast<float>(number))});
    if (type == Type::f64) return wrap({kernel_.constant(type, number)});
    return wrap({kernel_.constant(type, static_cast<std::int64_t>(number))});
  }

  Value apply(Op op, Type result, const Values& operands) override {
    int count = 1;
    for (const Value& operand : operands) count = std::max(count, count_of(operand));
    return wrap(each(count, [&](int lane) {
      Registers x;
      for (const Value& operand : operands) x.push_back(at(operand, lane));
      return compute(op, result, x).as(result);
    }));
  }

  Value any(const Value& mask) override {
    Register found = at(mask, 0);
    for (int lane = 1; lane < count_of(mask); ++lane) found = found | at(mask, lane);
    return wrap({found});
  }

  Values load(Type stored, const Value& address, int count, bool aligned) override {
    const int size = bit_width(stored) / 8, together = aligned ? 16 / size : 1;
    const std::string spelling =
        fmt::format("ld.global.nc{}.{}", aligned ? fmt::format(".v{}", together) : "", name(stored));
    std::vector<Registers> numbers(count);
    for (int lane = 0; lane < count_of(address); ++lane) {
      for (int first = 0; first < count; first += together) {
        const Registers loaded = kernel_.ptx(spelling, pointer(address, lane) + first * size);
        for (int i = 0; i < together; ++i)
          numbers[first + i].push_back(loaded[i].as(stored).to(loaded_type(stored)));
      }
    }
    Values values(count);
    std::ranges::transform(numbers, values.begin(), [&](const Registers& one) { return wrap(one); });
    return values;
  }

  /// Other warps hide the latency.
  void prefetch(const Value& /*address*/) override {}

  void store(Type stored, const Value& address, const Value& value, const Value& mask,
             bool /*in_a_row*/) override {
    for (int lane = 0; lane < lanes_; ++lane) {
      const Register number = at(value, lane).to(stored);
      kernel_.when(at(mask, lane), [&] { kernel_.store(pointer(address, lane), number); });
    }
  }

  int variable(Type type) override {
    std::vector<builder::Variable>& made = variables_.emplace_back(lanes_);
    std::ranges::generate(made, [&] { return kernel_.variable(type); });
    return static_cast<int>(variables_.size()) - 1;
  }

  Value get(int variable) override {
    return wrap({variables_[variable].begin(), variables_[variable].end()});
  }

  void set(int variable, const Value& value) override {
    for (int lane = 0; lane < std::ssize(variables_[variable]); ++lane)
      variables_[variable][lane].set(at(value, lane));
  }

  void when(const Value& condition, const std::function<void()>& then,
            const std::function<void()>& otherwise) override {
    kernel_.when(at(condition, 0), then, otherwise);
  }

  void loop_while(const std::function<Value()>& condition, const std::function<void()>& body) override {
    kernel_.loop_while([&] { return at(condition(), 0); }, body);
  }

  void for_range(const Value& begin, const Value& end, int step,
                 const std::function<void(const Value&)>& body) override {
    kernel_.for_range(at(begin, 0), at(end, 0), step, [&](const Register& index) { body(wrap({index})); });
  }

 private:
  static Registers each(int count, const std::function<Register(int)>& make) {
    Registers registers(count);
    for (int lane = 0; lane < count; ++lane) registers[lane] = make(lane);
    return registers;
  }

  Value wrap(const Registers& registers) {
    values_.push_back(registers);
    return {this, static_cast<int>(values_.size()) - 1, registers[0].type()};
  }

  int count_of(const Value& value) const { return static_cast<int>(values_[value.id].size()); }
  Register at(const Value& value, int lane) const { return values_[value.id][lane % count_of(value)]; }
  Register pointer(const Value& address, int lane) const { return at(address, lane).as(Type::ptr_global); }

  Register compute(Op op, Type result, const Registers& x) const {
    const auto typed = [&](const std::string& stem) -> Register {
      return kernel_.ptx(fmt::format("{}.{}", stem, name(result)),
                         std::vector<builder::Operand>(x.begin(), x.end()));
    };
    // clang-format off
    switch (op) {
      case Op::add:         return x[0] + x[1];
      case Op::subtract:    return x[0] - x[1];
      case Op::multiply:    return x[0] * x[1];
      case Op::divide:      return x[0] / x[1];
      case Op::fma:         return typed("fma.rn");
      case Op::floor:       return typed(fmt::format("cvt.rmi.{}", name(result)));
      case Op::abs:         return typed("abs");
      case Op::min:         return typed("min");
      case Op::max:         return typed("max");
      case Op::shift_right: return x[0] >> x[1];
      case Op::bit_and:     return x[0] & x[1];
      case Op::bit_or:      return x[0] | x[1];
      case Op::bit_xor:     return x[0] ^ x[1];
      case Op::less:        return x[0] < x[1];
      case Op::equal:       return x[0] == x[1];
      case Op::below:       return x[0].as(Type::u32) < x[1].as(Type::u32);
      case Op::select:      return builder::select(x[0], x[1], x[2]);
      case Op::advance:     return kernel_.ptx("mad.wide.s32", x[1], x[2], x[0]);
      case Op::reinterpret: return x[0];
      case Op::convert:     return x[0].to(result);
    }
    // clang-format on
    fail<InternalError>("an unknown operation on lanes");
  }

  builder::Function kernel_;
  int lanes_ = 1;
  std::vector<Registers> values_;
  std::vector<std::vector<builder::Variable>> variables_;
};

}  // namespace

std::string device_code(const Target& target, int parameter_count, int max_registers, const Text& text) {
  const builder::Module module(target);
  GpuUnit unit(module.kernel(kernel_name, std::vector<builder::Parameter>(parameter_count, Type::u64),
                             {.max_registers = static_cast<unsigned>(max_registers)}));
  text(unit, {unit.special("%ctaid.x"), unit.special("%ctaid.y"), unit.special("%ctaid.z"),
              unit.special("%tid.x"), unit.special("%tid.y")});
  return builder::compile(module, {.light_optimization = true});
}

}  // namespace warpsmith::emit::lanes
