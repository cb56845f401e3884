// What the transpiler writes and refuses, and that the C++ it writes rebuilds kernels that assemble.
#include <gtest/gtest.h>

#include "test/support/environment.h"
#include "test/transpile/rebuilt.h"
#include "warpsmith/ptx.h"

namespace warpsmith::ptx {
namespace {

const std::string head = ".version 8.0 .target sm_80 .address_size 64\n";

TEST(Transpile, RebuiltKernelsAssemble) {
  for (const auto rebuild : {rebuild_kernels, rebuild_typed, rebuild_mollweide}) {
    const test::ProcessResult result = test::assemble(rebuild().ptx(), "sm_75");
    EXPECT_EQ(result.status, 0) << result.output;
  }
}

TEST(Transpile, RebuiltKernelsKeepTheirInterfaceAndTheirSynchronization) {
  const Module original = parse_file(test::source_path("test/transpile/kernels.ptx"));
  const Module rebuilt = parse(rebuild_kernels().ptx());
  const auto kernels = [](const Module& module) {
    std::map<std::string, std::tuple<std::uint64_t, std::uint64_t, bool, size_t>> facts;
    for (const FunctionStats& function : stats(module).functions) {
      if (!function.entry) continue;
      facts[function.name] = {function.parameter_bytes, function.shared_bytes, function.dynamic_shared,
                              function.mix[InstructionClass::sync]};
    }
    return facts;
  };
  EXPECT_EQ(kernels(original).size(), 4U);
  EXPECT_EQ(kernels(original), kernels(rebuilt));
}

TEST(Transpile, WritesLiteralsExactlyAndKeepsNamesApart) {
  const std::string source = transpile(parse(head + R"(.entry k() { .reg .f64 x; .reg .b64 int;
      add.f64 x, 0d3FB999999999999A, 0d8000000000000000;  { .reg .f32 x; min.f32 x, 0f7FC00001, 0f3DCCCCCD; }
      and.b64 int, -9223372036854775808, 017; })",
                                             "line\nbreak\\"));
  for (const char* line : {R"(fn.instruction("add.f64", {x_reg, 0.1, -0.0});)",
                           R"({x_reg_2, std::bit_cast<float>(std::uint32_t{0x7fc00001}), 0.1f})",
                           R"({int_reg, 0x8000000000000000, 15})", "// Builds the kernels of line_break_."}) {
    EXPECT_NE(source.find(line), std::string::npos) << line << " is not in\n" << source;
  }
  for (const char* name : {"not a name", "int", "main"})
    EXPECT_THROW(transpile(parse(head), name), InvalidInput);
}

TEST(Transpile, TakesATargetInPlaceOfTheFilesOwn) {
  const Module module = parse(".version 3.1 .target sm_20 .address_size 64 .entry k() { ret; }");
  EXPECT_TRUE(validate_transpilable(module).at(0).reason.ends_with("name another with --target"));
  EXPECT_NE(transpile(module, {.target = "sm_89"}).find("Target::parse(\"sm_89\")"), std::string::npos);
  EXPECT_THROW(transpile(module, {.target = "sm_20"}), InvalidInput);
}

TEST(Transpile, RebuildsOldAndUnusualPtx) {
  for (const auto& [rebuild, target] :
       {std::pair{&rebuild_old, "sm_75"}, {&rebuild_modifier_order, "sm_120a"}}) {
    const test::ProcessResult result = test::assemble(rebuild().ptx(), target);
    EXPECT_EQ(result.status, 0) << result.output;
  }
}

TEST(Transpile, RejectsEachUnsupportedNodeWithItsPath) {
  const Module module = parse(head + R"(.global .u64 p = generic(p);
.entry k(.param .texref t) {
  .reg .b32 a;  .reg .b32 v[2];
  .novel 1;
  { add.u32 a, a, 1 / 0;  add.u32 a, a, b; }
  add.cc.u32 a, a, a;  bar.sync 0;  addc.u32 a, a, a;
  call a;
  elect.sync a|a, 1;
  frobnicate a;
  add.rn.u32 a, a, a;  add.u64 a, a, a;
})",
                              "k.ptx");
  std::string found;
  for (const Rejection& rejection : validate_transpilable(module)) {
    found += std::to_string(rejection.position.line) + " " + rejection.path + ": " + rejection.reason + "\n";
  }
  EXPECT_EQ(
      found,
      R"(2 variable[0]/declarator[0]/initializer[0]/expression[0]: an initializer must be a flat list of .u64 constants
3 function(k)/parameters[0]/variable[0]/keyword[1]: the builder has no .texref here
4 function(k)/block[0]/variable[1]: the builder has no arrays of registers, and no initial values for them
5 function(k)/block[0]/opaque[0]: this statement is unknown in a function
6 function(k)/block[0]/block[0]/instruction[0]/expression[0]: 1 / 0 is no constant that PTX can evaluate
6 function(k)/block[0]/block[0]/instruction[1]/name[2]: b is not declared
7 function(k)/block[0]/instruction[2]: a carry chain must be unguarded, with only pure instructions inside
8 function(k)/block[0]/instruction[3]/name[0]: expected a function's name: the builder has no indirect calls
9 function(k)/block[0]/instruction[4]: elect.sync needs sm_90 or later (PTX 8.0)
10 function(k)/block[0]/instruction[5]: the registry does not know frobnicate
11 function(k)/block[0]/instruction[6]: add.rn.u32 is no instruction: no form of 'add' has these modifiers
11 function(k)/block[0]/instruction[7]: add.u64 is refused: operand 1 must be a 64-bit u64, not a 32-bit b32
)");
  EXPECT_THROW(transpile(module), Unsupported);
}

}  // namespace
}  // namespace warpsmith::ptx
