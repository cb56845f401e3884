// The normal and canonical forms, and statistics. ptxas is the judge of what the text means.
#include <gtest/gtest.h>

#include <algorithm>

#include "base/files.h"
#include "test/ir/random_ptx.h"
#include "test/support/environment.h"
#include "warpsmith/ptx.h"

namespace warpsmith::ptx {
namespace {

const std::string head = ".version 8.0\n.target sm_90\n.address_size 64\n";

std::string canonical(const std::string& text) { return format(canonicalize(parse(text))); }

TEST(Normalize, DropsCommentsAndFixesTheLayout) {
  EXPECT_EQ(
      format(normalize(parse("// x\n.version  8.0 .entry k ( .param .u64 a,.param .u32 b )\t.maxntid 1,2{"
                             ".reg.b32 x , y;L:@ !p ld .global .u32 x,[ a + 4 ] ;{ret;}}"))),
      ".version 8.0\n\n.entry k(\n    .param .u64 a,\n    .param .u32 b\n)\n.maxntid 1, 2\n{\n"
      "    .reg .b32 x, y;\nL:\n    @!p ld.global.u32 x, [a+4];\n    {\n        ret;\n    }\n}\n");
}

TEST(Canonicalize, RenamesByScopeAndKeepsWhatOthersName) {
  const std::string text = head + R"(
.extern .func trace(.param .b32 level);
.visible .global .u32 global0;
.global .u32 table[2] = {1, 2};
.global .u64 pointer = generic(table);
.entry k(.param .u32 n) {
  .reg .b32 %r<9>, total, unused;  .reg .b64 %clock6;  .reg .pred %p<2>;  .reg .v2 .f32 pair<2>;
  mov.u32 %r8, %pm0;  mov.u64 %clock6, %clock64;  mov.u32 total, %envreg3;
  { .reg .u32 %r8;  AGAIN: add.u32 %r8, total, %r07;  @%p1 bra AGAIN; }
  { AGAIN: ld.param.u32 %r8, [n];  @%p1 bra AGAIN; }
  mov.f32 pair1.x, 0f00000000;
  st.global.u32 [global0], %r7;
})";
  const std::string expected = head + R"(
.extern .func trace(
    .param .b32 param0
)
;
.visible .global .u32 global0;
.global .u32 globalx0[2] = {1, 2};
.global .u64 globalx1 = generic(globalx0);

.entry kernel0(
    .param .u32 param0
)
{
    .reg .b32 %r<3>;
    .reg .b64 %rd<1>;
    .reg .pred %p<1>;
    .reg .u32 %u32_<1>;
    .reg .v2 .f32 %v0$<2>;
    mov.u32 %r0, %pm0;
    mov.u64 %rd0, %clock64;
    mov.u32 %r1, %envreg3;
    {
    $L0:
        add.u32 %u32_0, %r1, %r2;
        @%p0 bra $L0;
    }
    {
    $L1:
        ld.param.u32 %r0, [param0];
        @%p0 bra $L1;
    }
    mov.f32 %v0$1.x, 0f00000000;
    st.global.u32 [global0], %r2;
}
)";
  EXPECT_EQ(canonical(text), expected);
  EXPECT_EQ(canonical(expected), expected);
  for (const std::string& ptx : {text, expected}) {
    const test::ProcessResult result = test::assemble(ptx, "sm_90", "-c");
    EXPECT_EQ(result.status, 0) << result.output;
  }
}

TEST(Canonicalize, KeepsNamesThatAnOpaqueStatementMentions) {
  EXPECT_EQ(canonical(".entry k() { .reg .b32 %r<4>, a, b; .watch %r2, a;\n add.u32 b, %r1, a; }"),
            ".entry kernel0(\n)\n{\n    .reg .b32 %rx<1>;\n    .reg .b32 %r<4>;\n    .reg .b32 a;\n"
            "    .watch %r2, a;\n    add.u32 %rx0, %r1, a;\n}\n");
}

TEST(Canonicalize, CompilersOutputStillAssembles) {
  for (const std::string name : {"nvcc_debug", "clang"}) {
    const std::string text = canonical(read_file(test::source_path("test/ir/data/" + name + ".ptx")));
    EXPECT_EQ(canonical(text), text) << name;
    EXPECT_EQ(text.find("_param_"), std::string::npos) << name;
    const test::ProcessResult result = test::assemble(text, "sm_90");
    EXPECT_EQ(result.status, 0) << name << result.output;
  }
}

