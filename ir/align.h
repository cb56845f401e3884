// Lines two sequences up in nearly linear time, however different they are.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace warpsmith::ptx {

using Keys = std::vector<std::uint64_t>;

struct Match {
  std::uint32_t old_index;
  std::uint32_t new_index;
};

/// Each side has the same number of levels, and a key for every element on each level. Elements are matched
/// by the first level, and those that remain between matches by the next. The result ascends on both sides.
std::vector<Match> align(std::span<const Keys> old_levels, std::span<const Keys> new_levels);

inline std::uint64_t mix(std::uint64_t state, std::uint64_t value) {
  state = (state ^ (state >> 29) ^ value) * 0x9e3779b97f4a7c15 + 0x632be59bd9b4e019;
  return (state ^ (state >> 32)) * 0xd6e8feb86659fd93;
}

}  // namespace warpsmith::ptx
