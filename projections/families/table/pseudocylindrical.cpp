// The projections with straight parallels and curved meridians.
#include "projections/families/eck4.h"
#include "projections/families/eck6.h"
#include "projections/families/eqearth.h"
#include "projections/families/moll.h"
#include "projections/families/natearth.h"
#include "projections/families/robin.h"
#include "projections/families/sinu.h"
#include "projections/families/table/table.h"

namespace warpsmith::projections {

Families pseudocylindrical_families() {
  return {
      eck4_family(),     eck6_family(),  eqearth_family(), moll_family(),
      natearth_family(), robin_family(), sinu_family(),
  };
}

}  // namespace warpsmith::projections
