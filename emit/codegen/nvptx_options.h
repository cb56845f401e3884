// How far LLVM takes a module for the GPU. It includes no header of LLVM's.
#pragma once

namespace warpsmith::emit {

struct NvptxOptions {
  /// Without it, calls of __nv_* functions stay external.
  bool link_libdevice = true;
  /// For IR that is already free of repeated work: only what libdevice needs, and a cheap clean-up.
  bool light_optimization = false;
  enum class Stage { llvm, ptx } stage = Stage::ptx;
};

}  // namespace warpsmith::emit
