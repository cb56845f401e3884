// NumPy's .npy format, versions 1 to 3.
#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "base/fail.h"
#include "tools/cli/io/cells.h"
#include "tools/cli/io/formats.h"
#include "tools/cli/io/names.h"
#include "tools/cli/io/number.h"

namespace warpsmith::cli::io {
namespace {

static_assert(std::endian::native == std::endian::little);

using Shape = std::vector<std::uint64_t>;
/// Returns false where a double would round the element.
using Convert = bool (*)(const char* bytes, bool big_endian, double& value);

template <class Element>
bool convert(const char* bytes, bool big_endian, double& value) {
  std::array<char, sizeof(Element)> copy;
  std::memcpy(copy.data(), bytes, copy.size());
  if (big_endian) std::ranges::reverse(copy);
  const auto element = std::bit_cast<Element>(copy);
  value = static_cast<double>(element);
  return std::is_floating_point_v<Element> || static_cast<long double>(element) == value;
}

/// By NumPy's code for the type, as in "f8".
Convert converter(std::string_view code) {
  constexpr std::array converters = {convert<double>,       convert<float>,         convert<std::int8_t>,
                                     convert<std::int16_t>, convert<std::int32_t>,  convert<std::int64_t>,
                                     convert<std::uint8_t>, convert<std::uint16_t>, convert<std::uint32_t>,
                                     convert<std::uint64_t>};
  constexpr std::string_view codes = "f8 f4 i1 i2 i4 i8 u1 u2 u4 u8";
  return is_one_of(code, codes) && codes.find(code) < codes.size() ? converters[codes.find(code) / 3]
                                                                   : nullptr;
}

struct Header {
  std::size_t size = 0, element_size = 0;
  Convert convert = nullptr;
  bool big_endian = false, fortran_order = false;
  Shape shape;
  /// The product of all axes but the last, and the last.
  std::uint64_t rows = 1, width = 0;
};

/// What follows a key of the header's dictionary.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  return dictionary.substr(std::min(dictionary.find_first_not_of(": ", colon), dictionary.size()));
}

std::string describe(const Shape& shape) {
  std::string text;
  for (const std::uint64_t extent : shape) text += fmt::format("{}{}", text.empty() ? "" : ", ", extent);
  return '(' + text + (shape.size() == 1 ? ",)" : ")");
}

Header read_header(Input& input) {
  const auto damaged = [&] { return InvalidInput(input.name() + " has a damaged .npy header"); };
  constexpr std::size_t version_at = 6, length_at = 8, longest_header = 1 << 16;
  const std::string_view start = input.peek(length_at + 4);
  if (start.size() < length_at + 4) throw damaged();
  const int version = static_cast<unsigned char>(start[version_at]);
  if (version < 1 || version > 3)
    fail<Unsupported>("{} is in .npy format {}; 1 to 3 are known", input.name(), version);
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, start.data() + length_at, length_bytes);

  Header header = {.size = length_at + length_bytes + length};
  if (length > longest_header || input.peek(header.size).size() < header.size) throw damaged();
  const std::string_view dictionary = input.peek(header.size).substr(header.size - length, length);
  const std::string_view type = value_of(dictionary, "descr"), order = value_of(dictionary, "fortran_order");
  const std::string_view shape = value_of(dictionary, "shape");
  if (type.size() < 5 || !shape.starts_with('(') ||
      !(order.starts_with("True") || order.starts_with("False")))
    throw damaged();
  if (type[0] == '[') fail("{} holds records; save the coordinates as a plain (N, 2) array", input.name());
  const std::string_view code = type.substr(2, type.find(type[0], 2) - 2);
  header.convert = converter(code);
  if (!header.convert) {
    fail("{} holds elements of type {}, not float64, float32 or integers", input.name(), excerpt(code));
  }
  header.element_size = code[1] - '0';
  header.big_endian = type[1] == '>';
  for (const std::string_view extent : cells_of(shape.substr(1, shape.find(')') - 1), ',')) {
    if (extent.empty()) break;
    if (!header.shape.empty() && __builtin_mul_overflow(header.rows, header.width, &header.rows))
      throw damaged();
    if (std::from_chars(extent.begin(), extent.end(), header.width).ec != std::errc()) throw damaged();
    header.shape.push_back(header.width);
  }
  header.fortran_order = order.starts_with("True") && header.shape.size() > 1;
  input.consume(header.size);
  return header;
}

