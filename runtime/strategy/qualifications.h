// The built-in qualifications, and the files of `warpsmith qualify --save`.
#pragma once

#include <span>
#include <string_view>

#include "warpsmith/strategies.h"

namespace warpsmith::runtime {

/// vibeProj's policy for sm_89. Its rows raced against native, so they count only with the default off.
std::vector<Qualification> built_in_qualifications();

/// The hardware of this class on which the benchmark has measured the default; empty if it has not.
std::string_view benchmarked_hardware(const Processor& processor);

/// The last row for the strategy that applies, or null.
const Qualification* find_qualification(std::span<const Qualification> rows, std::string_view id,
                                        const Processor& processor);

/// WARPSMITH_QUALIFICATION_DIR, else warpsmith/qualifications in the XDG configuration folder. Empty when
/// there is no home.
std::string qualification_folder();

struct SavedQualifications {
  std::vector<Qualification> rows;
  std::vector<std::string> warnings;
};

/// Reads every .json file of the folder. One that is damaged, or of a later format, gives a warning and no
/// rows.
SavedQualifications read_qualifications(const std::string& folder);

/// Writes the processor's file in the folder, keeping its rows for other strategies. Returns the path.
std::string write_qualifications(const std::string& folder, const Processor& processor,
                                 std::vector<Qualification> rows);

}  // namespace warpsmith::runtime
