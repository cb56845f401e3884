// Kernels that exercise the builder, each with the answer worked out on the CPU. The emit tests assemble them
// and the GPU tests run them.
#pragma once

#include "warpsmith/wrappers.h"

namespace warpsmith::test {

/// Every case is launched as 2 blocks of 128 threads, with 512 bytes of dynamic shared memory, on 4096 random
/// words.
constexpr unsigned case_blocks = 2, case_threads = 128, case_input_words = 4096;
using Words = std::vector<std::uint32_t>;

struct CaseKernel {
  builder::Module module;
  builder::Function k;
  builder::Value input;
  builder::Value thread;  ///< In the grid.
  builder::Value word;    ///< input[thread]
};

struct BuilderCase {
  const char* name;
  const char* target;  ///< The oldest that has everything in it.
  /// A thread's results, each 32 bits wide or a predicate.
  std::vector<builder::Value> (*build)(const CaseKernel&);
  Words (*expected)(const Words& input, unsigned thread);
  unsigned cluster = 0;

  /// The kernel `run(input, output)`.
  std::string ptx(const Target& for_target) const;
};

std::span<const BuilderCase> builder_cases();

/// `copy(tensor_map, x, y)` moves the 8 x 4 box of words at (x, y) to (0, 0), through shared memory.
std::string tensor_copy_ptx(const Target& target);

/// `run(input, output)` computes each form twice from three 64-bit inputs a thread: through its wrapper of
/// the core tier, and as the instruction itself. It writes the two results of each form as 64-bit words.
std::string core_forms_ptx(const Target& target, std::vector<std::string>& spellings);

}  // namespace warpsmith::test
