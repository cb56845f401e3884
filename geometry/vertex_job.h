// A transformer as geometries need it: x/y order, heights only where they matter, and work in blocks that
// stay in the cache.
#pragma once

#include "geometry/path.h"
#include "warpsmith/geometry.h"

namespace warpsmith::geometry {

class VertexJob {
 public:
  /// Throws InvalidInput for a call that geometries cannot take.
  VertexJob(const Transformer& transformer, const GeometryOptions& options);

  /// Transforms vertices in host memory, from any thread. Both or neither of the input and the output have a
  /// z, and with one they lie apart.  `total` is the size of the whole call, which
  /// picks one strategy for all of its blocks. Returns whether any vertex failed.
  bool run(const PointColumns& input, const PointColumns& output, std::size_t count, std::size_t total) const;
  void enqueue(const PointColumns& input, const PointColumns& output, std::size_t count) const;
  Bounds image_of(const Bounds& box) const;

  /// How many vertices to give `run` at once.
  std::size_t block_size() const;
  /// Spreads `work(first, end)` over the cores, for `count` items that hold about so many vertices. Of
  /// several errors it throws that of the earliest item.
  void in_parallel(std::size_t count, std::size_t vertices,
                   const std::function<void(std::size_t, std::size_t)>& work) const;

  /// Otherwise z is left where it is.
  bool uses_z() const { return description_.reads_z || description_.changes_z; }
  /// Whether a ring would come out open. Its ends may differ in height, which a datum shift turns into
  /// slightly different places, and libraries refuse to read such a polygon.
  bool opens(const Path& ring) const;
  const Description& description() const { return description_; }
  const GeometryOptions& options() const { return options_; }
  /// The CRSs that the call starts from and ends in, as they were given. They are empty for a pipeline.
  const std::string& source() const { return source_; }
  const std::string& target() const { return target_; }

 private:
  bool needs_z() const;
  /// In the transformer's order of axes.
  std::pair<PointColumns, PointColumns> ordered(PointColumns input, PointColumns output) const;
  void run_without_heights(const PointColumns& input, const PointColumns& output, std::size_t count,
                           std::size_t total) const;

  const Transformer& transformer_;
  GeometryOptions options_;
  Description description_;
  std::string source_, target_;
  bool swaps_input_ = false, swaps_output_ = false;
};

}  // namespace warpsmith::geometry
