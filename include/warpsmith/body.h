// A transformation as a function of coordinates that knows no memory, for use inside code of your own.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace warpsmith::emit {
struct Body;
}

#pragma GCC visibility push(default)
namespace warpsmith {

/// The numbers of a body. Transformations that differ only in these, such as all UTM zones, share their code.
struct ParameterBlock {
  /// An array that the body reads: a grid, or the numbers of several candidate operations. Copy `bytes` to
  /// the device, and write the copy's address into the 8 bytes of the block at `offset`.
  struct Table {
    std::size_t offset = 0;
    std::span<const std::byte> bytes;  ///< Valid as long as the body is.
  };

  std::vector<std::byte> bytes;  ///< Needs 8-byte alignment where the body reads it.
  std::vector<Table> tables;
};

/// The entry of TransformBody::kernel and Transformer::ptx is
///
///     transform(.u64 count, .u64 input…, .u64 output…, .align 8 .b8 block[])
///
/// It takes arrays of doubles, in the order x, y, z, t. An output may be one of the inputs. Launch one thread
/// for every `points_per_thread` points, in one-dimensional blocks of any size.
struct KernelOptions {
  static constexpr const char* entry = "transform";
  /// What Warpsmith itself launches. Small blocks leave fewer of a multiprocessor's registers unused.
  static constexpr int threads_per_block = 128;

  int points_per_thread = 2;   ///< 1 is easier to read.
  bool llvm_ir = false;        ///< Gives the LLVM IR that the PTX is made from.
  bool link_libdevice = true;  ///< Otherwise native functions stay external calls, for reading.
};

/// Made by Transformer::body. builder::Function::run puts it into a kernel. Copies are cheap.
class TransformBody {
 public:
  /// The coordinates of a point, both going in and coming out: 2, 3 or 4.
  int dimensions() const;
  ParameterBlock parameters() const;

  /// The kernel that runs the body on arrays of doubles, for the GPU of the workload.
  std::string kernel(const KernelOptions& options = {}) const;
  /// A self-contained header for C, C++ and CUDA that defines `void NAME(double* x, double* y)`, with z and
  /// t as the dimensions ask. Throws Unsupported for a job that reads a grid, and for double-single
  /// precision.
  std::string source(const std::string& name) const;

  /// Private to the library.
  const emit::Body& traced() const { return *traced_; }

 private:
  friend class Transformer;
  TransformBody() = default;

  std::shared_ptr<const emit::Body> traced_;
  std::string target_;     ///< Empty for the CPU.
  std::string grid_step_;  ///< A step that reads a grid, if there is one.
};

}  // namespace warpsmith
#pragma GCC visibility pop
