// The checks.
#pragma once

#include <span>
#include <vector>

#include "tools/audit/assembly.h"
#include "tools/audit/finding.h"
#include "tools/audit/jobs.h"

namespace warpsmith::audit {

/// Judges the sites of one translation unit. Floors are checked only against a target that the user named.
std::vector<Verdict> check(const TranslationUnit& unit, const Job& job);

// The parts of `check` that have files of their own.
void check_instructions(const Assembly& assembly, const Job& job, std::vector<Verdict>& verdicts);
void check_operands(const Assembly& assembly, std::vector<Verdict>& verdicts);
/// There is one assembly for each of the unit's sites.
void check_wgmma(const TranslationUnit& unit, std::span<const Assembly> assemblies,
                 std::vector<Verdict>& verdicts);

}  // namespace warpsmith::audit
