// Surveys through the cache.
#include "runtime/crs/survey.h"

#include <fmt/core.h>

#include "base/files.h"
#include "runtime/cache/cache.h"
#include "runtime/crs/libproj.h"

namespace warpsmith::runtime {

static void fields(Archive& archive, GridInfo& grid) { archive(grid.name, grid.available); }

static void fields(Archive& archive, Survey::End& end) { archive(end.axes, end.from_geographic); }

static void fields(Archive& archive, Survey::Operation& operation) {
  OperationInfo& info = operation.info;
  archive(info.name, info.pipeline, info.accuracy, info.area_name, info.area, info.grids, info.ballpark,
          info.usable, operation.offered, operation.regions, operation.domain, operation.source_domain,
          operation.target_domain);
}

static void fields(Archive& archive, Survey& survey) {
  archive(survey.proj_version, survey.source, survey.target, survey.common_area, survey.operations,
          survey.chooses_per_point, survey.lost_epoch, survey.pinned_name, survey.grid_files,
          survey.grid_urls, survey.loose_files);
}

namespace {

/// The question, the version of libproj, and the state of its database and of the folders that it searches.
std::string survey_key(const std::string& source, const std::string& target, const CrsOptions& options) {
  std::string key = libproj::find_installation().state() + "\n";
  for (const std::string* text : {&source, &target, &options.operation, &options.authority}) {
    key += fmt::format("{}:{}\n", text->size(), *text);
  }
  key += fmt::format("{} {} {} {}", options.always_xy, options.accuracy.value_or(-1), options.allow_ballpark,
                     options.only_best);
  if (const auto& area = options.area_of_interest) {
    key += fmt::format(" {} {} {} {}", area->xmin, area->ymin, area->xmax, area->ymax);
  }
  return key;
}

}  // namespace

Survey find_survey(const std::string& source, const std::string& target, const CrsOptions& options) {
  const auto is_current = [&](const Survey& survey) {
    for (const auto& [path, stamp] : survey.loose_files) {
      if (file_stamp(path) != stamp) return false;
    }
    // libproj does not say which init file it has read.
    return (source + target).find("init=") == std::string::npos;
  };
  static auto& cache = *new Cache<Survey>("lookup", 64, storing_seconds);
  const auto ask = [&] { return libproj::survey(source, target, options); };
  return *cache.get(survey_key(source, target, options), ask, is_current);
}

}  // namespace warpsmith::runtime
