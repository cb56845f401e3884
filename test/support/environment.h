// Where tests find the source tree, ptxas and scratch space.
#pragma once

#include <string>

namespace warpsmith::test {

/// A path below WARPSMITH_SOURCE_DIR, or below the current folder when that is not set.
std::string source_path(const std::string& relative);

/// A folder that is removed with its contents at the end of the scope.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string operator/(const std::string& name) const { return path_ + "/" + name; }
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

struct ProcessResult {
  int status;
  std::string output;  ///< Standard output and standard error together.
};

ProcessResult run_shell(const std::string& command);

/// Runs `ptxas -v` (WARPSMITH_PTXAS, else from PATH) on the text.
ProcessResult assemble(const std::string& ptx, const std::string& target, const std::string& flags = "");

}  // namespace warpsmith::test
