// `warpsmith transform`: streams the points of a table or a .npy file through a transformation.
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/fail.h"
#include "tools/cli/io/cells.h"
#include "tools/cli/io/points.h"
#include "tools/cli/job.h"
#include "tools/cli/transform_report.h"
#include "warpsmith/device.h"

namespace warpsmith::cli {
namespace {

struct Arguments {
  Job job;
  io::ReadOptions read;
  std::string input, output, rename;
  std::string backend = "auto", format = "auto";
  bool verbose = false;
};

io::WriteOptions write_options(const Arguments& arguments, const io::PointReader& reader,
                               const io::Output& output, const Description& job) {
  io::WriteOptions options;
  const std::string& path = arguments.output;
  const bool text_name = path.ends_with(".csv") || path.ends_with(".tsv") || path.ends_with(".txt");
  options.npy = arguments.format == "auto"
                    ? path.ends_with(".npy") || (reader.is_npy() && !text_name && !output.is_terminal())
                    : arguments.format == "npy";
  options.separator = path.ends_with(".csv") ? ',' : path.ends_with(".tsv") ? '\t' : ' ';
  options.dimensions = std::max(reader.dimensions(), job.output.kind == EndInfo::Kind::geocentric ? 3 : 2);
  if (arguments.rename.empty()) return options;
  io::CellCursor names(arguments.rename, ',');
  for (io::Cell name; names.next(name);) options.names.emplace_back(name.text);
  if (std::ssize(options.names) > options.dimensions) {
    fail("--rename has {} names for {} coordinates", options.names.size(), options.dimensions);
  }
  return options;
}

template <class Number>
Coordinates<Number> columns_of(io::Points& points, int dimensions, std::size_t count) {
  const auto column = [&](int axis) {
    return std::span<Number>(points.columns[axis].data(), axis < dimensions ? count : 0);
  };
  return {column(0), column(1), column(2), column(3)};
}

Status transform(Arguments& arguments) {
  TransformOptions options = arguments.job.options();
  options.backend = parse_backend(arguments.backend);
  // Fails now, and also for a file without points.
  if (options.backend == Backend::cuda) device_info();
  const Transformer transformer = arguments.job.transformer();
  const Description job = transformer.describe(options.direction);
  if (job.input.kind != EndInfo::Kind::unknown) arguments.read.angular = job.input.turn == 360;
  arguments.read.heights = job.changes_z;
  arguments.read.east_first = arguments.job.is_east_first();

  const auto reader = io::open_points(arguments.input, arguments.read);
  if (reader->has_compass_names() && arguments.job.authority_axes()) {
    fail(
        "the header of {} already says which column points east: drop --authority-axes, or list the columns "
        "in "
        "the authority's order with --columns",
        reader->input().name());
  }
  io::Output output(arguments.output);
  const io::WriteOptions written = write_options(arguments, *reader, output, job);
  const auto writer = reader->writer(output, written);
  TransformReport report(*reader, transformer.area_of_use(options.direction),
                         isatty(STDERR_FILENO) && !output.is_terminal() && !reader->input().interactive());

  io::Points before, after;
  for (bool first = true; reader->read(before); first = false) {
    // The size of a call picks its strategy. Every batch of a long file is padded to the same size, so that a
    // point's digits do not depend on where in the file it stands.
    const bool alone = (first && reader->finished()) || reader->input().interactive();
    const std::size_t count = alone || options.backend == Backend::reference ? before.count : io::batch_size;
    if (before.count > 0) {
      for (std::vector<double>& column : before.columns) {
        std::fill(column.begin() + before.count, column.begin() + count, column.front());
      }
      options.backend = transformer.transform(columns_of<const double>(before, reader->dimensions(), count),
                                              columns_of<double>(after, written.dimensions, count), options);
    }
    after.count = before.count;
    writer->write(before, after);
    report.add(before, after);
  }
  writer->finish();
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
  Command command = root.subcommand("transform", "Reproject the coordinates in a table or a .npy file");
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
