#include "tools/cli/io/names.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>

#include "base/fail.h"
#include "tools/cli/io/cells.h"

namespace warpsmith::cli::io {
namespace {

/// The spellings of x and of y. All but the last tell east from north.
constexpr std::array<std::array<std::string_view, 2>, 3> axis_names = {{
    {"lon long lng longitude longitud", "lat latitude latitud"},
    {"easting eastings east e rechtswert", "northing northings north n hochwert"},
    {"x xcoord", "y ycoord"},
}};
/// Beside an axis, each of these names something that is no position.
constexpr std::string_view other_quantities =
    "err error errors sigma sig sd std stdev stddev rms var unc uncertainty acc accuracy precision res "
    "residual "
    "d delta diff offset shift v vel velocity speed accel size scale pixel px";

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  unsigned char previous = ' ';
  for (const unsigned char character : text) {
    if (std::isalnum(character)) {
      if (!std::isalnum(previous) || (std::islower(previous) && std::isupper(character)))
        words.emplace_back();
      words.back() += static_cast<char>(std::tolower(character));
    }
    previous = character;
  }
  return words;
}

auto is_in(std::string_view list) {
  return [list](const std::string& word) { return is_one_of(word, list); };
}

}  // namespace

Name::Name(std::string_view text) {
  const std::size_t bracket = std::min(text.find_first_of("(["), text.size());
  words = words_of(text.substr(0, bracket));
  unit = words_of(text.substr(bracket));
}

bool Name::mentions(std::string_view list) const {
  return std::ranges::any_of(words, is_in(list)) || std::ranges::any_of(unit, is_in(list));
}

bool Name::is(std::string_view list, std::string_view qualifiers) const {
  const auto fits = [&](const std::string& word) {
    return is_one_of(word, list) || is_one_of(word, qualifiers);
  };
  return std::ranges::any_of(words, is_in(list)) && std::ranges::all_of(words, fits);
}

std::vector<NamedPair> find_named_pairs(std::span<const std::string_view> names) {
  std::vector<NamedPair> pairs;
  for (const auto& axes : axis_names) {
    // The columns of x and of y, by the other words of their names.
    std::map<std::string, std::array<std::vector<std::size_t>, 2>> groups;
    for (std::size_t column = 0; column < names.size(); ++column) {
      const Name name(names[column]);
      for (const int axis : {0, 1}) {
        const auto found = std::ranges::find_if(name.words, is_in(axes[axis]));
        if (found == name.words.end() || std::ranges::any_of(name.words, is_in(other_quantities))) continue;
        std::string others;
        for (const std::string& word : name.words) others += &word == &*found ? "" : word + ' ';
        groups[others][axis].push_back(column);
      }
    }
    for (const auto& [qualifiers, columns] : groups) {
      const auto& [xs, ys] = columns;
      if (xs.empty() || ys.empty() || xs == ys) continue;
      const bool compass = &axes != &axis_names.back();
      pairs.push_back({xs.front(), ys.front(), compass, qualifiers});
      if (xs.size() + ys.size() > 2) pairs.push_back({xs.back(), ys.back(), compass, qualifiers});
    }
  }
  const auto is_qualified = [](const NamedPair& pair) { return !pair.qualifiers.empty(); };
  if (!std::ranges::all_of(pairs, is_qualified)) std::erase_if(pairs, is_qualified);
  return pairs;
}

std::optional<Columns> resolve_columns(std::string_view option, std::span<const std::string_view> names) {
  const std::vector<std::string_view> entries = cells_of(option, ',');
  if (entries.size() < 2 || entries.size() > 4 || entries[0].empty() || entries[1].empty()) {
    fail("--columns takes 2 to 4 names or positions, as in lon,lat or 2,3; it got {}", excerpt(option));
  }
  Columns columns = {absent, absent, absent, absent};
  for (std::size_t axis = 0; axis < entries.size(); ++axis) {
    const std::string_view entry = entries[axis];
    if (entry.empty()) continue;
    std::uint32_t position = 0;
    const auto [end, error] = std::from_chars(entry.begin(), entry.end(), position);
    if (error != std::errc() || end != entry.end()) {
      const bool exact = std::ranges::count(names, entry) > 0;
      const auto matches = [&](std::string_view name) {
        return exact ? name == entry : equal_ignoring_case(name, entry);
      };
      const auto count = std::ranges::count_if(names, matches);
      if (count == 0) return {};
      if (count > 1) fail("several columns are called {}: give --columns their positions", excerpt(entry));
      position = std::ranges::find_if(names, matches) - names.begin() + 1;
    }
    if (position == 0) fail("--columns counts from 1");
    if (std::ranges::count(columns, position - 1) > 0) fail("--columns names column {} twice", position);
    columns[axis] = position - 1;
  }
  return columns;
}

}  // namespace warpsmith::cli::io
