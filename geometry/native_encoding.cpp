// GeoArrow's own layouts: coordinates, inside as many lists as the type has levels, and dense unions of those
// for mixed types and collections. Only the coordinates are made anew.
//
// On the host a result holds just what its rows refer to. On a device the offsets cannot be read without
// waiting, so every child is transformed whole.
#include <algorithm>
#include <atomic>
#include <charconv>

#include "base/fail.h"
#include "geometry/buffers.h"
#include "geometry/encoding.h"
#include "runtime/cuda/handover.h"

namespace warpsmith::geometry {
namespace {

using runtime::cuda::Handover;

/// Appends the paths of the elements from `first` to `end` of some level.
using RangeReader = std::function<void(std::int64_t first, std::int64_t end, std::vector<Path>& paths)>;

/// One level of a layout.
class Level : public Encoding {
 public:
  PathReader paths(const ArrowValues& values) const final {
    return [read = reader(values)](std::int64_t row, std::vector<Path>& paths) { read(row, row + 1, paths); };
  }

  virtual RangeReader reader(const ArrowValues& values) const = 0;
  /// Whether it is vertices with a z, inside so many lists.
  virtual bool has_z_inside(int /*lists*/) const { return false; }

 protected:
  /// Copies the validity bitmap, if the array has one, and a buffer with so many bytes for each element.
  static ArrowValues download_own(ArrowValues values, Handover& device, std::size_t element_bytes = 0,
                                  std::int64_t more_elements = 0) {
    const std::int64_t end = values.offset + values.length;
    if (values.buffers[0]) fetch(values.buffers[0], (end + 7) / 8, device);
    if (element_bytes > 0 && values.length > 0) {
      fetch(values.buffers[1], (end + more_elements) * element_bytes, device);
    }
    return values;
  }

  static void fetch(std::shared_ptr<const void>& buffer, std::size_t bytes, Handover& device) {
    const auto copy = allocate(bytes);
    device.download(buffer.get(), {copy.get(), bytes});
    buffer = copy;
  }

  static void check_range(std::int64_t first, std::int64_t end, std::int64_t length) {
    if (first < 0 || end < first || end > length) fail("the offsets of a GeoArrow array are not in order");
  }
};

std::unique_ptr<Level> level_of(const ArrowField& field);

/// A struct with a child for each axis, or a list of fixed size whose one child holds them all.
class Vertices : public Level {
 public:
  /// `axes` is "xy", "xyz", "xym" or "xyzm".
  Vertices(std::string_view axes, bool interleaved)
      : has_z_(axes.starts_with("xyz")),
        width_(interleaved ? std::ssize(axes) : 1),
        children_(interleaved ? 1 : axes.size()) {}

  Transformed transform(const VertexJob& job, const ArrowValues& values) const override {
    check(values);
    const ArrowValues source = flattened(values, width_);
    ArrowValues result = source;
    for (ArrowValues& child : changed_children(job, result)) {
      child = with_validity_of(child);
      child.buffers.push_back(allocate(child.length * sizeof(double)));
    }
    const bool with_z = has_z_ && job.uses_z();
    const std::size_t total = values.length;
    std::atomic<bool> any_failed = false;
    job.in_parallel(total, total, [&](std::size_t first, std::size_t end) {
      for (std::size_t count = 0; first < end; first += count) {
        count = std::min(job.block_size(), end - first);
        const PointColumns from = columns(source, first, with_z), to = columns(result, first, with_z);
        if (has_bystanders(job))
          std::memcpy(const_cast<void*>(to.x.address), from.x.address, count * stride());
        if (job.run(from, to, count, total)) any_failed = true;
      }
    });
    return {result, any_failed};
  }

  ArrowValues enqueue(const VertexJob& job, const ArrowValues& values, Handover& device) const override {
    check(values);
    ArrowValues result = values;
    for (ArrowValues& child : changed_children(job, result)) {
      child.buffers[1] = device.allocate((child.offset + child.length) * sizeof(double));
    }
    const bool with_z = has_z_ && job.uses_z();
    const PointColumns from = columns(values, 0, with_z), to = columns(result, 0, with_z);
    if (has_bystanders(job)) device.copy(from.x.address, to.x.address, values.length * stride());
    job.enqueue(from, to, values.length);
    return result;
  }

  ArrowValues download(const ArrowValues& values, Handover& device) const override {
    ArrowValues copy = download_own(values, device);
    for (ArrowValues& child : copy.children) child = download_own(child, device, sizeof(double));
    return copy;
  }

  RangeReader reader(const ArrowValues& values) const override {
    return [all = columns(values, 0, has_z_), valid = Validity(values), stride = stride()](
               std::int64_t first, std::int64_t end, std::vector<Path>& paths) {
      // Only the points of an array of points can be null.
      if (first == end || !valid[first]) return;
      const auto at = [&](const Column& axis) {
        return static_cast<const std::byte*>(axis.from(first).address);
      };
      paths.push_back({at(all.x), at(all.y), all.z ? at(*all.z) : nullptr, stride, std::size_t(end - first)});
    };
  }

