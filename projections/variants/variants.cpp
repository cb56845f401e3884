// The table of guarded variants.
#include "projections/variants/variants.h"

namespace warpsmith::projections {

const Variant* find_variant(std::string_view /*id*/) { return nullptr; }

}  // namespace warpsmith::projections
