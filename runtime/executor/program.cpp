#include "runtime/executor/program.h"

#include <bit>

#include "emit/entry/gpu_columns.h"
#include "runtime/cache/cache.h"
#include "runtime/executor/host_runner.h"

namespace warpsmith::runtime {

Program::Program(emit::Body body) : body_(std::move(body)), host_(std::make_shared<HostRunner>()) {}

std::shared_ptr<const Program> Program::adjusted(double value) const {
  auto copy = std::make_shared<Program>(*this);
  emit::Parameters& parameters = copy->body_.parameters;
  for (const std::size_t slot : parameters.adjustable)
    parameters.block[slot] = std::bit_cast<std::uint64_t>(value);
  return copy;
}

std::string Program::ptx(const Target& target, const emit::ColumnLayout& layout) const {
  static auto& cache = *new Cache<std::string>("ptx", 128);
  const std::string key = target.name() + "\n" + layout.key() + body_.structure();
  return *cache.get(key, [&] { return emit::device_code(body_, target, layout); });
}

const emit::HostCode& Program::host_code(const emit::ColumnLayout& layout) const {
  return host_->code(body_, layout);
}

void Program::run_on_host(std::span<const Column> columns, std::size_t count, int threads) const {
  host_->run(body_, columns, count, threads);
}

}  // namespace warpsmith::runtime
