#include "tools/cli/gie/script.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include "base/fail.h"
#include "base/proj_syntax.h"

namespace warpsmith::cli::gie {
namespace {

constexpr std::array verbs = {"operation", "accept",    "expect",       "roundtrip",
                              "direction", "tolerance", "require_grid", "use_proj4_init_rules",
                              "banner",    "verbose",   "echo"};

struct Statement {
  int line;
  std::vector<std::string> words;
};

bool is_verb(const std::string& word) { return std::ranges::find(verbs, word) != verbs.end(); }

bool is_ruler(const std::string& word) { return word.starts_with(std::string(5, word.front())); }

/// In a <gie-strict> block a backslash continues a statement. In a <gie> block a statement runs up to the
/// next verb or ruler, and other text is commentary.
std::vector<Statement> split_statements(std::string_view text, const std::string& name) {
  std::vector<Statement> statements;
  std::istringstream lines{std::string(text)};
  bool inside = false, strict = false, open = false, any_block = false;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    line = line.substr(0, line.find('#'));
    line.erase(line.find_last_not_of(" \t\r") + 1);
    const bool continued = line.ends_with('\\');
    if (continued) line.pop_back();
    std::istringstream stream(line);
    std::vector<std::string> words;
    for (std::string word; stream >> word;) words.push_back(word);
    if (words.empty()) continue;

    const std::string& first = words.front();
    if (first == "<gie>" || first == "<gie-strict>" || first.starts_with("</gie")) {
      inside = first[1] != '/';
      strict = first == "<gie-strict>";
      any_block = true;
      open = false;
    } else if (!inside || is_ruler(first)) {
      open = false;
    } else if (open && (strict || !is_verb(first))) {
      statements.back().words.insert(statements.back().words.end(), words.begin(), words.end());
      open = continued || !strict;
    } else if (is_verb(first)) {
      statements.push_back({number, words});
      open = continued || !strict;
    } else if (strict) {
      fail("{}:{}: unknown command '{}'", name, number, first);
    }
  }
  if (!any_block) fail("{}: no <gie> or <gie-strict> block", name);
  return statements;
}

/// Reads the leading numbers and angles, and returns how many there were.
int read_coordinate(std::span<const std::string> words, Coordinate& coordinate) {
  coordinate = {0, 0, 0, INFINITY};
  int count = 0;
  for (std::string word : words.first(std::min(words.size(), coordinate.size()))) {
    std::erase(word, '_');
    if (word == "NaN" || word == "HUGEVAL") {
      coordinate[count++] = word == "NaN" ? NAN : INFINITY;
    } else if (const auto degrees = parse_degrees(word)) {
      coordinate[count++] = static_cast<double>(*degrees);
    } else {
      break;
    }
  }
  if (count < 2) fail("a coordinate needs at least two numbers");
  return count;
}

/// "0.1 mm" or "1cm", in metres.
double read_length(std::span<const std::string> words) {
  if (words.empty()) fail("a length is missing");
  const std::size_t digits = words[0].find_last_of("0123456789.") + 1;
  std::string unit = words[0].substr(digits);
  if (unit.empty()) unit = words.size() > 1 ? words[1] : "m";
  const auto number = parse_number(words[0].substr(0, digits));
  static const std::map<std::string, double> metres = {{"km", 1e3},  {"m", 1},     {"dm", 0.1}, {"cm", 1e-2},
                                                       {"mm", 1e-3}, {"um", 1e-6}, {"nm", 1e-9}};
  if (!number || !metres.contains(unit)) fail("'{}' is not a length", words[0]);
  return *number * metres.at(unit);
}

class Reader {
 public:
  void read(const Statement& statement) {
    const std::string& verb = statement.words.front();
    const auto arguments = std::span(statement.words).subspan(1);
    const std::string first = arguments.empty() ? "" : arguments.front();
    state_.line = statement.line;
    if (verb == "operation") {
      operations.push_back({.line = statement.line});
      for (const std::string& word : arguments) {
        operations.back().definition += (&word == arguments.data() ? "" : " ") + word;
      }
      state_ = {};
    } else if (verb == "direction") {
      if (first.find_first_of("fFiIrR") != 0) fail("the direction must be forward or inverse");
      state_.direction = first[0] == 'f' || first[0] == 'F' ? Direction::forward : Direction::inverse;
    } else if (verb == "tolerance") {
      state_.tolerance = read_length(arguments);
    } else if (verb == "accept") {
      state_.dimensions = read_coordinate(arguments, state_.input);
    } else if (verb == "expect") {
      current().checks.push_back(expectation(arguments));
    } else if (verb == "roundtrip") {
      current().checks.push_back(round_trip(arguments));
    } else if (verb == "require_grid") {
      current().required_grid = first;
    }
  }

  std::vector<Operation> operations;

 private:
  Operation& current() {
    if (operations.empty()) fail("no operation comes before this");
    return operations.back();
  }

  Check expectation(std::span<const std::string> arguments) const {
    Check check = state_;
    if (arguments.empty() || arguments.front() != "failure") {
      check.dimensions = read_coordinate(arguments, check.expected);
    } else if (arguments.back().starts_with("invalid_op")) {
      check.kind = Check::Kind::refused_operation;
    } else {
      const bool of_point = arguments.back().starts_with("coord_transfm");
      check.kind = of_point ? Check::Kind::failed_point : Check::Kind::any_failure;
    }
    return check;
  }

  Check round_trip(std::span<const std::string> arguments) const {
    Check check = state_;
    check.kind = Check::Kind::round_trip;
    check.expected = check.input;
    check.dimensions = std::max(check.dimensions, 3);
    const auto rounds = arguments.empty() ? 100.0 : parse_number(arguments.front());
    if (!rounds || *rounds < 1 || *rounds > 1e6) fail("the number of round trips must be from 1 to 1000000");
    check.rounds = static_cast<int>(*rounds);
    if (arguments.size() > 1) check.tolerance = read_length(arguments.subspan(1));
    return check;
  }

  Check state_;
};

}  // namespace

std::vector<Operation> parse_script(std::string_view text, const std::string& name) {
  Reader reader;
  for (const Statement& statement : split_statements(text, name)) {
    try {
      reader.read(statement);
    } catch (const InvalidInput& error) {
      fail("{}:{}: {}", name, statement.line, error.what());
    }
  }
  return std::move(reader.operations);
}

}  // namespace warpsmith::cli::gie
