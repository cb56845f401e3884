// Finds the coordinate columns of a header by their names.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpsmith::cli::io {

struct NamedColumns {
  /// Of x, y and perhaps z and t, from 0.
  std::vector<std::size_t> positions;
  /// The names tell east from north, which "x" and "y" do not.
  bool compass = false;
  /// Set instead of the positions when several pairs of columns could be meant.
  std::string ambiguity;
};

/// Nothing when the names hold no x and y. Case, units and other words do not matter: "Longitude (deg)",
/// "stop_lon" and "decimalLongitude" are all longitudes.
std::optional<NamedColumns> find_coordinate_names(std::span<const std::string_view> names, bool heights);

/// The value of --columns.
class ColumnChoice {
 public:
  explicit ColumnChoice(std::string_view text);

  bool empty() const { return entries_.empty(); }
  bool has_names() const;
  /// The positions from 0; nothing when one of the names is not among `names`.
  std::optional<std::vector<std::size_t>> resolve(std::span<const std::string_view> names) const;

 private:
  std::vector<std::string> entries_;
};

}  // namespace warpsmith::cli::io
