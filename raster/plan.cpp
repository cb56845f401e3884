// The members of Plan.
#include <mutex>

#include "base/fail.h"
#include "raster/rim.h"
#include "raster/run.h"

namespace warpsmith::raster {
namespace {

Window checked_window(const Grid& grid, const std::optional<Window>& given) {
  const Window window = given.value_or(Window{0, 0, grid.width, grid.height});
  if (window.column < 0 || window.row < 0 || window.width < 1 || window.height < 1 ||
      window.width > grid.width - window.column || window.height > grid.height - window.row) {
    fail("a window of {} by {} pixels from column {}, row {} is no part of a destination of {} by {}",
         window.width, window.height, window.column, window.row, grid.width, grid.height);
  }
  return window;
}

int checked_threads(int threads) {
  if (threads < 0) fail("threads is {}; use 0 for all cores", threads);
  return threads;
}

}  // namespace

struct Plan::State {
  State(const Job& job, const std::optional<Window>& given, int threads)
      : mapping(job),
        window(checked_window(job.destination, given)),
        filter(filter_of(mapping)),
        positions(find_positions(mapping, filter, window, threads)) {}

  /// Null if there is no rim. Only a source with holes needs it, so it is found when the first one comes.
  const emit::Table* rim_table(int threads) {
    if (!mapping.may_have_rim) return nullptr;
    std::call_once(rim_found, [&] { rim = find_rim(mapping, positions, threads); });
    return rim ? &*rim : nullptr;
  }

  const Mapping mapping;
  const Window window;
  const Filter filter;
  const Positions positions;
  std::once_flag rim_found;
  std::optional<emit::Table> rim;
  DeviceRunner device;
};

Plan::Plan(const Job& job, const std::optional<Window>& window, int threads)
    : state_(std::make_shared<State>(job, window, checked_threads(threads))) {}

Window Plan::window() const { return state_->window; }
Window Plan::source_window() const { return state_->positions.source_window; }
std::array<double, 2> Plan::scale() const { return state_->filter.scale; }
std::size_t Plan::exact_pixels() const { return state_->positions.exact_pixels; }

std::vector<Window> Plan::source_parts() const {
  const auto [column, row, width, height] = source_window();
  const int period = state_->mapping.period;
  if (width == 0) return {};
  if (period == 0 || column + width <= period) return {source_window()};
  return {{column, row, period - column, height}, {0, row, column + width - period, height}};
}

void Plan::apply(const Image& source, const Image& destination, const WarpOptions& options) const {
  if (const Window &given = destination.window, &own = state_->window; given != own) {
    fail(
        "the destination has {} by {} pixels from column {}, row {}, but the plan is for {} by {} from {}, "
        "{}",
        given.width, given.height, given.column, given.row, own.width, own.height, own.column, own.row);
  }
  const int threads = checked_threads(options.threads);
  const emit::Table* rim = source.nodata || source.mask ? state_->rim_table(threads) : nullptr;
  const Call call(state_->mapping, state_->filter, state_->positions, rim, source, destination, options);
  if (options.stream) return state_->device.enqueue(call, *options.stream, options.producers);
  run_on_host(call, threads);
}

void reproject(const Job& job, const Image& source, const Image& destination, const WarpOptions& options) {
  Plan(job, destination.window, options.threads).apply(source, destination, options);
}

}  // namespace warpsmith::raster
