// A column is used only on evidence: its name, what its first rows hold, and the job's area of use.
// Whatever could be read in two ways is refused, or only noted once --columns has settled it.
#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "tools/cli/io/layout.h"

namespace warpsmith::cli::io {
namespace {

using Need = Expectations::Need;

/// Words that leave the meaning of a name as it is.
constexpr std::string_view plain_words =
    "coord coords coordinate pos position point utm wgs84 gps gnss decimal year in m meters metres "
    "ellipsoidal ellipsoid ell orthometric";
constexpr std::string_view height_words = "z h height hgt ht alt altitude ele elev elevation";
/// The spellings of each unit, PROJ's among them.
constexpr std::array<std::string_view, 5> length_units = {"ft feet foot usft sft us-ft ind-ft", "km", "cm",
                                                          "mm", "m meter meters metre metres"};

/// What one column holds in the rows that have a point.
struct Column {
  Name name;
  /// For messages.
  std::string title;
  std::vector<double> numbers = {};
  /// Whether some cell is text, has a decimal mark, or is in degrees and minutes.
  bool text = false, fractions = false, angles = false;
  /// Whether every cell that is filled names the one or the other hemisphere.
  bool north_south = true, east_west = true;

  void add(std::string_view cell, const std::optional<Number>& number) {
    if (number ? std::isnan(number->value) : is_missing(cell)) return;
    if (number) numbers.push_back(number->value);
    text |= !number;
    angles |= number && number->angle;
    fractions |= cell.find_first_of(".,") != std::string_view::npos;
    north_south &= is_one_of(cell, "n s north south");
    east_west &= is_one_of(cell, "e w o east west");
  }
  bool is_numeric() const { return !numbers.empty() && !text; }
  bool is_letters() const { return text && (north_south || east_west); }
  bool within(double low, double high) const {
    return is_numeric() && std::ranges::min(numbers) >= low && std::ranges::max(numbers) <= high;
  }
  /// Whether it numbers the rows, from 0 or 1 or for too long to be chance.
  bool counts() const {
    const auto jumps = [](double above, double below) { return below != above + 1; };
    return is_numeric() && std::ranges::adjacent_find(numbers, jumps) == numbers.end() &&
           (numbers[0] == 0 || numbers[0] == 1 || numbers.size() > 4);
  }
};

struct Evidence {
  Layout& layout;
  Expectations job;
  bool chosen;
  std::vector<Column> columns = {};
  std::size_t x = layout.columns[0], y = layout.columns[1];

  template <class... Args>
  void doubt(fmt::format_string<Args...> format, Args&&... args) {
    layout.notes.push_back(fmt::format(format, std::forward<Args>(args)...));
    if (!chosen) fail("{}: say with --columns which columns to take as they stand", layout.notes.back());
  }
  bool is_taken(std::size_t index) const { return std::ranges::count(layout.columns, index) > 0; }
  /// Whether two columns, by their middle rows, lie in the area of use.
  bool fit(const Column& east, const Column& north) const {
    return east.is_numeric() && north.is_numeric() &&
           job.covers(east.numbers[east.numbers.size() / 2], north.numbers[north.numbers.size() / 2]);
  }

  /// Without a header, z and t are the numbers that follow y, and nothing else may look like a point.
  void take_adjacent_numbers(std::span<const SampleRow> data) {
    std::size_t above = 0;
    for (const SampleRow& row : data) {
      std::size_t count = 2;
      for (; count < 4 && row.is_number(x + count) && !row.numbers[x + count]->angle; ++count) {
        layout.columns[count] = x + count;
      }
      // In "Route 66 2.5 49" the label ends with a number.
      const bool shifted = x > 0 && layout.dialect.separator == blank && above > 0 && count != above;
      if (shifted || (job.moves_points && row.first_pair(x + count) != absent)) {
        doubt("{} holds more numbers than one point, or than the other rows", excerpt(row.content));
      }
      above = count;
    }
  }

