// What `explain`, `strategies` and `qualify` share in their output.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "runtime/strategy/processor.h"
#include "warpsmith/strategies.h"

namespace warpsmith::cli {

/// Tells standard error of each qualification file that is ignored. With a processor, that includes the files
/// of other hardware of its kind.
void warn_of_ignored_qualifications(const runtime::Processor* processor = nullptr);

/// "auto from 65536 points, accelerated", "accelerated only", "off".
std::string describe_policies(const Qualification& row);

nlohmann::ordered_json to_json(const Qualification& row);

}  // namespace warpsmith::cli
