// Throwing with a formatted message.
#pragma once

#include <fmt/core.h>

#include "warpsmith/error.h"

namespace warpsmith {

template <class Exception = InvalidInput, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Exception(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace warpsmith