  bool has_z_inside(int lists) const override { return lists == 0 && has_z_; }

 private:
  void check(const ArrowValues& values) const {
    check_shape(values, 1, children_);
    for (const ArrowValues& child : values.children) {
      check_shape(child, 2, 0);
      check_range(0, (values.offset + values.length) * width_, child.length);
    }
  }

  std::size_t stride() const { return width_ * sizeof(double); }
  std::size_t changed_axes(const VertexJob& job) const { return has_z_ && job.uses_z() ? 3 : 2; }
  /// Whether numbers that do not change lie between those that do.
  bool has_bystanders(const VertexJob& job) const { return std::cmp_greater(width_, changed_axes(job)); }

  std::span<ArrowValues> changed_children(const VertexJob& job, ArrowValues& values) const {
    return std::span(values.children).first(std::min(children_, changed_axes(job)));
  }

  PointColumns columns(const ArrowValues& values, std::size_t first, bool with_z) const {
    const auto column = [&](std::size_t axis) {
      const double* start = width_ > 1 ? elements<double>(values.children[0], 1) + axis
                                       : elements<double>(values.children[axis], 1);
      return Column::of(start, static_cast<std::ptrdiff_t>(stride())).from(values.offset + first);
    };
    return {column(0), column(1), with_z ? std::optional(column(2)) : std::nullopt};
  }

  bool has_z_;
  std::int64_t width_;
  std::size_t children_;
};

class List : public Level {
 public:
  List(std::unique_ptr<Level> child, bool wide) : child_(std::move(child)), wide_(wide) {}

  Transformed transform(const VertexJob& job, const ArrowValues& values) const override {
    check_shape(values, 2, 1);
    const Offsets offsets(values, wide_);
    const std::int64_t first = offsets[0], end = offsets[values.length];
    check_range(first, end, values.children[0].length);
    const ArrowValues source = slice(values.children[0], first, end - first);
    Transformed child = child_->transform(job, source);
    if (job.uses_z() && has_z_inside(2)) keep_rings_closed(job, source, child.values);
    ArrowValues result = with_validity_of(values);
    result.buffers.push_back(offsets_from_zero(values, wide_));
    result.children.push_back(std::move(child.values));
    return {result, child.any_failed};
  }

  ArrowValues enqueue(const VertexJob& job, const ArrowValues& values, Handover& device) const override {
    check_shape(values, 2, 1);
    ArrowValues result = values;
    result.children[0] = child_->enqueue(job, values.children[0], device);
    return result;
  }

  ArrowValues download(const ArrowValues& values, Handover& device) const override {
    ArrowValues copy = download_own(values, device, wide_ ? 8 : 4, 1);
    copy.children[0] = child_->download(values.children[0], device);
    return copy;
  }

  RangeReader reader(const ArrowValues& values) const override {
    return [offsets = Offsets(values, wide_), valid = Validity(values), length = values.children[0].length,
            read = child_->reader(values.children[0])](std::int64_t first, std::int64_t end,
                                                       std::vector<Path>& paths) {
      for (std::int64_t i = first; i < end; ++i) {
        check_range(offsets[i], offsets[i + 1], length);
        if (valid[i]) read(offsets[i], offsets[i + 1], paths);
      }
    };
  }

  bool has_z_inside(int lists) const override { return child_->has_z_inside(lists - 1); }

 private:
  /// The layout does not tell a polygon from a multilinestring, whose closed lines therefore count as rings.
  void keep_rings_closed(const VertexJob& job, const ArrowValues& source, const ArrowValues& result) const {
    const RangeReader before = child_->reader(source), after = child_->reader(result);
    std::vector<Path> paths;
    for (std::int64_t ring = 0; ring < source.length; ++ring) {
      paths.clear();
      before(ring, ring + 1, paths);
      if (paths.empty() || paths.front().count < 4 || !job.opens(paths.front())) continue;
      after(ring, ring + 1, paths);
      close_ring(paths.back());
    }
  }

  std::unique_ptr<Level> child_;
  bool wide_;
};

/// Its buffers are each element's type and its position in that type's child. It has no validity bitmap.
class DenseUnion : public Level {
 public:
  /// `types` lists the type of each child, as in "1,2,13". Returns null if a child is no geometry.
  static std::unique_ptr<Level> of(std::string_view types, const std::vector<ArrowField>& children) {
    auto level = std::make_unique<DenseUnion>();
    level->child_of_.fill(no_child);
    for (const ArrowField& child : children) {
      std::uint8_t type = 0;
      const auto [rest, error] = std::from_chars(types.data(), types.data() + types.size(), type);
      types.remove_prefix(std::min<std::size_t>(rest - types.data() + 1, types.size()));
      level->child_of_[type] = level->children_.size();
      if (error != std::errc() || !level->children_.emplace_back(level_of(child))) return nullptr;
    }
    return level;
  }

