#include "projections/grids/grid_files.h"

#include <sys/stat.h>

#include <algorithm>
#include <mutex>

#include "base/fail.h"
#include "base/files.h"

namespace warpsmith::projections {
namespace {

bool is_file(const std::string& path) {
  struct stat status = {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

std::string locate(const std::string& name, const Environment& environment) {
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

/// The table of a file that is in use, or else the one given.
emit::Table shared_table(const std::string& stamp, const GridUse& use, const emit::Table& fresh) {
  struct Tables {
    std::mutex mutex;
    std::map<std::pair<std::string, GridUse>, std::weak_ptr<const emit::PagedFloats>> held;
  };
  static auto& tables = *new Tables;
  const std::lock_guard lock(tables.mutex);
  std::erase_if(tables.held, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<const emit::PagedFloats>& entry = tables.held[{stamp, use}];
  if (auto values = entry.lock()) return emit::Table(values);
  entry = std::shared_ptr<const emit::PagedFloats>(fresh.storage(), fresh.paged());
  return fresh;
}

}  // namespace

std::string find_grid(const std::string& name, const Environment& environment) {
  std::string path = locate(name, environment);
  if (environment.note_file) environment.note_file(path.empty() ? name : path);
  return path;
}

std::string require_grid(const std::string& name, const Environment& environment) {
  if (std::string path = find_grid(name, environment); !path.empty()) return path;
  std::string folders;
  for (const std::string& folder : environment.grid_folders) folders += folder + ", ";
  fail(
      "the grid {} is not in {}{}the current folder; grids are never downloaded, but `pyproj sync` and "
      "`projsync` fetch those that PROJ distributes",
      name, folders, folders.empty() ? "" : "or ");
}

LoadedGrid load_grid(const std::string& path, const GridUse& use, const Environment& environment) {
  if (environment.grid_pool) {
    for (const LoadedGrid& grid : environment.grid_pool->grids) {
      if (grid.path == path && grid.use == use) return grid;
    }
  }
  const std::string stamp = file_stamp(path);
  LoadedGrid grid{open_grid(GridFile(path), use), path, use};
  if (grid.size > 0) {
    grid.values =
        shared_table(stamp, use, emit::Table(std::make_shared<emit::PagedFloats>(grid.size, grid.load)));
  }
  if (environment.grid_pool) environment.grid_pool->grids.push_back(grid);
  return grid;
}

void share_table(std::vector<LoadedGrid>& grids) {
  std::vector<LoadedGrid*> filled;
  for (LoadedGrid& grid : grids) {
    if (grid.values) filled.push_back(&grid);
  }
  const auto is_shared = [&](const LoadedGrid* grid) {
    return grid->values->storage() == filled[0]->values->storage();
  };
  if (std::ranges::all_of(filled, is_shared)) return;
  std::map<std::size_t, emit::PagedFloats::Loader> loaders;
  std::size_t size = 0;
  for (LoadedGrid* grid : filled) {
    // Kernels count in whole nodes from the start of the table.
    for (; size % grid->channels != 0; ++size)
      loaders[size] = [](std::size_t index, emit::PagedFloats::Sink sink) { sink.put(index, 0); };
    for (Patch& patch : grid->patches) patch.offset += size - grid->start;
    grid->start = size;
    loaders[size] = grid->load;
    size += grid->size;
  }
  const emit::Table table(
      std::make_shared<emit::PagedFloats>(size, [loaders](std::size_t index, emit::PagedFloats::Sink sink) {
        const auto& [start, load] = *std::prev(loaders.upper_bound(index));
        load(index - start, {sink.values + start});
      }));
  for (LoadedGrid* grid : filled) grid->values = table;
}

}  // namespace warpsmith::projections
