// From the command line and compile_commands.json to the parses that Clang is to make.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/audit/frontend.h"
#include "warpsmith/target.h"

namespace warpsmith::audit {

struct Options {
  std::vector<std::string> files;
  std::string build;               ///< A compile_commands.json or its folder; may be empty.
  std::vector<std::string> flags;  ///< nvcc's or Clang's, added to those of the build.
  std::vector<std::string> architectures;
  std::string cuda_path;
  bool system_headers = false;
};

/// One file, for one architecture.
struct Job {
  std::string file;
  std::optional<Target> target;  ///< Absent when nobody named one.
  ParseRequest request;
  int ptx_version = 0;  ///< The newest of its toolkit.
};

/// Throws InvalidInput for a missing file, database or toolkit, and for an unknown architecture.
std::vector<Job> list_jobs(const Options& options);

}  // namespace warpsmith::audit
