// What `explain`, `strategies`, `qualify` and `bench` share.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "warpsmith/strategies.h"

namespace warpsmith::cli {

/// Tells standard error of each qualification file that is ignored. With a processor, that includes the files
/// of other hardware of its kind.
void warn_of_ignored_qualifications(const Processor* processor = nullptr);

/// The back end of that name, where "auto" is the GPU if there is one.
Backend backend_to_measure(const std::string& name);

/// "auto from 65536 points, accelerated", "accelerated only", "off".
std::string describe_policies(const Qualification& row);

nlohmann::ordered_json to_json(const Qualification& row);

}  // namespace warpsmith::cli