  /// With a header, z and t are the columns that are called so. Text counts only where the job needs them.
  void take_named(int axis, Need need, std::string_view list, const std::string& qualifiers) {
    std::size_t& taken = layout.columns[axis];
    for (std::size_t index = 0; index < layout.header_cells; ++index) {
      const Column& column = columns[index];
      const bool unusable = column.numbers.empty() && column.text && need != Need::needed;
      if (unusable || !column.name.is(list, qualifiers)) continue;
      if (taken != absent && need == Need::needed)
        doubt("{} or {} could be meant", columns[taken].title, column.title);
      taken = std::min(taken, index);
    }
  }

  /// A leading point number, or a time of day, is a number like any other.
  void check_first_number() {
    const Column &first = columns[x], &second = columns[x + 1], &third = columns[x + 2];
    const bool whole = first.angles ? !second.angles : !first.fractions;
    const bool next_fit = fit(second, third) || (whole && fit(third, second));
    const bool apart =
        (whole && second.fractions && third.fractions) || (first.counts() && first.numbers.size() > 1);
    if (fit(first, second) ? apart && next_fit : apart || next_fit)
      doubt("{} may number the points", first.title);
    if (is_taken(x + 3) && !columns[x + 3].within(0, 0)) check_minutes(x, x + 2);
  }

  /// Names such as "img_x" and "img_y" say too little where another pair of columns could be the points.
  void check_short_names() {
    const bool fits = fit(columns[x], columns[y]) || fit(columns[y], columns[x]);
    if (!columns[x].name.mentions("x e") || (fits && columns[x].name.is("x e", plain_words))) return;
    for (std::size_t index = 0; index + 1 < layout.header_cells; ++index) {
      const Column &first = columns[index], &second = columns[index + 1];
      if (is_taken(index) || is_taken(index + 1) || !first.fractions || !second.fractions) continue;
      if (fit(first, second) || fit(second, first))
        doubt("{} and {} could be the points", first.title, second.title);
    }
  }

  /// Minutes in a column of their own would be dropped.
  void check_minutes(std::size_t first, std::size_t second) {
    for (const std::size_t index : {first, second}) {
      const Column& degrees = columns[index];
      if (degrees.fractions || degrees.angles || !degrees.within(-360, 360) ||
          !columns[index + 1].within(0, 60))
        return;
    }
    if (job.angular == true)
      doubt("{} may be minutes, which belong in one cell with the degrees", columns[first + 1].title);
  }

  /// So would a hemisphere that stands in the header, or in a column of its own.
  void check_hemispheres() {
    const auto is_near = [&](std::size_t index) {
      return index < columns.size() && (is_taken(index) || columns[index].is_letters());
    };
    for (std::size_t index = 0; index < columns.size(); ++index) {
      const Column& column = columns[index];
      const bool reversed =
          column.name.mentions("w west s south") && !column.name.mentions("e east n north m");
      if ((index == x || index == y) && reversed && !column.within(-INFINITY, 0)) {
        doubt("{} counts westwards or southwards, so its numbers need a minus sign", column.title);
      }
      const bool related =
          is_near(index - 1) || is_near(index + 1) || column.name.mentions("lat latitude lon longitude");
      if (column.name.mentions("hemisphere hemi hem ns ew") ||
          (related && (column.north_south || column.east_west))) {
        if (!is_taken(index)) layout.hemisphere_columns.push_back(index);
      }
    }
    if (layout.header_cells == 0 && std::ranges::count_if(columns, &Column::is_letters) > 1) {
      doubt("a hemisphere belongs in one cell with its number, as in 33.25S");
    }
  }

  /// The unit in a column's name is not converted, so it should be that of the source CRS.
  void check_unit(int axis) {
    const Column& column = columns[layout.columns[axis]];
    if (axis < 2 && job.angular == true) {
      if (column.name.mentions("rad radian radians gon grad grads"))
        layout.notes.push_back(column.title + " is taken in the unit of the source CRS, which is degrees");
      return;
    }
    const auto named = std::ranges::find_if(
        length_units, [&](std::string_view names) { return column.name.mentions(names); });
    if (named == length_units.end()) return;
    if (const std::string unit = job.unit_of(axis); !unit.empty() && !is_one_of(unit, *named))
      layout.notes.push_back(
          fmt::format("{} is taken in the unit of the source CRS, which is {}", column.title, unit));
  }

