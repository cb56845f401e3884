#include "projections/grids/deformation_model.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "projections/grids/json_file.h"

namespace warpsmith::projections {
namespace {

using nlohmann::json;

constexpr std::size_t most_components = 256, most_knots = 256;

class Reader {
 public:
  explicit Reader(const GridFile& file) : file_(file) {}

  DeformationModel operator()(const json& document) const {
    if (document.at("definition_crs") != document.at("source_crs")) {
      file_.refuse("is defined in another CRS than its source, which is not supported");
    }
    const json& times = document.at("time_extent");
    DeformationModel model{extent(document), year(times.at("first")), year(times.at("last"))};
    const auto option = [&](const char* key, std::initializer_list<std::string_view> words) {
      return document.contains(key) ? choice(document, key, words) : 0;
    };
    model.in_degrees = option("horizontal_offset_unit", {"metre", "degree"}) == 1;
    model.geocentric = option("horizontal_offset_method", {"addition", "geocentric"}) == 1;
    option("vertical_offset_unit", {"metre"});
    if (model.in_degrees && model.geocentric)
      file_.refuse("is inconsistent: degrees cannot be geocentric offsets");

    const auto& components = document.at("components").get_ref<const json::array_t&>();
    if (components.size() > most_components)
      file_.refuse(fmt::format("has more than {} components", most_components));
    for (const json& component : components) {
      using enum GridUse::Kind;
      const int type = choice(component, "displacement_type", {"horizontal", "vertical", "3d", "none"});
      if (type == 3) continue;
      const json& spatial = component.at("spatial_model");
      choice(spatial, "interpolation_method", {"bilinear"});
      const GridUse use = {
          .kind = std::array{horizontal_displacement, vertical_displacement, three_d_displacement}[type],
          .in_degrees = model.in_degrees};
      model.components.push_back(
          {extent(component), spatial.at("filename"), use, factor(component.at("time_function"))});
    }
    return model;
  }

 private:
  /// The position of an item's word among those that are supported.
  int choice(const json& object, const char* key, std::initializer_list<std::string_view> words) const {
    const std::string word = object.at(key);
    const auto* found = std::ranges::find(words, word);
    if (found == words.end()) file_.refuse(fmt::format("has the {} '{}', which is not supported", key, word));
    return static_cast<int>(found - words.begin());
  }

  Bounds extent(const json& object) const {
    choice(object.at("extent"), "type", {"bbox"});
    const auto [west, south, east, north] =
        object["extent"].at("parameters").at("bbox").get<std::array<double, 4>>();
    if (!(west < east && south < north)) file_.refuse("is inconsistent: an extent has no area");
    return {west, south, east, north};
  }

  /// Of a time such as 2016-11-14T00:00:00Z.
  double year(const json& item) const {
    using namespace std::chrono;
    const std::string text = item;
    int whole = 0, hour = 0, minute = 0, second = 0;
    unsigned month_number = 0, day_number = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the widths rule out an overflow.
    const int found = std::sscanf(text.c_str(), "%4d-%2u-%2uT%2d:%2d:%2dZ", &whole, &month_number,
                                  &day_number, &hour, &minute, &second);
    const year_month_day date{std::chrono::year(whole), month(month_number), day(day_number)};
    if (found != 6 || !date.ok())
      file_.refuse(fmt::format("has the time '{}', which is not a date and a time", text));
    const duration<double> since =
        sys_days(date) - sys_days(date.year() / 1 / 1) + hours(hour) + minutes(minute) + seconds(second);
    return whole + since / days(date.year().is_leap() ? 366 : 365);
  }

  TimeFunction factor(const json& function) const {
    enum Type { constant, velocity, step, reverse_step, piecewise, exponential };
    const int type = choice(function, "type",
                            {"constant", "velocity", "step", "reverse_step", "piecewise", "exponential"});
    if (type == constant) return {{{0, 1}}};
    const json& given = function.at("parameters");
    if (type == velocity) return {{{year(given.at("reference_epoch")), 0}}, 1, 1};
    if (type == piecewise) return pieces(given);
    if (type == exponential) {
      const TimeFunction::Relaxation curve = {
          year(given.at("reference_epoch")),
          given.contains("end_epoch") ? year(given["end_epoch"]) : INFINITY,
          given.at("relaxation_constant"),
          given.at("before_scale_factor"),
          given.at("initial_scale_factor"),
          given.at("final_scale_factor")};
      if (!(curve.years > 0)) file_.refuse("is inconsistent: a relaxation_constant is not positive");
      return {.relaxation = curve};
    }
    const double time = year(given.at("step_epoch")), before = type == step ? 0 : -1;
    return {{{time, before}, {time, before + 1}}};
  }

  TimeFunction pieces(const json& given) const {
    TimeFunction function;
    auto& knots = function.knots;
    for (const json& knot : given.at("model"))
      knots.push_back({year(knot.at("epoch")), knot.at("scale_factor")});
    if (knots.empty() || knots.size() > most_knots ||
        !std::ranges::is_sorted(knots, {}, &TimeFunction::Knot::time)) {
      file_.refuse(
          fmt::format("is inconsistent: a piecewise function needs 1 to {} rising epochs", most_knots));
    }
    const auto slope = [&](std::size_t first) {
      if (knots.size() < 2 || knots[first].time == knots[first + 1].time) return 0.0;
      return (knots[first + 1].value - knots[first].value) / (knots[first + 1].time - knots[first].time);
    };
    enum End { zero, constant, linear };
    const int before = choice(given, "before_first", {"zero", "constant", "linear"});
    const int after = choice(given, "after_last", {"zero", "constant", "linear"});
    if (before == linear) function.slope_before = slope(0);
    if (after == linear) function.slope_after = slope(knots.size() - 2);
    if (before == zero) knots.insert(knots.begin(), {knots.front().time, 0});
    if (after == zero) knots.push_back({knots.back().time, 0});
    return function;
  }

  const GridFile& file_;
};

}  // namespace

DeformationModel read_deformation_model(const GridFile& file) {
  return read_json_file(file, "deformation_model_master_file", 10 << 20, Reader(file));
}

}  // namespace warpsmith::projections
