#include "base/proj_syntax.h"

#include <array>
#include <charconv>
#include <cmath>

namespace warpsmith {
namespace {

constexpr Quad pi = Quad(0x1.921fb54442d18p+1) + 0x1.1a62633145c07p-53;

/// Takes an unsigned number off the front of the text.
std::optional<double> consume_magnitude(std::string_view& text) {
  if (text.starts_with('-')) return {};
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || !std::isfinite(value)) return {};
  text.remove_prefix(end - text.data());
  return value;
}

int consume_sign(std::string_view& text) {
  if (consume(text, "-")) return -1;
  consume(text, "+");
  return 1;
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  const int sign = consume_sign(text);
  const auto magnitude = consume_magnitude(text);
  if (!magnitude || !text.empty()) return {};
  return sign * *magnitude;
}

std::optional<Quad> parse_degrees(std::string_view text) {
  int sign = consume_sign(text);
  if (text.size() > 1 && std::string_view("NnEeSsWw").find(text.back()) != std::string_view::npos) {
    // As in PROJ, a hemisphere overrides a sign.
    sign = std::string_view("SsWw").find(text.back()) == std::string_view::npos ? 1 : -1;
    text.remove_suffix(1);
  }
  constexpr std::array<int, 3> per_degree = {1, 60, 3600};
  Quad degrees = 0;
  std::size_t next_field = 0;
  do {
    const auto number = consume_magnitude(text);
    if (!number) return {};
    if (next_field == 0 && (text == "r" || text == "R")) return sign * *number / (pi / 180);
    std::size_t field = next_field;
    if (consume(text, "d") || consume(text, "D") || consume(text, "°")) {
      field = 0;
    } else if (consume(text, "'")) {
      field = 1;
    } else if (consume(text, "\"")) {
      field = 2;
    } else if (!text.empty()) {
      return {};
    }
    if (field < next_field || field >= per_degree.size()) return {};
    degrees += static_cast<Quad>(*number) / per_degree[field];
    next_field = field + 1;
  } while (!text.empty());
  return sign * degrees;
}

}  // namespace warpsmith
