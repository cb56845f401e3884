#include "tools/cli/io/input.h"

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "base/fail.h"

namespace warpsmith::cli::io {
namespace {

using namespace std::string_view_literals;

struct Encoding {
  std::string_view mark;
  const char* name;
};

// UTF-32LE's mark begins with UTF-16LE's, so it comes first.
constexpr std::array<Encoding, 4> wide_encodings = {{{"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                                     {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                                     {"\xFF\xFE"sv, "UTF-16LE"},
                                                     {"\xFE\xFF"sv, "UTF-16BE"}}};
constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

/// UTF-16 without a mark shows in the zero half of each ASCII character.
const char* unmarked_utf16(std::string_view head) {
  if (head.size() < 4) return nullptr;
  if (head[0] && !head[1] && head[2] && !head[3]) return "UTF-16LE";
  if (!head[0] && head[1] && !head[2] && head[3]) return "UTF-16BE";
  return nullptr;
}

}  // namespace

class Input::Decoder {
 public:
  Decoder(const char* encoding, std::string_view first_bytes)
      : encoding_(encoding), converter_(iconv_open("UTF-8", encoding)), pending_(first_bytes) {
    if (converter_ == reinterpret_cast<iconv_t>(-1))
      fail<Unsupported>("this system cannot read {}", encoding);
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { iconv_close(converter_); }

  /// Returns 0 at the end. `room` must hold a whole character.
  std::size_t read(Input& input, char* bytes, std::size_t room) {
    for (char* output = bytes;;) {
      char* next = pending_.data();
      std::size_t left = pending_.size();
      const bool stopped = iconv(converter_, &next, &left, &output, &room) == static_cast<std::size_t>(-1);
      if (stopped && errno == EILSEQ) fail("{} is not valid {}", input.name(), encoding_);
      pending_.erase(0, pending_.size() - left);
      if (output != bytes) return output - bytes;

      std::array<char, 65536> block;
      const std::size_t count = input.read_some(block.data(), block.size());
      if (count == 0 && left > 0) fail("{} ends in the middle of a {} character", input.name(), encoding_);
      if (count == 0) return 0;
      pending_.append(block.data(), count);
    }
  }

 private:
  const char* encoding_;
  iconv_t converter_;
  std::string pending_;
};

constexpr std::size_t longest_character = 4;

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

std::string_view Input::peek(std::size_t count) {
  count = std::min(count, capacity);
  if (end_ - begin_ < count && !ended_) {
    std::memmove(buffer_.get(), buffer_.get() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
    do {
      char* const target = buffer_.get() + end_;
      const std::size_t room = (interactive_ ? capacity : count) + longest_character - end_;
      const std::size_t received = decoder_ ? decoder_->read(*this, target, room) : read_some(target, room);
      end_ += received;
      ended_ = received == 0;
    } while (end_ < count && !ended_ && !interactive_);
  }
  return {buffer_.get() + begin_, end_ - begin_};
}

void Input::consume(std::size_t count) { begin_ += count; }

bool Input::decode_text() {
  const std::string_view head = peek(longest_character);
  if (head.starts_with(utf8_mark)) {
    consume(utf8_mark.size());
    return true;
  }
  Encoding found = {"", unmarked_utf16(head)};
  for (const Encoding& encoding : wide_encodings) {
    if (!head.starts_with(encoding.mark)) continue;
    found = encoding;
    break;
  }
  if (!found.name) return false;
  decoder_ = std::make_unique<Decoder>(found.name, head.substr(found.mark.size()));
  begin_ = end_ = 0;
  ended_ = false;
  return !found.mark.empty();
}

bool Input::read_at(std::uint64_t offset, char* bytes, std::size_t count) const {
  while (count > 0) {
    const ssize_t received = pread(descriptor_, bytes, count, static_cast<off_t>(offset));
    if (received < 0) fail("cannot read {}: {}", name_, std::strerror(errno));
    if (received == 0) return false;
    bytes += received;
    offset += received;
    count -= received;
  }
  return true;
}

}  // namespace warpsmith::cli::io
