// The search for CUDA, and the flags and macros that stand in for nvcc's.
#include "tools/audit/toolkit.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/fail.h"
#include "base/files.h"
#include "registry/text.h"

namespace warpsmith::audit {
namespace {

namespace fs = std::filesystem;

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

bool is_toolkit(const fs::path& root) {
  std::error_code error;
  return !root.empty() && fs::exists(root / "include/cuda_runtime.h", error) &&
         fs::exists(root / "bin", error);
}

/// Empty for a program that does not exist.
fs::path root_of(const fs::path& program) {
  std::error_code error;
  return fs::canonical(program, error).parent_path().parent_path();
}

fs::path search(const std::string& compiler) {
  std::vector<fs::path> roots = {root_of(compiler), environment("CUDA_HOME"), environment("CUDA_PATH")};
  for (const std::string_view folder : registry::split(environment("PATH"), ':')) {
    roots.push_back(root_of(fs::path(folder) / "nvcc"));
  }
  if (const fs::path python = environment("VIRTUAL_ENV"); !python.empty()) {
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(python / "lib", error)) {
      roots.push_back(entry.path() / "site-packages/nvidia/cu13");
    }
  }
  roots.insert(roots.end(), {WARPSMITH_CUDA_ROOT, "/usr/local/cuda"});
  const auto found = std::ranges::find_if(roots, is_toolkit);
  if (found == roots.end()) fail("cannot find CUDA's headers: pass --cuda-path, or set CUDA_HOME");
  return *found;
}

int read_version(const fs::path& root) {
  constexpr std::string_view definition = "#define CUDA_VERSION ";
  const std::string header = read_file(root / "include/cuda.h");
  const std::size_t at = header.find(definition);
  if (at == std::string::npos) fail("{}/include/cuda.h does not define CUDA_VERSION", root.string());
  return static_cast<int>(std::strtol(&header[at + definition.size()], nullptr, 10));
}

/// Clang puts headers of its own in the place of those that declare nvcc's built-in functions, and they lack
/// the newer ones. So nvcc's are read as well. Where both have a function, Clang's stands.
constexpr const char* nvcc_builtins = R"(
#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#undef __DEVICE_FUNCTIONS_H__
#undef __SM_30_INTRINSICS_H__
#undef __SM_32_INTRINSICS_H__
#undef __SM_20_INTRINSICS_H__
#undef __DEVICE_ATOMIC_FUNCTIONS_H__
// Clang has all of these, and a second set would make calls ambiguous.
#define atomicAdd __nvcc_atomicAdd
#define atomicAdd_block __nvcc_atomicAdd_block
#define atomicAdd_system __nvcc_atomicAdd_system
#include <crt/device_functions.h>
#undef atomicAdd
#undef atomicAdd_block
#undef atomicAdd_system
#undef __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__

// nvcc knows these without any declaration.
#define __BUILTIN(result, name) template <class T, class... Rest> __device__ result __nv_atomic_##name(T*, Rest...);
#define __UPDATE(name) __BUILTIN(T, fetch_##name) __BUILTIN(void, name)
__UPDATE(add) __UPDATE(sub) __UPDATE(and) __UPDATE(or) __UPDATE(xor) __UPDATE(min) __UPDATE(max)
__BUILTIN(void, load) __BUILTIN(T, load_n) __BUILTIN(void, store) __BUILTIN(void, store_n)
__BUILTIN(void, exchange) __BUILTIN(T, exchange_n) __BUILTIN(bool, compare_exchange) __BUILTIN(bool, compare_exchange_n)
__device__ void __nv_atomic_thread_fence(int, int = 0);
#undef __UPDATE
#undef __BUILTIN
)";

}  // namespace

const Toolkit& Toolkits::find(const std::string& requested, const std::string& compiler) {
  Toolkit& toolkit = found_[{requested, compiler}];
  if (!toolkit.root.empty()) return toolkit;
  if (!requested.empty() && !is_toolkit(requested)) {
    fail("{} is not a CUDA installation: it needs bin/ and include/cuda_runtime.h", requested);
  }
  const fs::path root = fs::canonical(requested.empty() ? search(compiler) : fs::path(requested));
  return toolkit = {root, read_version(root)};
}

bool is_clang_header(const std::string& file) {
  std::error_code error;
  static const std::string folder = fs::weakly_canonical(WARPSMITH_CLANG_RESOURCE_DIR "/include", error);
  return file.starts_with(folder + '/');
}

ParseRequest make_request(const Toolkit& toolkit, const Target& target, const std::vector<std::string>& flags,
                          const std::string& file) {
  const bool specific = target.kind() == Target::Kind::architecture;
  const int arch = 10 * target.number();
  const int known = target.number() == 107 ? 103 : target.number();  // To Clang 22.
  const int major = toolkit.version / 1000;
  const int minor = toolkit.version % 1000 / 10;
  ParseRequest request;
  std::vector<std::string>& command = request.command;
  // Clang looks for the standard headers from where it is told that it lives. The system's are the ones that
  // a user's code expects; without them, a conda environment has its own.
  const char* clang = fs::exists("/usr/include/c++") ? "clang++" : WARPSMITH_CLANG;
  command = {clang, "-xcuda", "--cuda-device-only", "-fsyntax-only", "-nocudalib",
             // Clang 22 has no family targets; to the preprocessor they differ by one macro.
             fmt::format("--cuda-gpu-arch=sm_{}{}", known, specific ? "a" : ""), "-U__CUDA_ARCH__",
             fmt::format("-D__CUDA_ARCH__={}", arch), "--cuda-path=" + toolkit.root, "-resource-dir",
             WARPSMITH_CLANG_RESOURCE_DIR, "-Wno-everything", "-ferror-limit=0", "-fno-spell-checking",
             // Libraries test these of nvcc's macros before they use newer instructions.
             fmt::format("-D__CUDACC_VER_MAJOR__={}", major), fmt::format("-D__CUDACC_VER_MINOR__={}", minor),
             "-D__CUDACC_VER_BUILD__=0", fmt::format("-D__CUDA_ARCH_LIST__={}", arch)};
  // Clang passes on no version for a toolkit newer than itself, and then looks for CUDA 8's launch function.
  command.insert(command.end(), {"-Xclang", fmt::format("-target-sdk-version={}.{}", major, minor)});
  if (specific) command.push_back(fmt::format("-D__CUDA_ARCH_SPECIFIC__={}", arch));
  if (target.kind() != Target::Kind::plain) {
    command.push_back(fmt::format("-D__CUDA_ARCH_FAMILY_SPECIFIC__={}", arch));
  }
  if (std::ranges::count(flags, "-fgpu-rdc") > 0) command.emplace_back("-D__CUDACC_RDC__");
  if (std::ranges::count(flags, "-nocudainc") == 0) {
    request.lenient_header = toolkit.root + "/include/warpsmith_audit_builtins.h";
    request.virtual_files.push_back({request.lenient_header, nvcc_builtins});
    command.insert(command.end(), {"-include", request.lenient_header});
  }
  command.insert(command.end(), flags.begin(), flags.end());
  command.insert(command.end(),
                 {"-isystem", toolkit.root + "/include/cccl", "-isystem", toolkit.root + "/include", file});

  // Clang's own prelude includes this header of cuRAND, which is a wheel of its own and often absent.
  const std::string curand = toolkit.root + "/include/curand_mtgp32_kernel.h";
  if (!fs::exists(curand)) request.virtual_files.push_back({curand, "\n"});
  return request;
}

}  // namespace warpsmith::audit
