// Qualification files, format 1: one JSON object for each processor, with a checksum. A row's "baseline",
// "warpsmith" and "date" are optional.
#include <algorithm>
#include <cctype>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/fail.h"
#include "base/files.h"
#include "runtime/strategy/qualifications.h"

namespace warpsmith::runtime {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr const char* format_name = "warpsmith-qualification";
constexpr int format_version = 1;
constexpr std::uintmax_t max_file_size = 1 << 20;

/// FNV-1a of everything but the checksum itself. It detects damage, not forgery.
std::string checksum(json document) {
  document.erase("checksum");
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : document.dump()) hash = (hash ^ byte) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

/// A file's rows are flat, and the JSON library copies and prints nested values by recursion.
json parse_shallow(const std::string& text) {
  return json::parse(text, [](int depth, json::parse_event_t, json&) {
    if (depth > 4) fail("it is not a qualification file");
    return true;
  });
}

std::vector<Qualification> read_rows(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error) || fs::file_size(path, error) > max_file_size) {
    fail("it is not a qualification file");
  }
  try {
    const json document = parse_shallow(read_file(path));
    if (!document.is_object() || document.value("format", json()) != format_name) {
      fail("it is not a qualification file");
    }
    if (document.at("version") != format_version) {
      fail("its format is version {}, and this release reads {}", document["version"].dump(), format_version);
    }
    if (document.at("checksum") != checksum(document)) fail("it is damaged: the checksum does not match");
    std::vector<Qualification> rows;
    for (const json& row : document.at("rows")) {
      rows.push_back({.implementation_id = row.at("implementation_id"),
                      .device = document.at("device"),
                      .fp32_to_fp64_ratio = document.at("fp32_to_fp64_ratio"),
                      .automatic = row.at("auto"),
                      .accelerated = row.at("accelerated"),
                      .min_elements = row.at("min_elements"),
                      .hardware = document.at("hardware"),
                      .measured = true,
                      .evidence = row.at("evidence"),
                      .file = path,
                      .baseline = row.value("baseline", "native"),
                      .release = row.value("warpsmith", document.at("warpsmith").get<std::string>()),
                      .date = row.value("date", "")});
    }
    return rows;
  } catch (const json::exception& damage) {
    fail("it is damaged: {}", damage.what());
  }
}

std::string today() {
  using namespace std::chrono;
  const year_month_day date(floor<days>(system_clock::now()));
  return fmt::format("{}-{:02}-{:02}", int(date.year()), unsigned(date.month()), unsigned(date.day()));
}

std::string file_name(const Processor& processor) {
  // A GPU's rows speak for every card of its capability and ratio, so those make its name.
  std::string name = processor.device_class() + "-";
  if (processor.kind == Processor::Kind::cuda)
    return fmt::format("{}{}.json", name, processor.fp32_to_fp64_ratio);
  for (const unsigned char letter : processor.name) {
    if (std::isalnum(letter)) {
      name += static_cast<char>(std::tolower(letter));
    } else if (name.back() != '-') {
      name += '-';
    }
  }
  return name + ".json";
}

}  // namespace

std::string qualification_folder() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string(value ? value : "");
  };
  if (std::string folder = variable("WARPSMITH_QUALIFICATION_DIR"); !folder.empty()) return folder;
  std::string base = variable("XDG_CONFIG_HOME");
  if (!base.starts_with('/')) {
    const std::string home = variable("HOME");
    if (home.empty()) return "";
    base = home + "/.config";
  }
  return base + "/warpsmith/qualifications";
}

SavedQualifications read_qualifications(const std::string& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (entry->path().extension() == ".json") paths.push_back(entry->path());
  }
  std::ranges::sort(paths);
  SavedQualifications saved;
  for (const fs::path& path : paths) {
    try {
      for (Qualification& row : read_rows(path)) {
        if (find_strategy(row.implementation_id)) {
          saved.rows.push_back(std::move(row));
        } else {
          saved.warnings.push_back(
              fmt::format("ignoring a row of {}, because it names the unknown strategy '{}'", path.string(),
                          row.implementation_id));
        }
      }
    } catch (const InvalidInput& cause) {
      saved.warnings.push_back(fmt::format("ignoring {}, because {}", path.string(), cause.what()));
    }
  }
  return saved;
}

std::string write_qualifications(const std::string& folder, const Processor& processor,
                                 std::vector<Qualification> rows) {
  if (folder.empty()) fail("there is no home folder to save in: set WARPSMITH_QUALIFICATION_DIR");
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail("cannot create {}: {}", folder, error.message());
  std::string path = fs::path(folder) / file_name(processor);

  for (Qualification& row : rows) {
    if (!find_strategy(row.implementation_id)) fail("unknown strategy '{}'", row.implementation_id);
    row.release = version();
    row.date = today();
  }
  for (Qualification& old : read_qualifications(folder).rows) {
    const auto same = [&](const Qualification& row) {
      return row.implementation_id == old.implementation_id;
    };
    if (old.file == path && std::ranges::none_of(rows, same)) {
      rows.push_back(std::move(old));
    }
  }
  std::ranges::sort(rows, {}, &Qualification::implementation_id);

  json document = {{"format", format_name},
                   {"version", format_version},
                   {"warpsmith", version()},
                   {"device", processor.device_class()},
                   {"fp32_to_fp64_ratio", processor.fp32_to_fp64_ratio},
                   {"hardware", processor.name},
                   {"rows", json::array()}};
  for (const Qualification& row : rows) {
    document["rows"].push_back({{"implementation_id", row.implementation_id},
                                {"auto", row.automatic},
                                {"accelerated", row.accelerated},
                                {"min_elements", row.min_elements},
                                {"evidence", row.evidence},
                                {"baseline", row.baseline},
                                {"warpsmith", row.release},
                                {"date", row.date}});
  }
  document["checksum"] = checksum(document);
  write_file_atomically(path, document.dump(1) + "\n");
  return path;
}

}  // namespace warpsmith::runtime
