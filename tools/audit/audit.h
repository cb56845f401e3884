// Runs the jobs and merges what they find.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "tools/audit/finding.h"
#include "tools/audit/jobs.h"
#include "tools/audit/sources.h"

namespace warpsmith::audit {

/// A file that Clang could not parse. What it did parse is still checked.
struct Unparsed {
  std::string file;
  std::string target;  ///< Empty when none was named.
  std::vector<ParseFailure> failures;
};

struct Report {
  std::vector<Finding> findings;  ///< In the order of the source, each once.
  std::vector<Unparsed> unparsed;
  std::size_t files = 0;
  std::size_t statements = 0;  ///< Each use of a macro counts; instantiations and architectures do not.
  std::size_t suppressed = 0;
  std::size_t fixed = 0;
  bool floors_checked = true;

  std::size_t count(Severity severity) const;
};

Report run_audit(std::span<const Job> jobs, unsigned threads, Sources& sources);

}  // namespace warpsmith::audit
