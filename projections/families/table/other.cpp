// The projections that are in none of the other classes.
#include "projections/families/col_urban.h"
#include "projections/families/labrd.h"
#include "projections/families/nzmg.h"
#include "projections/families/table/table.h"
#include "projections/families/wintri.h"

namespace warpsmith::projections {

Families other_families() {
  return {
      col_urban_family(),
      labrd_family(),
      nzmg_family(),
      wintri_family(),
  };
}

}  // namespace warpsmith::projections
