#include "tools/cli/transform_report.h"

#include <fmt/core.h>

#include <cmath>
#include <cstdio>

namespace warpsmith::cli {
namespace {

void warn(const std::string& message) { fmt::print(stderr, "warpsmith: warning: {}\n", message); }

}  // namespace

TransformReport::TransformReport(const io::PointFile& file, const io::Expectations& job,
                                 const std::vector<OperationInfo>& operations, bool show_progress)
    : file_(file), job_(job), operations_(operations), wants_progress_(show_progress) {
  for (const OperationInfo& operation : operations)
    (operation.ballpark ? has_ballpark_ : has_other_) |= operation.usable;
}

void TransformReport::add(const io::Points& before, const io::Points& after,
                          const std::vector<int>& operations) {
  for (std::size_t index = 0; index < before.count; ++index) {
    const double x = before.columns[0][index], y = before.columns[1][index];
    if (std::isnan(x) || std::isnan(y)) {
      if (missing_++ == 0) first_missing_ = file_.locate(index);
      continue;
    }
    ++points_;
    if (std::isinf(after.columns[0][index])) {
      if (failed_++ == 0) first_failure_ = file_.locate(index);
    } else if (has_ballpark_ &&
               (!has_other_ || (operations[index] >= 0 && operations_[operations[index]].ballpark))) {
      if (ballpark_++ == 0) first_ballpark_ = file_.locate(index);
    }
    if (!job_.covers(x, y) && job_.covers(y, x)) ++inside_only_if_swapped_;
  }
  if (wants_progress_) show_progress();
}

void TransformReport::print_warnings() {
  clear_progress();
  for (const std::string& note : file_.notes()) warn(note);
  if (missing_ > 0) {
    warn(fmt::format("{} of {} rows have no point; the first is at {}", missing_, missing_ + points_,
                     first_missing_));
  }
  if (failed_ > 0) {
    warn(fmt::format("{} of {} points failed and are written as inf; the first is at {}", failed_, points_,
                     first_failure_));
  }
  if (ballpark_ > 0) {
    warn(
        fmt::format("{} of {} points took a ballpark operation, which can be off by hundreds of metres; the "
                    "first is at {}",
                    ballpark_, points_, first_ballpark_));
  } else if (has_ballpark_ && points_ > 0) {
    fmt::print(stderr, "warpsmith: 0 of {} points took a ballpark operation\n", points_);
  }
  if (inside_only_if_swapped_ > points_ / 2) {
    warn(fmt::format(
        "{} of {} points lie outside the area of use but would lie inside with the axes swapped; the default "
        "order is x/y (longitude first): see --columns and --authority-axes",
        inside_only_if_swapped_, points_));
  }
}

void TransformReport::show_progress() {
  const auto now = std::chrono::steady_clock::now();
  if (now - last_shown_ < std::chrono::milliseconds(250)) return;
  last_shown_ = now;
  const io::Input& input = file_.input();
  const std::uint64_t size = input.size().value_or(0);
  const std::string share = size > 0 ? fmt::format(" ({}%)", 100 * input.bytes_read() / size) : "";
  fmt::print(stderr, "\r{:.1f} million points{}\x1B[K", static_cast<double>(points_) / 1e6, share);
  progress_shown_ = true;
}

void TransformReport::clear_progress() {
  if (std::exchange(progress_shown_, false)) std::fputs("\r\x1B[K", stderr);
}

}  // namespace warpsmith::cli
