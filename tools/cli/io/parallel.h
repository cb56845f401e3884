// Spreads the rows of a batch over the cores, for parsing and for printing.
#pragma once

#include <functional>

#include "tools/cli/io/output.h"

namespace warpsmith::cli::io {

/// Calls `work(begin, end)` on parts of [0, count). Of several exceptions, that of the earliest part wins.
void for_parts(std::size_t count, const std::function<void(std::size_t begin, std::size_t end)>& work);

/// The same, with what each part puts in its `text` written out in order.
void write_parts(Output& output, std::size_t count,
                 const std::function<void(std::size_t begin, std::size_t end, std::string& text)>& print);

}  // namespace warpsmith::cli::io
