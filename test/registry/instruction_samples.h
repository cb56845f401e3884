// Instructions made from the registry's own records, and the verdicts of the registry and of ptxas on them.
#pragma once

#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "registry/decision.h"

namespace warpsmith::test {

/// Registers are named for their types: `b32_`, `f64_`, `pred_`.
struct Statement {
  std::string spelling;
  std::vector<std::string> operands;

  std::string text() const;
};

/// Every spelling of a small record. Of a large one, each alternative once and `most` random combinations.
/// Some are none, because a rule of the record excludes them.
std::set<std::string> sample_spellings(const char* spellings, std::size_t most, std::mt19937& random);

/// With registers wherever they may stand. Each bit of `given` asks for one of the optional operands.
Statement usual_statement(const std::string& spelling, const registry::Signature& signature, unsigned given);

/// What the registry makes of a statement's text, for ptxas as written or for the builder.
registry::Decision decide_on(const std::string& text, registry::Style style);

/// The text that the builder emits, with a register of the right width for each $N.
std::string emitted_text(const registry::Binding& binding);

/// The errors of the newest ptxas, by the index of each line that it refuses.
std::multimap<std::size_t, std::string> complaints(const std::vector<std::string>& lines,
                                                   const Target& target, int version);

constexpr int newest_ptx_version = 95;

}  // namespace warpsmith::test
