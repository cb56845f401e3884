#include "runtime/executor/program.h"

#include <bit>

#include "emit/entry/gpu_columns.h"
#include "runtime/cache/cache.h"

namespace warpsmith::runtime {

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
  static auto& cache = *new Cache<emit::HostFunction, std::string>("o", 512);
  const std::scoped_lock lock(host_codes_->mutex);
  auto& codes = host_codes_->by_layout;
  if (const auto found = codes.find(layout); found != codes.end()) return found->second;
  const std::string key = emit::host_signature() + "\n" + layout.key() + body_.structure();
  auto function = cache.get(key, [&] { return emit::host_object(body_, layout); });
  return codes.try_emplace(layout, std::move(function), body_, layout).first->second;
}

}  // namespace warpsmith::runtime
