// What each way of storing geometries provides.
#pragma once

#include "geometry/path.h"
#include "geometry/vertex_job.h"

namespace warpsmith::runtime::cuda {
class Handover;
}

namespace warpsmith::geometry {

class Encoding {
 public:
  struct Transformed {
    ArrowValues values;
    /// Whether any vertex failed, be it only one that lies under a null.
    bool any_failed = false;
  };

  virtual ~Encoding() = default;

  virtual Transformed transform(const VertexJob& job, const ArrowValues& values) const = 0;
  /// The values must outlive the reader.
  virtual PathReader paths(const ArrowValues& values) const = 0;

  /// Transforms an array of device memory. Throws Unsupported for an encoding that only the host can read.
  virtual ArrowValues enqueue(const VertexJob& job, const ArrowValues& values,
                              runtime::cuda::Handover& device) const;
  /// A copy in host memory of an array that `enqueue` takes.
  virtual ArrowValues download(const ArrowValues& values, runtime::cuda::Handover& device) const;
};

// Each gives null for a field of another type.

/// Binary, large binary and binary views.
std::unique_ptr<Encoding> wkb_encoding(const ArrowField& field);
/// Separated or interleaved coordinates, inside any lists and dense unions.
std::unique_ptr<Encoding> native_encoding(const ArrowField& field);
/// A struct of xmin, ymin, xmax and ymax.
std::unique_ptr<Encoding> box_encoding(const ArrowField& field);

}  // namespace warpsmith::geometry
