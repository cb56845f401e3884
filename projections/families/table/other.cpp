// The projections that are in none of the other classes.
#include "projections/families/aitoff.h"
#include "projections/families/col_urban.h"
#include "projections/families/hammer.h"
#include "projections/families/labrd.h"
#include "projections/families/nzmg.h"
#include "projections/families/ob_tran.h"
#include "projections/families/peirce_q.h"
#include "projections/families/spilhaus.h"
#include "projections/families/table/table.h"
#include "projections/families/vandg.h"
#include "projections/families/wag7.h"
#include "projections/families/wintri.h"

namespace warpsmith::projections {

Families other_families() {
  return {
      aitoff_family(), col_urban_family(), hammer_family(),   labrd_family(),
      nzmg_family(),   ob_tran_family(),   peirce_q_family(), spilhaus_family(),
      vandg_family(),  wag7_family(),      wintri_family(),
  };
}

}  // namespace warpsmith::projections
