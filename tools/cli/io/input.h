// Buffered bytes from a file or from standard input, in constant memory.
#pragma once

#include <iconv.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace warpsmith::cli::io {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

class Input {
 public:
  /// The most bytes that are held at once.
  static constexpr std::size_t capacity = std::size_t{8} << 20;

  /// An empty path or "-" is standard input.
  explicit Input(const std::string& path);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input();

  /// What has not been consumed: at least `count` bytes, unless the input ends first or a person is typing
  /// it. The view lasts until the next peek.
  std::string_view peek(std::size_t count);
  void consume(std::size_t count) { begin_ += count; }
  /// Whether nothing follows what peek() last returned.
  bool exhausted() const { return ended_; }
  /// Drops a byte-order mark and turns UTF-16 or UTF-32 into UTF-8 from here on. Returns whether there was a
  /// mark.
  bool decode_text();
  /// For a regular file only.
  void seek(std::uint64_t offset);

  const std::string& name() const { return name_; }
  bool interactive() const { return interactive_; }
  /// Known for a regular file only.
  std::optional<std::uint64_t> size() const { return size_; }
  std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  /// Both return 0 at the end.
  std::size_t read_some(char* bytes, std::size_t count);
  std::size_t read_decoded(char* bytes, std::size_t room);

  std::string name_;
  int descriptor_ = 0;
  bool interactive_ = false, ended_ = false;
  std::optional<std::uint64_t> size_;
  std::uint64_t bytes_read_ = 0;
  std::unique_ptr<char[]> buffer_;
  std::size_t begin_ = 0, end_ = 0;
  iconv_t decoder_ = nullptr;
  std::string undecoded_;
};

}  // namespace warpsmith::cli::io
