// The cylindrical projections, in the normal, transverse and oblique aspects.
#include "projections/families/cass.h"
#include "projections/families/cea.h"
#include "projections/families/comill.h"
#include "projections/families/eqc.h"
#include "projections/families/gall.h"
#include "projections/families/gstmerc.h"
#include "projections/families/merc.h"
#include "projections/families/mill.h"
#include "projections/families/omerc.h"
#include "projections/families/patterson.h"
#include "projections/families/somerc.h"
#include "projections/families/table/table.h"
#include "projections/families/tmerc.h"
#include "projections/families/tmerczoned.h"

namespace warpsmith::projections {

Families cylindrical_families() {
  return {
      cass_family(),    cea_family(),   comill_family(),     eqc_family(),     gall_family(),
      gstmerc_family(), merc_family(),  mill_family(),       omerc_family(),   patterson_family(),
      somerc_family(),  tmerc_family(), tmerczoned_family(), webmerc_family(),
  };
}

}  // namespace warpsmith::projections
