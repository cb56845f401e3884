#include "runtime/crs/installation.h"

#include <proj.h>
#include <strings.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <mutex>

#include "base/files.h"
#include "base/recent.h"
#include "base/search_path.h"
#include "runtime/crs/lookup.h"
#include "warpsmith/grids.h"

namespace warpsmith::runtime {
namespace libproj {
namespace {

namespace fs = std::filesystem;

std::mutex installation_mutex;
std::string own_data_path;

/// Listing a folder takes longer than most look-ups, so it is done once for each stamp.
std::shared_ptr<const std::vector<std::string>> links_in(const std::string& folder,
                                                         const std::string& stamp) {
  static auto& known = *new Recent<const std::vector<std::string>>(16);
  if (auto links = known.recall(stamp)) return links;
  const auto links = std::make_shared<std::vector<std::string>>();
  std::error_code error, ignored;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (entry->is_symlink(ignored)) links->push_back(entry->path());
  }
  return known.remember(stamp, links);
}

}  // namespace

std::string Installation::find(const std::string& file) const {
  for (const std::string& folder : folders) {
    if (std::string path = folder + "/" + file; access(path.c_str(), F_OK) == 0) return path;
  }
  return {};
}

std::string Installation::state() const {
  std::string text = release + "\n" + file_stamp(database);
  for (const std::string& auxiliary : split_path(std::getenv("PROJ_AUX_DB")))
    text += "\n" + file_stamp(auxiliary);
  for (const std::string& folder : folders) {
    const std::string stamp = file_stamp(folder);
    text += "\n" + stamp;
    // A folder's stamp does not change when the target of a link in it comes or goes.
    const auto links = links_in(folder, stamp);
    for (const std::string& link : *links) text += access(link.c_str(), F_OK) == 0 ? '+' : '-';
  }
  return text;
}

bool Installation::only_best_default() const {
  const char* variable = std::getenv("PROJ_ONLY_BEST_DEFAULT");
  std::string value = variable ? variable : "";
  std::ifstream settings(value.empty() ? find("proj.ini") : "");
  for (std::string line; std::getline(settings, line);) {
    if (line.find("only_best_default") == std::string::npos) continue;
    std::erase_if(line, [](unsigned char letter) { return std::isspace(letter); });
    if (line.starts_with("only_best_default=")) value = line.substr(line.find('=') + 1);
  }
  const auto is = [&](const char* word) { return strcasecmp(value.c_str(), word) == 0; };
  return is("on") || is("yes") || is("true");
}

Installation find_installation() {
  const std::lock_guard lock(installation_mutex);  // proj_info reuses one buffer.
  const PJ_INFO info = proj_info();
  Installation found{100 * info.major + info.minor, info.version, "", split_path(info.searchpath)};
  const std::vector<std::string> own = split_path(own_data_path.c_str());
  found.folders.insert(found.folders.end(), own.begin(), own.end());
  found.database = own.empty() ? found.find("proj.db") : own.front() + "/proj.db";
  return found;
}

}  // namespace libproj

void Inputs::note(const std::string& path) { files.try_emplace(path, file_stamp(path)); }

bool Inputs::are_current() const {
  for (const auto& [path, stamp] : files) {
    if (file_stamp(path) != stamp) return false;
  }
  return proj_state == libproj::find_installation().state();
}

}  // namespace warpsmith::runtime

void warpsmith::use_proj_data_folder(const std::string& folders) {
  const std::lock_guard lock(runtime::libproj::installation_mutex);
  runtime::libproj::own_data_path = folders;
}