class Array final : public PointFile {
 public:
  Array(std::unique_ptr<Input> input, const ReadOptions& options)
      : PointFile(std::move(input)), header_(read_header(*input_)), job_(options.job) {
    const bool chosen = !options.columns.empty();
    const std::optional<Columns> columns = chosen ? resolve_columns(options.columns) : Columns{0, 1, 2, 3};
    if (!columns) refuse("has columns without names: give --columns their positions");
    if (header_.width < 2 || header_.width > (chosen ? widest_row : 4)) {
      refuse("must hold the 2 to 4 coordinates on its last axis: transpose it, or give --columns");
    }
    columns_ = *columns;
    for (std::size_t& column : columns_) {
      if (column < header_.width || column == absent) continue;
      if (chosen) refuse(fmt::format("has no column {}", column + 1));
      column = absent;
    }
    if (header_.fortran_order && (header_.shape.size() > 2 || !input_->size())) {
      refuse(
          "is in Fortran order, which is read only from a file of two axes: save numpy.ascontiguousarray(a)");
    }
    const std::size_t row_size = header_.width * header_.element_size;
    if (input_->size() && (*input_->size() - header_.size) / row_size < header_.rows) refuse("is cut short");
  }

  bool is_npy() const override { return true; }
  std::string locate(std::size_t index) const override { return fmt::format("index {}", first_row_ + index); }

  bool read(Points& points) override {
    const std::size_t width = header_.width;
    first_row_ += count_;
    points.count = count_ = std::min({header_.rows - first_row_, batch_size, most_values / width});
    finished_ = first_row_ + count_ == header_.rows;
    values_.resize(count_ * width);
    if (!header_.fortran_order) read_elements(values_.size(), 0, 1);
    for (std::size_t column = 0; header_.fortran_order && column < width; ++column) {
      input_->seek(header_.size + (column * header_.rows + first_row_) * header_.element_size);
      read_elements(count_, column, width);
    }
    if (finished_ && !input_->peek(1).empty())
      refuse("is followed by more, such as a second array: save each alone");
    for (int axis = 0; axis < 4; ++axis) {
      for (std::size_t row = 0; has(axis) && row < count_; ++row) {
        points.columns[axis][row] = values_[row * width + columns_[axis]];
      }
    }
    if (job_.moves_points) fill_gaps(points);
    return count_ > 0;
  }

  std::vector<std::string> notes() const override {
    std::vector<std::string> notes;
    if (lacking_[2] > 0 && job_.heights == Expectations::Need::needed)
      notes.push_back(fmt::format("rows without a height were transformed at height 0: {}", lacking_[2]));
    if (lacking_[3] > 0 && job_.times == Expectations::Need::needed)
      notes.push_back(fmt::format("rows without a time were transformed without one: {}", lacking_[3]));
    return notes;
  }

  void write_head() override {
    if (!options_.names.empty()) fail("--rename needs a table with a header");
    if (options_.add_z && header_.width > 2)
      fail("the result has a z, so --columns must name a column for it");
    Shape shape = header_.shape;
    shape.back() += options_.add_z;
    if (options_.npy) output_->write(npy_header(shape));
  }

  /// Keeps the shape and the other columns.
  void write(const Points& /*before*/, const Points& after) override {
    const std::size_t width = header_.width + options_.add_z;
    const Columns columns = options_.add_z ? Columns{0, 1, 2, absent} : columns_;
    const std::string_view bytes = scatter(after, columns, width, values_);
    for (const auto& [position, value] : kept_) values_[position] = value;
    if (options_.npy) return output_->write(bytes);
    output_->write_rows(after.count, [&](std::size_t begin, std::size_t end, std::string& text) {
      text.resize((end - begin) * width * (longest_number + 1));
      char* next = text.data();
      for (std::size_t row = begin; row < end; ++row) {
        for (std::size_t column = 0; column < width; ++column) {
          next = write_number(next, values_[row * width + column]);
          *next++ = column + 1 < width ? options_.separator : '\n';
        }
      }
      text.resize(next - text.data());
    });
  }

