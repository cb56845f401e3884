// The checks. An error is what can miscompile wherever the statement is used; what depends on the code
// around it is a warning.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tools/audit/assembly.h"
#include "tools/audit/finding.h"
#include "warpsmith/target.h"

namespace warpsmith::audit {

/// Judges the sites of one translation unit. Floors are checked only against a target that the user named.
std::vector<Verdict> check(std::span<const Site> sites, const std::optional<Target>& target);

/// The part of `check` that compares constraints with types and with how the text uses them.
void check_operands(const Assembly& assembly, std::vector<Verdict>& verdicts);

}  // namespace warpsmith::audit
