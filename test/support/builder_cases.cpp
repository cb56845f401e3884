#include "test/support/builder_cases.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace warpsmith::test {
namespace {

using namespace builder;
using Values = std::vector<Value>;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

Value word_at(const CaseKernel& c, const Operand& index) {
  return c.k.load(Type::u32, c.input.element(Type::u32, index));
}
Value at(const Value& pointer, const Operand& index) { return pointer.element(Type::u32, index); }
u32 bits(float value) { return std::bit_cast<u32>(value); }

template <class Combine>
u32 over_warp(unsigned thread, u32 start, Combine combine) {
  for (unsigned lane = 0; lane < 32; ++lane) start = combine(start, thread / 32 * 32 + lane);
  return start;
}

// Control flow, functions and arrays.

Values build_control(const CaseKernel& c) {
  const Function& k = c.k;
  const Function euclid = c.module.function("euclid", {Type::u32, Type::u32}, {Type::u32, Type::u32},
                                            Module::Linkage::never_inline);
  const Value a = euclid.parameter(0), b = euclid.parameter(1);
  euclid.when(b == 0, [&] { euclid.ret({a, 0}); });
  const Results deeper = euclid.call(euclid, {b, a % b});
  euclid.ret({deeper[0], deeper[1] + 1});

  const Variable n = k.variable(Type::u32, c.thread + 1), steps = k.variable(Type::u32, 0);
  k.loop_while([&] { return n != 1; },
               [&] {
                 k.when((n & 1) == 0, [&] { n.set(n >> 1); }, [&] { n.set(n * 3 + 1); });
                 steps.set(steps + 1);
               });

  const Variable chosen = k.variable(Type::s32);
  const Label first = k.label(), second = k.label(), end = k.label();
  k.branch_indexed(c.word % 3, {first, second, end});
  k.place(first);
  chosen.set(-10);
  k.place(second);
  k.instruction("sub.s32", {chosen, chosen, 1});
  k.place(end);

  const Results divisor = k.call(euclid, {c.word % 1000, 360});
  return {steps, chosen, divisor[0], divisor[1]};
}

Words expect_control(const Words& in, unsigned t) {
  u32 steps = 0, rounds = 0, a = in[t] % 1000;
  for (u32 n = t + 1; n != 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
  for (u32 b = 360; b != 0; ++rounds) a = std::exchange(b, a % b);
  return {steps, in[t] % 3 == 0 ? u32(-11) : in[t] % 3 == 1 ? u32(-1) : 0, a, rounds};
}

Values build_arrays(const CaseKernel& c) {
  const Function& k = c.k;
  const Value own = thread_index(k), fixed = k.shared(512),
              dynamic = k.address(c.module.dynamic_shared("dynamic"));
  k.store(at(fixed, own), c.word);
  k.store(at(dynamic.to(Type::ptr), own), ~c.word);
  sync_block(k);
  const Value stack = k.local(32);
  k.for_range(0, 8, 1, [&](const Value& i) { k.store(at(stack, i), i * c.thread); });

  const Function last =
      c.module.function("last_word", {Parameter::block(32, 16)}, {Type::u32}, Module::Linkage::never_inline);
  last.ret({last.load(Type::u32, last.parameter(0) + 28)});
  const Value table = k.address(c.module.constant("table", 4, 4, {0xfe, 3, 5}));
  const Value bytes = k.address(c.module.global("bytes", 4, 4, {9, 8, 7, 6}));
  const Values four = load_vector(Type::u32, 4, at(c.input, c.thread * 4));
  return {k.load(Type::u32, at(fixed, own ^ 127)),
          k.load(Type::u32, at(dynamic, own ^ 64)),
          k.load(Type::u32, at(stack, c.word & 7)),
          k.call(last, {stack}),
          k.load(Type::s8, table + (own & 3)).to(Type::s32),
          k.load(Type::u8, bytes + (own & 3)).to(Type::u32),
          four[1] - four[3]};
}

Words expect_arrays(const Words& in, unsigned t) {
  return {in[t ^ 127],
          ~in[t ^ 64],
          (in[t] & 7) * t,
          7 * t,
          Words{u32(-2), 3, 5, 0}[t & 3],
          9 - (t & 3),
          in[4 * t + 1] - in[4 * t + 3]};
}

// Numbers.

Values build_numbers(const CaseKernel& c) {
  const Function& k = c.k;
  const Value whole = (c.word % 2001).as(Type::s32) - 1000, x = whole.to(Type::f32) / 7;
  const Function floor = c.module.external("__nv_floorf", {Type::f32}, {Type::f32});
  const Value half = whole.to(Type::f16) * 0.5 + 1;
  const Results bytes = k.ptx("mov.b32", c.word.to(Type::b8), 1, 2, c.thread.to(Type::b8));
  return {x * x + x,
          x.to(Type::s32),
          convert(x, Type::s32, Rounding::down),
          k.call(floor, {x}),
          half.to(Type::f32),
          convert(whole, Type::u8).to(Type::u32),
          whole / 3,
          whole >> 2,
          select(x < -3.5, -x, 1),
          bytes,
          compare(Relation::less, x / (x - x) * 0, 0, true),
          k.nvvm("fabs", x),
          k.nvvm("flo.u", c.word | 1, false)};
}

Words expect_numbers(const Words& in, unsigned t) {
  const int whole = static_cast<int>(in[t] % 2001) - 1000;
  const float x = static_cast<float>(whole) / 7;
  return {bits(x * x + x),
          u32(static_cast<int>(x)),
          u32(static_cast<int>(std::floor(x))),
          bits(std::floor(x)),
          bits(static_cast<float>(whole) / 2 + 1),
          u32(std::clamp(whole, 0, 255)),
          u32(whole / 3),
          u32(whole >> 2),
          bits(x < -3.5F ? -x : 1),
          (in[t] & 0xff) | 0x020100 | t << 24,
          1,
          bits(std::abs(x)),
          u32(std::bit_width(in[t] | 1) - 1)};
}

/// Four words for each side. In every other thread they are all ones, so that a carry runs the whole way.
Values build_limbs(const CaseKernel& c) {
  Values a, b;
  for (int i = 0; i < 4; ++i) {
    a.push_back(word_at(c, c.thread + 256 * i) | (0 - (c.thread & 1)));
    b.push_back(word_at(c, c.thread + 256 * (4 + i)) | (0 - (c.thread >> 1 & 1)));
  }
  Values all = multiply_limbs(a, {b[0], b[1], b[2]});
  for (const LimbSum& sum : {add_limbs(a, b), subtract_limbs(a, b)}) {
    all.insert(all.end(), sum.limbs.begin(), sum.limbs.end());
    all.push_back(sum.carry);
  }
  const auto wide = [&](const Values& words, int i) -> Value {
    return c.k.ptx("mov.b64", words[i], words[i + 1]);
  };
  for (const Value& limb : multiply_limbs({wide(a, 0), wide(a, 2)}, {wide(b, 0), wide(b, 2)})) {
    all.insert(all.end(), {limb.to(Type::u32), (limb >> 32).to(Type::u32)});
  }
  return all;
}

Words long_product(const Words& a, const Words& b) {
  Words product(a.size() + b.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    u64 carry = 0;
    for (std::size_t j = 0; j < b.size(); ++j, carry >>= 32)
      product[i + j] = carry += u64{a[i]} * b[j] + product[i + j];
    product[i + b.size()] = carry;
  }
  return product;
}

Words expect_limbs(const Words& in, unsigned t) {
  Words a, b;
  unsigned __int128 x = 0, y = 0;
  for (int i = 0; i < 4; ++i) {
    a.push_back(t & 1 ? ~0U : in[t + 256 * i]);
    b.push_back(t & 2 ? ~0U : in[t + 256 * (4 + i)]);
    x |= static_cast<unsigned __int128>(a[i]) << 32 * i;
    y |= static_cast<unsigned __int128>(b[i]) << 32 * i;
  }
  Words all = long_product(a, {b[0], b[1], b[2]});
  for (const auto& [sum, carry] : {std::pair(x + y, x + y < x), std::pair(x - y, x < y)}) {
    all.insert(all.end(), {u32(sum), u32(sum >> 32), u32(sum >> 64), u32(sum >> 96), carry});
  }
  for (const u32 word : long_product(a, b)) all.push_back(word);
  return all;
}

// Warps and blocks.

Values build_warp(const CaseKernel& c) {
  const Value wide = shuffle(Shuffle::butterfly, c.word.to(Type::u64) << 20, 5);
  return {shuffle(Shuffle::up, c.word, 3, 8),
          shuffle(Shuffle::down, c.word, 2, 16),
          shuffle(Shuffle::index, c.word, 7),
          (wide >> 20).to(Type::u32),
          vote(Vote::ballot, (c.word & 1) == 1),
          vote(Vote::any, c.thread == 40),
          vote(Vote::all, c.thread != 70),
          vote(Vote::uniform, c.thread < 100),
          match_any(c.word & 3),
          match_all(c.thread / 48),
          reduce_warp(Operation::add, c.word),
          reduce_warp(Operation::min, c.word),
          reduce_warp(Operation::max, c.word.as(Type::s32)),
          reduce_warp(Operation::bit_xor, c.word)};
}

Words expect_warp(const Words& in, unsigned t) {
  const unsigned first = t / 32 * 32;
  return {in[t % 8 < 3 ? t : t - 3],
          in[t % 16 > 13 ? t : t + 2],
          in[first + 7],
          in[t ^ 5],
          over_warp(t, 0, [&](u32 mask, u32 i) { return mask | (in[i] & 1) << i % 32; }),
          first == 32,
          first != 64,
          first != 96,
          over_warp(t, 0, [&](u32 mask, u32 i) { return mask | u32((in[i] & 3) == (in[t] & 3)) << i % 32; }),
          first / 48 == (first + 31) / 48 ? ~0U : 0,
          over_warp(t, 0, [&](u32 sum, u32 i) { return sum + in[i]; }),
          over_warp(t, ~0U, [&](u32 least, u32 i) { return std::min(least, in[i]); }),
          over_warp(t, 1U << 31, [&](u32 most, u32 i) { return u32(std::max<int>(most, in[i])); }),
          over_warp(t, 0, [&](u32 all, u32 i) { return all ^ in[i]; })};
}

Values build_atomics(const CaseKernel& c) {
  const Function& k = c.k;
  const Value cells = k.shared(16), zero = k.constant(Type::u32, 0);
  k.when(thread_index(k) == 0, [&] { store_vector(cells, {zero, zero, zero, zero}); });
  sync_named(k, 1, case_threads);
  atomic(Operation::add, cells, c.word);
  atomic(Operation::max, at(cells, 1).to(Type::ptr), c.word, Order::acquire_release, Scope::block);
  const Value won = compare_and_swap(at(cells, 2), zero, c.thread + 1) == 0;
  fence(k, Order::sequential, Scope::block);
  const Value winners = k.ptx("bar.red.popc.u32", 0, won);
  return {k.load(Type::u32, cells), k.load(Type::u32, at(cells, 1)), winners};
}

Words expect_atomics(const Words& in, unsigned t) {
  const auto block = in.begin() + t / case_threads * case_threads;
  return {std::accumulate(block, block + case_threads, 0U), *std::max_element(block, block + case_threads),
          1};
}

Values build_async(const CaseKernel& c) {
  const Function& k = c.k;
  const Value tile = k.shared(16 * case_threads), own = thread_index(k);
  const Mbarrier filled(k.shared(8));
  k.when(own == 0, [&] { filled.initialize(case_threads); });
  sync_block(k);
  copy_async(at(tile, own * 4), at(c.input, c.thread * 4), 16);
  commit_copies(k);
  wait_copies(k);
  filled.arrive();
  filled.wait(0);
  Values results = load_matrices(at(tile, own * 4), 4);
  results.push_back(k.load(Type::u32, at(tile, (own ^ 96) * 4)));
  return results;
}

/// Lane l receives word l % 4 of row l / 4 of each matrix, and the rows of a warp's matrices are consecutive.
Words expect_async(const Words& in, unsigned t) {
  const unsigned word = t / 32 * 128 + t % 32;
  return {in[word], in[word + 32], in[word + 64], in[word + 96], in[(t ^ 96) * 4]};
}

Values build_cluster(const CaseKernel& c) {
  const Function& k = c.k;
  const Value tile = k.shared(4 * case_threads), own = thread_index(k);
  store_matrices(at(tile, own / 32 * 32 + (own & 7) * 4), {c.word});
  fence_async_proxy(k);
  sync_cluster(k);
  const Value copy = at(k.address(c.module.global("copies", 1024)), block_index(k) * case_threads);
  k.when(own == 0, [&] {
    bulk_store(copy, tile, 4 * case_threads);
    commit_bulk_stores(k);
    wait_bulk_stores(k);
  });
  const Value neighbour = k.load(Type::u32, at(in_block(tile, k.special("%cluster_ctarank") ^ 1), own));
  sync_cluster(k);
  return {neighbour, k.load(Type::u32, at(copy, own)), k.ptx("popc.b32", vote(Vote::ballot, elect(k)))};
}

Words expect_cluster(const Words& in, unsigned t) { return {in[t ^ case_threads], in[t], 1}; }

/// A is 64 x 16 and B 16 x 8, as rows of 8 halves in cores of 8 rows; the product is added twice.
Values build_wgmma(const CaseKernel& c) {
  const Function& k = c.k;
  const Value halves = k.shared(2 * (1024 + 128), 128);
  k.for_range(thread_index(k), 1024 + 128, case_threads, [&](const Value& i) {
    k.store(halves.element(Type::f16, i), (word_at(c, i) % 16).to(Type::f16));
  });
  fence_async_proxy(k);
  sync_block(k);
  const WarpgroupAccumulator sums(k, {64, 8, 16, Element::f16}, Type::f32);
  k.for_range(0, grid_size(k), 1, [&](const Value&) {
    sums.add_product(matrix_descriptor(halves, 128, 256), matrix_descriptor(halves + 2048, 128, 256));
  });
  return sums.wait();
}

Words expect_wgmma(const Words& in, unsigned t) {
  const auto element = [&](unsigned line, unsigned k) {
    return in[line / 8 * 128 + k / 8 * 64 + line % 8 * 8 + k % 8] % 16;
  };
  Words sums;
  for (unsigned i = 0; i < 4; ++i) {
    const unsigned row = t % case_threads / 32 * 16 + t % 32 / 4 + i / 2 * 8, column = t % 4 * 2 + i % 2;
    u32 sum = 0;
    for (unsigned k = 0; k < 16; ++k) sum += element(row, k) * element(64 + column, k);
    sums.push_back(bits(static_cast<float>(case_blocks * sum)));
  }
  return sums;
}

constexpr BuilderCase cases[] = {
    {"control", "sm_75", build_control, expect_control},
    {"arrays", "sm_75", build_arrays, expect_arrays},
    {"numbers", "sm_75", build_numbers, expect_numbers},
    {"limbs", "sm_75", build_limbs, expect_limbs},
    {"atomics", "sm_75", build_atomics, expect_atomics},
    {"warp", "sm_80", build_warp, expect_warp},
    {"async", "sm_80", build_async, expect_async},
    {"cluster", "sm_90", build_cluster, expect_cluster, 2},
    {"wgmma", "sm_90a", build_wgmma, expect_wgmma},
};

Type unsigned_like(Type type) { return *parse_type("u" + std::to_string(bit_width(type))); }

}  // namespace

std::span<const BuilderCase> builder_cases() { return cases; }

std::string BuilderCase::ptx(const Target& for_target) const {
  const Module module(for_target);
  const Function k = module.kernel("run", {Type::ptr_global, Type::ptr_global}, {.cluster = {cluster}});
  const Value thread = global_index(k).to(Type::u32);
  const Values results =
      build({module, k, k.parameter(0), thread, k.load(Type::u32, at(k.parameter(0), thread))});
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Value word = results[i].type() == Type::pred ? results[i].to(Type::u32) : results[i].as(Type::u32);
    k.store(at(k.parameter(1), thread * results.size() + i), word);
  }
  return module.ptx();
}

