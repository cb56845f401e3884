// Where results go: standard output, or a file that appears only when the run has succeeded.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"

namespace warpsmith::cli::io {

/// One at a time: it owns the handlers that remove the unfinished file when a signal ends the program.
class Output {
 public:
  /// An empty path or "-" is standard output.
  explicit Output(const std::string& path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  void write(std::string_view bytes);
  /// Replaces the first bytes of a regular file.
  void overwrite_start(std::string_view bytes);
  void commit();

  bool is_regular_file() const { return file_ && !file_->temporary_path().empty(); }
  bool is_terminal() const;

 private:
  std::optional<AtomicFile> file_;
  std::string unfinished_;
};

}  // namespace warpsmith::cli::io
