#include "runtime/strategy/processor.h"

#include "emit/codegen/host_isa.h"
#include "warpsmith/target.h"

namespace warpsmith::runtime {
namespace {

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
  static const Processor host{.kind = Processor::Kind::cpu, .name = emit::host_processor_name()};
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
  return kind == Kind::cpu ? emit::host_architecture() : "sm_" + std::to_string(capability);
}
