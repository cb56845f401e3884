// For x86-64. Another kind of processor needs its own version of this file.
#include "emit/codegen/host_isa.h"

#include <cpuid.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

#include "base/fail.h"

namespace warpsmith::emit {
namespace {

InstructionSet best_instruction_set() {
  const llvm::StringMap<bool> present = llvm::sys::getHostCPUFeatures();
  std::vector<std::string> features;
  for (const auto& feature : present)
    features.push_back((feature.second ? "+" : "-") + feature.first().str());
  std::ranges::sort(features);
  const int lanes = present.lookup("avx512f") ? 8 : present.lookup("avx") ? 4 : 2;
  return {llvm::sys::getHostCPUName().str(), llvm::join(features, ","), lanes, lanes == 8 ? 4 : 2};
}

}  // namespace

std::string host_architecture() { return "x86-64"; }

// Asks the processor itself, as reading /proc/cpuinfo takes milliseconds on a large machine.
std::string host_processor_name() {
  constexpr unsigned first_brand_leaf = 0x80000002;
  std::array<unsigned, 13> words{};
  for (unsigned part = 0; part < 3; ++part) {
    unsigned* out = &words[4 * part];
    if (!__get_cpuid(first_brand_leaf + part, out, out + 1, out + 2, out + 3)) return host_architecture();
  }
  const std::string name = reinterpret_cast<const char*>(words.data());
  const std::size_t first = name.find_first_not_of(' ');
  if (first == std::string::npos) return host_architecture();
  return name.substr(first, name.find_last_not_of(' ') - first + 1);
}

InstructionSet instruction_set(HostIsa isa) {
  if (const char* limit = std::getenv("WARPSMITH_CPU_ISA"); limit && *limit && isa == HostIsa::best) {
    const std::string_view name = limit;
    if (name != "avx2" && name != "baseline") fail("WARPSMITH_CPU_ISA is '{}'; use avx2 or baseline", name);
    isa = name == "avx2" ? HostIsa::avx2 : HostIsa::baseline;
  }
  static const InstructionSet best = best_instruction_set();
  if (isa == HostIsa::best) return best;
  if (isa == HostIsa::baseline) return {"x86-64", "", 2, 2};
  if (best.features.find("+avx2") == std::string::npos) fail<Unsupported>("this processor has no AVX2");
  return {"x86-64", "+avx2,+fma", 4, 2};
}

std::string host_signature(HostIsa isa) {
  const InstructionSet set = instruction_set(isa);
  return set.cpu + " " + set.features;
}

}  // namespace warpsmith::emit
