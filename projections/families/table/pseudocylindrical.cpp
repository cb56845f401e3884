// The projections with straight parallels and curved meridians.
#include "projections/families/crast.h"
#include "projections/families/eck1.h"
#include "projections/families/eck2.h"
#include "projections/families/eck3.h"
#include "projections/families/eck4.h"
#include "projections/families/eck5.h"
#include "projections/families/eck6.h"
#include "projections/families/eqearth.h"
#include "projections/families/healpix.h"
#include "projections/families/igh.h"
#include "projections/families/igh_o.h"
#include "projections/families/loxim.h"
#include "projections/families/mbtfpq.h"
#include "projections/families/moll.h"
#include "projections/families/natearth.h"
#include "projections/families/natearth2.h"
#include "projections/families/qua_aut.h"
#include "projections/families/rhealpix.h"
#include "projections/families/robin.h"
#include "projections/families/sinu.h"
#include "projections/families/table/table.h"
#include "projections/families/times.h"
#include "projections/families/wag4.h"
#include "projections/families/wag5.h"
#include "projections/families/wink1.h"
#include "projections/families/wink2.h"

namespace warpsmith::projections {

Families pseudocylindrical_families() {
  return {
      crast_family(),     eck1_family(),    eck2_family(),     eck3_family(),    eck4_family(),
      eck5_family(),      eck6_family(),    eqearth_family(),  healpix_family(), igh_family(),
      igh_o_family(),     loxim_family(),   mbtfpq_family(),   moll_family(),    natearth_family(),
      natearth2_family(), qua_aut_family(), rhealpix_family(), robin_family(),   sinu_family(),
      times_family(),     wag4_family(),    wag5_family(),     wink1_family(),   wink2_family(),
  };
}

}  // namespace warpsmith::projections
