// An entry is a file, published by rename, so processes need no lock. Format 1 is the line "warpsmith cache
// 1", the 128-bit XXH3 of the name and the value in hexadecimal, and the value. The name is the hash of the
// build, the kind and the key. Entries are spread over 16 folders, each with a sixteenth of the allowed size,
// so that a store scans few files.
#include "runtime/cache/disk_store.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "base/fail.h"
#include "base/files.h"

namespace warpsmith::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view magic = "warpsmith cache 1\n";
constexpr std::size_t digest_size = 32;
constexpr int shard_count = 16;

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

/// Changes whenever the library is replaced, and with it LLVM, libdevice and the code generator.
const std::string& build_identity() {
  static const std::string identity = [] {
    Dl_info library = {};
    struct stat status = {};
    if (dladdr(reinterpret_cast<void*>(&digest), &library)) stat(library.dli_fname, &status);
    return fmt::format("{} {} {}.{}", version(), status.st_size, status.st_mtim.tv_sec,
                       status.st_mtim.tv_nsec);
  }();
  return identity;
}

fs::path entry_path(const std::string& folder, std::string_view kind, std::string_view key) {
  const std::string name = digest(fmt::format("{}\n{}\n{}", build_identity(), kind, key));
  return fs::path(folder) / name.substr(0, 1) / fmt::format("{}.{}", name, kind);
}

std::string checksum(const fs::path& path, std::string_view value) {
  return digest(path.filename().string().append(value));
}

/// Whether the file is named as entry_path names them. The folder may be one where the user keeps other
/// things.
bool is_entry(const fs::path& path) {
  const std::string name = path.filename();
  return name.find_first_not_of("0123456789abcdef") == digest_size && name[digest_size] == '.';
}

void evict(const fs::path& shard, std::uint64_t max_bytes) {
  std::vector<std::tuple<fs::file_time_type, std::uint64_t, fs::path>> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(shard)) {
    std::error_code gone;
    const fs::file_time_type used = entry.last_write_time(gone);
    const std::uint64_t size = entry.file_size(gone);
    if (!gone && is_entry(entry.path())) entries.emplace_back(used, size, entry.path());
  }
  std::ranges::sort(entries, std::greater());
  std::uint64_t total = 0;
  for (const auto& [used, size, path] : entries) {
    total += size;
    if (total > max_bytes) unlink(path.c_str());
  }
}

}  // namespace

DiskStore DiskStore::from_environment() {
  const char* megabytes = std::getenv("WARPSMITH_CACHE_MB");
  const std::uint64_t max_bytes = (megabytes ? std::strtoull(megabytes, nullptr, 10) : 256) << 20;
  if (const char* chosen = std::getenv("WARPSMITH_CACHE_DIR")) return {chosen, max_bytes};
  if (const char* xdg = std::getenv("XDG_CACHE_HOME"); xdg && *xdg == '/') {
    return {fmt::format("{}/warpsmith", xdg), max_bytes};
  }
  const char* home = std::getenv("HOME");
  return {home && *home ? fmt::format("{}/.cache/warpsmith", home) : "", max_bytes};
}

std::optional<std::string> DiskStore::load(std::string_view kind, std::string_view key) const try {
  if (folder_.empty()) return std::nullopt;
  const fs::path path = entry_path(folder_, kind, key);
  // An entry may be machine code, so only the user's own files are trusted.
  struct stat status = {};
  if (lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid() ||
      std::uint64_t(status.st_size) > max_bytes_) {
    return std::nullopt;
  }
  std::string bytes = read_file(path);
  if (bytes.size() < magic.size() + digest_size || !bytes.starts_with(magic)) return std::nullopt;
  const std::string expected = bytes.substr(magic.size(), digest_size);
  bytes.erase(0, magic.size() + digest_size);
  if (checksum(path, bytes) != expected) return std::nullopt;
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return bytes;
} catch (const Error&) {
  return std::nullopt;
}

void DiskStore::store(std::string_view kind, std::string_view key, std::string_view value) const try {
  if (folder_.empty()) return;
  const fs::path path = entry_path(folder_, kind, key);
  fs::create_directories(folder_);
  mkdir(path.parent_path().c_str(), 0700);
  write_file_atomically(path, fmt::format("{}{}{}", magic, checksum(path, value), value));
  evict(path.parent_path(), max_bytes_ / shard_count);
} catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the next process will make it again.
}

}  // namespace warpsmith::runtime
