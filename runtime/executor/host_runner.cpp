#include "runtime/executor/host_runner.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "emit/math/interpret.h"
#include "emit/trace/graph.h"
#include "runtime/cache/cache.h"
#include "runtime/executor/call_columns.h"

namespace warpsmith::runtime {
namespace {

/// Up to so many points, converting them to doubles is quicker than compiling a kernel for their layout. The
/// interpreter takes a longer call in pieces of this size.
constexpr std::size_t few_points = 1024;

// Times are counted in the interpreter's instructions.
/// Loading a kernel that the disk holds.
constexpr double loading_time = 200'000;
/// About a fifth of compiling, for each node of the graph and for starting. Compiling before it has paid for
/// itself is worth it, because the kernel also serves all later processes.
constexpr double compiling_time_a_node = 2'000, least_compiling_time = 1'000'000;

Interpreting interpreting(const emit::Body& body) {
  const char* given = std::getenv("WARPSMITH_INTERPRET");
  const std::string_view word = given && *given ? given : "auto";
  if (word != "auto" && word != "never" && word != "always")
    fail("WARPSMITH_INTERPRET is '{}'; use auto, never or always", word);
  if (word == "never" || !emit::Interpreter::can_run(body)) return Interpreting::never;
  return word == "always" ? Interpreting::always : Interpreting::until_compiling_pays;
}

/// Calls `work` with some of the points as arrays of doubles, the inputs and then the outputs.
void through_doubles(std::span<const Column> columns, std::size_t input_count, std::size_t first,
                     std::size_t count, const auto& work) {
  std::vector<double> storage;
  const bool direct = std::ranges::all_of(columns, &Column::is_plain);
  if (!direct) storage.resize(columns.size() * count);
  std::array<double*, max_columns> addresses;
  const auto arrays = std::span(addresses).first(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Column rest = columns[i].from(first);
    arrays[i] = direct ? static_cast<double*>(const_cast<void*>(rest.address)) : &storage[i * count];
    if (!direct && i < input_count) read_column(rest, {arrays[i], count});
  }
  work(arrays);
  for (std::size_t i = input_count; i < columns.size() && !direct; ++i)
    write_column(columns[i].from(first), {arrays[i], count});
}

Cache<emit::HostFunction, std::string>& object_cache() {
  static auto& cache = *new Cache<emit::HostFunction, std::string>("o", 512);
  return cache;
}

}  // namespace

/// What the whole process knows of one structure and layout, so that all UTM zones add up to one compilation.
class HostRunner::Kernel {
 public:
  Kernel(const emit::Body& body, const emit::ColumnLayout& layout)
      : graph_(body.graph),
        layout_(layout),
        compiling_time_(least_compiling_time + compiling_time_a_node * double(graph_->nodes.size())) {}

  static std::shared_ptr<Kernel> of(const emit::Body& body, const emit::ColumnLayout& layout) {
    static auto& kernels = *new Recent<Kernel>(256);
    const std::string key = layout.key() + body.structure();
    std::shared_ptr<Kernel> known = kernels.recall(key);
    return known ? known : kernels.remember(key, std::make_shared<Kernel>(body, layout));
  }

  std::shared_ptr<const emit::HostFunction> compile(const emit::Body& body) {
    auto function = object_cache().get(object_key(), [&] { return emit::host_object(body, layout_); });
    is_at_hand_ = true;
    return function;
  }

  /// Interprets the points up to the one from which compiled code should take over, and returns their number.
  std::size_t interpret(const emit::Body& body, std::span<const Column> columns, std::size_t count,
                        Interpreting policy) {
    std::size_t done = 0;
    for (double expected = 0; done < count && (policy == Interpreting::always || !pays(expected));) {
      std::call_once(decoded_, [&] { interpreter_.emplace(body); });
      const std::size_t points = std::min(few_points, count - done);
      std::uint64_t steps = 0;
      through_doubles(columns, body.input_count(), done, points, [&](std::span<double* const> arrays) {
        steps = interpreter_->run(body.parameters, arrays, points);
      });
      done += points;
      spent_ += steps;
      expected = double(steps) * double(count - done) / double(points);
    }
    return done;
  }

 private:
  std::string object_key() const { return emit::host_signature() + "\n" + layout_.key() + graph_->structure; }

  /// Whether to get the kernel, given the time that the rest of a call is expected to take without it.
  bool pays(double expected) {
    const double time = double(spent_) + expected;
    if (is_at_hand_ || time >= compiling_time_) return true;
    return time >= loading_time && !looked_on_disk_.exchange(true) && object_cache().find(object_key());
  }

  const std::shared_ptr<const emit::Graph> graph_;
  const emit::ColumnLayout layout_;
  const double compiling_time_;
  std::once_flag decoded_;
  std::optional<emit::Interpreter> interpreter_;
  std::atomic<std::uint64_t> spent_ = 0;
  std::atomic<bool> looked_on_disk_ = false, is_at_hand_ = false;
};

HostRunner::Route& HostRunner::route(const emit::Body& body, const emit::ColumnLayout& layout) {
  if (const auto found = routes_.find(layout); found != routes_.end()) return found->second;
  return routes_[layout] = {Kernel::of(body, layout), interpreting(body)};
}

const emit::HostCode& HostRunner::code(const emit::Body& body, const emit::ColumnLayout& layout) {
  const std::scoped_lock lock(mutex_);
  Route& found = route(body, layout);
  if (!found.code) found.code.emplace(found.kernel->compile(body), body, layout);
  return *found.code;
}

void HostRunner::run_point(const emit::Body& body, std::span<const Column> columns) {
  const emit::ColumnLayout layout(emit::ColumnLayout::Kind::one_point);
  std::unique_lock lock(mutex_);
  const Route& found = route(body, layout);
  const emit::HostCode* compiled = found.code ? &*found.code : nullptr;
  lock.unlock();

  if (!compiled) {
    if (found.policy != Interpreting::never && found.kernel->interpret(body, columns, 1, found.policy) == 1)
      return;
    compiled = &code(body, layout);
  }
  compiled->run_point(body.parameters, columns);
}

void HostRunner::run(const emit::Body& body, std::span<const Column> columns, std::size_t count,
                     int threads) {
  if (columns.size() > max_columns) fail<InternalError>("a call has {} columns", columns.size());
  const emit::ColumnLayout layout = count <= few_points
                                        ? emit::ColumnLayout()
                                        : emit::ColumnLayout::on_cpu(columns, body.input_count(), count);
  std::unique_lock lock(mutex_);
  const Route& found = route(body, layout);
  const emit::HostCode* compiled = found.code ? &*found.code : nullptr;
  lock.unlock();

  const std::size_t done =
      found.policy == Interpreting::never ? 0 : found.kernel->interpret(body, columns, count, found.policy);
  if (done == count) return;
  if (!compiled) compiled = &code(body, layout);
  if (done == 0 && (count > few_points || std::ranges::all_of(columns, &Column::is_plain)))
    return compiled->run(body.parameters, columns, count, threads);

  std::vector<Column> rest(columns.size());
  if (count > few_points) {
    std::ranges::transform(columns, rest.begin(), [&](const Column& column) { return column.from(done); });
    return compiled->run(body.parameters, rest, count - done, threads);
  }
  through_doubles(columns, body.input_count(), 0, count, [&](std::span<double* const> arrays) {
    std::ranges::transform(arrays, rest.begin(), [](const double* array) { return Column::of(array); });
    compiled->run(body.parameters, rest, count, 1);
  });
}

}  // namespace warpsmith::runtime
