// The places where geometries name their CRS: GeoArrow's metadata on a field, GeoParquet's on a table, and
// the SRID inside extended WKB. Each is checked against the job's source, and then given its target.
#pragma once

#include <map>

#include "geometry/vertex_job.h"

namespace warpsmith::geometry {

/// What the edges between a column's vertices are.
enum class Edges { planar, spherical, made_planar };

/// The name of the field's extension type, or nothing.
std::string_view extension_of(const ArrowField& field);
bool is_labelled_geometry(const ArrowField& field);

/// A field without an extension type stays as it is. Throws InvalidInput if it names another CRS.
Edges relabel_field(const VertexJob& job, ArrowField& field);

/// What GeoParquet's metadata says of a column.
struct GeoColumn {
  std::string name;
  std::optional<double> epoch;
  /// From "xmin" and its like to the names of the column and the field that hold them.
  std::map<std::string, std::vector<std::string>> covering;
};

/// The primary column comes first. A table without GeoParquet's metadata has none.
std::vector<GeoColumn> geo_columns(const ArrowField& table);

/// For one of `geo_columns`. The column's box and its orientation are removed, since they may not hold.
Edges relabel_geo_column(const VertexJob& job, ArrowField& table, const std::string& name);

/// Why WKB with this SRID cannot be the job's input; empty if it can.
std::string srid_conflict(const VertexJob& job, int srid);
/// 0 if the target has none.
int target_srid(const VertexJob& job);

}  // namespace warpsmith::geometry
