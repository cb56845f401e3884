// The user's source text: suppression comments, and the edits that repair a statement.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/audit/finding.h"

namespace warpsmith::audit {

/// Reads each file once.
class Sources {
 public:
  /// Empty for a file that cannot be read.
  std::string_view text(const std::string& file);
  /// The line that holds a place, without its end.
  std::string_view line(const Location& location);

  /// Whether a comment on the lines from `first` to `last`, or alone on the line above, names the rule.
  bool suppresses(Rule rule, const Location& first, const Location& last);

  /// Empty when macros or directives hide the statement's structure.
  std::vector<Edit> edits(const Site& site, Repair repair);

 private:
  std::map<std::string, std::string> files_;
};

/// Rewrites the files, each all at once, and returns the number of findings that had edits.
std::size_t apply_edits(std::span<const Finding> findings, Sources& sources);

}  // namespace warpsmith::audit