  /// A job that needs heights or times must not pass over a column that could hold them.
  void check_unused(std::size_t index) {
    const Column& column = columns[index];
    const bool is_z = index == layout.columns[2], unnamed = layout.header_cells == 0;
    if (is_taken(index) && !(is_z && unnamed && !chosen)) return;
    if (column.name.mentions("id fid objectid no nr index") || (index == 0 && (unnamed || column.counts())))
      return;
    const bool dated = column.name.mentions("t time date datetime timestamp year epoch");
    const bool may_be_z =
        column.name.mentions(height_words) || (!chosen && !dated && !column.numbers.empty());
    if (job.heights == Need::needed && layout.columns[2] == absent && may_be_z) {
      doubt("this job needs heights, and {} may hold them", column.title);
    }
    if (job.times == Need::needed && layout.columns[3] == absent && (dated || column.within(1980, 2100))) {
      doubt("this job depends on time (see --epoch), and {} may hold it", column.title);
    }
  }
};

}  // namespace

void weigh_columns(Layout& layout, const NamedPair* pair, std::span<const std::string_view> names,
                   std::span<const SampleRow> data, const ReadOptions& options) {
  Evidence evidence = {layout, options.job, !options.columns.empty()};
  const Expectations& job = options.job;
  std::vector<Column>& columns = evidence.columns;
  const std::size_t x = evidence.x, y = evidence.y;
  std::size_t width = names.size();
  for (const SampleRow& row : data) width = std::max(width, row.cells.size());
  // One column more stands for the cells that only later rows have.
  for (std::size_t index = 0; index <= width; ++index) {
    const std::string_view name = index < names.size() ? names[index] : "";
    columns.push_back({Name(name), name.empty() ? fmt::format("column {}", index + 1) : excerpt(name)});
  }
  for (const SampleRow& row : data) {
    for (std::size_t index = 0; index < row.cells.size(); ++index)
      columns[index].add(row.cells[index], row.numbers[index]);
  }

  const bool by_content = names.empty() && !evidence.chosen;
  if (by_content) evidence.take_adjacent_numbers(data);
  if (pair) {
    if (pair->compass && !job.east_first) {
      fail(
          "the header says which column points east, but the job has an order of its own: drop "
          "--authority-axes, "
          "or list the columns in the job's order with --columns");
    }
    const std::string qualifiers = pair->qualifiers + std::string(plain_words);
    evidence.take_named(2, job.heights, "z", pair->qualifiers);
    if (layout.columns[2] == absent && job.heights != Need::none)
      evidence.take_named(2, job.heights, height_words, qualifiers);
    if (job.times != Need::none) evidence.take_named(3, job.times, "t epoch", qualifiers);
    if (job.times == Need::none && layout.columns[2] != absent)
      evidence.take_named(3, job.times, "t epoch", pair->qualifiers);
  }
  if (data.empty() || !job.moves_points) return;

  // R and pandas write the names of the rows under no header of their own, which shifts every cell.
  const auto longer =
      std::ranges::count_if(data, [&](const SampleRow& row) { return row.cells.size() > names.size(); });
  const bool shifted =
      !names.empty() && longer > 0 && columns[x + 1].is_numeric() && columns[y + 1].is_numeric();
  if (shifted && (columns[0].counts() || (layout.dialect.separator == blank && longer == std::ssize(data)))) {
    fail("the rows have more cells than the header: if each begins with its name, give --columns {},{}",
         x + 2, y + 2);
  }
  if (by_content && layout.columns[2] != absent) evidence.check_first_number();
  if (pair) evidence.check_short_names();
  if (x > y + 1 || y > x + 1) evidence.check_minutes(x, y);
  if (job.angular != false) evidence.check_hemispheres();
  for (const int axis : {0, 1, 2}) {
    if (layout.columns[axis] < width && (axis < 2 || job.heights == Need::needed)) evidence.check_unit(axis);
  }
  for (std::size_t index = 0; index < width; ++index) evidence.check_unused(index);
}

}  // namespace warpsmith::cli::io
