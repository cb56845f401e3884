// The derivatives of a transform, and what follows from them. Each is one kernel, in fp64, made by
// differentiating the formulas. A point that fails is inf in every output, and one with a NaN is NaN.
//
// Of the options, `direction`, `radians` and `epoch` apply. Keep a result if it is needed often.
#pragma once

#include "warpsmith/column_function.h"

#pragma GCC visibility push(default)
namespace warpsmith {

struct JacobianInputs {
  bool z = false;  ///< Makes the matrix 3 × 3.
  bool t = false;  ///< Each point has a time, which is held fixed.
};

/// From (x, y[, z][, t]) to the matrix ∂output/∂input, row by row, in the units of the coordinates.
///
///     jacobian(transformer).run({lon, lat}, {dx_dlon, dx_dlat, dy_dlon, dy_dlat});
ColumnFunction jacobian(const Transformer& transformer, const TransformOptions& options = {},
                        const JacobianInputs& inputs = {});

/// From (longitude, latitude) to the twelve members of PROJ's PJ_FACTORS, in their order, with angles in
/// degrees. They are those of the job's last projection alone, so the point is on that projection's own datum
/// and from its prime meridian. Throws InvalidInput for a job without a projection.
ColumnFunction factors(const Transformer& transformer, const TransformOptions& options = {});

/// From (x, y, u, v) to the vector (u, v) as the other end sees it, with its length unchanged. The components
/// are in the order of the coordinates; at a geographic end they are lengths on the ground, not angles.
ColumnFunction vector_transform(const Transformer& transformer, const TransformOptions& options = {});

}  // namespace warpsmith
#pragma GCC visibility pop