  Transformed transform(const VertexJob& job, const ArrowValues& values) const override {
    check_shape(values, 2, children_.size());
    std::vector<std::int64_t> first(children_.size(), std::numeric_limits<std::int64_t>::max());
    std::vector<std::int64_t> end(children_.size());
    for (std::int64_t i = 0; i < values.length; ++i) {
      const auto [child, position] = locate(values, i);
      first[child] = std::min(first[child], position);
      end[child] = std::max(end[child], position + 1);
    }
    Transformed result{{.length = values.length,
                        .buffers = {{values.buffers[0], elements<std::uint8_t>(values, 0)},
                                    {values.buffers[1], elements<std::int32_t>(values, 1)}}}};
    for (std::size_t child = 0; child < children_.size(); ++child) {
      first[child] = std::min(first[child], end[child]);
      Transformed part = children_[child]->transform(
          job, slice(values.children[child], first[child], end[child] - first[child]));
      result.values.children.push_back(std::move(part.values));
      result.any_failed |= part.any_failed;
    }
    if (std::ranges::all_of(first, std::logical_not())) return result;
    const auto positions = allocate(values.length * sizeof(std::int32_t));
    for (std::int64_t i = 0; i < values.length; ++i) {
      const auto [child, position] = locate(values, i);
      reinterpret_cast<std::int32_t*>(positions.get())[i] =
          static_cast<std::int32_t>(position - first[child]);
    }
    result.values.buffers[1] = positions;
    return result;
  }

  ArrowValues enqueue(const VertexJob& job, const ArrowValues& values, Handover& device) const override {
    check_shape(values, 2, children_.size());
    ArrowValues result = values;
    for (std::size_t child = 0; child < children_.size(); ++child) {
      result.children[child] = children_[child]->enqueue(job, values.children[child], device);
    }
    return result;
  }

  ArrowValues download(const ArrowValues& values, Handover& device) const override {
    ArrowValues copy = values;
    const std::size_t end = values.length > 0 ? values.offset + values.length : 0;
    fetch(copy.buffers[0], end, device);
    fetch(copy.buffers[1], end * sizeof(std::int32_t), device);
    for (std::size_t child = 0; child < children_.size(); ++child) {
      copy.children[child] = children_[child]->download(values.children[child], device);
    }
    return copy;
  }

  RangeReader reader(const ArrowValues& values) const override {
    std::vector<RangeReader> readers(children_.size());
    for (std::size_t i = 0; i < readers.size(); ++i) readers[i] = children_[i]->reader(values.children[i]);
    return [this, &values, readers](std::int64_t first, std::int64_t end, std::vector<Path>& paths) {
      for (std::int64_t i = first; i < end; ++i) {
        const auto [child, position] = locate(values, i);
        readers[child](position, position + 1, paths);
      }
    };
  }

 private:
  static constexpr std::size_t no_child = std::numeric_limits<std::size_t>::max();

  std::pair<std::size_t, std::int64_t> locate(const ArrowValues& values, std::int64_t i) const {
    const std::uint8_t type = elements<std::uint8_t>(values, 0)[i];
    const std::size_t child = child_of_[type];
    if (child == no_child) fail("a GeoArrow union holds the type {}, which it does not declare", type);
    const std::int64_t position = elements<std::int32_t>(values, 1)[i];
    check_range(position, position + 1, values.children[child].length);
    return {child, position};
  }

  std::vector<std::unique_ptr<Level>> children_;
  std::array<std::size_t, 256> child_of_{};
};

std::unique_ptr<Level> vertices_of(const ArrowField& field) {
  const bool interleaved = field.format.starts_with("+w:");
  std::string axes;
  for (const ArrowField& child : field.children) {
    if (child.format != "g") return nullptr;
    axes += child.name;
  }
  // Parquet and Polars rename the child of a list, and three numbers are then taken for x, y and z.
  if (field.format == "+w:2") axes = "xy";
  if (field.format == "+w:3" && axes != "xym") axes = "xyz";
  if (field.format == "+w:4") axes = "xyzm";
  const bool known = axes == "xy" || axes == "xyz" || axes == "xym" || axes == "xyzm";
  if (!known || field.format != (interleaved ? fmt::format("+w:{}", axes.size()) : "+s") ||
      field.children.size() != (interleaved ? 1 : axes.size())) {
    return nullptr;
  }
  return std::make_unique<Vertices>(axes, interleaved);
}

std::unique_ptr<Level> level_of(const ArrowField& field) {
  if (field.format.starts_with("+ud:")) return DenseUnion::of(field.format.substr(4), field.children);
  if (field.format != "+l" && field.format != "+L") return vertices_of(field);
  std::unique_ptr<Level> child = field.children.size() == 1 ? level_of(field.children[0]) : nullptr;
  return child ? std::make_unique<List>(std::move(child), field.format == "+L") : nullptr;
}

}  // namespace

std::unique_ptr<Encoding> native_encoding(const ArrowField& field) { return level_of(field); }

}  // namespace warpsmith::geometry
