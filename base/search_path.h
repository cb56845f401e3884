// Lists of folders or files, as PROJ and the environment write them.
#pragma once

#include <sstream>
#include <string>
#include <vector>

namespace warpsmith {

/// The parts between colons, without the empty ones. The list may be null.
inline std::vector<std::string> split_path(const char* list) {
  std::istringstream stream(list ? list : "");
  std::vector<std::string> parts;
  for (std::string part; std::getline(stream, part, ':');) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

}  // namespace warpsmith
