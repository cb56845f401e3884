// NVIDIA's device math library, as embedded at build time.
#pragma once

#include <string_view>

namespace warpsmith::emit {

std::string_view libdevice_bitcode();

}  // namespace warpsmith::emit
