// Arrays of WKB. The bytes are copied a stretch at a time. While a stretch is in the cache, its vertices are
// gathered into a block, transformed, and put back where they were.
#include <algorithm>
#include <atomic>

#include "geometry/buffers.h"
#include "geometry/encoding.h"
#include "geometry/labels.h"
#include "geometry/wkb.h"

namespace warpsmith::geometry {
namespace {

using Bytes = std::span<const std::byte>;

void copy_bytes(Bytes from, const std::byte* to) { std::ranges::copy(from, const_cast<std::byte*>(to)); }

/// Binary and large binary, whose rows follow each other in one buffer.
template <bool wide>
class OffsetRows {
 public:
  explicit OffsetRows(const ArrowValues& values) : values_(values), offsets_(checked_offsets(values)) {
    data_ = static_cast<const std::byte*>(values.buffers[2].get());
    first_ = offsets_[0];
    last_ = offsets_[values.length];
    if (first_ < 0 || last_ < first_ || (last_ > first_ && !data_)) refuse_offsets();
  }

  Bytes operator[](std::size_t row) const { return between(row, row + 1); }

  std::size_t bytes() const { return last_ - first_; }

  /// An array of the same rows, whose bytes are yet to be copied.
  ArrowValues blank_copy() const {
    ArrowValues result = with_validity_of(values_);
    result.buffers.push_back(offsets_from_zero(values_, wide));
    result.buffers.push_back(allocate(bytes()));
    return result;
  }

  void copy_to(const OffsetRows& blank, std::size_t first, std::size_t end) const {
    const Bytes stretch = between(first, end);
    copy_bytes(stretch, blank.between(first, end).data());
  }

 private:
  static Offsets checked_offsets(const ArrowValues& values) {
    check_shape(values, 3, 0);
    return {values, wide};
  }

  [[noreturn]] static void refuse_offsets() { fail("the offsets of the binary array are not in order"); }

  Bytes between(std::size_t first, std::size_t end) const {
    const std::int64_t from = offsets_[first], to = offsets_[end];
    if (from < first_ || to < from || to > last_) refuse_offsets();
    return {data_ + from, data_ + to};
  }

  const ArrowValues& values_;
  Offsets offsets_;
  const std::byte* data_;
  std::int64_t first_, last_;
};

/// Binary views. After the validity and the views come any number of buffers of bytes, and then their sizes.
/// Rows may share their bytes and leave others unused, so a copy lays them out anew.
class ViewRows {
 public:
  explicit ViewRows(const ArrowValues& values) : values_(values) { check_shape(values, 3, 0); }

  Bytes operator[](std::size_t row) const {
    const View& view = elements<View>(values_, 1)[row];
    if (view.size <= View::most_inline) return {view.prefix.data(), view.size};
    const auto* sizes = static_cast<const std::int64_t*>(values_.buffers.back().get());
    if (view.buffer >= values_.buffers.size() - 3 ||
        std::int64_t{view.offset} + view.size > sizes[view.buffer]) {
      fail("a binary view points outside its buffers");
    }
    return {static_cast<const std::byte*>(values_.buffers[2 + view.buffer].get()) + view.offset, view.size};
  }

  std::size_t bytes() const {
    const Validity valid(values_);
    std::size_t total = 0;
    for (std::int64_t row = 0; row < values_.length; ++row) {
      if (valid[row]) total += elements<View>(values_, 1)[row].size;
    }
    return total;
  }

  ArrowValues blank_copy() const {
    ArrowValues result = with_validity_of(values_);
    auto* views = reinterpret_cast<View*>(add_buffer(result, values_.length * sizeof(View)));
    const Validity valid(values_);
    std::vector<std::int64_t> sizes = {0};
    for (std::int64_t row = 0; row < values_.length; ++row) {
      View& view = views[row] = valid[row] ? elements<View>(values_, 1)[row] : View{};
      if (view.size <= View::most_inline) continue;
      if (sizes.back() + view.size > std::numeric_limits<std::int32_t>::max()) sizes.push_back(0);
      view.buffer = sizes.size() - 1;
      view.offset = std::exchange(sizes.back(), sizes.back() + view.size);
    }
    for (const std::int64_t size : sizes) add_buffer(result, size);
    const Bytes listed = std::as_bytes(std::span(sizes));
    copy_bytes(listed, add_buffer(result, listed.size()));
    return result;
  }

