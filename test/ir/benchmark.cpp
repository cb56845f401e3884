// CPU time and peak memory of parsing and of canonical diffs: ptx_benchmark [FILE…]
// It parses all the files and compares the two largest; then it compares random modules of growing size.
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <filesystem>

#include "base/files.h"
#include "test/ir/random_ptx.h"
#include "warpsmith/ptx.h"

namespace warpsmith {
namespace {

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

double peak_bytes() {
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * usage.ru_maxrss;
}

/// In a process of its own, so that no case inherits another's peak or its warm heap.
void isolated(const std::function<void()>& work) {
  std::fflush(stdout);
  if (const pid_t child = fork()) {
    waitpid(child, nullptr, 0);
    return;
  }
  work();
  std::fflush(stdout);
  _exit(0);
}

/// From reading the files to the finished report.
void measure_diff(const std::string& title, const std::string& old_path, const std::string& new_path) {
  isolated([&] {
    const double bytes = std::filesystem::file_size(old_path) + std::filesystem::file_size(new_path);
    const double memory = peak_bytes();
    const double start = cpu_seconds();
    const ptx::Diff diff =
        ptx::diff(ptx::parse_file(old_path), ptx::parse_file(new_path), {.canonical = true});
    to_text(diff);
    const double seconds = cpu_seconds() - start;
    fmt::print("{:<38} {:6.1f} MB {:7.3f} s {:5.1f} ms/MB  memory {:4.1f}x  {} differences\n", title,
               bytes / 1e6, seconds, 1e9 * seconds / bytes, (peak_bytes() - memory) / bytes, diff.count());
  });
}

void measure_files(std::vector<std::string> paths, const std::string& scratch) {
  isolated([&] {
    double bytes = 0;
    double seconds = 0;
    for (const std::string& path : paths) {
      std::string text = read_file(path);
      bytes += text.size();
      const double start = cpu_seconds();
      ptx::parse(std::move(text), path);
      seconds += cpu_seconds() - start;
    }
    fmt::print("parse {} files, {:.1f} MB: {:.0f} MB/s\n", paths.size(), bytes / 1e6, bytes / 1e6 / seconds);
  });
  std::ranges::sort(paths, std::greater(),
                    [](const std::string& path) { return std::filesystem::file_size(path); });
  isolated([&] {
    const double memory = peak_bytes();
    const ptx::Module module = ptx::parse_file(paths[0]);
    fmt::print("tree of the largest: memory {:.1f}x\n",
               (peak_bytes() - memory) / std::filesystem::file_size(paths[0]));
    write_file_atomically(scratch, format(canonicalize(module)));
  });
  measure_diff("largest and itself", paths[0], paths[0]);
  measure_diff("largest and its canonical form", paths[0], scratch);
  if (paths.size() > 1) measure_diff("the two largest", paths[0], paths[1]);
}

void measure_scaling(const std::string& old_path, const std::string& new_path) {
  for (const bool related : {true, false}) {
    for (const int instructions : {12'000, 120'000}) {
      isolated([&] {
        test::RandomPtx module(1, 1, instructions);
        write_file_atomically(old_path, module.text(1));
        for (int i = 0; i < instructions / 1000; ++i) module.insert_instruction();
        write_file_atomically(new_path, (related ? module : test::RandomPtx(2, 1, instructions)).text(2));
      });
      measure_diff(related ? "one kernel, renamed, with insertions" : "two unrelated kernels", old_path,
                   new_path);
    }
  }
}

}  // namespace
}  // namespace warpsmith

int main(int argc, char** argv) {
  std::string folder = std::filesystem::temp_directory_path() / "warpsmith-benchmark-XXXXXX";
  if (!mkdtemp(folder.data())) return 1;
  if (argc > 1) warpsmith::measure_files({argv + 1, argv + argc}, folder + "/canonical.ptx");
  warpsmith::measure_scaling(folder + "/old.ptx", folder + "/new.ptx");
  std::filesystem::remove_all(folder);
}
