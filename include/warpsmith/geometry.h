// Reprojects geometries in Arrow arrays: WKB, and the layouts of GeoArrow.
#pragma once

#include <limits>

#include "warpsmith/arrow.h"
#include "warpsmith/device.h"
#include "warpsmith/transformer.h"

#pragma GCC visibility push(default)
namespace warpsmith {

/// How deep the collections of one WKB value may lie inside each other.
inline constexpr int max_wkb_nesting = 64;

struct GeometryOptions {
  /// Host arrays run on the CPU unless this names another back end. `radians` is refused, and `progress` is
  /// not called.
  TransformOptions transform = {};
  /// The columns of a table to transform. By default those that GeoArrow's or GeoParquet's metadata marks as
  /// geometries, or else its only binary column.
  std::vector<std::string> columns = {};
  /// Refuses geometries whose metadata or SRID names another CRS than the one that the call starts from.
  bool check_crs = true;
  /// Asks for each row's box. In a table they are those of the first column that is transformed.
  bool boxes = false;
  /// Counts the failed vertices of device arrays too. That and `boxes` copy the result to the host and wait.
  bool count_on_device = false;
  /// What the first row is called in messages and in the result, if the array is a part of a longer one.
  std::size_t first_row = 0;
  /// The stream that the work on device arrays is enqueued on.
  Stream stream = {};
};

/// Around the vertices of a row that did not fail. It is NaN without any, and its z is NaN without heights.
/// In angles, xmin > xmax means that the geometry crosses the antimeridian.
struct GeometryBox {
  static constexpr double none = std::numeric_limits<double>::quiet_NaN();
  double xmin = none, ymin = none, xmax = none, ymax = none, zmin = none, zmax = none;
};

struct GeometryResult {
  /// The input's, with the new CRS wherever its metadata has a place for one.
  ArrowField field;
  /// They share every buffer that does not change with the input.
  ArrowValues values;
  std::vector<GeometryBox> boxes = {};
  /// The vertices that could not be transformed, which are infinite in the result.
  std::size_t failed_vertices = 0;
  std::optional<std::size_t> first_failed_row = {};
  std::vector<std::string> warnings = {};
};

/// Transforms the vertices of an array of geometries, or of the geometry columns of a table, which is a
/// struct array. Vertices are always in x/y order, whatever order the transformer takes. M is copied, and a Z
/// of NaN counts as no height. Arrays on a CUDA device stay there, and the result has an event to wait for.
///
/// Throws InvalidInput for malformed WKB, and names its row.
GeometryResult transform_geometry(const Transformer& transformer, const ArrowField& field,
                                  const ArrowValues& values, const GeometryOptions& options = {});

/// The field that transform_geometry gives, which a stream must name before its first array.
ArrowField transformed_field(const Transformer& transformer, const ArrowField& field,
                             const GeometryOptions& options = {});

}  // namespace warpsmith
#pragma GCC visibility pop
