#include "test/support/environment.h"

#include <sys/wait.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "base/fail.h"
#include "base/files.h"

namespace warpsmith::test {
namespace {

std::string variable_or(const char* name, const char* fallback) {
  const char* value = std::getenv(name);
  return value ? value : fallback;
}

}  // namespace

std::string source_path(const std::string& relative) {
  return variable_or("WARPSMITH_SOURCE_DIR", ".") + "/" + relative;
}

ScratchFolder::ScratchFolder() : path_(std::filesystem::temp_directory_path() / "warpsmith-test-XXXXXX") {
  if (!mkdtemp(path_.data())) fail<InternalError>("cannot create {}", path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

ProcessResult run_shell(const std::string& command) {
  // NOLINTNEXTLINE(bugprone-command-processor): running a shell command is the purpose.
  FILE* pipe = popen(("(" + command + ") 2>&1").c_str(), "r");
  if (!pipe) fail<InternalError>("cannot run {}", command);
  std::string output;
  std::array<char, 4096> block;
  while (const size_t count = std::fread(block.data(), 1, block.size(), pipe)) {
    output.append(block.data(), count);
  }
  const int status = pclose(pipe);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, output};
}

ProcessResult assemble(const std::string& ptx, const std::string& target, const std::string& flags) {
  const ScratchFolder folder;
  write_file_atomically(folder / "kernel.ptx", ptx);
  return run_shell(fmt::format("'{}' -v -arch={} {} '{}' -o '{}'", variable_or("WARPSMITH_PTXAS", "ptxas"),
                               target, flags, folder / "kernel.ptx", folder / "kernel.cubin"));
}

}  // namespace warpsmith::test
