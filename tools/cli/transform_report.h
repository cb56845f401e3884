// What `warpsmith transform` says on standard error: its progress, and what it noticed about the points.
#pragma once

#include <chrono>
#include <cstdint>

#include "tools/cli/io/points.h"
#include "warpsmith/transformer.h"

namespace warpsmith::cli {

class TransformReport {
 public:
  TransformReport(const io::PointFile& file, const io::Expectations& job,
                  const std::vector<OperationInfo>& operations, bool show_progress);
  TransformReport(const TransformReport&) = delete;
  TransformReport& operator=(const TransformReport&) = delete;
  ~TransformReport() { clear_progress(); }

  /// Whether add() must be told which operation each point took.
  bool needs_operations() const { return has_ballpark_ && has_other_; }
  void add(const io::Points& before, const io::Points& after, const std::vector<int>& operations);
  void print_warnings();
  std::uint64_t points() const { return points_; }

 private:
  void show_progress();
  void clear_progress();

  const io::PointFile& file_;
  io::Expectations job_;
  const std::vector<OperationInfo>& operations_;
  bool has_ballpark_ = false, has_other_ = false;
  bool wants_progress_, progress_shown_ = false;
  std::chrono::steady_clock::time_point last_shown_ = std::chrono::steady_clock::now();
  std::uint64_t points_ = 0, missing_ = 0, failed_ = 0, ballpark_ = 0, inside_only_if_swapped_ = 0;
  std::string first_missing_, first_failure_, first_ballpark_;
};

}  // namespace warpsmith::cli