TEST(Canonicalize, AwkwardModulesStillAssemble) {
  for (const std::string text : {
           // A prototype needs no semicolon.
           ".func f()\n.file 1 \"a.cu\"\n.global .u32 g;\n.func f() { ret; }\n.entry k() { call f; }",
           ".func f() .pragma \"nounroll\"; .func f() { ret; }",
           ".func g() { ret; } .func f() .alias f, g;",
           ".func f() .section .debug_str { .b8 1 } .func f() { ret; }",
           ".global .u32 nearest, width; .global .texref t = { filter_mode = nearest, width = 4 };",
           ".entry k() { .reg .b32 a; ld.shared::cta.b32 a, [a]; fence.proxy.async.shared::cta; }",
       }) {
    for (const std::string& ptx :
         {head + text, format(normalize(parse(head + text))), canonical(head + text)}) {
      const test::ProcessResult result = test::assemble(ptx, "sm_90");
      EXPECT_EQ(result.status, 0) << ptx << result.output;
      EXPECT_TRUE(diff(parse(head + text), parse(ptx), {.canonical = true}).empty()) << ptx;
    }
  }
}

TEST(Canonicalize, KeepsEmbeddedSourceAsItIs) {
  const std::string source = R"({ .code_block { .ir_name: "TileIR" .sourceFileName: 2
    .source_begin
      don't  } touch // "this
    .source_end } })";
  const std::string plain = ".entry k() .language \"ptx\", 4 .minperctamemory 16 {";
  const Module module =
      parse(plain + ".loc 1 2 3 .loc_intermediate 2 3 4 ret; } .nv_intermediate_source_section " + source);
  EXPECT_EQ(module.opaque_count(), 0U);
  EXPECT_TRUE(format(canonicalize(module)).ends_with(source + "\n"));
  EXPECT_TRUE(diff(module, parse(plain + "ret; }"), {.ignore_debug = true}).empty());
}

TEST(Canonicalize, AnyRenamingGivesOneFixedPoint) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const test::RandomPtx module(seed, 1 + seed % 3, 40);
    const std::string text = canonical(module.text(seed));
    ASSERT_EQ(canonical(module.text(seed + 1000)), text) << "seed " << seed;
    ASSERT_EQ(canonical(text), text) << "seed " << seed;
    if (seed >= 3) continue;
    for (const std::string& ptx : {module.text(seed), text}) {
      const test::ProcessResult result = test::assemble(ptx, "sm_90");
      ASSERT_EQ(result.status, 0) << result.output;
    }
  }
}

TEST(Stats, CountsTheMixRegistersAndMemory) {
  const std::string text = head + R"(
.shared .align 8 .b8 used[24];
.shared .b8 unused[1000];
.func helper() { st.volatile.shared.u32 [used], 1; ret; }
.entry k(.param .u32 n, .param .u64 out) {
  .reg .f64 %fd<99>;  .reg .f32 %f<9>;  .reg .b32 %r<9>;  .reg .b64 a;
  .shared .v2 .f32 tile[4][8];  .local .u32 spill[3];
  ld.param.u64 a, [out];  ld.volatile.shared.f32 %f1, [tile];  ld.local.u32 %r1, [spill];
  sin.approx.f32 %f2, %f1;  add.f32 %f2, %f2, %f2;  cvt.f64.f32 %fd7, %f2;  fma.rn.f64 %fd7, %fd7, %fd7, %fd7;
  shl.b32 %r1, %r1, 1;  bar.sync 0;  call helper;  st.f64 [a], %fd7;
}
.extern .shared .align 4 .b8 dynamic[];
.entry other() { st.shared.u32 [dynamic], 0; })";
  const Stats found = stats(parse(text));
  ASSERT_EQ(found.functions.size(), 3U);
  const FunctionStats& kernel = found.functions[1];
  EXPECT_EQ(kernel.name, "k");
  EXPECT_EQ(kernel.mix, (InstructionMix{{2, 1, 0, 1, 1, 0, 3, 1, 1, 1}}));
  EXPECT_EQ(kernel.registers,
            (std::map<std::string, size_t>{{"b32", 1}, {"b64", 1}, {"f32", 2}, {"f64", 1}}));
  EXPECT_EQ(kernel.shared_bytes, 280U);
  EXPECT_EQ(kernel.local_bytes, 12U);
  EXPECT_EQ(kernel.parameter_bytes, 16U);
  EXPECT_FALSE(kernel.dynamic_shared);
  EXPECT_TRUE(found.functions[2].dynamic_shared);
  // Without the dynamic array, which makes ptxas round the static size up.
  const std::string report = test::assemble(text.substr(0, text.find(".extern")), "sm_90").output;
  EXPECT_NE(report.find("280 bytes smem"), std::string::npos) << report;
}

TEST(Stats, FollowsALongChainOfCalls) {
  constexpr int length = 20'000;
  std::string text = ".shared .b8 tile[48]; .func f0() { st.shared.b8 [tile], 0; call f1; }\n";
  for (int i = 1; i < length; ++i) {
    text += ".func f" + std::to_string(i) + "() { call f" + std::to_string(i - 1) + "; }\n";
  }
  const Stats found = stats(parse(text + ".entry alone() { ret; }"));
  EXPECT_EQ(std::ranges::count(found.functions, 48U, &FunctionStats::shared_bytes), length);
  EXPECT_EQ(found.functions.back().shared_bytes, 0U);
}

}  // namespace
}  // namespace warpsmith::ptx
