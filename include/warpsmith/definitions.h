// How libproj defines an operation or a CRS, and their text in its notations. Each call asks libproj anew, so
// keep a result that is needed often.
#pragma once

#include "warpsmith/transformer.h"

#pragma GCC visibility push(default)
namespace warpsmith {

/// A way to write an operation or a CRS.
struct Notation {
  enum class Kind {
    wkt2_2019,
    wkt2_2019_simplified,
    wkt2_2015,
    wkt2_2015_simplified,
    wkt1_gdal,
    wkt1_esri,
    projjson,
    proj_5,
    proj_4
  };

  Kind kind = Kind::wkt2_2019;
  bool multiline = false;
  /// The spaces for each level of a multiline text; by default libproj's.
  std::optional<int> indentation;
};

/// What libproj says of an operation, in the axis order of its transformer. A text that it lacks is empty.
struct OperationDefinition {
  enum class Kind { conversion, transformation, concatenated, other };

  Kind kind = Kind::other;
  /// The value of `+proj`, such as "pipeline" or "helmert".
  std::string proj;
  /// The parameters that PROJ uses, with no plus signs.
  std::string parameters;
  std::string name, remarks, scope, area_name;
  std::optional<double> accuracy;  ///< Metres.
  std::optional<Bounds> area;      ///< Degrees.
  /// As WKT2.
  std::string source_crs, target_crs;
};

/// Of the operation at this position in `transformer.operations()`.
OperationDefinition operation_definition(const Transformer& transformer, std::size_t position);
/// Nothing if the notation cannot express that operation.
std::optional<std::string> write_operation(const Transformer& transformer, std::size_t position,
                                           const Notation& notation = {});

/// False if the inverse direction would take a step that has no inverse.
bool has_inverse(const Transformer& transformer);

/// A CRS is named as for Transformer::from_crs. Nothing if the notation cannot express it.
std::optional<std::string> write_crs(const std::string& crs, const Notation& notation = {});

/// As WKT2, the geographic or geocentric CRS on which a CRS is based. Nothing if it has none.
std::optional<std::string> geodetic_crs(const std::string& crs);

/// For Transformer::from_pipeline: the same operation, with longitude or easting first at both ends. Throws
/// InvalidInput for one that names no CRSs, such as a PROJ pipeline.
std::string with_xy_order(const std::string& operation);

}  // namespace warpsmith
#pragma GCC visibility pop
