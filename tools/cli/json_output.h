// How the commands print JSON.
#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace warpsmith::cli {

/// Bytes that are not UTF-8, as in a user's file name, are replaced.
inline void print_json(const nlohmann::ordered_json& document) {
  fmt::print("{}\n", document.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace));
}

}  // namespace warpsmith::cli
