// Whole-file reads, and writes that are published all at once or not at all.
#pragma once

#include <string>
#include <string_view>

namespace warpsmith {

/// The bytes of a file. Throws InvalidInput with the path and the system's reason.
std::string read_file(const std::string& path);

/// Text that changes when a file or folder does: its path, identity, size and time of change.
std::string file_stamp(const std::string& path);

/// Writes beside `path` and renames over it on commit(). Without a commit, an existing file is untouched and
/// nothing new remains. A path that is no regular file (a pipe, /dev/null) is written directly.
class AtomicFile {
 public:
  explicit AtomicFile(const std::string& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();
  int descriptor() const { return descriptor_; }
  /// The file being written, for a signal handler to unlink; empty when writing directly.
  const std::string& temporary_path() const { return temporary_; }

 private:
  [[noreturn]] void fail_to_write() const;

  std::string path_;
  std::string temporary_;
  int descriptor_ = -1;
};

void write_file_atomically(const std::string& path, std::string_view bytes);

}  // namespace warpsmith
