// Where the linked libproj's data is, and what state it is in. Nothing here opens the database.
#pragma once

#include <string>
#include <vector>

namespace warpsmith::runtime::libproj {

struct Installation {
  /// 100 × major + minor.
  int version = 0;
  std::string release, database;
  /// The search path, in order.
  std::vector<std::string> folders;

  /// The path of a file in the first folder that has it, or an empty string.
  std::string find(const std::string& file) const;
  /// Changes when an answer of libproj could.
  std::string state() const;
  /// PROJ_ONLY_BEST_DEFAULT, or else `only_best_default` in proj.ini.
  bool only_best_default() const;
};

Installation find_installation();

}  // namespace warpsmith::runtime::libproj
