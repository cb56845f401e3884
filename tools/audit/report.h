// The three forms of a report. Paths below the working directory are relative to it.
#pragma once

#include <string>

#include "tools/audit/audit.h"

namespace warpsmith::audit {

/// The findings, as a compiler prints them, with the gravest first.
std::string to_text(const Report& report, Sources& sources, bool with_notes);
std::string to_json(const Report& report);
/// SARIF 2.1.0.
std::string to_sarif(const Report& report, Sources& sources);

/// For standard error: the files that were not parsed, the notes that are not listed, then the totals.
std::string to_summary(const Report& report, bool notes_listed);

}  // namespace warpsmith::audit
