// Where each implementation may be chosen: the built-in rows, and the files of `warpsmith qualify --save`.
#pragma once

#include <span>
#include <string_view>

#include "runtime/strategy/processor.h"
#include "warpsmith/strategies.h"

namespace warpsmith::runtime {

std::vector<Qualification> built_in_qualifications();

/// Whether the row speaks for the processor. One saved for a CPU speaks for that model only.
bool applies_to(const Qualification& row, const Processor& processor);

/// The last row for the implementation that applies, or null.
const Qualification* find_qualification(std::span<const Qualification> rows, std::string_view id,
                                        const Processor& processor);

/// WARPSMITH_QUALIFICATION_DIR, else warpsmith/qualifications in the XDG configuration folder. Empty when
/// there is no home.
std::string qualification_folder();

struct SavedQualifications {
  std::vector<Qualification> rows;
  std::vector<std::string> warnings;
};

/// Reads every .json file of the folder. One that is damaged, or of another format or release, gives a
/// warning and no rows.
SavedQualifications read_qualifications(const std::string& folder);

/// Writes the processor's file in the folder, keeping its rows for other implementations. Returns the path.
std::string save_qualifications(const std::string& folder, const Processor& processor,
                                std::vector<Qualification> rows);

}  // namespace warpsmith::runtime
