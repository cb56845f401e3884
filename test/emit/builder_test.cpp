// The builder on the CPU: the traps that it closes, its refusals, and that what it writes assembles.
#include <gtest/gtest.h>

#include <future>

#include "test/support/builder_cases.h"
#include "test/support/environment.h"
#include "test/support/refusal.h"

namespace warpsmith::builder {
namespace {

int count(const std::string& text, const std::string& part) {
  int found = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++found;
  return found;
}

testing::AssertionResult assembles(const std::string& ptx, const std::string& target) {
  const test::ProcessResult result = test::assemble(ptx, target);
  return result.status == 0 ? testing::AssertionSuccess()
                            : testing::AssertionFailure() << result.output << ptx;
}

/// A kernel with an output pointer, a 32-bit and a 64-bit parameter.
struct Scratch {
  explicit Scratch(const char* target = "sm_90a") : module(Target::parse(target)) {}

  Module module;
  Function k = module.kernel("k", {Type::ptr_global, Type::u32, Type::u64});
  Value out = k.parameter(0), word = k.parameter(1), wide = k.parameter(2);
};

// The traps.

TEST(Builder, TwoReadsOfATimerStayTwo) {
  for (const std::string name : {"%globaltimer", "%clock64", "%globaltimer_lo", "%smid"}) {
    const Scratch s;
    const Value first = s.k.special(name);
    s.k.store(s.out, s.k.special(name) - first);
    EXPECT_EQ(count(s.module.ptx(), name), 2) << name;
  }
  const Scratch s;
  s.k.store(s.out, s.k.special("%tid.x") * s.k.special("%tid.x"));
  EXPECT_EQ(count(s.module.ptx(), "%tid.x"), 1);
}

TEST(Builder, PureAsmIsMergedAndDeleted) {
  const Scratch s;
  s.k.ptx("popc.b32", s.word);
  s.k.store(s.out, s.k.ptx("brev.b32", s.word) + s.k.ptx("brev.b32", s.word));
  const std::string ptx = s.module.ptx();
  EXPECT_EQ(std::pair(count(ptx, "popc"), count(ptx, "brev")), std::pair(0, 1));
}

TEST(Builder, AStoreIsNotForwardedAcrossAClobberingForm) {
  const auto loads_after = [](const std::function<void(const Function&, const Value&)>& between) {
    const Scratch s("sm_100a");
    const Value cell = s.k.shared(8), other = s.k.shared(8);
    s.k.store(cell, s.word);
    between(s.k, other);
    s.k.store(s.out, s.k.load(Type::u32, cell));
    return count(s.module.ptx(), "ld.shared");
  };
  using K = const Function&;
  using P = const Value&;
  EXPECT_EQ(loads_after([](K k, P) { k.ptx("nanosleep.u32", 1); }), 0);
  EXPECT_EQ(loads_after([](K k, P p) { k.ptx("atom.shared.add.u32", p, 5); }), 1);
  EXPECT_EQ(loads_after([](K k, P) { k.ptx("bar.sync", 0); }), 1);
  EXPECT_EQ(loads_after([](K k, P) { k.ptx("fence.acq_rel.cta"); }), 1);
  EXPECT_EQ(loads_after([](K k, P) { k.ptx("tcgen05.wait::st.sync.aligned"); }), 1);
  EXPECT_EQ(loads_after([](K k, P) { k.raw("pmevent", {}, {1}); }), 1);
  // LLVM's own attributes would let these through.
  EXPECT_EQ(loads_after([](K k, P) { k.nvvm("tcgen05.wait.st"); }), 1);
  EXPECT_EQ(loads_after([](K k, P) { k.nvvm("griddepcontrol.wait"); }), 1);
  EXPECT_EQ(loads_after([](K k, P p) { k.nvvm("fence.proxy.tensormap_generic.acquire.gpu", p, 128); }), 1);
  EXPECT_EQ(loads_after([](K k, P p) { k.ptx("mbarrier.try_wait.parity.shared.b64", p, 0); }), 1);
}

TEST(Builder, ABarrierIsNeitherDuplicatedNorMerged) {
  // Jump threading copies whatever lies between two branches on one condition, unless it is convergent.
  const auto copies = [](const std::string& text, const std::function<void(const Function&)>& middle) {
    const Scratch s;
    s.k.when(s.word == 0, [&] { s.k.ptx("st.volatile.global.u32", s.out, 1); });
    middle(s.k);
    s.k.when(s.word == 0, [&] { s.k.ptx("st.volatile.global.u32", s.out + 4, 2); });
    return count(s.module.ptx(), text);
  };
  EXPECT_EQ(copies("nanosleep", [](const Function& k) { k.ptx("nanosleep.u32", 1); }), 2);
  EXPECT_EQ(copies("bar.sync", [](const Function& k) { k.ptx("bar.sync", 1, 64); }), 1);
  EXPECT_EQ(copies("bar.sync", [](const Function& k) { k.instruction("bar.sync", {1, 64}); }), 1);

  const Scratch s;
  const Value x = s.wide.to(Type::f64);
  const auto product = [&] { s.k.store(s.out, s.k.nvvm("mma.m8n8k4.row.col.f64", x, x, x, x)[0]); };
  s.k.when(s.word == 0, product, product);
  EXPECT_EQ(count(s.module.ptx(), "mma.sync"), 2);
}

TEST(Builder, AWideValueUnderANarrowOperandIsRefused) {
  const Scratch s;
  const Variable narrow = s.k.variable(Type::u32);
  EXPECT_REFUSED("operand 1 must be a 32-bit u32, not a 64-bit u64", s.k.ptx("add.u32", s.wide, 1));
  EXPECT_REFUSED("not a 64-bit u64", s.k.ptx("st.global.u32", s.out, s.wide));
  EXPECT_REFUSED("not a 64-bit u64", s.k.instruction("add.u32", {narrow, s.wide, 1}));
  EXPECT_REFUSED("not a 64-bit u64", s.k.nvvm("bar.warp.sync", s.wide));
  EXPECT_REFUSED("not a 64-bit u64", narrow.set(s.wide));
  EXPECT_REFUSED("differ in width", s.word + s.wide);
  EXPECT_REFUSED("not representable as u32", s.word + (1LL << 32));
}

TEST(Builder, ACarryNeverLeavesItsAsmStatement) {
  const Scratch s;
  const Variable sum = s.k.variable(Type::u32);
  EXPECT_REFUSED("carry flag", s.k.ptx("add.cc.u32", s.word, s.word));
  EXPECT_REFUSED("carry flag", s.k.instruction("addc.u32", {sum, 0, 0}));
  EXPECT_REFUSED("carry flag", s.k.raw("madc.lo.u32", {sum}, {1, 2, 3}));
  EXPECT_REFUSED("carry flag", s.k.raw("future.cc.u32", {sum}, {1}));
  EXPECT_REFUSED("one opcode", s.k.raw("trap; addc.u32", {sum}, {1, 2}));
  EXPECT_REFUSED("nothing before it", s.k.carry_chain({{"addc.u32", {sum, 0, 0}}}));
  s.k.store(s.out, multiply_limbs({s.word, s.word + 1}, {s.word, s.word + 2})[3]);
  const std::string ptx = s.module.ptx();
  EXPECT_EQ(std::pair(count(ptx, "begin inline asm"), count(ptx, ".cc.")), std::pair(1, 8));
}

TEST(Builder, BelowTheFloorIsAnExceptionAndTheModuleGoesOn) {
  const Scratch s("sm_75");
  const auto unsupported = [](const char* words, const std::function<void()>& call) {
    EXPECT_TRUE(test::throws_with<Unsupported>(call, words));
  };
  unsupported("'cp.async.wait_all' is not available on sm_75: it needs sm_80 or later (PTX 7.0)",
              [&] { s.k.ptx("cp.async.wait_all"); });
  unsupported("'llvm.nvvm.cp.async.wait.all' is not available on sm_75",
              [&] { s.k.nvvm("cp.async.wait.all"); });
  unsupported("'%clusterid.x' is not available", [&] { s.k.special("%clusterid.x"); });
  unsupported("selects no instruction", [&] { s.k.nvvm("bf2h.rn", 0); });
  unsupported("has no overload .i16", [&] { s.k.nvvm("flo.u", s.word.to(Type::u16), false); });
  unsupported("a cluster", [&] { s.module.kernel("clustered", {}, {.cluster = {2}}); });
  unsupported("ptr.shared::cluster", [&] { s.out.to(Type::ptr).to(Type::ptr_shared_cluster); });

  EXPECT_EQ(count(s.module.ptx(), ".version 6.3"), 1);
  s.k.store(s.out, load_matrices(s.k.shared(128), 1)[0]);
  EXPECT_EQ(count(s.module.ptx(), ".version 6.5"), 1);
  EXPECT_TRUE(assembles(s.module.ptx(), "sm_75"));
}

TEST(Builder, ImmediatesAreChecked) {
  const Scratch s("sm_103a");
  EXPECT_REFUSED("must be in [24, 257), not 8", s.k.nvvm("setmaxnreg.inc.sync.aligned.u32", 8));
  EXPECT_REFUSED("cannot be 100", s.k.nvvm("setmaxnreg.inc.sync.aligned.u32", 100));
  EXPECT_REFUSED("cannot be 64", s.k.nvvm("discard.L2", s.out, 64));
  EXPECT_REFUSED("must be a plain number", s.k.nvvm("cp.async.wait.group", s.word));
  const auto product = [&](int kind) {
    s.k.nvvm("tcgen05.mma.shared", s.word, s.wide, s.wide, s.word, true, kind, 1, 0);
  };
  EXPECT_NO_THROW(product(0));
  EXPECT_THROW(product(3), Unsupported);  // kind::i8
}

TEST(Builder, ProductsAndSumsAreNotFused) {
  const Scratch s;
  const Value x = s.wide.as(Type::f64);
  s.k.store(s.out, x * x + x);
  const std::string ptx = s.module.ptx();
  EXPECT_EQ(std::tuple(count(ptx, "mul.rn.f64"), count(ptx, "add.rn.f64"), count(ptx, "fma")),
            std::tuple(1, 1, 0));
}

// Misuse.

TEST(Builder, HandlesAreChecked) {
  const Scratch s, other;
  EXPECT_REFUSED("empty", (Value() + 1).type());
  EXPECT_REFUSED("empty", Variable().get());
  EXPECT_REFUSED("empty", Function().label());
  EXPECT_REFUSED("empty", s.k.branch(Label()));
  EXPECT_REFUSED("not of its module", s.k.address(Symbol()));
  EXPECT_REFUSED("not of its module", s.k.address(other.module.shared("tile", 4)));
  EXPECT_REFUSED("uses a value, variable or label of", (s.word + other.word).type());
  EXPECT_REFUSED("another module", s.k.call(other.module.function("f", {})));
  EXPECT_REFUSED("is a kernel", s.k.call(s.k));
  EXPECT_REFUSED("has no body", s.module.external("malloc", {Type::u64}, {Type::ptr}).ret());
  EXPECT_REFUSED("no parameter 3", s.k.parameter(3));
  EXPECT_REFUSED("0 results", Value(s.k.ptx("trap")).type());
  EXPECT_REFUSED("is not a PtxType", s.k.variable(std::bit_cast<Type>(std::uint8_t{99})));
  const Value survivor = Scratch().word;
  EXPECT_EQ((survivor + 1).type(), Type::u32);
}

TEST(Builder, DeclarationsAndOperandsAreChecked) {
  const Scratch s;
  for (const char* name : {"", "1st", "a b", "llvm.trap", "_"})
    EXPECT_REFUSED("not a PTX identifier", s.module.kernel(name, {}));
  EXPECT_REFUSED("already has", s.module.global("k", 4));
  EXPECT_REFUSED("power of two", s.k.shared(16, 3));
  EXPECT_REFUSED("cannot have 0 bytes", s.k.local(0));
  EXPECT_REFUSED("initial ones", s.module.constant("table", 1, 1, {1, 2}));
  EXPECT_REFUSED("not both", s.module.kernel("bounded", {}, {.max_threads = {64}, .required_threads = {32}}));
  EXPECT_REFUSED("over 1024", s.module.kernel("bounded", {}, {.max_threads = {64, 64}}));
  EXPECT_REFUSED("not a registered form", s.k.ptx(std::string("add.foo.u32"), s.word, 1));
  EXPECT_REFUSED("these share", s.k.nvvm(std::string("vote.most")));
  EXPECT_REFUSED("must be a Variable", s.k.instruction("mov.u32", {s.word, 1}));
  EXPECT_REFUSED("must be a pred", s.k.when(s.word, {}));
  EXPECT_REFUSED("ambiguous", (s.word < s.word.as(Type::s32)).type());
  EXPECT_REFUSED("cannot become", s.out.to(Type::ptr_shared));
  EXPECT_REFUSED("constant memory", s.k.store(s.k.address(s.module.constant("fixed", 4)), s.word));
  EXPECT_TRUE(assembles(s.module.ptx(), "sm_90a"));
}

TEST(Builder, WholeFunctionsAreChecked) {
  const Scratch unplaced, escaped, open, library;
  unplaced.k.branch(unplaced.k.label());
  EXPECT_REFUSED("never placed", unplaced.module.ptx());

  Value inner;
  escaped.k.when(escaped.word == 0, [&] { inner = escaped.word + 1; });
  escaped.k.store(escaped.out, inner);
  EXPECT_REFUSED("carry it in a Variable", escaped.module.ptx());

  const Function f = open.module.function("f", {}, {Type::u32});
  EXPECT_REFUSED("without returning", open.module.ptx());
  f.ret({1});
  EXPECT_NO_THROW(open.module.ptx());

  library.k.call(library.module.external("__nv_sinf", {Type::u32}), {1});
  EXPECT_REFUSED("libdevice has no function __nv_sinf", library.module.ptx());
}

// What it writes.

TEST(Builder, RegisterStyleKeepsEveryKindOfOperand) {
  const Scratch s;
  const Variable r = s.k.variable(Type::b32), h = s.k.variable(Type::b16),
                 p = s.k.variable(Type::pred, s.word == 7);
  const Variable q = s.k.variable(Type::pred), pair = s.k.variable(Type::b64);
  s.k.instruction("mov.u32", {r, s.k.shared(64)});
  s.k.instruction("ld.shared.s8", {r, Operand::address(r, 4)});
  s.k.instruction("setp.lt.and.s32", {Operand::pair(p, q), r, -1, Operand::negated(p)});
  s.k.instruction("shfl.sync.up.b32", {Operand::pair(r, p), r, 1, 0, -1});
  s.k.instruction("mov.b32", {Operand::vector({h, Operand::sink()}), r});
  s.k.instruction("vadd.u32.u32.u32.sat", {r, Operand::part(r, "b0"), Operand::part(s.word, "h1")});
  s.k.instruction("selp.f32", {r, 1.5F, r, q});
  s.k.instruction("cvt.u64.u32", {pair, Operand::special("%laneid")});
  s.k.raw("st.global.v2.b16", {}, {Operand::address(s.out, -8), Operand::vector({h, h})});
  s.k.raw("atom.exch.b32", {r}, {Operand::address(pair), r});
  const std::string ptx = s.module.ptx();
  for (const char* text : {"+4];", "|%p", ", !%p", ", _}", ".b0, ", "0f3FC00000", "+-8]"})
    EXPECT_GE(count(ptx, text), 1) << text;
  EXPECT_TRUE(assembles(ptx, "sm_90a"));
}

TEST(Builder, DeclarationsReachThePtx) {
  const Module module(Target::parse("sm_90"));
  const LaunchBounds bounds{
      .required_threads = {32, 4}, .min_blocks_per_sm = 2, .max_registers = 64, .cluster = {2}};
  const Function k = module.kernel("k", {Parameter::block(24, 8), Type::pred, Type::f16}, bounds);
  const Function print = module.external("vprintf", {Type::ptr, Type::ptr}, {Type::s32});
  k.call(print, {k.address(module.global("format", 3, 1, {'h', 'i'})),
                 k.address(module.dynamic_shared("pool", 64))});
  module.function("exported", {Type::u8}, {}, Module::Linkage::visible);
  module.require_ptx_version(85);
  const std::string ptx = module.ptx();
  for (const char* text :
       {".reqntid 32, 4, 1", ".minnctapersm 2", ".maxnreg 64", ".reqnctapercluster 2, 1, 1",
        ".align 8 .b8 k_param_0[24]", ".extern .shared .align 64 .b8 pool[]", ".visible .func exported",
        ".version 8.5"}) {
    EXPECT_EQ(count(ptx, text), 1) << text;
  }
  EXPECT_TRUE(assembles(ptx, "sm_90"));
  EXPECT_EQ(count(module.llvm_ir(), "define ptx_kernel void @k("), 1);
}

TEST(Builder, CoreFencesAreTheFencesNamed) {
  for (const WrapperRecord& record : wrappers().records({"fence"})) {
    if (record.tier != WrapperRecord::Tier::core_ir) continue;
    const Scratch s;
    s.k.ptx(record.spelling);
    EXPECT_EQ(count(s.module.ptx(), record.spelling + ";"), 1) << record.spelling;
  }
}

TEST(Builder, TheCasesOfTheGpuTestsAssemble) {
  for (const test::BuilderCase& test : test::builder_cases()) {
    EXPECT_TRUE(assembles(test.ptx(Target::parse(test.target)), test.target)) << test.name;
  }
  EXPECT_TRUE(assembles(test::tensor_copy_ptx(Target::parse("sm_90")), "sm_90"));
  std::vector<std::string> spellings;
  EXPECT_TRUE(assembles(test::core_forms_ptx(Target::parse("sm_90"), spellings), "sm_90"));
}

TEST(Builder, TensorMemoryWrappersAssemble) {
  const Scratch s("sm_100a");
  const Value slot = s.k.shared(4);
  const Mbarrier done(s.k.shared(8));
  tensor_memory::allocate(slot, 32);
  tensor_memory::relinquish(s.k);
  tensor_memory::fence_before_sync(s.k);
  sync_warp(s.k);
  tensor_memory::fence_after_sync(s.k);
  const Value address = s.k.load(Type::b32, slot);
  tensor_memory::store(address, {s.word, s.word});
  tensor_memory::mma(Element::bf16, address, s.wide, s.wide, s.word, true);
  tensor_memory::commit(done);
  done.wait(0);
  done.invalidate();
  store_vector(s.out, tensor_memory::load(address, 4));
  tensor_memory::deallocate(address, 32);
  const std::string ptx = s.module.ptx();
  EXPECT_EQ(count(ptx, "tcgen05."), 11);
  EXPECT_TRUE(assembles(ptx, "sm_100a"));
}

TEST(Builder, ManyThreadsBuildAtOnce) {
  const auto build = [] {
    std::string all;
    for (const test::BuilderCase& test : test::builder_cases()) all += test.ptx(Target::parse(test.target));
    return all;
  };
  std::vector<std::future<std::string>> others(4);
  for (auto& other : others) other = std::async(std::launch::async, build);
  const std::string own = build();
  for (auto& other : others) EXPECT_EQ(other.get(), own);
}

}  // namespace
}  // namespace warpsmith::builder
