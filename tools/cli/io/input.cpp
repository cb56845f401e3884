#include "tools/cli/io/input.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "base/fail.h"

namespace warpsmith::cli::io {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t longest_character = 4;

/// iconv's name for text that has several bytes to each character; null for a superset of ASCII.
const char* wide_encoding(std::string_view head) {
  if (head.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
  if (head.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  if (head.size() < longest_character) return head == "\xFF\xFE" ? "UTF-16LE" : nullptr;
  if (head.starts_with("\xFF\xFE") || (head[0] && !head[1] && head[2] && !head[3])) return "UTF-16LE";
  if (head.starts_with("\xFE\xFF") || (!head[0] && head[1] && !head[2] && head[3])) return "UTF-16BE";
  return nullptr;
}

}  // namespace

Input::Input(const std::string& path)
    : name_("standard input"), buffer_(std::make_unique_for_overwrite<char[]>(capacity + longest_character)) {
  if (!path.empty() && path != "-") {
    name_ = path;
    descriptor_ = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor_ < 0) fail("cannot read {}: {}", path, std::strerror(errno));
  }
  struct stat status = {};
  if (fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode) && lseek(descriptor_, 0, SEEK_CUR) == 0) {
    size_ = status.st_size;
  }
  interactive_ = isatty(descriptor_);
}

Input::~Input() {
  if (decoder_) iconv_close(decoder_);
  if (descriptor_ != STDIN_FILENO) close(descriptor_);
}

std::size_t Input::read_some(char* bytes, std::size_t count) {
  for (;;) {
    const ssize_t received = ::read(descriptor_, bytes, count);
    if (received >= 0) {
      bytes_read_ += received;
      return received;
    }
    if (errno != EINTR) fail("cannot read {}: {}", name_, std::strerror(errno));
  }
}

std::size_t Input::read_decoded(char* bytes, std::size_t room) {
  for (char* output = bytes;;) {
    char* next = undecoded_.data();
    std::size_t left = undecoded_.size();
    const bool invalid = iconv(decoder_, &next, &left, &output, &room) == SIZE_MAX && errno == EILSEQ;
    undecoded_.erase(0, undecoded_.size() - left);
    if (output != bytes) return output - bytes;
    std::array<char, 65536> block;
    const std::size_t count = read_some(block.data(), block.size());
    if (invalid || (count == 0 && left > 0))
      fail("{} is not valid UTF-16 or UTF-32: save it as UTF-8", name_);
    if (count == 0) return 0;
    undecoded_.append(block.data(), count);
  }
}

std::string_view Input::peek(std::size_t count) {
  count = std::min(count, capacity);
  if (end_ - begin_ < count && !ended_) {
    std::memmove(buffer_.get(), buffer_.get() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
    do {
      char* const target = buffer_.get() + end_;
      const std::size_t room = (interactive_ ? capacity : count) + longest_character - end_;
      const std::size_t received = decoder_ ? read_decoded(target, room) : read_some(target, room);
      end_ += received;
      ended_ = received == 0;
    } while (end_ < count && !ended_ && !interactive_);
  }
  return {buffer_.get() + begin_, end_ - begin_};
}

bool Input::decode_text() {
  if (const char* const encoding = wide_encoding(peek(longest_character))) {
    const iconv_t decoder = iconv_open("UTF-8", encoding);
    if (decoder == reinterpret_cast<iconv_t>(-1)) fail<Unsupported>("this system cannot read {}", encoding);
    decoder_ = decoder;
    undecoded_ = peek(0);
    begin_ = end_ = 0;
    ended_ = false;
  }
  const bool marked = peek(byte_order_mark.size()).starts_with(byte_order_mark);
  if (marked) consume(byte_order_mark.size());
  return marked;
}

void Input::seek(std::uint64_t offset) {
  if (lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) {
    fail("cannot read {}: {}", name_, std::strerror(errno));
  }
  begin_ = end_ = 0;
  ended_ = false;
}

}  // namespace warpsmith::cli::io
