#include "warpsmith/error.h"

namespace warpsmith {

const char* version() noexcept { return WARPSMITH_VERSION; }

}  // namespace warpsmith
