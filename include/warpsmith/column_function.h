// A function of points that is compiled to one kernel, as a transform is: a geodesic problem, or a Jacobian.
#pragma once

#include "warpsmith/transformer.h"

#pragma GCC visibility push(default)
namespace warpsmith {

/// Copies are cheap and share their compiled kernels. Every member may be called from many threads at once.
/// No point's result depends on any other point.
class ColumnFunction {
 public:
  /// The names of the columns, in the order in which a call takes them.
  const std::vector<std::string>& inputs() const;
  const std::vector<std::string>& outputs() const;

  /// Columns in host memory. An output may share its bytes with inputs of the same point, and with nothing
  /// else. Of the options, `backend` and those after it apply. Returns the back end that did the work.
  Backend run(std::span<const Column> inputs, std::span<const Column> outputs, std::size_t count,
              const TransformOptions& options = {}) const;
  /// The same for arrays of doubles, which must be equally long.
  Backend run(std::initializer_list<std::span<const double>> inputs,
              std::initializer_list<std::span<double>> outputs, const TransformOptions& options = {}) const;
  /// One point, on the CPU, in a fraction of the time of `run` and with the same bits.
  void run_point(std::span<const double> inputs, std::span<double> outputs) const;
  /// Columns in device memory: enqueues one kernel on the stream and returns. The kernel also waits for the
  /// work now on the producers' streams, and they for it.
  void enqueue(std::span<const Column> inputs, std::span<const Column> outputs, std::size_t count,
               const Stream& stream) const;
  void enqueue(std::span<const Column> inputs, std::span<const Column> outputs, std::size_t count,
               const Stream& stream, std::span<const Stream> producers) const;

  /// The PTX of the kernel for arrays of doubles.
  std::string ptx(const std::string& target = "sm_90") const;

  /// Private to the library.
  struct [[gnu::visibility("hidden")]] State;

 private:
  explicit ColumnFunction(std::shared_ptr<State> state) : state_(std::move(state)) {}
  std::shared_ptr<State> state_;
};

}  // namespace warpsmith
#pragma GCC visibility pop
