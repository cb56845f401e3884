// Unkeyed BLAKE2b-256 (RFC 7693) and the framing of fingerprint format 1, written once for every back end.
//
// `Machine` says what a word is: a plain integer, a traced SIMD word or a value of the kernel builder. Its
// Word has + ^ & == and <, and it provides constant(n), rotate_right(word, bits) and select(condition, yes,
// no).
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "warpsmith/fingerprint.h"

namespace warpsmith::runtime::hashing {

inline constexpr std::size_t block_words = 16;
inline constexpr std::uint64_t all_ones = ~std::uint64_t{0};

/// The fractional parts of the square roots of the first eight primes.
inline constexpr std::array<std::uint64_t, 8> initialization_vector{
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};

/// The state before the first block: fan-out 1, depth 1, no key, 32 bytes of output.
inline constexpr std::array<std::uint64_t, 8> initial_state = [] {
  auto state = initialization_vector;
  state[0] ^= 0x01010020;
  return state;
}();

/// The order in which each round reads the block, a hexadecimal digit a word.
inline constexpr std::array<std::uint64_t, 10> schedule{
    0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194, 0x7931dcbe265a40f8, 0x905724afe1bc683d,
    0x2c6a0b834d75fe19, 0xc51fed4a0763928b, 0xdb7ec13950f4862a, 0x6fe9b308c2d714a5, 0xa2847615fb9e3cd0};

template <class Machine>
using State = std::array<typename Machine::Word, 8>;
template <class Machine>
using Block = std::array<typename Machine::Word, block_words>;

/// Absorbs a block. `bytes` counts the message up to the end of this block, without padding, and `last` is
/// all ones for the final block and otherwise zero. The first four words of the final state are the hash.
template <class Machine>
void compress(const Machine& machine, State<Machine>& state, const Block<Machine>& block,
              const typename Machine::Word& bytes, const typename Machine::Word& last) {
  Block<Machine> v;
  for (std::size_t i = 0; i < 8; ++i) {
    v[i] = state[i];
    v[i + 8] = machine.constant(initialization_vector[i]);
  }
  v[12] = v[12] ^ bytes;
  v[14] = v[14] ^ last;

  for (std::size_t round = 0; round < 12; ++round) {
    const auto message = [&](std::size_t i) { return block[schedule[round % 10] >> (60 - 4 * i) & 15]; };
    // v is a 4×4 matrix. The first four steps mix its columns, and the other four its diagonals.
#pragma GCC unroll 8
    for (std::size_t step = 0; step < 8; ++step) {
      const std::size_t slant = step / 4;
      auto& a = v[step % 4];
      auto& b = v[4 + (step + slant) % 4];
      auto& c = v[8 + (step + 2 * slant) % 4];
      auto& d = v[12 + (step + 3 * slant) % 4];
      a = a + b + message(2 * step);
      d = machine.rotate_right(d ^ a, 32);
      c = c + d;
      b = machine.rotate_right(b ^ c, 24);
      a = a + b + message(2 * step + 1);
      d = machine.rotate_right(d ^ a, 16);
      c = c + d;
      b = machine.rotate_right(b ^ c, 63);
    }
  }
  for (std::size_t i = 0; i < 8; ++i) state[i] = state[i] ^ v[i] ^ v[i + 8];
}

/// A record's message is the header, its position if ordered, and its words.
struct Framing {
  bool ordered = false;
  bool logical = false;

  std::size_t prefix_words() const { return ordered ? 2 : 1; }

  std::uint64_t header() const {
    const std::array<std::uint8_t, 8> bytes{'W', 'S', 'F', 'P', fingerprint_format, logical, ordered, 0};
    static_assert(std::endian::native == std::endian::little);
    return std::bit_cast<std::uint64_t>(bytes);
  }

  /// A record's word as it is hashed.
  template <class Machine>
  typename Machine::Word canonical(const Machine& machine, const typename Machine::Word& word) const {
    if (!logical) return word;
    const auto zero = machine.constant(0), infinity = machine.constant(0x7ff0000000000000);
    const auto magnitude = word & machine.constant(all_ones >> 1);
    const auto number = machine.select(magnitude == zero, zero, word);
    return machine.select(infinity < magnitude, machine.constant(0x7ff8000000000000), number);
  }
};

}  // namespace warpsmith::runtime::hashing
