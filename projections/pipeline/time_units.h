// The units of time that unitconvert knows, on the Gregorian calendar.
#pragma once

#include <optional>
#include <string_view>

#include "emit/trace/real.h"

namespace warpsmith::projections {

/// Conversions to and from the modified Julian date. One that is given no date gives NaN.
struct TimeUnit {
  std::string_view name;
  emit::Real (*to_days)(const emit::Real&);
  emit::Real (*from_days)(const emit::Real&);
};

/// "mjd", "decimalyear", "gps_week" or "yyyymmdd". Null for any other name.
const TimeUnit* find_time_unit(std::string_view name);

}  // namespace warpsmith::projections
