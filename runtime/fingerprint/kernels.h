// The PTX of fingerprints. Every kernel has the entry
//
//   fingerprint(.u64 count, .u64 start, .u64 each, .u64 partials, .u64 input…)
//
// Its threads stride over `count` items and sum a 256-bit value for each, which is also stored in the array
// `each` unless that is null. Block b then writes its total to partials[b]. Any grid will do, with blocks of
// a power of two of threads up to 256.
#pragma once

#include "runtime/fingerprint/blake2b.h"
#include "warpsmith/target.h"

namespace warpsmith::runtime::hashing {

inline constexpr const char* kernel_entry = "fingerprint";
inline constexpr int max_threads_per_block = 256;
inline constexpr std::size_t max_device_columns = 32;

/// The items are rows, and the inputs their columns.
std::string rows_ptx(const Target& target, const Framing& framing, std::span<const ElementType> columns);
/// The items are records, and the inputs the words, offsets and lengths of a batch.
std::string records_ptx(const Target& target, const Framing& framing);
/// The items are the 256-bit values of the one input.
std::string sum_ptx(const Target& target);

}  // namespace warpsmith::runtime::hashing
