#include "projections/grids/triangulation.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "projections/grids/json_file.h"

namespace warpsmith::projections {
namespace {

using nlohmann::json;

/// An array of rows, whose columns another item names.
class Rows {
 public:
  Rows(const json& document, const std::string& name, const GridFile& file)
      : rows_(document.at(name).get_ref<const json::array_t&>()),
        columns_(document.at(name + "_columns")),
        file_(file) {
    for (const json& row : rows_) {
      if (!row.is_array() || row.size() != columns_.size()) {
        file.refuse(
            fmt::format("is inconsistent: each of its {} must have {} numbers", name, columns_.size()));
      }
    }
  }

  std::size_t size() const { return rows_.size(); }
  bool has(const char* column) const { return std::ranges::count(columns_, column) > 0; }

  double at(std::size_t row, const char* column) const {
    const auto found = std::ranges::find(columns_, column);
    if (found == columns_.end()) file_.refuse(fmt::format("has no column {}", column));
    const auto value = rows_[row][found - columns_.begin()].get<double>();
    if (!(std::abs(value) < 1e15)) file_.refuse(fmt::format("is inconsistent: a {} is {}", column, value));
    return value;
  }

 private:
  const json::array_t& rows_;
  std::vector<std::string> columns_;
  const GridFile& file_;
};

Triangulation::Fallback read_fallback(const std::string& name, const GridFile& file) {
  if (name == "nearest_side") return Triangulation::Fallback::nearest_side;
  if (name == "nearest_centroid") return Triangulation::Fallback::nearest_centroid;
  if (name != "none") file.refuse(fmt::format("has the unknown fallback_strategy '{}'", name));
  return Triangulation::Fallback::none;
}

}  // namespace

Triangulation read_triangulation(const GridFile& file) {
  if (file.starts_with("SQLite format")) file.refuse("is a GeoPackage; tinshift reads the JSON form only");
  return read_json_file(file, "triangulation_file", 64 << 20, [&](const json& document) {
    Triangulation result{.fallback = read_fallback(document.value("fallback_strategy", "none"), file)};
    for (const std::string& part : document.at("transformed_components").get<std::vector<std::string>>()) {
      if (part != "horizontal" && part != "vertical")
        file.refuse(fmt::format("has the unknown component '{}'", part));
      (part == "horizontal" ? result.horizontal : result.vertical) = true;
    }
    const Rows vertices(document, "vertices", file), triangles(document, "triangles", file);
    for (std::size_t i = 0; i < vertices.size(); ++i) {
      const std::array source = {vertices.at(i, "source_x"), vertices.at(i, "source_y")};
      Triangulation::Vertex& vertex = result.vertices.emplace_back(Triangulation::Vertex{source, source});
      if (result.horizontal) vertex.target = {vertices.at(i, "target_x"), vertices.at(i, "target_y")};
      if (!result.vertical) continue;
      vertex.rise = vertices.has("offset_z") ? vertices.at(i, "offset_z")
                                             : vertices.at(i, "target_z") - vertices.at(i, "source_z");
    }
    for (std::size_t i = 0; i < triangles.size(); ++i) {
      const auto corner = [&](const char* column) {
        const double index = triangles.at(i, column);
        if (index < 0 || index >= static_cast<double>(vertices.size()) || index != std::floor(index)) {
          file.refuse(fmt::format("is inconsistent: it has no vertex {}", index));
        }
        return static_cast<std::size_t>(index);
      };
      result.triangles.push_back({corner("idx_vertex1"), corner("idx_vertex2"), corner("idx_vertex3")});
    }
    return result;
  });
}

}  // namespace warpsmith::projections
