// A traced function of points, and its two back ends.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "emit/trace/control.h"
#include "emit/trace/table.h"

namespace warpsmith {
class Target;
}

namespace warpsmith::emit {

struct Graph;

/// The numbers of one kernel, in 8-byte slots that travel by value.
struct Parameters {
  struct TableSlot {
    std::size_t slot;  ///< Holds the table's host address; a GPU launch puts the device's there.
    Table table;
  };
  std::vector<std::uint64_t> block;  ///< Never empty.
  std::vector<TableSlot> tables;
};

/// Maps columns of doubles to columns of doubles, point by point.
struct Body {
  std::shared_ptr<const Graph> graph;
  Parameters parameters;

  int input_count() const;
  int output_count() const;
  /// Equal for kernels that compile to the same code.
  const std::string& structure() const;
  /// The fp64 instructions that a GPU issues for a point that enters no rare region and runs each loop
  /// once. A division or root counts as 8, and a native function as its typical length.
  int hot_cost() const;
  /// The special functions reached anywhere in the kernel, by name, whichever library provides them.
  std::set<std::string> functions() const;
};

using PointFunction = std::function<std::vector<Real>(std::span<const Real> inputs)>;

Body trace(int input_count, const PointFunction& function, Format requested = Format::fp64);

/// The launch shape of every generated PTX kernel, whose entry is
///   transform(.u64 count, .u64 input…, .u64 output…, .align 8 .b8 block[])
/// Arrays need 8-byte alignment only, and an output may be one of the inputs. Any size of block works; small
/// ones leave fewer of a multiprocessor's registers unused.
inline constexpr const char* entry_name = "transform";
inline constexpr int threads_per_block = 128;
inline constexpr int points_per_thread = 2;

struct DeviceCodeOptions {
  bool llvm_stage = false;     ///< Gives optimized LLVM IR instead of PTX.
  bool link_libdevice = true;  ///< Otherwise native functions stay external calls, for reading.
  int points_per_thread = emit::points_per_thread;  ///< 1 or 2.
};

std::string device_code(const Body& kernel, const Target& target, const DeviceCodeOptions& options = {});

/// The instruction set of CPU code. WARPSMITH_CPU_ISA (avx2 or baseline) lowers what `best` means.
enum class HostIsa { best, avx2, baseline };

/// Names the processor and features that code for `isa` is compiled for.
std::string host_signature(HostIsa isa = HostIsa::best);

/// A relocatable object of SIMD code for this machine.
std::string host_object(const Body& kernel, HostIsa isa = HostIsa::best);

/// A host_object, loaded. It may be run from many threads at once.
class HostCode {
 public:
  explicit HostCode(const std::string& object);
  HostCode(const HostCode&) = delete;
  HostCode& operator=(const HostCode&) = delete;
  ~HostCode();

  /// Runs on up to `threads` cores; 0 means all. An output may be one of the inputs.
  void run(const Parameters& parameters, std::span<const double* const> inputs,
           std::span<double* const> outputs, std::size_t count, int threads = 0) const;

 private:
  struct Loaded;
  std::unique_ptr<Loaded> loaded_;
};

}  // namespace warpsmith::emit
