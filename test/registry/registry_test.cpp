// Targets, the table, contracts, ceilings, the wrapper registry and lowering reflection.
#include "warpsmith/registry.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "registry/types.h"
#include "test/support/refusal.h"
#include "warpsmith/detail/names.h"

namespace warpsmith {
namespace {

using Tier = Lowering::Tier;
using Words = std::vector<std::string>;

TEST(Target, IsMoreThanANumber) {
  const auto includes = [](const char* a, const char* b) {
    return Target::parse(a).includes(Target::parse(b));
  };
  EXPECT_TRUE(includes("sm_120", "sm_90"));
  EXPECT_FALSE(includes("sm_100a", "sm_90a"));
  EXPECT_TRUE(includes("sm_103a", "sm_100f"));
  EXPECT_FALSE(includes("sm_103", "sm_100f"));
  EXPECT_FALSE(includes("sm_120f", "sm_100f"));
  EXPECT_EQ(Target::parse("sm_90a").ptx_version(), 80);
  for (const Target& target : Target::all()) EXPECT_EQ(Target::parse(target.name()), target);
  EXPECT_REFUSED("unknown target 'sm_999'", Target::parse("sm_999"));
}

TEST(Target, ForADeviceIsTheNewestPlainOneThatItRuns) {
  EXPECT_EQ(Target::for_device(9, 0).name(), "sm_90");
  EXPECT_EQ(Target::for_device(10, 1).name(), "sm_100");
  EXPECT_EQ(Target::for_device(14, 0).name(), "sm_121");
  EXPECT_THROW(Target::for_device(3, 7), Unsupported);
}

TEST(Floor, IntersectsAndDescribesItself) {
  const Floor fp8 = Floor::parse("sm_89:8.1 sm_90");
  EXPECT_EQ(fp8.ptx_version(Target::parse("sm_89")), 81);
  EXPECT_EQ(fp8.ptx_version(Target::parse("sm_90")), 78);
  EXPECT_EQ(fp8.ptx_version(Target::parse("sm_86")), std::nullopt);
  EXPECT_EQ((fp8 & Floor::parse("sm_75:8.3")).describe(), "sm_89 or later (PTX 8.3)");
  EXPECT_EQ((Floor::parse("sm_90a") & Floor::parse("sm_100")).describe(), "no target");
  EXPECT_REFUSED("not a PTX version", Floor::parse("sm_90:x"));
}

TEST(Intrinsics, TheTableKeepsWhatIsEasilyLost) {
  EXPECT_EQ(intrinsics().size(), 2569U);
  EXPECT_TRUE(std::ranges::is_sorted(intrinsics(), {}, &Intrinsic::name));
  // A name from LLVMName, the implicit defaults, and position 0 as the result with a bound of 2^31.
  EXPECT_TRUE(is_intrinsic("llvm.nvvm.wgmma.commit_group.sync.aligned"));
  EXPECT_FALSE(is_intrinsic("llvm.nvvm.wgmma.commit.group.sync.aligned"));
  const Intrinsic& grid = intrinsic("read.ptx.sreg.nctaid.x");
  EXPECT_TRUE(grid.has("nosync") && grid.has("willreturn"));
  ASSERT_EQ(grid.ranges.size(), 1U);
  EXPECT_EQ(std::tuple(grid.ranges[0].position, grid.ranges[0].lower, grid.ranges[0].upper),
            std::tuple(0, 1, 1LL << 31));
  EXPECT_EQ(intrinsic("tcgen05.mma.tensor").argument_names[0].text, "kind");
  for (const Intrinsic& record : intrinsics())
    EXPECT_TRUE(detail::intrinsic_exists(record.name)) << record.name;
}

TEST(Intrinsics, Queries) {
  EXPECT_REFUSED("these share 'llvm.nvvm.shfl.sync.bfly': llvm.nvvm.shfl.sync.bfly.f32",
                 intrinsic("shfl.sync.bfly.b32"));
  EXPECT_REFUSED("unknown intrinsic 'llvm.nvvm.nonsense'", intrinsic("nonsense"));
  EXPECT_EQ(matching("llvm.nvvm.vote.").size(), 8U);
  EXPECT_EQ(matching("mma.").size() + matching("wmma.").size(), 804U);
  EXPECT_TRUE(matching("zz").empty());

  const Intrinsic& load = intrinsic("ldmatrix.sync.aligned.m8n8.x2.b16");
  EXPECT_TRUE(overloaded(load));
  EXPECT_FALSE(overloaded(intrinsic("activemask")));
  EXPECT_EQ(llvm_type(load.results[1]), "i32");
  EXPECT_EQ(llvm_type(intrinsic("mbarrier.init.shared").parameters[0]), "ptr addrspace(3)");
  EXPECT_EQ(llvm_type(intrinsic("fma.rn.bf16x2").results[0]), "<2 x bfloat>");
  EXPECT_REFUSED("overload slot 0", llvm_type(load.parameters[0]));

  EXPECT_EQ(observability_class(intrinsic("add.rn.f")), Observability::pure);
  EXPECT_EQ(observability_class(intrinsic("nanosleep")), Observability::observable);
  EXPECT_EQ(observability_class(intrinsic("membar.gl")), Observability::memory);
  EXPECT_EQ(intrinsic_floor(intrinsic("cp.async.wait.all")).describe(), "sm_80 or later (PTX 7.0)");
}

TEST(Intrinsics, EachOverlayRowAppliesAndHasAReason) {
  for (const Overlay& row : overlays()) {
    EXPECT_FALSE(row.reason.empty());
    EXPECT_TRUE(std::ranges::any_of(intrinsics(), [&](const Intrinsic& record) {
      return overlay(record) == &row;
    })) << row.prefix;
  }
  const Intrinsic& product = intrinsic("mma.m8n8k4.row.col.f64");
  EXPECT_FALSE(product.has("convergent"));
  EXPECT_TRUE(convergent(product));
  EXPECT_EQ(observability_class(intrinsic("griddepcontrol.wait")), Observability::memory);
}

TEST(Contracts, TheLongestPrefixRefinesTheOpcode) {
  EXPECT_EQ(opcodes().size(), 140U);
  EXPECT_EQ(form_contract("add.rn.f32"), (FormContract{.effects = Effects::pure, .has_result = true}));
  EXPECT_EQ(form_contract("mbarrier.arrive.b64"), (FormContract{.brackets = true, .has_result = true}));
  EXPECT_EQ(form_contract("mbarrier.init.b64"), (FormContract{.brackets = true}));
  EXPECT_EQ(form_contract("mbarrier.pending_count.b64")->effects, Effects::pure);
  EXPECT_EQ(form_contract("tcgen05.wait::st.sync.aligned"), (FormContract{.convergent = true}));
  EXPECT_EQ(form_contract("shfl.sync.up.b32"), (FormContract{Effects::observable, true, false, true}));
  EXPECT_TRUE(form_contract("madc.hi.cc.u32")->reads_carry && form_contract("madc.hi.cc.u32")->writes_carry);
  EXPECT_EQ(form_contract("adder.u32"), std::nullopt);
  EXPECT_EQ(special_register("%smid")->effects, Effects::observable);
  EXPECT_TRUE(special_register("%envreg31") && !special_register("%envreg32") && !special_register("%tid.q"));
}

TEST(Contracts, ACeilingRefusesOnBothAxes) {
  const auto check = [](const char* name, const char* spelling) { check_ceiling(intrinsic(name), spelling); };
  EXPECT_NO_THROW(check("membar.gl", "add.f32"));
  EXPECT_REFUSED("takes it as pure", check("add.rn.f", "nanosleep.u32"));
  EXPECT_REFUSED("takes it as observable", check("nanosleep", "bar.sync"));
  EXPECT_REFUSED("takes it as observable", check("vote.all.sync", "bar.sync"));
  EXPECT_REFUSED("takes it as pure", check("read.ptx.sreg.smid", "mov.u32 %smid"));
  EXPECT_REFUSED("the form is convergent", check("membar.gl", "bar.sync"));
}

static_assert(detail::spelling_exists("ld.global.relaxed.gpu.u32") &&
              detail::spelling_exists("ld.relaxed.gpu.global.u32"));
static_assert(!detail::spelling_exists("add.rn.s32") && !detail::spelling_exists("cvt.rn.f32.f16"));

TEST(Forms, MalformedSpellingsAreNone) {
  for (const char* text : {"", ".", "add", "add.", "add..s32", "add.s32.", "add.s32.s32", "add.s32 ",
                           "fma.f32", "ld.v4.b128", "wgmma.mma_async.sync.aligned.m64n12k16.f32.f16.f16",
                           "wgmma.mma_async.sync.aligned.m64n99999999999k16.f32.f16.f16"}) {
    EXPECT_FALSE(is_spelling(text)) << text;
    EXPECT_EQ(lowering(text).tier, Tier::unregistered) << text;
  }
}

TEST(Numbers, RoundToHalfPrecisionAsIeeeSays) {
  const auto encode = [](double value, PtxType type) {
    return *registry::Number{registry::Number::Kind::binary64, std::bit_cast<std::uint64_t>(value)}.encode(
        type);
  };
  const std::pair<double, unsigned> halves[] = {
      {0.0, 0},          {-0.0, 0x8000}, {1, 0x3c00},    {0.1, 0x2e66},  {65504, 0x7bff}, {65520, 0x7c00},
      {0x1p-24, 0x0001}, {0x1p-25, 0},   {2049, 0x6800}, {2051, 0x6802}, {1e300, 0x7c00}};
  for (const auto& [value, bits] : halves) EXPECT_EQ(encode(value, PtxType::f16), bits) << value;
  EXPECT_EQ(encode(-3.140625, PtxType::bf16x2), 0xc049c049U);
}

TEST(Wrappers, RegistrationIsIdempotent) {
  using Record = WrapperRecord;
  WrapperRegistry table;
  const Record barrier{"sync", "bar.warp.sync", Record::Tier::intrinsic, "bar.warp.sync", "$0"};
  EXPECT_TRUE(table.add(barrier));
  EXPECT_FALSE(table.add(barrier));
  EXPECT_TRUE(table.add({"sync", "bar.sync", Record::Tier::intrinsic, "llvm.nvvm.barrier0"}));
  EXPECT_TRUE(table.add({"sleep", "nanosleep.u32", Record::Tier::inline_asm}));
  EXPECT_EQ(table.records().size(), 3U);
  EXPECT_EQ(table.families(), (Words{"sync", "sleep"}));
  EXPECT_EQ(table.intrinsic_names(), Words{"llvm.nvvm.bar.warp.sync"});
  EXPECT_EQ(table.missing_intrinsics({"sync"}), Words{"llvm.nvvm.barrier0"});
  EXPECT_EQ(table.asm_forms({"sleep"}), Words{"nanosleep.u32"});
  EXPECT_EQ(table.asm_forms({"sync"}), Words{});
  EXPECT_REFUSED("must name an intrinsic", table.add({"sync", "trap", Record::Tier::intrinsic}));
  EXPECT_REFUSED("cannot stand for", table.add({"sync", "trap", Record::Tier::intrinsic, "add.rn.f"}));
}

TEST(Wrappers, NoBuiltInOneHasLostItsIntrinsic) {
  EXPECT_EQ(wrappers().missing_intrinsics(), Words{});
  for (const char* family : {"sreg",   "shfl",     "vote",     "match",    "redux", "elect",    "barrier",
                             "fence",  "atomic",   "memory",   "cvt",      "setp",  "cp.async", "bulk",
                             "tensor", "mbarrier", "ldmatrix", "stmatrix", "mma",   "wgmma",    "tcgen05"}) {
    EXPECT_FALSE(wrappers().records({family}).empty()) << family;
  }
}

TEST(Lowering, HasSixTiers) {
  EXPECT_EQ(lowering("shfl.sync.bfly.b32", {"f32", "1", "31", "-1"}).intrinsics,
            Words{"llvm.nvvm.shfl.sync.bfly.i32"});
  EXPECT_EQ(lowering("add.rn.f32").tier, Tier::core);
  const Lowering atom = lowering("atom.shared.add.u32", {"ptr.shared", "5"});
  EXPECT_EQ(std::tuple(atom.tier, atom.asm_text, atom.constraints),
            std::tuple(Tier::inline_asm, "atom.shared.add.u32 $0, [$1], 5;", "=r,l,~{memory}"));
  const Lowering mad = lowering("mad.wide.s32", {"s32", "-2", "s64"});
  EXPECT_EQ(std::tuple(mad.tier, mad.asm_text, mad.results),
            std::tuple(Tier::chain_asm, "mad.wide.s32 $0, $1, -2, $2;", std::vector{PtxType::s64}));
  EXPECT_EQ(lowering("frobnicate.b32").tier, Tier::unregistered);
  for (const char* spelling :
       {"add.cc.u32", "addc.u32", "subc.cc.u64", "madc.lo.u32", "mad.hi.cc.u32", "bra", "ret"}) {
    EXPECT_EQ(lowering(spelling).tier, Tier::forbidden) << spelling;
  }
}

TEST(Lowering, RefusesOperandsThatDoNotFit) {
  const auto reason = [](const char* spelling, const Words& operands) {
    const Lowering lowered = lowering(spelling, operands);
    return lowered.tier == Tier::forbidden && !lowered.available ? lowered.reason : "accepted";
  };
  EXPECT_EQ(reason("add.u32", {"u64", "1"}), "operand 1 must be a 32-bit u32, not a 64-bit u64");
  EXPECT_EQ(reason("add.f32", {"f32", "s32"}), "operand 2 must be a 32-bit f32, not a 32-bit s32");
  EXPECT_EQ(reason("add.u16", {"u16", "65536"}),
            "operand 2 must be representable as u16, not the number 65536");
  EXPECT_EQ(reason("add.u32", {"u32"}), "it needs more than 1 operand");
  EXPECT_EQ(reason("not.b32", {"u32", "u32"}), "it takes 1 operand here, not 2");
  EXPECT_EQ(reason("ld.global.f32", {"ptr.shared"}),
            "operand 1 must be a ptr.global, not a 64-bit ptr.shared");
  EXPECT_EQ(reason("setmaxnreg.inc.sync.aligned.u32", {"100"}),
            "operand 1 must be a constant among 24..256/8, not the number 100");
  EXPECT_EQ(reason("mov.u32", {"%globaltimer"}), "%globaltimer is a 64-bit integer, not u32");
  EXPECT_REFUSED("'float' is neither a type", lowering("abs.f32", {"float"}));
}

TEST(Lowering, KnowsTheFloorAndWhatTheOperandsAdd) {
  const Lowering old = lowering("redux.sync.add.s32", {}, Target::parse("sm_75"));
  EXPECT_FALSE(old.available);
  EXPECT_EQ(old.reason, "'redux.sync.add.s32' is not available on sm_75: it needs sm_80 or later (PTX 7.0)");
  EXPECT_TRUE(lowering("min.f32", {"f32", "f32"}, Target::parse("sm_90")).available);
  EXPECT_FALSE(lowering("min.f32", {"f32", "f32", "f32"}, Target::parse("sm_90")).available);
  EXPECT_EQ(lowering("mov.u32", {"%tid.x"}).contract->effects, Effects::pure);
  EXPECT_EQ(lowering("mov.u32", {"%smid"}).contract->effects, Effects::observable);
}

}  // namespace
}  // namespace warpsmith
