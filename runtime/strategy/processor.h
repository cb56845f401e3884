// What the resolver knows of the hardware.
#pragma once

#include <string>

namespace warpsmith::runtime {

struct Processor {
  enum class Kind { cpu, cuda };
  Kind kind = Kind::cpu;
  /// The compute capability of a GPU, as 10·major + minor.
  int capability = 0;
  /// How many times faster a GPU is in fp32 than in fp64.
  int fp32_to_fp64_ratio = 0;
  std::string name;

  bool operator==(const Processor&) const = default;
};

/// This machine's CPU.
const Processor& host_processor();

/// The typical card of a target such as "sm_89". Throws InvalidInput for an unknown one.
Processor described_processor(const std::string& target);

/// What qualifications are filed under: "sm_90", "x86-64".
std::string device_class(const Processor& processor);

}  // namespace warpsmith::runtime
