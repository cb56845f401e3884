// The list of targets, and floors as one PTX version for each of them.
#include "warpsmith/target.h"

#include <utility>

#include "base/fail.h"
#include "registry/text.h"

namespace warpsmith {
namespace {

struct TargetRow {
  std::string_view name;
  int number;
  int ptx_version;
};

// gen/floors.py reads these rows.
constexpr TargetRow rows[] = {
    {"sm_50", 50, 40},    {"sm_52", 52, 41},    {"sm_53", 53, 42},    {"sm_60", 60, 50},
    {"sm_61", 61, 50},    {"sm_62", 62, 50},    {"sm_70", 70, 60},    {"sm_72", 72, 61},
    {"sm_75", 75, 63},    {"sm_80", 80, 70},    {"sm_86", 86, 71},    {"sm_87", 87, 74},
    {"sm_88", 88, 90},    {"sm_89", 89, 78},    {"sm_90", 90, 78},    {"sm_90a", 90, 80},
    {"sm_100", 100, 86},  {"sm_100f", 100, 88}, {"sm_100a", 100, 86}, {"sm_103", 103, 88},
    {"sm_103f", 103, 88}, {"sm_103a", 103, 88}, {"sm_107", 107, 94},  {"sm_107f", 107, 94},
    {"sm_107a", 107, 94}, {"sm_110", 110, 90},  {"sm_110f", 110, 90}, {"sm_110a", 110, 90},
    {"sm_120", 120, 87},  {"sm_120f", 120, 88}, {"sm_120a", 120, 87}, {"sm_121", 121, 88},
    {"sm_121f", 121, 88}, {"sm_121a", 121, 88},
};
constexpr std::uint8_t default_row = 8;
static_assert(rows[default_row].name == "sm_75");

int parse_version(std::string_view text) {
  const auto digit = [](char c) { return c >= '0' && c <= '9'; };
  if (text.size() != 3 || !digit(text[0]) || text[1] != '.' || !digit(text[2])) {
    fail("'{}' is not a PTX version such as 7.8", text);
  }
  return (text[0] - '0') * 10 + (text[2] - '0');
}

}  // namespace

Target::Target() noexcept : index_(default_row) {}

std::span<const Target> Target::all() noexcept {
  static constexpr auto targets = []<std::size_t... index>(std::index_sequence<index...>) {
    return std::array{Target(index)...};
  }(std::make_index_sequence<std::size(rows)>());
  return targets;
}

Target Target::parse(std::string_view name) {
  for (const Target& target : all()) {
    if (rows[target.index_].name == name) return target;
  }
  std::string known;
  for (const TargetRow& row : rows) known += fmt::format(" {}", row.name);
  fail("unknown target '{}'; the known ones are{}", name, known);
}

Target Target::for_device(int major, int minor) {
  std::optional<Target> newest;
  for (const Target& target : all()) {
    const std::pair capability(target.number() / 10, target.number() % 10);
    if (target.kind() == Kind::plain && capability <= std::pair(major, minor)) newest = target;
  }
  if (!newest) fail<Unsupported>("compute capability {}.{} is older than sm_50", major, minor);
  return *newest;
}

std::string Target::name() const { return std::string(rows[index_].name); }
int Target::number() const noexcept { return rows[index_].number; }
int Target::ptx_version() const noexcept { return rows[index_].ptx_version; }

Target::Kind Target::kind() const noexcept {
  const char suffix = rows[index_].name.back();
  return suffix == 'a' ? Kind::architecture : suffix == 'f' ? Kind::family : Kind::plain;
}

bool Target::includes(const Target& other) const noexcept {
  if (other.kind() == Kind::architecture) return *this == other;
  if (other.kind() == Kind::family && (kind() == Kind::plain || number() / 10 != other.number() / 10)) {
    return false;
  }
  return number() >= other.number();
}

Floor Floor::everywhere() {
  Floor floor;
  for (const Target& target : Target::all()) floor.versions_[target.index_] = target.ptx_version();
  return floor;
}

Floor Floor::parse(std::string_view text) {
  Floor floor;
  for (std::string_view entry : registry::split(text, ' ')) {
    const bool removed = entry.starts_with('!');
    if (removed) entry.remove_prefix(1);
    const std::size_t colon = entry.find(':');
    const Target named = Target::parse(entry.substr(0, colon));
    const int version = colon == std::string_view::npos ? 0 : parse_version(entry.substr(colon + 1));
    for (const Target& target : Target::all()) {
      if (!target.includes(named)) continue;
      floor.versions_[target.index_] = removed ? 0 : std::max(version, target.ptx_version());
    }
  }
  return floor;
}

std::optional<int> Floor::ptx_version(const Target& target) const noexcept {
  if (!accepts(target)) return std::nullopt;
  return versions_[target.index_];
}

std::vector<Target> Floor::targets() const {
  std::vector<Target> accepting;
  for (const Target& target : Target::all()) {
    if (accepts(target)) accepting.push_back(target);
  }
  return accepting;
}

std::string Floor::describe() const {
  std::string text;
  std::vector<Target> summarized;
  for (const Target& target : targets()) {
    if (std::ranges::any_of(summarized, [&](const Target& named) { return target.includes(named); }))
      continue;
    const bool and_later = std::ranges::all_of(
        Target::all(), [&](const Target& other) { return !other.includes(target) || accepts(other); });
    if (and_later) summarized.push_back(target);
    const int version = versions_[target.index_];
    text += fmt::format("{}{}{} (PTX {}.{})", text.empty() ? "" : ", ", target.name(),
                        and_later && target.kind() == Target::Kind::plain ? " or later" : "", version / 10,
                        version % 10);
  }
  return text.empty() ? "no target" : text;
}

Floor operator&(const Floor& a, const Floor& b) noexcept {
  Floor both;
  for (std::size_t i = 0; i < both.versions_.size(); ++i) {
    if (a.versions_[i] != 0 && b.versions_[i] != 0)
      both.versions_[i] = std::max(a.versions_[i], b.versions_[i]);
  }
  return both;
}

}  // namespace warpsmith
