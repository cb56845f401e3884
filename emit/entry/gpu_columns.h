// The GPU's entry for columns. With a plain layout it is the kernel that warpsmith/body.h describes.
#pragma once

#include "emit/entry/column_layout.h"
#include "warpsmith/body.h"
#include "warpsmith/target.h"

namespace warpsmith::emit {

/// A layout that is not plain needs the default options' points a thread, and their threads a block.
std::string device_code(const Body& body, const Target& target, const ColumnLayout& layout = {},
                        const KernelOptions& options = {});

/// The count, the block, and for each of 16 columns an address, a stride, a scale and an offset.
using KernelArguments = std::array<const void*, 2 + 16 * 4>;

/// Pointers to the arguments of a launch, in the kernel's order.
KernelArguments kernel_arguments(const ColumnLayout& layout, std::span<const Column> columns,
                                 const std::size_t& count, const void* block);

}  // namespace warpsmith::emit
