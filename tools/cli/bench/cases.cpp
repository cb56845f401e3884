// The benchmark's cases.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>

#include "base/fail.h"
#include "base/files.h"
#include "tools/cli/bench/bench.h"
#include "tools/measure/proj.h"

namespace warpsmith::cli::bench {
namespace {

using Json = nlohmann::ordered_json;

std::vector<Case> parse_cases(std::string_view text) {
  std::vector<Case> cases;
  for (const Json& entry : Json::parse(text)) {
    const Json& box = entry.at("box");
    Case& added = cases.emplace_back(Case{entry.at("name"),
                                          entry.at("kind"),
                                          entry.at("src"),
                                          entry.at("dst"),
                                          {box.at("xmin"), box.at("ymin"), box.at("xmax"), box.at("ymax")},
                                          entry.value("heights", false)});
    if (entry.contains("epoch")) added.epoch = entry["epoch"];
  }
  return cases;
}

/// From WGS 84 to projected CRSs of EPSG, each on its area of use. A CRS that PROJ cannot reach is passed
/// over.
std::vector<Case> random_cases(std::uint64_t seed, std::size_t count) {
  std::vector<measure::ListedCrs> left = measure::list_epsg_crs();
  std::erase_if(left, [](const measure::ListedCrs& crs) { return crs.geographic; });
  std::mt19937_64 engine(seed);
  std::vector<Case> cases;
  while (cases.size() < count && !left.empty()) {
    std::swap(left[engine() % left.size()], left.back());
    const measure::ListedCrs& crs = left.back();
    if (measure::Proj("EPSG:4326", crs.code))
      cases.push_back({crs.code, "random", "EPSG:4326", crs.code, crs.area});
    left.pop_back();
  }
  return cases;
}

}  // namespace

std::vector<Case> family_cases() {
  return parse_cases(
#include "cases.inc"
  );
}

std::vector<Case> real_cases(std::uint64_t seed, std::size_t pairs) {
  const std::vector<Case> flat = random_cases(seed, pairs);
  std::vector<Case> cases = flat;
  for (const Case& each : flat)
    cases.push_back({each.name + "+z", "heights", each.source, each.target, each.box, true});
  const std::vector<Case> fixed = parse_cases(
#include "real_jobs.inc"
  );
  cases.insert(cases.end(), fixed.begin(), fixed.end());
  return cases;
}

std::vector<Case> read_cases(const std::string& path) try {
  return parse_cases(read_file(path));
} catch (const Json::exception& error) {
  fail("{} is not a list of benchmark cases: {}", path, error.what());
}

std::string to_json(const std::vector<Case>& cases) {
  Json list = Json::array();
  for (const Case& each : cases) {
    const Bounds& box = each.box;
    list.push_back({{"name", each.name},
                    {"kind", each.kind},
                    {"src", each.source},
                    {"dst", each.target},
                    {"box", {{"xmin", box.xmin}, {"xmax", box.xmax}, {"ymin", box.ymin}, {"ymax", box.ymax}}},
                    {"heights", each.heights}});
    if (each.epoch) list.back()["epoch"] = *each.epoch;
  }
  return list.dump(1) + "\n";
}

std::vector<Case> only(const std::vector<Case>& cases, const std::vector<std::string>& words) {
  if (words.empty()) return cases;
  std::vector<Case> kept;
  for (const std::string& word : words) {
    const std::size_t before = kept.size();
    std::ranges::copy_if(cases, std::back_inserter(kept),
                         [&](const Case& each) { return each.name == word || each.kind == word; });
    if (kept.size() == before) fail("there is no benchmark case named '{}', and no such kind", word);
  }
  return kept;
}

}  // namespace warpsmith::cli::bench
