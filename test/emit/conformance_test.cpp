// Builds every wrapper form and every selectable intrinsic at its floor, and has ptxas assemble them.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "registry/intrinsic_floors.h"
#include "registry/text.h"
#include "test/support/environment.h"
#include "warpsmith/builder.h"

namespace warpsmith::builder {
namespace {

using registry::split;

/// One call. Its operands are in the notation of lowering().
struct Use {
  std::string name;
  std::vector<std::string> operands;
  Floor floor;
  std::function<Results(const Function&, const std::vector<Operand>&)> call;
  bool alone = false;  ///< Whether it has a kernel to itself, whose parameters are its operands.
  bool refused_below_floor = true;
};

/// Makes the call on values that the optimizer cannot know, and keeps its results.
void apply(const Function& k, const Use& use, const std::function<Value(Type)>& next_value,
           const Value& output) {
  std::vector<Operand> operands;
  for (const std::string& word : use.operands) {
    const std::optional<Type> type = parse_type(word);
    operands.push_back(type             ? Operand(next_value(*type))
                       : word[0] == '%' ? Operand::special(word)
                                        : Operand(std::stoll(word)));
  }
  int offset = 0;
  for (const Value& result : use.call(k, operands)) k.store(output + 16 * offset++, result);
}

void add_lone_kernel(const Module& module, const std::string& name, const Use& use) {
  std::vector<Parameter> parameters;
  for (const std::string& word : use.operands) {
    if (const std::optional<Type> type = parse_type(word)) parameters.emplace_back(*type);
  }
  parameters.emplace_back(Type::ptr_global);
  const Function k = module.kernel(name, parameters);
  std::size_t next = 0;
  apply(k, use, [&](Type) { return k.parameter(next++); }, k.parameter(parameters.size() - 1));
}

/// Most uses share a kernel, since ptxas spends its time on kernels more than on instructions.
std::string build(const Target& target, const std::vector<const Use*>& uses) {
  constexpr int per_kernel = 16;
  const Module module(target);
  Function k;
  int shared = 0;
  for (std::size_t i = 0; i < uses.size(); ++i) {
    if (uses[i]->alone) {
      add_lone_kernel(module, fmt::format("use{}", i), *uses[i]);
      continue;
    }
    if (shared++ % per_kernel == 0) k = module.kernel(fmt::format("use{}", i), {Type::ptr_global});
    const Value memory = k.parameter(0) + 4096 * shared;
    int offset = 0;
    apply(k, *uses[i], [&](Type type) { return k.load(type, memory + 16 * offset++); }, memory);
  }
  return module.ptx();
}

/// Builds and assembles the uses on their oldest targets, and shows each lone kernel's text to `inspect`.
void assemble_at_floors(const std::vector<Use>& uses,
                        const std::function<void(const Use&, std::string_view)>& inspect) {
  std::map<std::pair<std::string, int>, std::vector<const Use*>> groups;
  for (const Use& use : uses) {
    ASSERT_FALSE(use.floor.empty()) << use.name;
    const Target oldest = use.floor.targets()[0];
    groups[{oldest.name(), *use.floor.ptx_version(oldest)}].push_back(&use);
  }
  for (const auto& [key, group] : groups) {
    const auto& [name, version] = key;
    SCOPED_TRACE(fmt::format("{}, PTX {}, from {}", name, version, group[0]->name));
    const Target target = Target::parse(name);
    const std::string ptx = build(target, group);
    EXPECT_NE(ptx.find(fmt::format(".version {}.{}\n", version / 10, version % 10)), std::string::npos)
        << ptx.substr(0, 90);
    EXPECT_EQ(ptx.find(".extern"), std::string::npos);
    const test::ProcessResult assembled = test::assemble(ptx, target.number() < 75 ? "sm_75" : name, "-O0");
    EXPECT_EQ(assembled.status, 0) << assembled.output.substr(0, 1500);
    for (std::size_t i = 0; i < group.size() && inspect; ++i) {
      const std::size_t start = ptx.find(fmt::format(".entry use{}(", i));
      if (group[i]->alone)
        inspect(*group[i], std::string_view(ptx).substr(start, ptx.find("\n}\n", start) - start));
    }
  }
}

/// Constants send the optimizer and the instruction selector down other paths. Here it is enough that they
/// return.
void compile_with_constants(const std::vector<Use>& uses) {
  std::map<std::string, Module> modules;
  int kernels = 0;
  for (const Use& use : uses) {
    const Target oldest = use.floor.targets()[0];
    const Module& module = modules.try_emplace(oldest.name(), oldest).first->second;
    const Function k = module.kernel(fmt::format("use{}", kernels++), {Type::ptr_global});
    apply(k, use, [&](Type type) { return k.constant(type, 1); }, k.parameter(0));
  }
  for (const auto& [name, module] : modules) EXPECT_NO_THROW(module.ptx()) << name;
}

void expect_refusal_below_floors(const std::vector<Use>& uses) {
  std::map<std::string, Function> kernels;
  for (const Use& use : uses) {
    const auto targets = Target::all();
    const auto newest = std::find_if(targets.rbegin(), targets.rend(),
                                     [&](const Target& t) { return !use.floor.accepts(t); });
    if (newest == targets.rend() || !use.refused_below_floor) continue;
    auto [entry, fresh] = kernels.try_emplace(newest->name());
    if (fresh) entry->second = Module(*newest).kernel("k", {Type::ptr_global});
    const Function& k = entry->second;
    EXPECT_THROW(apply(
                     k, use, [&](Type type) { return k.constant(type, 0); }, k.parameter(0)),
                 Unsupported)
        << use.name;
  }
}

// Wrappers.

/// The modifiers that matter: without those that PTX implies, and with one word for types of one width.
std::multiset<std::string_view> essence(std::string_view spelling) {
  std::multiset<std::string_view> words;
  if (spelling.starts_with("bar.") && spelling != "bar.warp.sync") words = {"barrier", "aligned"};
  for (const std::string_view word : split(spelling, '.')) {
    if (word == "bar") continue;
    if (spelling.starts_with("mbarrier") &&
        (word == "release" || word == "acquire" || word == "relaxed" || word == "cta"))
      continue;
    words.insert(word == "shared::cta"                                     ? "shared"
                 : spelling.starts_with("redux.sync.add") && word == "u32" ? "s32"
                                                                           : word);
  }
  return words;
}

/// The intrinsic must come out as the instruction that the wrapper stands for, with the operands in their
/// order.
void expect_same_instruction(const Use& use, std::string_view kernel) {
  if (!use.name.starts_with("intrinsic ")) return;
  const std::string_view spelling = split(use.name, ' ')[1];
  std::map<std::string, int, std::less<>> parameter_in;
  std::string body;
  for (const std::string_view line : split(kernel.substr(kernel.find('{')), '\n'))
    body += line.substr(0, line.find("//"));
  std::ranges::replace_if(
      body, [](char c) { return std::string_view("{}[],|\t\n").find(c) != std::string_view::npos; }, ' ');
  for (const std::string_view statement : split(body, ';')) {
    const std::vector<std::string_view> words = split(statement, ' ');
    if (words.empty()) continue;
    std::vector<int> order;
    for (const std::string_view word : words) {
      if (word.find("_param_") != std::string_view::npos)
        order.push_back(std::stoi(std::string(word.substr(word.rfind('_') + 1))));
      if (const auto known = parameter_in.find(word); known != parameter_in.end())
        order.push_back(known->second);
    }
    if (essence(words[0]) == essence(spelling)) {
      std::vector<int> expected(std::ranges::count_if(
          use.operands, [](const std::string& word) { return parse_type(word).has_value(); }));
      std::iota(expected.begin(), expected.end(), 0);
      EXPECT_EQ(order, expected) << use.name << kernel;
      EXPECT_TRUE(spelling.substr(0, 3) != "mov" || words.back() == use.operands[0]) << kernel;
      return;
    }
    if (!order.empty()) parameter_in.emplace(words[1], order[0]);
  }
  ADD_FAILURE() << use.name << " is not in " << kernel;
}

TEST(Conformance, EveryWrapperAssemblesAtItsFloor) {
  std::vector<Use> uses;
  std::vector<Use> fallbacks;
  std::map<std::string_view, int> tiers;
  for (const WrapperRecord& record : wrappers().records()) {
    const std::vector<std::string_view> words = split(record.spelling, ' ');
    const std::string spelling(words[0]);
    std::vector<std::string> operands(words.begin() + 1, words.end());
    if (operands.empty()) operands = lowering(spelling).operands;
    if (record.intrinsic.ends_with(".count")) operands.resize(record.family == "barrier" ? 2 : 1, "u32");
    // Its own shared memory, where LLVM would not take an address elsewhere in the cluster.
    if (record.family == "bulk" && operands.size() > 3) operands[3] = "ptr.shared";

    const Lowering lowered = lowering(spelling, operands);
    const std::string_view tier = name(lowered.tier);
    EXPECT_EQ(tier, record.tier == WrapperRecord::Tier::core_ir ? "core"
                    : record.intrinsic.empty()                  ? "asm"
                                                                : "intrinsic")
        << record.spelling << ": " << lowered.reason;
    ++tiers[tier];
    Floor floor = lowered.floor;
    if (!record.intrinsic.empty()) {
      EXPECT_EQ(lowered.intrinsics, std::vector{record.intrinsic});
      floor = floor & intrinsic_floor(intrinsic(record.intrinsic));
    }
    const auto call = [spelling, lowered](const Function& k, const std::vector<Operand>& sources) {
      Results results = k.ptx(spelling, sources);
      EXPECT_TRUE(std::ranges::equal(results, lowered.results, {}, &Value::type)) << spelling;
      return results;
    };
    const bool alone = tier == "intrinsic" || record.family == "tcgen05" || record.family == "wgmma";
    uses.push_back({fmt::format("{} {}", tier, record.spelling), operands, floor, call, alone});
    // Where LLVM wants a newer target than PTX does, the older ones get inline asm.
    if (floor.targets() != lowered.floor.targets()) {
      uses.back().refused_below_floor = false;
      fallbacks.push_back({"asm " + record.spelling, operands, lowered.floor, call});
    }
  }
  assemble_at_floors(uses, expect_same_instruction);
  assemble_at_floors(fallbacks, {});
  expect_refusal_below_floors(fallbacks);
  compile_with_constants(uses);
  expect_refusal_below_floors(uses);
  fmt::print("{} wrapper forms: {} intrinsic, {} core, {} asm\n", uses.size(), tiers["intrinsic"],
             tiers["core"], tiers["asm"]);
}

// Intrinsics.

/// The types of the registers that carry one LLVM type, which is given in its mangled form if it is a slot's.
std::vector<std::string> registers_for(const TypeToken& token, const std::vector<std::string_view>& slots) {
  static const std::map<std::string, std::string, std::less<>> names{
      {"i1", "pred"},
      {"i16", "b16"},
      {"i32", "b32"},
      {"i64", "b64"},
      {"i128", "b128"},
      {"half", "f16"},
      {"bfloat", "bf16"},
      {"float", "f32"},
      {"double", "f64"},
      {"<2 x half>", "f16x2"},
      {"<2 x bfloat>", "bf16x2"},
      {"<4 x i8>", "b32"},
      {"ptr", "ptr"},
      {"ptr addrspace(1)", "ptr.global"},
      {"ptr addrspace(3)", "ptr.shared"},
      {"ptr addrspace(5)", "ptr.local"},
      {"ptr addrspace(6)", "b32"},
      {"ptr addrspace(7)", "ptr.shared::cluster"},
      {"p0", "ptr"},
      {"p1", "ptr.global"},
      {"p3", "ptr.shared"},
      {"v2f16", "f16x2"},
      {"v2bf16", "bf16x2"}};
  TypeToken element = token;
  if (token.bits == 32) element.lanes = 1;
  const std::string type = token.concrete() ? llvm_type(element) : std::string(slots.at(token.slot));
  return std::vector(token.lanes / element.lanes, names.contains(type) ? names.at(type) : type);
}

Use use_of(const Intrinsic& record, std::string_view suffix) {
  const std::vector<std::string_view> slots = split(suffix, '.');
  Use use{fmt::format("{} {}", record.name, suffix), {}, registry::overload_floor(record, suffix)};
  for (int position = 1; position <= std::ssize(record.parameters); ++position) {
    if (std::ranges::find(record.immediates, position) == record.immediates.end()) {
      for (const std::string& word : registers_for(record.parameters[position - 1], slots))
        use.operands.push_back(word);
      continue;
    }
    const auto range = std::ranges::find(record.ranges, position, &Intrinsic::Range::position);
    std::int64_t value = range == record.ranges.end() ? 0 : range->lower;
    while (registry::immediate_floor(record, position, value).empty()) ++value;
    use.operands.push_back(std::to_string(value));
  }
  std::optional<Type> result;
  if (record.name.starts_with("llvm.nvvm.ldu."))
    result = parse_type(registers_for(record.results[0], slots)[0]);
  use.call = [&record, result](const Function& k, const std::vector<Operand>& arguments) {
    return result ? Results{k.nvvm_returning(*result, record.name, arguments)}
                  : k.nvvm(record.name, arguments);
  };
  // These end a kernel, or constrain everything else in it.
  for (const char* word : {"exit", "setmaxnreg", "tcgen05"})
    use.alone |= record.name.find(word) != std::string_view::npos;
  return use;
}

TEST(Conformance, EverySelectableIntrinsicAssemblesAtItsFloor) {
  std::vector<Use> uses;
  std::size_t selectable = 0;
  const Function k = Module(Target::parse("sm_100a")).kernel("k", {});
  for (const Intrinsic& record : intrinsics()) {
    for (const std::string_view suffix : registry::selectable_overloads(record))
      uses.push_back(use_of(record, suffix));
    EXPECT_NE(intrinsic_floor(record).empty(), why_unselectable(record).empty()) << record.name;
    if (why_unselectable(record).empty()) {
      ++selectable;
    } else {
      EXPECT_THROW(k.nvvm(record.name), Unsupported);
    }
  }
  assemble_at_floors(uses, {});
  compile_with_constants(uses);
  expect_refusal_below_floors(uses);
  fmt::print("{} of {} intrinsics can be selected, in {} overloads\n", selectable, intrinsics().size(),
             uses.size());
}

}  // namespace
}  // namespace warpsmith::builder
