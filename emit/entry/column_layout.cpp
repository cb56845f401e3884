#include "emit/entry/column_layout.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace warpsmith::emit {
namespace {

std::uintptr_t address_of(const Column& column) { return reinterpret_cast<std::uintptr_t>(column.address); }

bool continues(const Run& run, const Column& first, const Column& next) {
  return run.width < run.columns.size() && next.type == first.type && next.stride == first.stride &&
         address_of(next) == address_of(first) + run.bytes() &&
         run.bytes() + run.element_bytes() <= std::abs(first.stride);
}

/// The runs of the columns from `begin` to `end`, in an order that does not depend on where they lie.
std::vector<Run> find_runs(std::span<const Column> columns, std::size_t begin, std::size_t end) {
  std::vector<std::uint8_t> by_address(end - begin);
  std::iota(by_address.begin(), by_address.end(), begin);
  std::ranges::sort(by_address, {}, [&](std::uint8_t i) { return address_of(columns[i]); });
  std::vector<Run> runs;
  for (const std::uint8_t i : by_address) {
    if (runs.empty() || !continues(runs.back(), columns[runs.back().columns[0]], columns[i])) {
      runs.push_back({.type = columns[i].type, .width = 0});
    }
    Run& run = runs.back();
    run.scaled[run.width] = columns[i].is_scaled();
    run.columns[run.width++] = i;
  }
  std::ranges::sort(runs, {}, [](const Run& run) { return run.columns[0]; });
  return runs;
}

}  // namespace

ColumnLayout::ColumnLayout(std::span<const Column> columns, int input_count, Alignment alignment) {
  if (std::ranges::all_of(columns, &Column::is_plain)) return;
  runs_ = find_runs(columns, 0, input_count);
  std::ranges::copy(find_runs(columns, input_count, columns.size()), std::back_inserter(runs_));
  for (Run& run : runs_) {
    const Column& first = columns[run.columns[0]];
    run.dense = first.stride == run.bytes();
    const std::uintptr_t bits = address_of(first) | first.stride | run.bytes() | 16;
    run.access = alignment == Alignment::matters ? bits & -bits : 1;
  }
}

ColumnLayout ColumnLayout::on_cpu(std::span<const Column> columns, int input_count, std::size_t count) {
  // The processor keeps up with fewer outputs, and smaller ones had better stay in the cache for their
  // reader.
  constexpr std::size_t fewest_outputs = 8, fewest_bytes = 8 << 20;
  ColumnLayout layout(columns, input_count, Alignment::ignored);
  const std::span outputs = columns.subspan(input_count);
  const bool pays =
      layout.is_plain() && outputs.size() >= fewest_outputs &&
      outputs.size() * count * sizeof(double) >= fewest_bytes &&
      std::ranges::all_of(outputs, [](const Column& output) { return address_of(output) % cache_line == 0; });
  return pays ? ColumnLayout(Kind::streamed) : layout;
}

std::vector<Run> ColumnLayout::runs(const Body& body) const {
  if (!is_plain()) return runs_;
  std::vector<Run> plain(body.input_count() + body.output_count());
  for (std::size_t i = 0; i < plain.size(); ++i) {
    plain[i].columns[0] = i;
    plain[i].dense = kind_ != Kind::one_point;
  }
  return plain;
}

std::string ColumnLayout::key() const {
  static_assert(alignof(Run) == 1, "padding would make equal layouts differ");
  return std::to_string(runs_.size()) + ":sp"[static_cast<int>(kind_)] +
         std::string(reinterpret_cast<const char*>(runs_.data()), runs_.size() * sizeof(Run));
}

}  // namespace warpsmith::emit
