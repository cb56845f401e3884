// The stored form of a survey, and its key.
#include "runtime/crs/survey.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "runtime/crs/libproj.h"

namespace warpsmith::runtime {
namespace {

using Json = nlohmann::json;

constexpr int format_version = 1;

// Records are arrays of their fields. One list of fields serves both ways, so the two cannot drift.
template <class Visit>
void fields(Bounds& box, Visit visit) {
  visit(box.xmin, box.ymin, box.xmax, box.ymax);
}
template <class Visit>
void fields(GridInfo& grid, Visit visit) {
  visit(grid.name, grid.available);
}
template <class Visit>
void fields(Survey::End& end, Visit visit) {
  visit(end.axes.turn, end.axes.latitude_first, end.from_geographic);
}
template <class Visit>
void fields(Survey::Region& region, Visit visit) {
  visit(region.area, region.source, region.target);
}
template <class Visit>
void fields(Survey::Operation& operation, Visit visit) {
  OperationInfo& info = operation.info;
  visit(info.name, info.pipeline, info.accuracy, info.area_name, info.area, info.grids, info.ballpark,
        info.usable, operation.offered, operation.regions, operation.domain, operation.source_domain,
        operation.target_domain);
}
template <class Visit>
void fields(Survey& survey, Visit visit) {
  visit(survey.proj_version, survey.source, survey.target, survey.common_area, survey.operations,
        survey.chooses_per_point, survey.pinned_name, survey.grid_files);
}

template <class T>
concept Plain = std::is_arithmetic_v<T> || std::same_as<T, std::string> ||
                std::same_as<T, std::map<std::string, std::string>>;

template <class T>
Json encode(T& value) {
  if constexpr (Plain<T>) {
    return value;
  } else if constexpr (requires { value.has_value(); }) {
    return value ? encode(*value) : Json();
  } else {
    Json array = Json::array();
    if constexpr (requires { value.begin(); }) {
      for (auto& element : value) array.push_back(encode(element));
    } else {
      fields(value, [&](auto&... field) { (array.push_back(encode(field)), ...); });
    }
    return array;
  }
}

template <class T>
void decode(const Json& json, T& value) {
  if constexpr (Plain<T>) {
    json.get_to(value);
  } else if constexpr (requires { value.has_value(); }) {
    if (!json.is_null()) decode(json, value.emplace());
  } else if constexpr (requires { value.begin(); }) {
    for (const Json& element : json) decode(element, value.emplace_back());
  } else {
    std::size_t position = 0;
    fields(value, [&](auto&... field) { (decode(json.at(position++), field), ...); });
  }
}

}  // namespace

std::string survey_to_json(const Survey& survey) {
  Survey copy = survey;
  return Json{{"version", format_version}, {"survey", encode(copy)}}.dump(-1, ' ', false,
                                                                          Json::error_handler_t::replace);
}

std::optional<Survey> survey_from_json(std::string_view text) {
  try {
    const Json json = Json::parse(text);
    if (json.at("version") != format_version) return {};
    Survey survey;
    decode(json.at("survey"), survey);
    return survey;
  } catch (const Json::exception&) {
    return {};
  }
}

std::string survey_key(const std::string& source, const std::string& target, const CrsOptions& options) {
  std::string key = fmt::format("survey {}\n{}\n", format_version, libproj::state());
  for (const std::string* text : {&source, &target, &options.operation}) {
    key += fmt::format("{}:{}\n", text->size(), *text);
  }
  key += fmt::format("{} {} {} {}", options.always_xy, options.accuracy.value_or(-1), options.allow_ballpark,
                     options.only_best);
  if (const auto& area = options.area_of_interest) {
    key += fmt::format(" {} {} {} {}", area->xmin, area->ymin, area->xmax, area->ymax);
  }
  return key;
}

}  // namespace warpsmith::runtime
