#include "tools/cli/io/names.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <functional>
#include <map>

#include "base/fail.h"
#include "tools/cli/io/cells.h"

namespace warpsmith::cli::io {
namespace {

using Words = std::vector<std::string>;

/// The spellings of one pair of axes, each between spaces.
struct AxisNames {
  std::string_view x, y;
  bool compass;
};

constexpr std::array<AxisNames, 3> axis_names = {{
    {" lon long lng longitude longitud ", " lat latitude latitud ", true},
    {" easting eastings east e rechtswert ", " northing northings north n hochwert ", true},
    {" x xcoord ", " y ycoord ", false},
}};
constexpr std::string_view height_names = " z h height alt altitude ele elev elevation ";
constexpr std::string_view time_names = " t epoch ";

/// The lower-case words of a name, without a unit in brackets.
Words words_of(std::string_view name) {
  Words words;
  unsigned char previous = ' ';
  for (const unsigned char character : name.substr(0, name.find_first_of("(["))) {
    if (std::isalnum(character)) {
      if (!std::isalnum(previous) || (std::islower(previous) && std::isupper(character)))
        words.emplace_back();
      words.back() += static_cast<char>(std::tolower(character));
    }
    previous = character;
  }
  return words;
}

bool is_one_of(const std::string& word, std::string_view spellings) {
  return spellings.find(' ' + word + ' ') != std::string_view::npos;
}

/// A name with its axis word blanked, so that "stop_lon" and "stop_lat" are equal; nothing without that word.
std::optional<Words> around_axis(Words words, std::string_view spellings) {
  const auto axis =
      std::ranges::find_if(words, [&](const std::string& word) { return is_one_of(word, spellings); });
  if (axis == words.end()) return {};
  axis->clear();
  return words;
}

struct Pair {
  std::size_t x, y;
  bool compass;
  Words around;
};

std::vector<Pair> find_pairs(const std::vector<Words>& names) {
  std::vector<Pair> pairs;
  for (const AxisNames& axes : axis_names) {
    std::multimap<Words, std::size_t> ys;
    for (std::size_t y = 0; y < names.size(); ++y) {
      if (const std::optional<Words> around = around_axis(names[y], axes.y)) ys.emplace(*around, y);
    }
    for (std::size_t x = 0; x < names.size(); ++x) {
      const std::optional<Words> around = around_axis(names[x], axes.x);
      if (!around) continue;
      // Two partners are enough to show an ambiguity.
      auto y = ys.lower_bound(*around);
      for (int partner = 0; partner < 2 && y != ys.end() && y->first == *around; ++partner, ++y) {
        pairs.push_back({x, y->second, axes.compass, *around});
      }
    }
  }
  return pairs;
}

std::optional<std::size_t> find_beside(const std::vector<Words>& names, const Pair& pair,
                                       std::string_view spellings) {
  for (std::size_t position = 0; position < names.size(); ++position) {
    const std::optional<Words> around = around_axis(names[position], spellings);
    if (around && (*around == pair.around || around->size() == 1)) return position;
  }
  return {};
}

std::optional<std::size_t> parse_position(std::string_view text) {
  std::size_t position = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), position);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return position;
}

bool equal_ignoring_case(std::string_view first, std::string_view second) {
  const auto lower = [](unsigned char character) { return std::tolower(character); };
  return std::ranges::equal(first, second, {}, lower, lower);
}

}  // namespace

std::optional<NamedColumns> find_coordinate_names(std::span<const std::string_view> names, bool heights) {
  std::vector<Words> words;
  for (const std::string_view name : names) words.push_back(words_of(name));
  std::vector<Pair> pairs = find_pairs(words);
  // Beside "lon" and "lat", a pair such as "accel_x" and "accel_y" is something else.
  const auto is_plain = [](const Pair& pair) { return pair.around.size() == 1; };
  if (std::ranges::any_of(pairs, is_plain)) std::erase_if(pairs, std::not_fn(is_plain));
  if (pairs.empty()) return {};
  if (pairs.size() > 1) {
    const auto describe = [&](const Pair& pair) {
      return fmt::format("{} and {} (--columns {},{})", excerpt(names[pair.x]), excerpt(names[pair.y]),
                         pair.x + 1, pair.y + 1);
    };
    return NamedColumns{.ambiguity = fmt::format("the coordinates could be {}, or {}", describe(pairs[0]),
                                                 describe(pairs[1]))};
  }

  const Pair& pair = pairs.front();
  NamedColumns found = {{pair.x, pair.y}, pair.compass};
  std::optional<std::size_t> z = find_beside(words, pair, " z ");
  if (!z && heights) z = find_beside(words, pair, height_names);
  if (!z) return found;
  found.positions.push_back(*z);
  if (const auto t = find_beside(words, pair, time_names)) found.positions.push_back(*t);
  return found;
}

ColumnChoice::ColumnChoice(std::string_view text) {
  if (text.empty()) return;
  CellCursor cursor(text, ',');
  for (Cell cell; cursor.next(cell);) {
    if (parse_position(cell.text) == 0U) fail("--columns counts from 1");
    entries_.emplace_back(cell.text);
  }
  if (entries_.size() < 2 || entries_.size() > 4) {
    fail("--columns takes 2 to 4 names or positions, as in lon,lat or 2,3; it got {}", excerpt(text));
  }
}

bool ColumnChoice::has_names() const {
  return !std::ranges::all_of(entries_,
                              [](const std::string& entry) { return parse_position(entry).has_value(); });
}

std::optional<std::vector<std::size_t>> ColumnChoice::resolve(std::span<const std::string_view> names) const {
  std::vector<std::size_t> positions;
  for (const std::string& entry : entries_) {
    std::optional<std::size_t> position = parse_position(entry);
    if (!position) {
      const bool exact = std::ranges::find(names, entry) != names.end();
      const auto matches = [&](std::string_view name) {
        return exact ? name == entry : equal_ignoring_case(name, entry);
      };
      const auto count = std::ranges::count_if(names, matches);
      if (count == 0) return {};
      if (count > 1) fail("several columns are called {}: give --columns their positions", excerpt(entry));
      position = std::ranges::find_if(names, matches) - names.begin() + 1;
    }
    if (std::ranges::count(positions, *position - 1)) fail("--columns names column {} twice", *position);
    positions.push_back(*position - 1);
  }
  return positions;
}

}  // namespace warpsmith::cli::io
