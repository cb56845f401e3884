#include "projections/families/table/table.h"

#include <algorithm>

namespace warpsmith::projections {

const Families& families() {
  static const Families& all = *new Families([] {
    Families list;
    for (const auto part : {azimuthal_families, conic_families, cylindrical_families, other_families,
                            pseudocylindrical_families}) {
      std::ranges::copy(part(), std::back_inserter(list));
    }
    std::ranges::sort(list, {}, &Family::name);
    return list;
  }());
  return all;
}

const Family* find_family(std::string_view name) {
  for (const Family& family : families()) {
    if (family.name == name || std::ranges::count(family.other_names, name) != 0) return &family;
  }
  return nullptr;
}

}  // namespace warpsmith::projections
