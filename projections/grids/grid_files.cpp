#include "projections/grids/grid_files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <system_error>

#include "base/files.h"

namespace warpsmith::projections {
namespace {

bool is_file(const std::string& path) {
  struct stat status = {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

[[noreturn]] void refuse_unreadable(const std::string& path, int error) {
  refuse_grid(path, "cannot be read: " + std::generic_category().message(error));
}

}  // namespace

std::string find_grid(const std::string& name, const Environment& environment) {
  const bool is_path = name.starts_with('/') || name.starts_with("./") || name.starts_with("../");
  if (!is_path) {
    for (const std::string& folder : environment.grid_folders) {
      if (is_file(folder + "/" + name)) return folder + "/" + name;
    }
    if (environment.find_renamed_grid && name.find('/') == std::string::npos) {
      if (std::string renamed = environment.find_renamed_grid(name); is_file(renamed)) return renamed;
    }
  }
  return is_file(name) ? name : "";
}

void with_grid_bytes(const std::string& path, const std::function<void(std::string_view)>& use) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) refuse_unreadable(path, errno);
  struct stat status = {};
  const std::size_t size = fstat(descriptor, &status) == 0 ? status.st_size : 0;
  void* start = size == 0 ? nullptr : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const int error = errno;
  close(descriptor);
  if (size == 0) refuse_grid(path, "is empty");
  if (start == MAP_FAILED) refuse_unreadable(path, error);
  const auto unmap = [size](void* mapping) { munmap(mapping, size); };
  const std::unique_ptr<void, decltype(unmap)> mapping(start, unmap);
  use({static_cast<const char*>(start), size});
}

LoadedGrid load_grid(const std::string& path, const GridUse& use) {
  struct Entry {
    std::string stamp;
    LoadedGrid grid;
  };
  static std::mutex mutex;
  static std::map<std::pair<std::string, GridUse>, Entry> loaded;

  const std::lock_guard lock(mutex);
  const std::string stamp = file_stamp(path);
  Entry& entry = loaded[{path, use}];
  if (entry.stamp != stamp) {
    with_grid_bytes(path, [&](std::string_view bytes) {
      ShiftGrid grid = parse_shift_grid(bytes, use, path);
      entry = {stamp, {path, std::move(grid.patches), grid.channels, grid.constant}};
      if (!grid.values.empty()) entry.grid.values.emplace(std::move(grid.values));
    });
  }
  return entry.grid;
}

void share_table(std::vector<LoadedGrid>& grids) {
  const auto is_shared = [&](const LoadedGrid& grid) {
    return grid.values->storage() == grids.front().values->storage();
  };
  if (std::ranges::all_of(grids, is_shared)) return;
  std::vector<float> values;
  for (LoadedGrid& grid : grids) {
    for (Patch& patch : grid.patches) patch.offset += values.size();
    const auto* first = static_cast<const float*>(grid.values->storage().get());
    values.insert(values.end(), first, first + grid.values->size());
  }
  const emit::Table table(std::move(values));
  for (LoadedGrid& grid : grids) grid.values = table;
}

}  // namespace warpsmith::projections
