// GoogleTest matchers that compare PTX text apart from names, and fail with the readable diff.
//
//   EXPECT_THAT(generated, warpsmith::ptx::MatchesGoldenPtx("golden/saxpy.ptx"));
//
// They follow gMock's matcher protocol, so this header needs none of GoogleTest's.
#pragma once

#include <cstdlib>
#include <fstream>
#include <ostream>
#include <string>
#include <utility>

#include "warpsmith/ptx.h"

#pragma GCC visibility push(default)
namespace warpsmith::ptx {

/// Matches text that is the same as `expected`.
class SamePtxAs {
 public:
  using is_gtest_matcher = void;

  explicit SamePtxAs(std::string expected, DiffOptions options = {.canonical = true})
      : expected_(std::move(expected)), options_(options) {}

  /// Text that does not parse throws, so that it satisfies neither this matcher nor its negation.
  bool MatchAndExplain(const std::string& actual, std::ostream* explanation) const {
    const Diff found = diff(parse(expected_, "expected"), parse(actual, "actual"), options_);
    if (explanation && !found.empty()) *explanation << "which differs:\n" << to_text(found);
    return found.empty();
  }
  void DescribeTo(std::ostream* out) const { *out << "is the expected PTX"; }
  void DescribeNegationTo(std::ostream* out) const { *out << "differs from the given PTX"; }

 private:
  std::string expected_;
  DiffOptions options_;
};

/// Matches text whose canonical form is that of a file. With WARPSMITH_UPDATE_GOLDENS=1 in the environment it
/// first writes that form to the file.
class MatchesGoldenPtx {
 public:
  using is_gtest_matcher = void;

  explicit MatchesGoldenPtx(std::string path) : path_(std::move(path)) {}

  bool MatchAndExplain(const std::string& actual, std::ostream* explanation) const {
    const Module module = parse(actual, "actual");
    const char* update = std::getenv("WARPSMITH_UPDATE_GOLDENS");
    if (update && std::string(update) == "1") {
      const std::string text = format(canonicalize(module));
      if (!(std::ofstream(path_, std::ios::binary) << text << std::flush))
        throw InvalidInput("cannot write " + path_);
    }
    const Diff found = diff(parse_file(path_), module, {.canonical = true});
    if (explanation && !found.empty()) {
      *explanation << "which differs:\n"
                   << to_text(found) << "\nTo accept this, run with WARPSMITH_UPDATE_GOLDENS=1.";
    }
    return found.empty();
  }
  void DescribeTo(std::ostream* out) const { *out << "is the PTX in " << path_; }
  void DescribeNegationTo(std::ostream* out) const { *out << "differs from the PTX in " << path_; }

 private:
  std::string path_;
};

}  // namespace warpsmith::ptx
#pragma GCC visibility pop
