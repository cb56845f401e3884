#include "registry/intrinsic_floors.h"

#include <fmt/core.h>

#include <algorithm>

namespace warpsmith {
namespace {

using namespace std::string_view_literals;

struct ProbedCall {
  std::string_view name;
  std::string_view variant;  // An overload's suffix, or "POSITION=VALUE" with '*' for the values not listed.
  const char* floor;
};

struct Unselectable {
  std::string_view name;
  std::string_view reason;
};

#include "registry/generated/floors.inc"

std::span<const ProbedCall> calls_of(const Intrinsic& record) {
  const auto found = std::ranges::equal_range(probed_calls, record.name, {}, &ProbedCall::name);
  return {found.begin(), found.end()};
}

std::optional<Floor> variant_floor(const Intrinsic& record, std::string_view variant) {
  for (const ProbedCall& call : calls_of(record)) {
    if (call.variant == variant) return Floor::parse(call.floor);
  }
  return std::nullopt;
}

}  // namespace

namespace registry {

std::vector<std::string_view> selectable_overloads(const Intrinsic& record) {
  std::vector<std::string_view> suffixes;
  for (const ProbedCall& call : calls_of(record)) {
    if (call.variant.find('=') == std::string_view::npos) suffixes.push_back(call.variant);
  }
  return suffixes;
}

Floor overload_floor(const Intrinsic& record, std::string_view suffix) {
  return variant_floor(record, suffix).value_or(Floor());
}

Floor immediate_floor(const Intrinsic& record, int position, std::int64_t value) {
  if (const auto floor = variant_floor(record, fmt::format("{}={}", position, value))) return *floor;
  return variant_floor(record, fmt::format("{}=*", position)).value_or(Floor::everywhere());
}

}  // namespace registry

Floor intrinsic_floor(const Intrinsic& record) {
  Floor widest;
  for (const std::string_view suffix : registry::selectable_overloads(record)) {
    const Floor floor = registry::overload_floor(record, suffix);
    if (floor.targets().size() > widest.targets().size()) widest = floor;
  }
  return widest;
}

std::string_view why_unselectable(const Intrinsic& record) {
  const Unselectable* row = std::ranges::find(unselectable, record.name, &Unselectable::name);
  return row == std::end(unselectable) ? std::string_view() : row->reason;
}

}  // namespace warpsmith
