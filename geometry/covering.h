// GeoParquet's covering: columns beside a geometry that hold each row's box, by which readers skip rows.
#pragma once

#include <span>

#include "geometry/labels.h"

namespace warpsmith::geometry {

/// Replaces the numbers of the covering in a table of host memory, as far as the table has its columns.
void write_covering(const GeoColumn& column, std::span<const GeometryBox> boxes, const ArrowField& table,
                    ArrowValues& values);

}  // namespace warpsmith::geometry
