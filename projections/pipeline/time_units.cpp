// The calendar's formulas are those of Reingold and Dershowitz, Calendrical Calculations, chapter 2.
#include "projections/pipeline/time_units.h"

#include <algorithm>

namespace warpsmith::projections {
namespace {

using namespace emit;

/// The modified Julian dates of 1 January of the year 1, and of 6 January 1980, when GPS weeks begin.
constexpr double first_day = -678575, first_gps_day = 44244;

Real new_year(const Real& year) {
  const Real before = year - 1;
  return first_day + 365 * before + floor(before / 4) - floor(before / 100) + floor(before / 400);
}

Real days_in(const Real& year) { return new_year(year + 1) - new_year(year); }

Real year_of(const Real& days) {
  // The mean year gives this year or the one before.
  const Real guess = floor((floor(days) - first_day) / 365.2425) + 1;
  return select(days >= new_year(guess + 1), guess + 1, guess);
}

/// The months alternate between 30 and 31 days in a way that a slope of 367/12 follows, but for February.
Real days_before(const Real& month, const Real& year) {
  return floor((367 * month - 362) / 12) - select(month > 2, 367 - days_in(year), 0);
}

Real from_decimal_year(const Real& time) {
  const Real year = floor(time);
  return fma(time - year, days_in(year), new_year(year));
}

Real to_decimal_year(const Real& days) {
  const Real year = year_of(days);
  return year + (days - new_year(year)) / days_in(year);
}

Real from_date(const Real& date) {
  const Real year = floor(date / 10000), month = floor((date - 10000 * year) / 100);
  const Real day = floor(date - 10000 * year - 100 * month), before = days_before(month, year);
  const Mask exists =
      (month >= 1) & (month <= 12) & (day >= 1) & (before + day <= days_before(month + 1, year));
  return select(exists, new_year(year) + before + day - 1, not_a_number);
}

/// The nearest midnight's, as in PROJ.
Real to_date(const Real& days) {
  const Real whole = floor(days + 0.5), year = year_of(whole), passed = whole - new_year(year);
  const Real evened = passed + select(passed >= days_before(3, year), 367 - days_in(year), 0);
  const Real month = floor((12 * evened + 373) / 367);
  return 10000 * year + 100 * month + (passed - days_before(month, year) + 1);
}

Real unchanged(const Real& days) { return days; }

constexpr TimeUnit units[] = {
    {"mjd", unchanged, unchanged},
    {"decimalyear", from_decimal_year, to_decimal_year},
    {"gps_week", [](const Real& weeks) { return fma(weeks, 7, first_gps_day); },
     [](const Real& days) { return (days - first_gps_day) / 7; }},
    {"yyyymmdd", from_date, to_date},
};

}  // namespace

const TimeUnit* find_time_unit(std::string_view name) {
  const TimeUnit* found = std::ranges::find(units, name, &TimeUnit::name);
  return found == std::end(units) ? nullptr : found;
}

}  // namespace warpsmith::projections
