// Coordinates in the layouts that people have, and the check that each gives the bits of plain columns.
#pragma once

#include "warpsmith/transformer.h"

namespace warpsmith::test {

/// The columns' addresses are offsets into an arena of arena_bytes(count).
struct LayoutCase {
  std::string name;
  std::vector<Column> inputs, outputs;
};

std::vector<LayoutCase> layout_cases(std::size_t count);
std::size_t arena_bytes(std::size_t count);

/// Transforms within the arena, or a copy of it elsewhere. `at(base)` gives the input and the output for an
/// arena that begins at `base`.
using ColumnsAt = std::function<std::array<PointColumns, 2>(std::uintptr_t base)>;
using RunInArena = std::function<void(std::span<std::byte> arena, const ColumnsAt& at, std::size_t count)>;

/// The outputs must be what `plain` makes of the inputs' values, and every other byte must stay.
void expect_bits_of_plain_columns(const Transformer& transformer, const TransformOptions& plain,
                                  std::size_t count, const RunInArena& run);

}  // namespace warpsmith::test
