// A second pass over transformed rows, for their boxes and their failed vertices.
#pragma once

#include "geometry/path.h"
#include "geometry/vertex_job.h"

namespace warpsmith::geometry {

/// Adds the failed vertices of the rows to the result's.
void count_failures(const VertexJob& job, std::size_t rows, const PathReader& transformed,
                    GeometryResult& result);

/// `spherical` says that edges follow great circles. `source` is read only where the result is in angles.
std::vector<GeometryBox> find_boxes(const VertexJob& job, std::size_t rows, const PathReader& source,
                                    const PathReader& transformed, bool spherical);

}  // namespace warpsmith::geometry
