// The benchmark's cases.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/fail.h"
#include "base/files.h"
#include "tools/cli/bench/bench.h"

namespace warpsmith::cli::bench {

std::vector<Case> read_cases(const std::string& path, const std::vector<std::string>& names) try {
  constexpr const char* built_in =
#include "bench_cases.inc"
      ;
  std::vector<Case> cases;
  for (const nlohmann::json& entry : nlohmann::json::parse(path.empty() ? built_in : read_file(path))) {
    const nlohmann::json& box = entry.at("box");
    cases.push_back({entry.at("name"),
                     entry.at("kind"),
                     entry.at("src"),
                     entry.at("dst"),
                     {box.at("xmin"), box.at("ymin"), box.at("xmax"), box.at("ymax")}});
  }
  if (names.empty()) return cases;
  std::vector<Case> named;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(cases, name, &Case::name);
    if (found == cases.end()) fail("there is no benchmark case named '{}'", name);
    named.push_back(*found);
  }
  return named;
} catch (const nlohmann::json::exception& error) {
  fail("{} is not a list of benchmark cases: {}", path, error.what());
}

}  // namespace warpsmith::cli::bench
