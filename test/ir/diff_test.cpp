// Differences: the verdict, the alignment, the summary and the matchers.
#include <gmock/gmock.h>

#include <sstream>

#include "base/files.h"
#include "ir/align.h"
#include "test/ir/random_ptx.h"
#include "test/support/environment.h"
#include "warpsmith/ptx_matchers.h"

namespace warpsmith::ptx {
namespace {

using ::testing::HasSubstr;

Diff compare(const std::string& one, const std::string& other, DiffOptions options = {.canonical = true}) {
  return diff(parse(one, "a"), parse(other, "b"), options);
}

std::string kernel(const std::string& name, const std::string& body) {
  return ".entry " + name + "() {\n.reg .b32 %r<9>;\n" + body + "\n}\n";
}

TEST(Diff, JudgesTheModelLabelledPairs) {
  const std::string folder = test::source_path("test/ir/data/pairs/");
  std::istringstream table(read_file(folder + "pairs.tsv"));
  int pairs = 0;
  for (std::string name, verdict, why; table >> name >> verdict && std::getline(table, why); ++pairs) {
    const Module one = parse_file(folder + name + ".a.ptx");
    const Module other = parse_file(folder + name + ".b.ptx");
    const size_t expected = verdict == "same"                                           ? 0
                            : name == "extern_callee" || name == "scope_shadow_dropped" ? 2
                                                                                        : 1;
    EXPECT_EQ(diff(one, other, {.canonical = true}).count(), expected) << name;
    EXPECT_EQ(diff(other, one, {.canonical = true}).count(), expected) << name;
    EXPECT_EQ(format(canonicalize(one)) == format(canonicalize(other)), verdict == "same") << name;
    EXPECT_EQ(diff(one, other).empty(), name == "comments_whitespace") << name;
  }
  EXPECT_EQ(pairs, 13);
}

TEST(Diff, AnyRenamingIsTheSameAndAnySingleChangeIsNot) {
  using test::RandomPtx;
  for (unsigned seed = 0; seed < 300; ++seed) {
    const RandomPtx original(seed, 1 + seed % 3, 60);
    const std::string text = original.text(seed);
    ASSERT_EQ(to_text(compare(text, original.text(seed + 1000))), "") << "seed " << seed;
    for (const auto change : {&RandomPtx::change_opcode, &RandomPtx::change_operand,
                              &RandomPtx::change_directive, &RandomPtx::insert_instruction}) {
      RandomPtx changed = original;
      (changed.*change)();
      const std::string other = changed.text(seed + 2000);
      const Diff found = compare(text, other);
      ASSERT_FALSE(found.empty()) << "seed " << seed;
      ASSERT_NE(format(canonicalize(parse(text))), format(canonicalize(parse(other)))) << "seed " << seed;
      // A register's new type shows at each of its uses.
      if (other.find(".reg .u64") != std::string::npos) continue;
      EXPECT_EQ(found.count(), 1U) << "seed " << seed << "\n" << to_text(found);
    }
  }
}

TEST(Diff, AnInsertionAmongIdenticalLinesIsOneDifference) {
  const auto accumulators = [](int extra_at) {
    std::string zeros = ".reg .f32 a<99>;\n";
    std::string stores;
    for (int i = 0, number = 0; i < 40; ++i) {
      if (i == extra_at) zeros += "mov.f32 a" + std::to_string(number++) + ", 0;\n";
      zeros += "mov.f32 a" + std::to_string(number) + ", 0;\n";
      stores += "st.f32 [%r1+" + std::to_string(4 * i) + "], a" + std::to_string(number++) + ";\n";
    }
    return kernel("k", zeros + stores);
  };
  for (const int place : {0, 17, 39}) EXPECT_EQ(compare(accumulators(-1), accumulators(place)).count(), 1U);
}

TEST(Diff, LeadsWithTheEffectsGainedAndLost) {
  const Diff found =
      compare(kernel("k", "mov.u32 %r1, 1;\nfence.sc.gpu;\nst.u32 [%r2], %r1;\nbar.sync 0;\nret;"),
              kernel("k2",
                     "mov.u32 %r5, 1;\nst.u32 [%r6], %r5;\nbar.sync 0;\n"
                     "atom.add.u32 %r1, [%r6], 1;\nadd.u32 %r1, %r1, 1;\nret;"),
              {.canonical = true, .context = 1});
  EXPECT_EQ(to_text(found), R"(--- a
+++ b
3 differences in 1 function
renamed kernel: k -> k2
lost fence: fence.sc.gpu
gained atomic: atom.add.u32
instructions: 5 -> 6, integer +1, memory +1, sync -1

k -> k2: 3 differences
@@ -3 +3 @@
     mov.u32 %r0, 1;
-    fence.sc.gpu;
     st.u32 [%r1], %r0;
     bar.sync 0;
+    atom.add.u32 %r2, [%r1], 1;
+    add.u32 %r2, %r2, 1;
     ret;
)");
  EXPECT_THAT(to_text(found, true), HasSubstr("\x1b[31m-    fence.sc.gpu;\x1b[0m\n"));
}

TEST(Diff, AFenceThatMovesToAnotherKernelIsLostAndGained) {
  const Diff found = compare(kernel("f", "membar.gl; neg.s32 %r1, 1;") + kernel("g", "ret;"),
                             kernel("f", "neg.s32 %r1, 1;") + kernel("g", "membar.gl; ret;"));
  ASSERT_EQ(found.effects.size(), 1U);
  EXPECT_EQ(found.effects[0].lost, 1U);
  EXPECT_EQ(found.effects[0].gained, 1U);
}

TEST(Diff, PairsFunctionsThatAreAddedMovedOrRenamedAndChanged) {
  const std::string f = kernel("f", "add.u32 %r1, %r2, 1; add.u32 %r1, %r1, 2; ret;");
  const std::string g = kernel("g", "bar.sync 0; bar.sync 1;");
  const Diff added = compare(f, g + kernel("renamed", "add.u32 %r1, %r2, 1; add.u32 %r1, %r1, 3; ret;"));
  EXPECT_THAT(to_text(added), HasSubstr("f -> renamed: 1 difference\n"));
  EXPECT_THAT(to_text(added), HasSubstr("g (added): 6 differences\n"));
  EXPECT_THAT(to_text(compare(f + g, g + f)), HasSubstr("2 differences at module level\n"));
}

TEST(Diff, KernelsThatTradeBodiesDiffer) {
  const Diff found = compare(kernel("fwd", "st.u32 [%r1], 1;") + kernel("bwd", "st.u32 [%r1], 2;"),
                             kernel("bwd", "st.u32 [%r1], 1;") + kernel("fwd", "st.u32 [%r1], 2;"));
  EXPECT_THAT(to_text(found), HasSubstr("\nfwd: 1 difference\n"));
  EXPECT_THAT(to_text(found), HasSubstr("\nbwd: 1 difference\n"));
  EXPECT_TRUE(found.renamed_entries.empty());
}

TEST(Diff, ARenamedKernelIsReportedAndCountsOnRequest) {
  const std::string one = ".func f() { ret; }" + kernel("k", "call f;");
  const std::string other = ".func g() { ret; }" + kernel("k2", "call g;");
  const Diff lenient = compare(one, other);
  EXPECT_TRUE(lenient.empty());
  ASSERT_EQ(lenient.renamed_entries.size(), 1U);
  EXPECT_EQ(to_text(lenient.renamed_entries[0]), "renamed kernel: k -> k2");
  EXPECT_EQ(compare(one, other, {.canonical = true, .entry_names = true}).count(), 1U);
  EXPECT_TRUE(
      compare(one, ".func g() { ret; }" + kernel("k", "call g;"), {.canonical = true, .entry_names = true})
          .empty());
}

TEST(Diff, SharedIsTheSharedMemoryOfTheBlock) {
  const auto accesses = [](const std::string& space) {
    return kernel("k", "st" + space + ".u32 [%r1], 1; atom" + space + ".add.u32 %r2, [%r1], 1;");
  };
  for (const bool canonical : {false, true}) {
    EXPECT_TRUE(compare(accesses(".shared"), accesses(".shared::cta"), {.canonical = canonical}).empty());
    EXPECT_EQ(compare(accesses(".shared"), accesses(".shared::cluster"), {.canonical = canonical}).count(),
              2U);
  }
}

TEST(Diff, AChangeInOneOfSeveralEqualFunctionsIsOneDifference) {
  for (int changed = 0; changed < 3; ++changed) {
    std::string one;
    std::string other;
    for (int i = 0; i < 3; ++i) {
      one += kernel("old" + std::to_string(i), "ret;");
      other += kernel("new" + std::to_string(i), i == changed ? "membar.gl; ret;" : "ret;");
    }
    EXPECT_EQ(compare(one, other).count(), 1U) << changed;
  }
}

TEST(Diff, OptionsLeaveOutFunctionsAndDebugInformation) {
  const std::string one = ".global .u32 x = 1;\n.func f() { ret; }\n" + kernel("k", "call f;");
  const std::string other =
      ".weak .func f(.param .b32 a) .noreturn { trap; }\n.func g();\n" + kernel("k", "call f;");
  for (const bool canonical : {false, true}) {
    EXPECT_EQ(
        compare(one, ".global .u32 x = 1;\n" + other, {.canonical = canonical, .entry_only = true}).count(),
        0U);
    EXPECT_EQ(
        compare(one, ".global .u32 x = 2;\n" + other, {.canonical = canonical, .entry_only = true}).count(),
        1U);

    const std::string plain = ".target sm_90\n" + kernel("k", "L: bra L;");
    const std::string debug = ".target sm_90, debug\n" + kernel("k", "begin: .loc 1 2 3\nL: bra L;") +
                              ".file 1 \"k.cu\"\n.section .debug_info { .b64 begin }";
    EXPECT_FALSE(compare(plain, debug, {.canonical = canonical}).empty());
    EXPECT_EQ(to_text(compare(plain, debug, {.canonical = canonical, .ignore_debug = true})), "");
  }
}

TEST(Diff, ARegistersTypeAndAnOpaqueLinesTextCount) {
  EXPECT_EQ(
      compare(kernel("k", ".reg .b32 x; mov.b32 x, 0;"), kernel("k", ".reg .f32 x; mov.b32 x, 0;")).count(),
      1U);
  EXPECT_EQ(compare(kernel("k", ".novel 1;"), kernel("k", ".novel  1;")).count(), 1U);
}

TEST(Diff, ALongInitializerShowsOnlyTheRowThatChanged) {
  std::string zeros;
  for (int i = 0; i < 500; ++i) zeros += "0, ";
  const Diff found = compare(".const .b8 t[] = {" + zeros + "1, " + zeros + "0};",
                             ".const .b8 t[] = {" + zeros + "2, " + zeros + "0};");
  EXPECT_EQ(found.count(), 1U);
  EXPECT_LT(to_text(found).size(), 700U);
}

TEST(Align, FindsALongestCommonSubsequenceWhereNothingIsUnique) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    // Doubling each key leaves the search without anchors.
    std::array<Keys, 2> sides;
    for (Keys& keys : sides) {
      for (size_t size = random() % 24; size > 0; --size) keys.insert(keys.end(), 2, random() % 4);
    }
    std::vector<std::vector<size_t>> longest(sides[0].size() + 1, std::vector<size_t>(sides[1].size() + 1));
    for (size_t i = 0; i < sides[0].size(); ++i) {
      for (size_t j = 0; j < sides[1].size(); ++j) {
        longest[i + 1][j + 1] =
            sides[0][i] == sides[1][j] ? longest[i][j] + 1 : std::max(longest[i][j + 1], longest[i + 1][j]);
      }
    }
    const std::vector<Match> matches = align({&sides[0], 1}, {&sides[1], 1});
    ASSERT_EQ(matches.size(), longest.back().back());
    for (size_t i = 0; i < matches.size(); ++i) {
      ASSERT_EQ(sides[0][matches[i].old_index], sides[1][matches[i].new_index]);
      ASSERT_TRUE(i == 0 || (matches[i - 1].old_index < matches[i].old_index &&
                             matches[i - 1].new_index < matches[i].new_index));
    }
  }
}

TEST(Matchers, ExplainAMismatchAndUpdateGoldensOnRequest) {
  const std::string text = kernel("k", "membar.gl; neg.s32 %r3, 1;");
  EXPECT_THAT(kernel("other", "membar.gl; neg.s32 %r4, 1;"), SamePtxAs(text));

  const test::ScratchFolder folder;
  const ::testing::Matcher<std::string> golden = MatchesGoldenPtx(folder / "k.ptx");
  EXPECT_THROW(golden.Matches(text), InvalidInput);
  setenv("WARPSMITH_UPDATE_GOLDENS", "1", 1);
  EXPECT_THAT(text, golden);
  unsetenv("WARPSMITH_UPDATE_GOLDENS");
  EXPECT_EQ(read_file(folder / "k.ptx"), format(canonicalize(parse(text))));
  ::testing::StringMatchResultListener listener;
  EXPECT_FALSE(golden.MatchAndExplain(kernel("k", "neg.s32 %r3, 1;"), &listener));
  EXPECT_THAT(listener.str(), HasSubstr("lost fence: membar.gl"));
}

}  // namespace
}  // namespace warpsmith::ptx
