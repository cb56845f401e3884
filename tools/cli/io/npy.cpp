#include "tools/cli/io/npy.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <numeric>
#include <span>

#include "base/fail.h"
#include "tools/cli/io/cells.h"
#include "tools/cli/io/names.h"
#include "tools/cli/io/table.h"

namespace warpsmith::cli::io {
namespace {

static_assert(std::endian::native == std::endian::little);

using Shape = std::vector<std::uint64_t>;
using Convert = double (*)(const char* bytes, bool big_endian);

template <class Number>
double convert(const char* bytes, bool big_endian) {
  std::array<char, sizeof(Number)> copy;
  std::memcpy(copy.data(), bytes, copy.size());
  if (big_endian) std::ranges::reverse(copy);
  return static_cast<double>(std::bit_cast<Number>(copy));
}

struct ElementType {
  std::string_view code;
  Convert convert;

  std::size_t size() const { return code[1] - '0'; }
};

constexpr std::array<ElementType, 10> element_types = {{{"f8", convert<double>},
                                                        {"f4", convert<float>},
                                                        {"i1", convert<std::int8_t>},
                                                        {"i2", convert<std::int16_t>},
                                                        {"i4", convert<std::int32_t>},
                                                        {"i8", convert<std::int64_t>},
                                                        {"u1", convert<std::uint8_t>},
                                                        {"u2", convert<std::uint16_t>},
                                                        {"u4", convert<std::uint32_t>},
                                                        {"u8", convert<std::uint64_t>}}};

struct Header {
  std::size_t size = 0;
  ElementType type;
  bool big_endian = false, fortran_order = false;
  Shape shape;
  /// The product of all axes but the last, and the last.
  std::uint64_t rows = 1, width = 0;
};

/// What follows a key of the header's dictionary.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  const std::size_t value =
      colon == std::string_view::npos ? colon : dictionary.find_first_not_of(' ', colon + 1);
  return value == std::string_view::npos ? "" : dictionary.substr(value);
}

std::optional<Shape> parse_shape(std::string_view text) {
  const std::size_t close = text.find(')');
  if (!text.starts_with('(') || close == std::string_view::npos) return {};
  Shape shape;
  CellCursor cursor(text.substr(1, close - 1), ',');
  for (Cell cell; cursor.next(cell) && !cell.text.empty();) {
    const char *const begin = cell.text.data(), *const end = begin + cell.text.size();
    if (std::from_chars(begin, end, shape.emplace_back()).ec != std::errc()) return {};
  }
  return shape;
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
  const std::optional<Shape> shape = parse_shape(value_of(dictionary, "shape"));
  if (type.size() < 5 || !shape || !(order.starts_with("True") || order.starts_with("False")))
    throw damaged();
  if (type[0] == '[') fail("{} holds records; save the coordinates as a plain (N, 2) array", input.name());
  const std::string_view code = type.substr(2, type.find(type[0], 2) - 2);
  const auto known = std::ranges::find(element_types, code, &ElementType::code);
  if (known == element_types.end()) {
    fail("{} holds elements of type {}, not float64, float32 or integers", input.name(), excerpt(code));
  }
  header.type = *known;
  header.big_endian = type[1] == '>';
  header.shape = *shape;
  header.fortran_order = order.starts_with("True") && shape->size() > 1;
  header.width = shape->empty() ? 0 : shape->back();
  for (std::size_t axis = 0; axis + 1 < shape->size(); ++axis) {
    if (__builtin_mul_overflow(header.rows, (*shape)[axis], &header.rows)) throw damaged();
  }
  input.consume(header.size);
  return header;
}

/// Padded to a length that does not depend on the number of rows, so that it can be written again.
std::string format_header(const Shape& shape) {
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

void write_doubles(Output& output, std::span<const double> values) {
  output.write({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

/// Writes the coordinates alone.
class PointArrayWriter final : public PointWriter {
 public:
  /// Without a shape, the header is completed at the end.
  PointArrayWriter(Output& output, int dimensions, const std::optional<Shape>& shape)
      : output_(output), dimensions_(dimensions), counting_(!shape) {
    output_.write(format_header(shape.value_or(Shape{0, dimensions_})));
  }

  void write(const Points& /*before*/, const Points& after) override {
    values_.resize(after.count * dimensions_);
    for (std::size_t axis = 0; axis < dimensions_; ++axis) {
      for (std::size_t row = 0; row < after.count; ++row)
        values_[row * dimensions_ + axis] = after.columns[axis][row];
    }
    write_doubles(output_, values_);
    rows_ += after.count;
  }

  void finish() override {
    if (counting_) output_.overwrite_start(format_header({rows_, dimensions_}));
  }

 private:
  Output& output_;
  std::size_t dimensions_;
  bool counting_;
  std::uint64_t rows_ = 0;
  std::vector<double> values_;
};

class NpyReader final : public PointReader {
 public:
  NpyReader(std::unique_ptr<Input> input, const ReadOptions& options)
      : input_(std::move(input)), header_(read_header(*input_)) {
    const std::string& name = input_->name();
    const ColumnChoice choice(options.columns);
    if (choice.has_names()) fail("the columns of {} have no names: give --columns their positions", name);
    columns_ = *choice.resolve({});
    if (header_.width < 2 || header_.width > (choice.empty() ? 4 : widest_row)) {
      fail(
          "{} has shape {}, but the last axis must hold the 2 to 4 coordinates: transpose it, or give "
          "--columns",
          name, describe(header_.shape));
    }
    if (choice.empty()) {
      columns_.resize(header_.width);
      std::iota(columns_.begin(), columns_.end(), 0);
    }
    if (const std::size_t last = std::ranges::max(columns_); last >= header_.width) {
      fail("{} has shape {}, so it has no column {}", name, describe(header_.shape), last + 1);
    }
    if (header_.fortran_order && (header_.shape.size() > 2 || !input_->size())) {
      fail(
          "{} is in Fortran order, which is read only from a file of two axes: save "
          "numpy.ascontiguousarray(a)",
          name);
    }
    if (input_->size() && (*input_->size() - header_.size) / row_bytes() < header_.rows) refuse_as_short();
  }

  int dimensions() const override { return static_cast<int>(columns_.size()); }
  bool finished() const override { return first_row_ + count_ == header_.rows; }
  bool is_npy() const override { return true; }
  const Input& input() const override { return *input_; }
  std::string locate(std::size_t index) const override { return fmt::format("index {}", first_row_ + index); }

  bool read(Points& points) override {
    first_row_ += count_;
    count_ = std::min({header_.rows - first_row_, batch_size, most_values / header_.width});
    if (count_ == 0) return false;
    values_.resize(count_ * header_.width);
    header_.fortran_order ? read_columns() : read_rows();
    for (std::size_t axis = 0; axis < columns_.size(); ++axis) {
      for (std::size_t row = 0; row < count_; ++row) {
        points.columns[axis][row] = values_[row * header_.width + columns_[axis]];
      }
    }
    points.count = count_;
    return true;
  }

  std::unique_ptr<PointWriter> writer(Output& output, const WriteOptions& options) const override {
    if (!options.names.empty()) fail("--rename needs a table with a header");
    if (!options.npy) return write_rows(output, options.dimensions, options.separator);
    if (options.dimensions == dimensions()) return std::make_unique<Writer>(*this, output);
    if (header_.width > 2) fail("the result has a z, so --columns must name a column for it");
    Shape shape = header_.shape;
    shape.back() = options.dimensions;
    return std::make_unique<PointArrayWriter>(output, options.dimensions, shape);
  }

 private:
  static constexpr std::uint64_t widest_row = 1 << 12, most_values = 1 << 19;

  /// Keeps the shape and the other columns.
  class Writer final : public PointWriter {
   public:
    Writer(const NpyReader& reader, Output& output) : reader_(reader), output_(output) {
      output_.write(format_header(reader.header_.shape));
    }

    void write(const Points& /*before*/, const Points& after) override {
      values_ = reader_.values_;
      for (std::size_t axis = 0; axis < reader_.columns_.size(); ++axis) {
        for (std::size_t row = 0; row < after.count; ++row) {
          values_[row * reader_.header_.width + reader_.columns_[axis]] = after.columns[axis][row];
        }
      }
      write_doubles(output_, values_);
    }

   private:
    const NpyReader& reader_;
    Output& output_;
    std::vector<double> values_;
  };

  std::size_t row_bytes() const { return header_.width * header_.type.size(); }
  double element(std::span<const char> bytes, std::size_t index) const {
    return header_.type.convert(&bytes[index * header_.type.size()], header_.big_endian);
  }
  [[noreturn]] void refuse_as_short() const {
    fail("{} is cut short: its header promises shape {}", input_->name(), describe(header_.shape));
  }

  void read_rows() {
    const std::size_t size = count_ * row_bytes();
    const std::string_view bytes = input_->peek(size);
    if (bytes.size() < size) refuse_as_short();
    for (std::size_t index = 0; index < values_.size(); ++index) values_[index] = element(bytes, index);
    input_->consume(size);
  }

  void read_columns() {
    std::vector<char> bytes(count_ * header_.type.size());
    for (std::size_t column = 0; column < header_.width; ++column) {
      const std::uint64_t offset = header_.size + (column * header_.rows + first_row_) * header_.type.size();
      if (!input_->read_at(offset, bytes.data(), bytes.size())) refuse_as_short();
      for (std::size_t row = 0; row < count_; ++row)
        values_[row * header_.width + column] = element(bytes, row);
    }
  }

  std::unique_ptr<Input> input_;
  Header header_;
  std::vector<std::size_t> columns_;
  /// The batch: its place in the array, and all its columns, row by row.
  std::uint64_t first_row_ = 0, count_ = 0;
  std::vector<double> values_;
};

}  // namespace

std::unique_ptr<PointReader> read_npy(std::unique_ptr<Input> input, const ReadOptions& options) {
  return std::make_unique<NpyReader>(std::move(input), options);
}

std::unique_ptr<PointWriter> write_npy(Output& output, int dimensions) {
  if (!output.is_regular_file()) fail("text can become .npy only in a file: give -o NAME.npy");
  return std::make_unique<PointArrayWriter>(output, dimensions, std::nullopt);
}

}  // namespace warpsmith::cli::io
