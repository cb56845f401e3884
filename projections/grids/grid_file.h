// An open grid file, whose bytes are read when they are needed.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace warpsmith::projections {

/// Copies share the file, and any thread may read. A small file is read whole when it is opened. A large one
/// stays open, so it may be deleted or replaced meanwhile, but reading fails once it has been written to.
class GridFile {
 public:
  explicit GridFile(const std::string& path);
  /// Bytes in memory, with the name that errors should give.
  GridFile(std::string_view bytes, std::string name);

  const std::string& name() const;
  std::size_t size() const;
  /// Refuses the file unless it holds `count` items of `size` bytes from the offset on.
  void require(std::size_t offset, std::size_t count, std::size_t size = 1) const;
  std::string read(std::size_t offset, std::size_t length) const;
  /// The whole file, which is refused if it is longer than the limit.
  std::string read_all(std::size_t most_bytes) const;
  bool starts_with(std::string_view text) const {
    return size() >= text.size() && read(0, text.size()) == text;
  }

  /// Throws InvalidInput: "the grid NAME REASON".
  [[noreturn]] void refuse(std::string_view reason) const;

 private:
  struct Open;
  std::shared_ptr<Open> open_;
};

[[noreturn]] void refuse_grid(const std::string& name, std::string_view reason);

}  // namespace warpsmith::projections
