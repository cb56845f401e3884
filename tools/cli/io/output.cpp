#include "tools/cli/io/output.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/fail.h"
#include "base/parallel.h"

namespace warpsmith::cli::io {
namespace {

std::atomic<const char*> unfinished_file = nullptr;

void remove_unfinished_file(int signal) {
  if (const char* path = unfinished_file) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

Output::Output(const std::string& path) {
  if (path.empty() || path == "-") return;
  file_.emplace(path);
  if (!is_regular_file()) return;
  unfinished_ = file_->temporary_path();
  unfinished_file = unfinished_.c_str();
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXFSZ}) {
    // A signal that the caller ignores, as nohup does, stays ignored.
    if (std::signal(signal, remove_unfinished_file) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

Output::~Output() { unfinished_file = nullptr; }

void Output::write(std::string_view bytes) {
  if (file_) return file_->write(bytes);
  while (!bytes.empty()) {
    const ssize_t count = ::write(STDOUT_FILENO, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail("cannot write to standard output: {}", std::strerror(errno));
    if (count > 0) bytes.remove_prefix(count);
  }
}

void Output::write_rows(std::size_t count,
                        const std::function<void(std::size_t, std::size_t, std::string&)>& print) {
  parts_.resize((count + part_size - 1) / part_size);
  parallel_for(parts_.size(), 0, [&](std::size_t part) {
    print(part * part_size, std::min(count, (part + 1) * part_size), parts_[part]);
  });
  for (std::string& text : parts_) {
    write(text);
    if (constexpr std::size_t most_kept = 1 << 20; text.capacity() > most_kept) std::string().swap(text);
  }
}

void Output::overwrite_start(std::string_view bytes) {
  if (pwrite(file_->descriptor(), bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
    fail("cannot write {}: {}", unfinished_, std::strerror(errno));
  }
}

void Output::commit() {
  if (file_) file_->commit();
}

bool Output::is_terminal() const { return isatty(file_ ? file_->descriptor() : STDOUT_FILENO); }

}  // namespace warpsmith::cli::io
