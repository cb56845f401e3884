#include "projections/grids/grid_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include "base/fail.h"

namespace warpsmith::projections {
namespace {

/// A pair of CRSs may have hundreds of small grids, which must not use up the process's file descriptors.
constexpr std::size_t largest_kept_in_memory = 1 << 18;

std::string cannot_be_read() { return "cannot be read: " + std::generic_category().message(errno); }

}  // namespace

struct GridFile::Open {
  std::string name, bytes;
  std::size_t size = 0;
  int descriptor = -1;
  timespec written = {};

  ~Open() {
    if (descriptor >= 0) close(descriptor);
  }
};

GridFile::GridFile(const std::string& path) : open_(std::make_shared<Open>()) {
  open_->name = path;
  open_->descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status = {};
  if (open_->descriptor < 0 || fstat(open_->descriptor, &status) != 0) refuse(cannot_be_read());
  if (status.st_size == 0) refuse("is empty");
  open_->size = status.st_size;
  open_->written = status.st_mtim;
  if (size() > largest_kept_in_memory) return;
  open_->bytes = read(0, size());
  close(std::exchange(open_->descriptor, -1));
}

GridFile::GridFile(std::string_view bytes, std::string name) : open_(std::make_shared<Open>()) {
  open_->name = std::move(name);
  open_->bytes = bytes;
  open_->size = bytes.size();
}

const std::string& GridFile::name() const { return open_->name; }

std::size_t GridFile::size() const { return open_->size; }

void GridFile::require(std::size_t offset, std::size_t count, std::size_t item_size) const {
  if (offset > size() || count > (size() - offset) / item_size) {
    refuse("is truncated: it is shorter than its header says");
  }
}

std::string GridFile::read(std::size_t offset, std::size_t length) const {
  require(offset, length);
  if (open_->descriptor < 0) return open_->bytes.substr(offset, length);
  std::string bytes(length, '\0');
  std::size_t done = 0;
  while (done < length) {
    const ssize_t count =
        pread(open_->descriptor, &bytes[done], length - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno != EINTR) refuse(cannot_be_read());
    if (count == 0) break;
    if (count > 0) done += count;
  }
  struct stat status = {};
  if (done < length || fstat(open_->descriptor, &status) != 0 ||
      status.st_mtim.tv_sec != open_->written.tv_sec || status.st_mtim.tv_nsec != open_->written.tv_nsec) {
    refuse("was overwritten while in use; make the transformer again");
  }
  return bytes;
}

std::string GridFile::read_all(std::size_t most_bytes) const {
  if (size() > most_bytes)
    refuse(fmt::format("is {} bytes long; the limit is {} MiB", size(), most_bytes >> 20));
  return read(0, size());
}

void GridFile::refuse(std::string_view reason) const { refuse_grid(name(), reason); }

void refuse_grid(const std::string& name, std::string_view reason) { fail("the grid {} {}", name, reason); }

}  // namespace warpsmith::projections