 private:
  static constexpr std::uint64_t widest_row = 1 << 12, most_values = 1 << 19;

  [[noreturn]] void refuse(std::string_view reason) const {
    fail("{}: the array of shape {} {}", input_->name(), describe(header_.shape), reason);
  }

  /// A z or t of NaN does not cost a point its x and y, nor does a missing point cost its row the z and t.
  void fill_gaps(Points& points) {
    kept_.clear();
    for (int axis = 2; axis < 4; ++axis) {
      for (std::size_t row = 0; has(axis) && row < count_; ++row) {
        double& value = points.columns[axis][row];
        const bool no_point = std::isnan(points.columns[0][row]) || std::isnan(points.columns[1][row]);
        if (!no_point && !std::isnan(value)) continue;
        if (axis == 3 || !job_.to_geocentric) kept_.emplace_back(row * header_.width + columns_[axis], value);
        if (no_point) continue;
        if (axis == 2 && job_.from_geocentric)
          refuse(fmt::format("lacks the geocentric z at {}", locate(row)));
        value = missing_values[axis];
        ++lacking_[axis];
      }
    }
  }

  /// Reads the next elements into every `stride`th value, from `first` on.
  void read_elements(std::size_t count, std::size_t first, std::size_t stride) {
    const std::size_t size = header_.element_size;
    const std::string_view bytes = input_->peek(count * size);
    if (bytes.size() < count * size) refuse("is cut short");
    for (std::size_t index = 0, value = first; index < count; ++index, value += stride) {
      if (header_.convert(&bytes[index * size], header_.big_endian, values_[value])) continue;
      refuse(
          fmt::format("has an integer that float64 would round, at {} in column {}: keep that column apart",
                      locate(value / header_.width), value % header_.width + 1));
    }
    input_->consume(count * size);
  }

  Header header_;
  Expectations job_;
  /// The batch: its place in the array, and all its columns, row by row.
  std::uint64_t first_row_ = 0, count_ = 0;
  std::vector<double> values_;
  /// The positions among those that the result leaves alone, with their values.
  std::vector<std::pair<std::size_t, double>> kept_;
  /// For each axis, how many points have lacked it.
  std::array<std::uint64_t, 4> lacking_ = {};
};

}  // namespace

std::unique_ptr<PointFile> read_npy(std::unique_ptr<Input> input, const ReadOptions& options) {
  return std::make_unique<Array>(std::move(input), options);
}

std::string npy_header(const Shape& shape) {
  constexpr std::size_t prefix = 10, alignment = 64, longest_extent = 22, fixed_text = 64;
  std::string dictionary =
      fmt::format("{{'descr': '<f8', 'fortran_order': False, 'shape': {}, }}", describe(shape));
  const std::size_t size =
      (fixed_text + shape.size() * longest_extent + prefix + alignment) / alignment * alignment;
  dictionary.resize(size - prefix - 1, ' ');
  const std::size_t length = size - prefix;
  return std::string(npy_signature) + '\1' + '\0' + static_cast<char>(length & 0xFF) +
         static_cast<char>(length >> 8) + dictionary + '\n';
}

std::string_view scatter(const Points& points, const Columns& columns, std::size_t width,
                         std::vector<double>& rows) {
  rows.resize(points.count * width);
  for (std::size_t axis = 0; axis < columns.size(); ++axis) {
    for (std::size_t row = 0; columns[axis] < width && row < points.count; ++row) {
      rows[row * width + columns[axis]] = points.columns[axis][row];
    }
  }
  return {reinterpret_cast<const char*>(rows.data()), rows.size() * sizeof(double)};
}

}  // namespace warpsmith::cli::io
