// `warpsmith fingerprint`: a receipt for the coordinates in a file, or for several receipts together.
#include "warpsmith/fingerprint.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/fail.h"
#include "base/files.h"
#include "tools/cli/io/points.h"
#include "tools/cli/job.h"

namespace warpsmith::cli {
namespace {

using Json = nlohmann::ordered_json;

struct Arguments {
  std::string input;
  std::string backend = "reference";
  std::vector<std::string> receipts;
  FingerprintOptions options;
  io::ReadOptions reading;
};

Json receipt_of(const Fingerprint& state) {
  return {{"format", fingerprint_format}, {"digest", to_hex(state.digest)}, {"count", state.count},
          {"ordered", state.ordered},     {"logical", state.logical},       {"start", state.start}};
}

Json fingerprint_file(const Arguments& arguments) {
  FingerprintOptions options = arguments.options;
  options.backend = parse_backend(arguments.backend);
  // Hashing no rows checks the options and the back end before any input is consumed.
  Fingerprinted<Fingerprint> all = fingerprint(Coordinates<const double>{}, options);

  const auto reader = io::open_points(arguments.input, arguments.reading);
  for (io::Points points; reader->read(points);) {
    const auto column = [&](int index) {
      return std::span<const double>(points.columns[index].data(),
                                     index < reader->dimensions() ? points.count : 0);
    };
    if (options.ordered) options.start = all.value.start + all.value.count;
    const auto part = fingerprint({column(0), column(1), column(2), column(3)}, options);
    all.value = merge(all.value, part.value);
    all.transfers += part.transfers;
  }
  for (const std::string& note : reader->notes()) fmt::print(stderr, "warpsmith: note: {}\n", note);

  Json receipt = receipt_of(all.value);
  receipt["columns"] = reader->dimensions();
  receipt["backend"] = backend_name(all.backend);
  receipt["transfers"] = {{"host_to_device_bytes", all.transfers.host_to_device_bytes},
                          {"device_to_host_bytes", all.transfers.device_to_host_bytes},
                          {"device_buffer_bytes", all.transfers.device_buffer_bytes}};
  return receipt;
}

Fingerprint read_receipt(const std::string& path) {
  const Json receipt = Json::parse(read_file(path), nullptr, false);
  const auto field = [&](const char* name, Json::value_t type) -> const Json& {
    if (!receipt.contains(name) || receipt[name].type() != type) {
      fail("{} is not a fingerprint receipt: it has no valid \"{}\"", path, name);
    }
    return receipt[name];
  };
  const Json& format = field("format", Json::value_t::number_unsigned);
  if (format != fingerprint_format) {
    fail<Unsupported>("{} has fingerprint format {}, but this release knows only format {}", path,
                      format.dump(), fingerprint_format);
  }
  Fingerprint state{field("ordered", Json::value_t::boolean), field("logical", Json::value_t::boolean),
                    field("start", Json::value_t::number_unsigned),
                    field("count", Json::value_t::number_unsigned)};
  const std::string digest = field("digest", Json::value_t::string);
  try {
    state.digest = parse_digest(digest);
  } catch (const InvalidInput& error) {
    fail("{} is not a fingerprint receipt: {}", path, error.what());
  }
  return state;
}

Json merge_receipts(const Arguments& arguments) {
  const FingerprintOptions& options = arguments.options;
  if (!arguments.input.empty() || options.ordered || options.logical || options.start != 0) {
    fail("--merge takes only receipts, which say themselves whether they are ordered or logical");
  }
  std::vector<Fingerprint> states(arguments.receipts.size());
  std::ranges::transform(arguments.receipts, states.begin(), read_receipt);
  std::ranges::sort(states, {}, &Fingerprint::start);
  Fingerprint all = states.front();
  for (const Fingerprint& state : std::span(states).subspan(1)) all = merge(all, state);
  return receipt_of(all);
}

}  // namespace

void add_fingerprint(Command root) {
  const auto arguments = std::make_shared<Arguments>();
  Command command =
      root.subcommand("fingerprint", "Print a 256-bit fingerprint of the coordinates in a file");
  command.option("input", arguments->input, "Rows of 2 to 4 numbers, or .npy; standard input by default");
  command.flag("--ordered", arguments->options.ordered, "The order of the rows matters");
  command.flag("--logical", arguments->options.logical, "-0 equals 0, and every NaN equals every other");
  command.option("--start", arguments->options.start, "With --ordered, the position of the first row");
  command.choice("--backend", arguments->backend, {"reference", "cpu", "cuda", "auto"},
                 "Where to hash; auto is the CPU");
  command.option("--merge", arguments->receipts, "Combine the receipts of the parts of a data set");
  arguments->reading.declare(command);
  command.action([arguments] {
    const Json receipt =
        arguments->receipts.empty() ? fingerprint_file(*arguments) : merge_receipts(*arguments);
    fmt::print("{}\n", receipt.dump(2));
    return Status::success;
  });
}

}  // namespace warpsmith::cli