  void copy_to(const ViewRows& blank, std::size_t first, std::size_t end) const {
    for (std::size_t row = first; row < end; ++row) {
      if (const Bytes to = blank[row]; to.size() > View::most_inline) copy_bytes((*this)[row], to.data());
    }
  }

 private:
  struct View {
    /// A value of up to so many bytes stands in the view itself, from the prefix on.
    static constexpr std::uint32_t most_inline = 12;
    std::uint32_t size;
    std::array<std::byte, 4> prefix;
    std::uint32_t buffer, offset;
  };

  static std::byte* add_buffer(ArrowValues& values, std::size_t bytes) {
    const auto buffer = allocate(bytes);
    values.buffers.push_back(buffer);
    return buffer.get();
  }

  const ArrowValues& values_;
};

/// Vertices of two or three numbers on their way through the job.
template <std::size_t axes>
class Block {
 public:
  Block(const VertexJob& job, std::size_t total)
      : job_(job), total_(total), capacity_(std::min(job.block_size(), total + 1)) {}

  [[gnu::always_inline]] void add(const Path& path) {
    for (std::size_t done = 0; done < path.count;) {
      if (size_ == before_.size()) make_room();
      const std::size_t count = std::min(path.count - done, before_.size() - size_);
      const Place place = {const_cast<std::byte*>(path.x) + done * path.stride, count,
                           static_cast<std::uint32_t>(path.stride), path.swapped};
      places_[place_count_++] = place;
      copy(place, place.first, place.stride, reinterpret_cast<std::byte*>(&before_[size_]), sizeof(Numbers));
      size_ += count;
      done += count;
    }
  }

  /// Returns whether any vertex has failed so far.
  bool flush() {
    const std::vector<Numbers>& after = axes == 2 ? before_ : after_;
    any_failed_ |= job_.run(columns_of(before_), columns_of(after), size_, total_);
    const auto* next = reinterpret_cast<const std::byte*>(after.data());
    for (const Place place : std::span(places_).first(place_count_)) {
      copy(place, next, sizeof(Numbers), place.first, place.stride);
      next += place.count * sizeof(Numbers);
    }
    size_ = place_count_ = 0;
    return any_failed_;
  }

 private:
  using Numbers = std::array<double, axes>;
  struct Place {
    std::byte* first;
    std::size_t count;
    std::uint32_t stride;
    bool swapped;
  };

  /// Between a place and the block, either way.
  [[gnu::always_inline]] static void copy(Place place, const std::byte* from, std::size_t from_stride,
                                          std::byte* to, std::size_t to_stride) {
    if (place.swapped) {
      for (std::size_t i = 0; i < place.count; ++i) {
        for (std::size_t at = 0; at < sizeof(Numbers); at += sizeof(double)) {
          copy_number<double>(from + i * from_stride + at, to + i * to_stride + at, true);
        }
      }
    } else if (from_stride == to_stride) {
      std::memcpy(to, from, place.count * sizeof(Numbers));
    } else {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < place.count; ++i)
        std::memcpy(to + i * to_stride, from + i * from_stride, sizeof(Numbers));
    }
  }

  static PointColumns columns_of(const std::vector<Numbers>& vertices) {
    const auto column = [&](int axis) {
      return Column::of(reinterpret_cast<const double*>(vertices.data()) + axis, sizeof(Numbers));
    };
    return {column(0), column(1), axes == 3 ? std::optional(column(2)) : std::nullopt};
  }

  [[gnu::noinline]] void make_room() {
    if (size_ > 0) return void(flush());
    before_.resize(capacity_);
    if (axes > 2) after_.resize(capacity_);
    places_.resize(capacity_);
  }

  const VertexJob& job_;
  std::size_t total_, capacity_, size_ = 0, place_count_ = 0;
  /// Flat vertices are transformed in place.
  std::vector<Numbers> before_, after_;
  std::vector<Place> places_;
  bool any_failed_ = false;
};

/// The visitor that transforms WKB where it lies.
class Rewriter {
 public:
  Rewriter(const VertexJob& job, std::size_t total)
      : job_(job), uses_z_(job.uses_z()), flat_(job, total), with_z_(job, total) {}

  /// The next value's point stands for so many, which lie `stride` bytes apart.
  void repeat(std::size_t count, std::size_t stride) {
    repeats_ = count;
    stride_ = stride;
  }

