// `warpsmith transform`: streams the points of a table or a .npy file through a transformation.
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/fail.h"
#include "runtime/transformer_state.h"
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

/// What a transformation implies for the columns of a file.
struct Ends {
  std::optional<bool> angular_input;
  bool geocentric_output = false;
  bool changes_heights = false;
};

Ends ends_of(const Transformer& transformer, Direction direction) {
  using projections::Units;
  const runtime::Lookup& lookup = transformer.state().lookup;
  const projections::Plan& plan = lookup.plan;
  Ends ends;
  const Units units = direction == Direction::forward ? plan.source_units : plan.target_units;
  const runtime::Axes& axes = direction == Direction::forward ? lookup.source_axes : lookup.target_axes;
  constexpr double grads = 400;
  if (units != Units::any) ends.angular_input = units != Units::other && axes.turn != grads;
  for (const projections::Candidate& candidate : plan.candidates) {
    ends.geocentric_output = false;
    for (const projections::Stage& stage : candidate.pipeline.stages_for(direction)) {
      if (stage.family == "cart") ends.geocentric_output = stage.direction == Direction::forward;
    }
  }
  for (const OperationInfo& operation : transformer.operations()) {
    const auto has = [&](const char* word) { return operation.pipeline.find(word) != std::string::npos; };
    // Between two 2-D CRSs, PROJ saves the height around a datum shift with push and pop.
    const bool shifts_heights = (has("=cart") || has("=geocent")) && !has("v_3");
    if (operation.usable && (shifts_heights || has("vgridshift") || has("z_in=") || has("dh="))) {
      ends.changes_heights = true;
    }
  }
  return ends;
}

io::WriteOptions write_options(const Arguments& arguments, const io::PointReader& reader,
                               const io::Output& output, const Ends& ends) {
  io::WriteOptions options;
  const std::string& path = arguments.output;
  const bool text_name = path.ends_with(".csv") || path.ends_with(".tsv") || path.ends_with(".txt");
  options.npy = arguments.format == "auto"
                    ? path.ends_with(".npy") || (reader.is_npy() && !text_name && !output.is_terminal())
                    : arguments.format == "npy";
  options.separator = path.ends_with(".csv") ? ',' : path.ends_with(".tsv") ? '\t' : ' ';
  options.dimensions = std::max(reader.dimensions(), ends.geocentric_output ? 3 : 2);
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
  const Ends ends = ends_of(transformer, options.direction);
  arguments.read.angular = ends.angular_input;
  arguments.read.heights = ends.changes_heights;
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
  const io::WriteOptions written = write_options(arguments, *reader, output, ends);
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
