// C = A·B in bfloat16 on Hopper: the kernel of gemm.py, which explains it. Run it for sm_90a.
//
// C++ may evaluate the two sides of an operator in either order. Each expression here computes on one side
// only, so that the instructions come in the order of the Python's.
#include <warpsmith/tensor_map.h>

#include <numeric>

#include "example.h"

using namespace warpsmith;
using namespace warpsmith::builder;

namespace {

constexpr int m = 1000, n = 3000, depth = 520;
constexpr int box_bytes = 64 * 64 * 2, stages = 4, stage_bytes = 6 * box_bytes;
constexpr int rows = (m + 255) / 256, columns = (n + 255) / 256, band = std::gcd(rows, 8);

struct Corner {
  Value top, left;
};

Corner corner(const Value& tile, const Value& rank) {
  const Value band_top = tile / (band * columns) * band, top = (band_top + tile % band) * 256;
  return {top + rank * 128, tile / band % columns * 256};
}

void store(const Function& k, const std::vector<Value>& sums, const Value& boxes, const Value& barrier,
           const Corner& at) {
  const Value thread = thread_index(k) % 128, warp_top = thread / 32 * 16;
  const Value row = warp_top + thread % 16, is_leader = thread == 0;
  for (int i = 0; i < 4; ++i) {
    const Value box = boxes + i % 2 * box_bytes;
    k.when(is_leader, [&] { wait_bulk_reads(k, 1); });
    sync_named(k, barrier, 128);
    for (int j = 0; j < 4; ++j) {
      std::vector<Value> pairs;
      for (int first = 32 * i + 8 * j; pairs.size() < 4; first += 2)
        pairs.push_back(pack_halves(Type::bf16x2, sums[first], sums[first + 1]));
      const Value piece = thread / 16 % 2 + 2 * j, swizzled = piece ^ thread % 8;
      store_matrices(box + (row * 8 + swizzled) * 16, pairs);
    }
    k.ptx("fence.proxy.async.shared::cta");
    sync_named(k, barrier, 128);
    k.when(is_leader, [&] {
      tensor_store(k.parameter(2), {at.left + 64 * i, at.top}, box);
      commit_bulk_stores(k);
    });
  }
}

std::string build(const Target& /*target*/) {
  const Module module(Target::parse("sm_90a"));
  const Function k = module.kernel("gemm", std::vector(3, Parameter::grid_constant(128, 64)),
                                   {.required_threads = {384}, .min_blocks_per_sm = 1, .cluster = {2}});
  const Value memory = k.address(module.dynamic_shared("memory", 1024));
  const Ring ring(k, stages, 8, 2);
  const Value thread = thread_index(k), rank = k.special("%cluster_ctarank");
  const Value first_tile = k.special("%clusterid.x"), clusters = k.special("%nclusterid.x");
  const Value warp = shuffle(Shuffle::index, thread / 32, 0), is_producer = warp < 4;

  const auto copy_tile = [&](const Value& tile) {
    const Corner at = corner(tile, rank);
    k.for_range(0, depth, 64, [&](const Value& step) {
      const auto [stage, barrier] = ring.fill(stage_bytes);
      const Value base = memory + stage * stage_bytes;
      tensor_load(base, k.parameter(0), {step, at.top}, barrier);
      for (int i = 0; i < 2; ++i) {
        const Value box = rank * 2 + i, place = base + (box + 2) * box_bytes;
        tensor_multicast(place, k.parameter(1), {at.left + box * 64, step}, barrier, 0b11);
      }
    });
  };
  k.when(is_producer, [&] {
    lower_registers(k, 40);
    k.when(thread == 0, [&] { k.for_range(first_tile, rows * columns, clusters, copy_tile); });
  });

  k.when(!is_producer, [&] {
    raise_registers(k, 232);
    const Value half = warp / 4 - 1, lane = thread % 32;
    const WarpgroupAccumulator sums(k, {64, 256, 16, Element::bf16}, Type::f32);
    k.for_range(first_tile, rows * columns, clusters, [&](const Value& tile) {
      const Variable previous = k.variable(Type::u32);
      k.for_range(0, depth, 64, [&](const Value& step) {
        const Value stage = ring.wait(), base = memory + stage * stage_bytes;
        const Value a = matrix_descriptor(base + half * box_bytes, 16, 1024, Swizzle::bytes_128);
        const Value b = matrix_descriptor(base + 2 * box_bytes, box_bytes, 1024, Swizzle::bytes_128);
        std::vector<Factors> products;
        for (int i = 0; products.size() < 4; ++i) products.push_back({a + 2 * i, b + 128 * i});
        const Value is_later = step != 0;
        sums.start_group(products, is_later, Major::k, Major::mn);
        sums.wait_for_groups(1);
        k.when(is_later & (lane == 0), [&] { ring.release(previous); });
        previous.set(stage);
      });
      const std::vector<Value> values = sums.wait();
      k.when(lane == 0, [&] { ring.release(previous); });
      const Corner at = corner(tile, rank);
      const Value results = memory + stages * stage_bytes, boxes = results + half * (2 * box_bytes),
                  barrier = half + 1;
      store(k, values, boxes, barrier, {at.top + half * 64, at.left});
    });
    wait_bulk_stores(k);
  });

  sync_cluster(k);
  return module.ptx();
}

/// The elements are -1, 0 and 1, so that bfloat16 holds the sums exactly.
bool agrees(const DeviceModule& module) {
  const auto element = [](std::size_t i) { return int(i * 2654435761U >> 16 & 0xffff) % 3 - 1; };
  const auto bfloat16 = [](int number) {
    return std::uint16_t(std::bit_cast<std::uint32_t>(float(number)) >> 16);
  };
  std::vector<std::uint16_t> elements(std::size_t{depth} * std::max(m, n));
  for (std::size_t i = 0; i < elements.size(); ++i) elements[i] = bfloat16(element(i));

  const DeviceBuffer both = DeviceBuffer::from(elements), product(std::size_t{2} * m * n);
  const TensorMap a({both.address(), 2, {m, depth}, {128, 64}, 128}),
      b({both.address(), 2, {depth, n}, {64, 64}, 128}), c({product.address(), 2, {m, n}, {64, 64}, 128});
  const unsigned blocks = device_info().multiprocessors / 2 * 2;
  module.launch("gemm",
                {.grid = {blocks}, .block = {384}, .shared_bytes = stages * stage_bytes + 4 * box_bytes}, a,
                b, c);

  const auto found = product.download<std::uint16_t>();
  for (std::size_t i = 0; i < found.size(); i += 7) {
    int sum = 0;
    for (std::size_t j = 0; j < depth; ++j) sum += element(i / n * depth + j) * element(j * n + i % n);
    if (found[i] != bfloat16(sum)) return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, build, agrees); }
