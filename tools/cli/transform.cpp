// `warpsmith transform`: streams the points of a table or a .npy file through a transformation.
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "base/fail.h"
#include "tools/cli/io/cells.h"
#include "tools/cli/io/points.h"
#include "tools/cli/job.h"
#include "tools/cli/transform_report.h"
#include "warpsmith/definitions.h"
#include "warpsmith/device.h"
#include "warpsmith/operations.h"

namespace warpsmith::cli {
namespace {

struct Arguments {
  Job job;
  io::ReadOptions read;
  std::string input, output, rename;
  std::string backend = "auto", format = "auto";
  bool verbose = false;
};

/// PROJ's name for the unit of length of one of a CRS's axes, or nothing if it has no name.
std::string unit_of(const std::string& crs, int axis) {
  const std::string text = write_crs(crs, {.kind = Notation::Kind::proj_5}).value_or("") + ' ';
  const std::string_view key = axis < 2 || text.starts_with("+proj=geocent") ? "+units=" : "+vunits=";
  const std::size_t found = text.find(key), start = found + key.size();
  if (found == std::string::npos) return axis < 2 ? "" : "m";
  return text.substr(start, text.find(' ', start) - start);
}

io::Expectations expectations_of(const Job& job, const Transformer& transformer,
                                 const Description& description) {
  using Need = io::Expectations::Need;
  const EndInfo& input = description.input;
  io::Expectations expected = {.moves_points = true,
                               .east_first = !job.authority_axes() && !input.latitude_first,
                               .area = transformer.area_of_use(job.options().direction)};
  if (input.kind != EndInfo::Kind::unknown) expected.angular = input.turn == 360;
  if (input.kind == EndInfo::Kind::geographic) expected.latitude_axis = input.latitude_first ? 0 : 1;
  expected.to_geocentric = description.output.kind == EndInfo::Kind::geocentric;
  // A pipeline's Helmert step may just as well shift points in a plane.
  if (!job.is_pipeline()) {
    expected.from_geocentric = input.kind == EndInfo::Kind::geocentric;
    expected.unit_of = [crs = job.input_crs()](int axis) { return unit_of(crs, axis); };
  }
  // A datum shift between 2-D CRSs reads z too, but only a column that is called z is meant for it.
  if (description.reads_z && job.is_pipeline()) expected.heights = Need::optional;
  if (description.changes_z || input.kind == EndInfo::Kind::geocentric) expected.heights = Need::needed;
  if (description.reads_t || description.changes_t) {
    expected.times = job.options().epoch ? Need::optional : Need::needed;
  }
  return expected;
}

io::WriteOptions write_options(const Arguments& arguments, const io::PointFile& file,
                               const io::Output& output, const Description& job) {
  io::WriteOptions options;
  const std::string& path = arguments.output;
  const bool text_name = path.ends_with(".csv") || path.ends_with(".tsv") || path.ends_with(".txt");
  options.npy = arguments.format == "auto"
                    ? path.ends_with(".npy") || (file.is_npy() && !text_name && !output.is_terminal())
                    : arguments.format == "npy";
  options.separator = path.ends_with(".csv") ? ',' : path.ends_with(".tsv") ? '\t' : ' ';
  options.add_z = !file.has(2) && job.output.kind == EndInfo::Kind::geocentric;
  if (arguments.rename.empty()) return options;
  for (const std::string_view name : io::cells_of(arguments.rename, ',')) options.names.emplace_back(name);
  if (const int dimensions = file.dimensions() + options.add_z; std::ssize(options.names) > dimensions) {
    fail("--rename has {} names for {} coordinates", options.names.size(), dimensions);
  }
  return options;
}

/// Gives --epoch to the points that have no time, and refuses a time in another unit than years. A column
/// that the user has named may count years from anywhere.
void check_times(io::Points& points, const io::PointFile& file, const Arguments& arguments) {
  const double earliest = arguments.read.columns.empty() ? 1000 : -3000, latest = 3000;
  const std::optional<double> epoch = arguments.job.options().epoch;
  for (std::size_t index = 0; index < points.count; ++index) {
    double& time = points.columns[3][index];
    if (std::isinf(time)) {
      time = epoch.value_or(time);
    } else if (time < earliest || time > latest) {
      fail("{}, {}: the time {} is no decimal year; to leave its column out, give --columns and --epoch",
           file.input().name(), file.locate(index), time);
    }
  }
}

template <class Number>
Coordinates<Number> columns_of(io::Points& points, int dimensions, std::size_t count) {
  const auto column = [&](int axis) {
    return std::span<Number>(points.columns[axis].data(), axis < dimensions ? count : 0);
  };
  return {column(0), column(1), column(2), column(3)};
}

Status transform(Arguments& arguments) {
  // First, since a file that holds its own CRS comes without --from.
  io::refuse_foreign_file(arguments.input);
  TransformOptions options = arguments.job.options();
  options.backend = parse_backend(arguments.backend);
  // Fails now, and also for a file without points.
  if (options.backend == Backend::cuda) device_info();
  const Transformer transformer = arguments.job.transformer();
  const Description job = transformer.describe(options.direction);
  arguments.read.job = expectations_of(arguments.job, transformer, job);

  const auto file = io::open_points(arguments.input, arguments.read);
  io::Output output(arguments.output);
  const io::WriteOptions written = write_options(arguments, *file, output, job);
  file->start_writing(output, written);
  TransformReport report(*file, arguments.read.job, transformer.operations(),
                         isatty(STDERR_FILENO) && !output.is_terminal() && !file->input().interactive());

  const int inputs = file->has(3) ? 4 : file->dimensions(), outputs = std::max(inputs, 2 + written.add_z);
  io::Points before, after;
  for (bool first = true; file->read(before); first = false) {
    if (before.count > 0 && arguments.read.job.from_geocentric && !file->has(2))
      fail("geocentric coordinates need a z, which {} lacks (see --columns)", file->input().name());
    if (file->has(3) && job.reads_t && !job.changes_t) check_times(before, *file, arguments);
    // The size of a call picks its strategy. Every batch of a long file is padded to the same size, so that a
    // point's digits do not depend on where in the file it stands.
    const bool alone = (first && file->finished()) || file->input().interactive();
    const std::size_t count = alone || options.backend == Backend::reference ? before.count : io::batch_size;
    if (before.count > 0) {
      for (std::vector<double>& column : before.columns) {
        std::fill(column.begin() + before.count, column.begin() + count, column.front());
      }
      options.backend = transformer.transform(columns_of<const double>(before, inputs, count),
                                              columns_of<double>(after, outputs, count), options);
    }
    after.count = before.count;
    file->write(before, after);
    report.add(
        before, after,
        report.needs_operations()
            ? operations_taken(transformer, columns_of<const double>(before, inputs, before.count), options)
            : std::vector<int>());
  }
  file->finish_writing();
  output.commit();
  report.print_warnings();
  if (arguments.verbose) {
    fmt::print(stderr, "warpsmith: {} points, back end: {}\n", report.points(),
               backend_name(options.backend));
  }
  return Status::success;
}

}  // namespace

void declare_transform(Command root) {
  const auto arguments = std::make_shared<Arguments>();
  Command command =
      root.subcommand("transform",
                      "Reproject the coordinates in a table or a .npy file. The Python package's "
                      "command also takes GeoParquet, LAS and LAZ: name such a file with --help");
  arguments->job.declare(command);
  command.option("input", arguments->input,
                 "CSV, TSV, blank-separated text or .npy; standard input by default");
  command.option("-o,--output", arguments->output,
                 "Written only if all goes well; standard output by default");
  command.choice("--backend", arguments->backend, {"auto", "cpu", "cuda", "reference"}, "Where to compute");
  arguments->read.declare(command);
  command.option("--rename", arguments->rename,
                 "New header names for the coordinates, as in easting,northing");
  command.choice("--format", arguments->format, {"auto", "text", "npy"},
                 "Of the output; by default that of its name, else that of the input");
  command.flag("-v,--verbose", arguments->verbose, "Say how many points were transformed, and where");
  command.action([arguments] { return transform(*arguments); });
}

}  // namespace warpsmith::cli