  [[gnu::always_inline]] void path(Path path) {
    if (repeats_ > 1) {
      path.count = repeats_;
      path.stride = stride_;
    }
    if (!path.z || !uses_z_) return flat_.add(path);
    if (path.ring && job_.opens(path)) opened_.push_back(path);
    with_z_.add(path);
  }

  void srid(const std::byte* bytes, bool swapped) {
    if (const auto found = load<std::int32_t>(bytes, swapped); found != checked_srid_) {
      if (const std::string conflict = srid_conflict(job_, found); !conflict.empty()) throw BadWkb(conflict);
      new_srid_ = target_srid(job_);
      checked_srid_ = found;
    }
    copy_number<std::int32_t>(&new_srid_, const_cast<std::byte*>(bytes), swapped);
  }

  /// Returns whether any vertex failed.
  bool finish() {
    const bool flat_failed = flat_.flush(), others_failed = with_z_.flush();
    for (const Path& ring : opened_) close_ring(ring);
    return flat_failed || others_failed;
  }

 private:
  const VertexJob& job_;
  bool uses_z_;
  std::size_t repeats_ = 1, stride_ = 0;
  Block<2> flat_;
  Block<3> with_z_;
  std::vector<Path> opened_;
  std::optional<std::int32_t> checked_srid_;
  std::int32_t new_srid_ = 0;
};

struct PathCollector {
  [[gnu::always_inline]] void path(const Path& path) const { paths.emplace_back() = path; }
  void srid(const std::byte* /*bytes*/, bool /*swapped*/) const {}

  std::vector<Path>& paths;
};

template <class Rows>
class WkbEncoding : public Encoding {
 public:
  Transformed transform(const VertexJob& job, const ArrowValues& values) const override {
    constexpr std::size_t stretch_bytes = 1 << 14;
    const Rows source(values);
    const ArrowValues result = source.blank_copy();
    const Rows copy(result);
    const Validity valid(result);
    // Only walking would tell the number of vertices, and there are no more than this.
    const std::size_t bytes = source.bytes(), vertices = bytes / (2 * sizeof(double));
    const std::size_t stretch = stretch_bytes * values.length / (bytes + 1) + 1;
    std::atomic<bool> any_failed = false;
    job.in_parallel(values.length, vertices, [&](std::size_t row, std::size_t end) {
      Rewriter rewriter(job, vertices);
      while (row < end) {
        const std::size_t stop = std::min(end, row + stretch);
        source.copy_to(copy, row, stop);
        while (row < stop) row = valid[row] ? walk(job, copy, valid, row, stop, rewriter) : row + 1;
      }
      if (rewriter.finish()) any_failed = true;
    });
    return {result, any_failed};
  }

  PathReader paths(const ArrowValues& values) const override {
    return [rows = Rows(values), valid = Validity(values)](std::size_t row, std::vector<Path>& paths) {
      PathCollector collector{paths};
      if (valid[row]) WkbWalker<PathCollector>::walk(rows[row], collector);
    };
  }

 private:
  /// Takes one row, or a run of points that are laid out alike, and returns the row after.
  static std::size_t walk(const VertexJob& job, const Rows& rows, Validity valid, std::size_t row,
                          std::size_t stop, Rewriter& rewriter) {
    using Walker = WkbWalker<Rewriter>;
    const Bytes value = rows[row];
    std::size_t end = row + 1;
    if (Walker::is_bare_point(value)) {
      for (const std::byte* place = value.data() + value.size(); end < stop && valid[end]; ++end) {
        const Bytes next = rows[end];
        if (next.data() != place || next.size() != value.size()) break;
        if (std::memcmp(place, value.data(), Walker::header_bytes) != 0) break;
        place += value.size();
      }
    }
    try {
      rewriter.repeat(end - row, value.size());
      Walker::walk(value, rewriter);
      return end;
    } catch (const BadWkb& error) {
      fail("row {}: {}", job.options().first_row + row, error.what());
    }
  }
};

}  // namespace

std::unique_ptr<Encoding> wkb_encoding(const ArrowField& field) {
  if (field.format == "z") return std::make_unique<WkbEncoding<OffsetRows<false>>>();
  if (field.format == "Z") return std::make_unique<WkbEncoding<OffsetRows<true>>>();
  if (field.format == "vz") return std::make_unique<WkbEncoding<ViewRows>>();
  return nullptr;
}

}  // namespace warpsmith::geometry