std::string tensor_copy_ptx(const Target& target) {
  const Module module(target);
  const Function k = module.kernel("copy", {Parameter::grid_constant(128, 64), Type::s32, Type::s32});
  const Value box = k.shared(128, 128);
  const Mbarrier loaded(k.shared(8));
  loaded.initialize(1);
  loaded.arrive_expecting(128);
  tensor_load(box, k.parameter(0), {k.parameter(1), k.parameter(2)}, loaded);
  loaded.wait(0);
  tensor_store(k.parameter(0), {0, 0}, box);
  commit_bulk_stores(k);
  wait_bulk_stores(k);
  return module.ptx();
}

std::string core_forms_ptx(const Target& target, std::vector<std::string>& spellings) {
  for (const WrapperRecord& record : wrappers().records({"arithmetic", "setp", "cvt"})) {
    if (record.tier == WrapperRecord::Tier::core_ir) spellings.push_back(record.spelling);
  }
  const Module module(target);
  const Function k = module.kernel("run", {Type::ptr_global, Type::ptr_global});
  const Value thread = global_index(k);
  Values inputs;
  for (int i = 0; i < 3; ++i)
    inputs.push_back(k.load(Type::u64, k.parameter(0).element(Type::u64, thread * 3 + i)));

  Value output = k.parameter(1).element(Type::u64, thread * (2 * spellings.size()));
  for (const std::string& spelling : spellings) {
    std::vector<Operand> operands;
    for (const std::string& word : lowering(spelling).operands) {
      const Type type = *parse_type(word);
      const Value& input = inputs[operands.size()];
      operands.emplace_back(type == Type::pred ? (input & 1) == 1 : input.to(unsigned_like(type)).as(type));
    }
    const Value wrapped = k.ptx(spelling, operands);
    const Variable direct = k.variable(wrapped.type());
    operands.insert(operands.begin(), direct);
    k.instruction(spelling, operands);
    for (const Value& result : {wrapped, direct.get()}) {
      k.store(output,
              (result.type() == Type::pred ? result : result.as(unsigned_like(result.type()))).to(Type::u64));
      output = output + 8;
    }
  }
  return module.ptx();
}

}  // namespace warpsmith::test
