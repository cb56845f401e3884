// `warpsmith bench-runtime`: host transfers, fingerprints and the cost of a warm call, each beside its
// ceiling.
#include <algorithm>

#include "base/clock.h"
#include "base/fail.h"
#include "tools/cli/job.h"
#include "tools/measure/timing.h"
#include "warpsmith/fingerprint.h"

namespace warpsmith::cli {
namespace {

struct Arguments {
  std::uint64_t points = std::uint64_t{1} << 26;
  std::uint64_t repeats = 5;
  std::uint64_t chunk_size = 0;
  std::uint64_t threads = 0;
  bool host_only = false;
};

/// The halves of an array as x and y.
template <class Number>
Coordinates<Number> halves(std::span<double> both) {
  return {both.first(both.size() / 2), both.last(both.size() / 2)};
}

class RuntimeBenchmark {
 public:
  explicit RuntimeBenchmark(const Arguments& arguments)
      : arguments_(arguments), points_(arguments.points), input_(2 * points_) {
    // An even spread over UTM zone 31 north.
    for (std::size_t i = 0; i < points_; ++i) {
      input_[i] = 6.0 * static_cast<double>(i % 9973) / 9973;
      input_[points_ + i] = 84.0 * static_cast<double>(i % 10007) / 10007;
    }
  }

  void host_fingerprints() {
    const Coordinates<const double> all = halves<const double>(input_);
    const std::size_t count = std::min<std::size_t>(points_, 1 << 22);
    const auto rate_of = [&](Backend backend, int threads) {
      return rate(count, [&] {
        fingerprint({all.x.first(count), all.y.first(count)}, {.backend = backend, .threads = threads});
      });
    };
    const double reference = rate_of(Backend::reference, 1);
    row("fingerprint, reference", reference);
    row("fingerprint, CPU, one core", rate_of(Backend::cpu, 1), reference, "the reference");
    row("fingerprint, CPU, all cores", rate_of(Backend::cpu, 0), reference, "the reference");
  }

  void device_fingerprints() const {
    const DeviceView both = DeviceBuffer::from(input_).view();
    const std::array columns{both.subview(0, points_), both.subview(points_, points_)};
    row("fingerprint, device points", rate(points_, [&] { fingerprint(columns, Stream()); }));
    row("fingerprint, device points, ordered and logical",
        rate(points_, [&] { fingerprint(columns, Stream(), {.ordered = true, .logical = true}); }));
  }

  void transfers() {
    const std::size_t bytes = input_.size() * sizeof(double);
    const PinnedBuffer pinned_in(bytes), pinned_out(bytes);
    std::ranges::copy(input_, pinned_in.span().begin());
    const DeviceBuffer up(bytes), down(bytes);
    const OwnedStream upward, downward;
    const double ceiling = rate(points_, [&] {
      copy_to_device(pinned_in.bytes(), up.view(), upward);
      copy_to_host(down.view(), pinned_out.bytes(), downward);
      upward.synchronize();
      downward.synchronize();
    });
    row(fmt::format("two-way copy, {:.1f} GB/s each way", ceiling * 16e-9), ceiling);

    std::vector<double> output(input_.size());
    for (const Backend backend : {Backend::cuda, Backend::cpu, Backend::automatic}) {
      chunked("pinned", pinned_in.span(), pinned_out.span(), backend, ceiling);
      chunked("ordinary", input_, output, backend, ceiling);
    }
  }

  /// The host's time for one call, from making the views to the return of the launch.
  void warm_calls() const {
    constexpr std::size_t count = 1024;
    // Few enough that the launch queue never fills, which would make this the device's time.
    constexpr int calls = 200;
    const std::vector<double> values(count, 3.0);
    const std::array buffers{DeviceBuffer::from(values), DeviceBuffer::from(values),
                             DeviceBuffer::from(values), DeviceBuffer::from(values)};
    const OwnedStream stream;
    const auto view = [&](int i) {
      return DeviceView(reinterpret_cast<double*>(buffers[i].address()), count);
    };
    const auto microseconds = [&](const std::function<void()>& call) {
      const auto batch = [&] {
        stream.synchronize();
        return seconds_of([&] {
          for (int i = 0; i < calls; ++i) call();
        });
      };
      return 1e6 / calls * measure::median_of(batch, 20 * arguments_.repeats);
    };
    const DeviceModule empty(
        ".version 7.0\n.target sm_50\n.address_size 64\n.visible .entry empty() { ret; }\n");
    const double bare = microseconds([&] { empty.launch("empty", {.stream = stream}); });
    const double warm =
        microseconds([&] { utm_.transform_buffers({view(0), view(1)}, {view(2), view(3)}, stream); });
    stream.synchronize();
    fmt::print("{:<52}{:8.2f} µs\n", "launch of an empty kernel, host time", bare);
    fmt::print("{:<52}{:8.2f} µs\n", "warm transform_buffers, host time", warm);
  }

 private:
  void chunked(const char* memory, std::span<double> input, std::span<double> output, Backend backend,
               double ceiling) const {
    const TransformOptions options{.backend = backend,
                                   .threads = static_cast<int>(arguments_.threads),
                                   .chunk_size = arguments_.chunk_size};
    Backend used = backend;
    const double measured = rate(points_, [&] {
      used = utm_.transform_chunked(halves<const double>(input), halves<double>(output), options);
    });
    row(fmt::format("transform_chunked, {}, {}{}", memory, backend == used ? "" : "auto chose ",
                    backend_name(used)),
        measured, ceiling, "the copy");
  }

  double rate(std::size_t points, const std::function<void()>& work) const {
    return static_cast<double>(points) /
           measure::median_of([&] { return seconds_of(work); }, arguments_.repeats);
  }

  static void row(const std::string& what, double rate, double base = 0, const char* base_name = "") {
    fmt::print("{:<52}{:8.3f} Gpt/s{}\n", what, rate * 1e-9,
               base > 0 ? fmt::format("  {:.2f} × {}", rate / base, base_name) : "");
  }

  const Arguments& arguments_;
  const std::size_t points_;
  std::vector<double> input_;
  const Transformer utm_ = Transformer::from_crs("EPSG:4326", "EPSG:32631");
};

}  // namespace

void add_bench_runtime(Command root) {
  const auto arguments = std::make_shared<Arguments>();
  Command command = root.subcommand("bench-runtime", "Measure host transfers, fingerprints and a warm call");
  command.option("--points", arguments->points, "Points in each array (2^26)");
  command.option("--repeats", arguments->repeats, "Timings of which the median counts (5)");
  command.option("--chunk-size", arguments->chunk_size, "Points in a chunk (chosen by size)");
  command.option("--threads", arguments->threads, "CPU threads for transform_chunked (all cores)");
  command.flag("--host-only", arguments->host_only, "Measure only what needs no GPU");
  command.action([arguments] {
    if (arguments->points == 0 || arguments->points > std::uint64_t{1} << 32)
      fail("--points must be 1 to 2^32");
    if (arguments->repeats == 0 || arguments->repeats > 10000) fail("--repeats must be 1 to 10000");
    if (arguments->threads > 10000) fail("--threads must be 0 to 10000");
    const std::string device = arguments->host_only ? "no GPU" : device_info().name;
    fmt::print("{}, {} points in UTM zone 31N\n", device, arguments->points);
    RuntimeBenchmark benchmark(*arguments);
    if (!arguments->host_only) {
      benchmark.warm_calls();
      benchmark.transfers();
      benchmark.device_fingerprints();
    }
    benchmark.host_fingerprints();
    return Status::success;
  });
}

}  // namespace warpsmith::cli
