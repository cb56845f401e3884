// Each block fetches a tile with one bulk copy, waits on an mbarrier, and writes it back reversed. Needs
// sm_90.
#include <algorithm>
#include <numeric>

#include "example.h"

using namespace warpsmith;
using namespace warpsmith::builder;

namespace {

constexpr unsigned tile_words = 256, tile_bytes = 4 * tile_words;

std::string build(const Target& target) {
  const Module module(target);
  const Function k =
      module.kernel("reverse", {Type::ptr_global, Type::ptr_global}, {.required_threads = {tile_words}});
  const Value source = k.parameter(0), destination = k.parameter(1), thread = thread_index(k);

  const Value tile = k.shared(tile_bytes);
  const Mbarrier arrived(k.shared(8));
  k.when(thread == 0, [&] { arrived.initialize(1); });
  sync_block(k);
  k.when(thread == 0, [&] {
    arrived.arrive_expecting(tile_bytes);
    bulk_load(tile, source + block_index(k) * tile_bytes, tile_bytes, arrived);
  });
  arrived.wait(0);

  const Value word = k.load(Type::u32, tile.element(Type::u32, tile_words - 1 - thread));
  k.store(destination.element(Type::u32, global_index(k)), word);
  return module.ptx();
}

bool agrees(const DeviceModule& module) {
  constexpr unsigned tiles = 500;
  std::vector<std::uint32_t> words(tiles * tile_words);
  std::iota(words.begin(), words.end(), 1);

  const DeviceBuffer source = DeviceBuffer::from(words), destination(tiles * tile_bytes);
  module.launch("reverse", {.grid = {tiles}, .block = {tile_words}}, source, destination);
  for (auto tile = words.begin(); tile != words.end(); tile += tile_words)
    std::reverse(tile, tile + tile_words);
  return destination.download<std::uint32_t>() == words;
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, build, agrees); }
