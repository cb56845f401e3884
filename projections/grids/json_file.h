// The JSON files that steps read.
#pragma once

#include <nlohmann/json.hpp>

#include "projections/grids/grid_file.h"

namespace warpsmith::projections {

/// What `read` makes of a file of this type. An item that is missing or of the wrong kind refuses the file by
/// name.
template <class Read>
auto read_json_file(const GridFile& file, std::string_view type, std::size_t most_bytes, const Read& read) {
  using nlohmann::json;
  // The JSON library prints and compares nested values by recursion.
  const auto limit_depth = [&](int depth, json::parse_event_t, json&) {
    if (depth > 16) file.refuse("is nested too deeply");
    return true;
  };
  try {
    const json document = json::parse(file.read_all(most_bytes), limit_depth);
    if (!document.is_object() || document.value("file_type", "") != type) {
      file.refuse("is not of the file_type " + std::string(type));
    }
    return read(document);
  } catch (const json::exception& error) {
    file.refuse(std::string("is inconsistent: ") + error.what());
  }
}

}  // namespace warpsmith::projections
