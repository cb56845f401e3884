// The instruction sets of CPU code. All that depends on the kind of processor is behind this header.
#pragma once

#include <string>

namespace warpsmith::emit {

/// WARPSMITH_CPU_ISA (avx2 or baseline) lowers what `best` means.
enum class HostIsa { best, avx2, baseline };

struct InstructionSet {
  std::string cpu, features;  ///< As LLVM names them.
  int lanes;                  ///< Doubles in a vector.
  int parts;                  ///< Vectors interleaved, which the number of registers limits.
};

/// The kind of processor, such as "x86-64", and the name that its maker gives this one.
std::string host_architecture();
std::string host_processor_name();

InstructionSet instruction_set(HostIsa isa);

/// Names the processor and features that code for `isa` is compiled for.
std::string host_signature(HostIsa isa = HostIsa::best);

}  // namespace warpsmith::emit
