#include "runtime/strategy/processor.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include <array>

#include "warpsmith/target.h"

namespace warpsmith::runtime {
namespace {

#if defined(__x86_64__)
constexpr const char* architecture = "x86-64";

// Asks the processor itself, as reading /proc/cpuinfo takes milliseconds on a large machine.
std::string processor_name() {
  constexpr unsigned first_brand_leaf = 0x80000002;
  std::array<unsigned, 13> words{};
  for (unsigned part = 0; part < 3; ++part) {
    unsigned* out = &words[4 * part];
    if (!__get_cpuid(first_brand_leaf + part, out, out + 1, out + 2, out + 3)) return architecture;
  }
  const std::string name = reinterpret_cast<const char*>(words.data());
  const std::size_t first = name.find_first_not_of(' ');
  if (first == std::string::npos) return architecture;
  return name.substr(first, name.find_last_not_of(' ') - first + 1);
}
#else
#if defined(__aarch64__)
constexpr const char* architecture = "aarch64";
#else
constexpr const char* architecture = "cpu";
#endif

std::string processor_name() { return architecture; }
#endif

/// From the arithmetic throughput table of the CUDA programming guide.
int typical_ratio(int capability) {
  switch (capability) {
    case 60:
    case 70:
    case 80:
    case 90:
    case 100:
      return 2;
    default:
      return capability < 80 ? 32 : 64;
  }
}

}  // namespace

const Processor& host_processor() {
  static const Processor host{.kind = Processor::Kind::cpu, .name = processor_name()};
  return host;
}

Processor described_processor(const std::string& target) {
  const int capability = Target::parse(target).number();
  return {.kind = Processor::Kind::cuda,
          .capability = capability,
          .fp32_to_fp64_ratio = typical_ratio(capability),
          .name = target};
}

}  // namespace warpsmith::runtime

std::string warpsmith::Processor::device_class() const {
  return kind == Kind::cpu ? runtime::architecture : "sm_" + std::to_string(capability);
}
