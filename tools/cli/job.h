// The options that name a transformation, shared by every subcommand that takes one.
#pragma once

#include <string>
#include <vector>

#include "tools/cli/command.h"
#include "warpsmith/transformer.h"

namespace warpsmith::cli {

class Job {
 public:
  void declare(Command& command);
  /// Looks the job up, and prints its warnings to standard error.
  Transformer transformer() const;
  TransformOptions options() const;
  bool authority_axes() const { return authority_axes_; }
  /// The CRS that the points are given in; empty for a pipeline.
  const std::string& input_crs() const { return inverse_ ? target_ : source_; }
  bool is_pipeline() const { return !pipeline_.empty(); }

 private:
  std::string source_, target_, pipeline_, strategy_, operation_, authority_;
  std::string precision_ = "auto", transcendentals_ = "auto";
  bool inverse_ = false, authority_axes_ = false, no_ballpark_ = false, only_best_ = false,
       force_over_ = false;
  std::vector<double> area_, accuracy_, epoch_, tolerance_;
};

/// "auto", "cpu", "cuda" or "reference", and back.
Backend parse_backend(const std::string& name);
const char* backend_name(Backend backend);
/// "auto", "native" or "accelerated".
Transcendentals parse_transcendentals(const std::string& name);

}  // namespace warpsmith::cli
