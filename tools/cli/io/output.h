// Where results go: standard output, or a file that appears only when the run has succeeded.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

namespace warpsmith::cli::io {

/// The rows that one core parses or prints at a time.
inline constexpr std::size_t part_size = 2048;

/// One at a time: it owns the handlers that remove the unfinished file when a signal ends the program.
class Output {
 public:
  /// An empty path or "-" is standard output.
  explicit Output(const std::string& path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  void write(std::string_view bytes);
  /// Has all cores print the rows [0, count), a part each, and writes the parts in order.
  void write_rows(std::size_t count,
                  const std::function<void(std::size_t begin, std::size_t end, std::string& text)>& print);
  /// Replaces the first bytes of a regular file.
  void overwrite_start(std::string_view bytes);
  void commit();

  bool is_regular_file() const { return file_ && !file_->temporary_path().empty(); }
  bool is_terminal() const;

 private:
  std::optional<AtomicFile> file_;
  std::string unfinished_;
  /// Kept from batch to batch: fresh pages would cost more than the printing.
  std::vector<std::string> parts_;
};

}  // namespace warpsmith::cli::io
